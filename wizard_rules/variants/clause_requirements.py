"""What each clause requires of an adapter and of a game before play can test it."""

from enum import Enum, auto

from attrs import evolve, frozen


class AdapterFeature(Enum):
    """A capability or an output of an adapter that a clause may require."""

    GAME_LOOP = auto()
    COMPLETE_GAMES = auto()
    OWN_DEALS = auto()
    KIT_DEALS = auto()
    LEGAL_BIDS = auto()
    LEGAL_CARDS = auto()
    TRICK_RESULTS = auto()
    ROUND_RESULTS = auto()
    POINTS = auto()
    TOTALS = auto()
    WINNERS = auto()
    CARD_VIEWS = auto()
    BID_VIEWS = auto()
    REFUSALS = auto()
    STRAYS = auto()
    INTERLUDES = auto()


class Precondition(Enum):
    """A property of a game without which a clause never decides anything."""

    ALL_JESTER_TRICK = auto()
    """There are at least as many Jesters as players. Under the engine's own deals, such a trick
    occurs only by chance, whereas coverage-guided play reaches every other precondition."""
    OPEN_BIDS = auto()
    ROUND_WITH_TURNED_CARD = auto()
    ROUND_WITHOUT_TURNED_CARD = auto()
    SINGLE_CARD_HAND = auto()
    MULTI_CARD_HAND = auto()
    MULTIPLE_ROUNDS = auto()


@frozen
class ClauseRequirements:
    """The requirements for testing one clause in play."""

    features: tuple[AdapterFeature, ...] = ()
    """The features required in addition to a game loop, in the order in which to suggest them."""
    precondition: Precondition | None = None
    depends_on_turned_card: bool = False
    """Whether the engine must report the turned card unless the kit supplies the deals."""


MOVE_CHAPTERS = frozenset({"deck", "trump", "bidding", "play", "tricks", "jarvis"})
"""The chapters whose clauses are counted for each move, instead of for each round or game."""

_NO_REQUIREMENTS = ClauseRequirements()
_OWN_DEALS = ClauseRequirements((AdapterFeature.OWN_DEALS,))
_COMPLETE_GAMES = ClauseRequirements((AdapterFeature.COMPLETE_GAMES,))
_GAME_RESULT = ClauseRequirements(
    (AdapterFeature.COMPLETE_GAMES, AdapterFeature.WINNERS, AdapterFeature.ROUND_RESULTS)
)
_TURNED_CARD = ClauseRequirements(precondition=Precondition.ROUND_WITH_TURNED_CARD)
_LEGAL_BIDS = ClauseRequirements((AdapterFeature.LEGAL_BIDS,))
_LEGAL_CARDS = ClauseRequirements((AdapterFeature.LEGAL_CARDS,), Precondition.MULTI_CARD_HAND)
_TRICK_RESULTS = ClauseRequirements((AdapterFeature.TRICK_RESULTS,))
_ALL_JESTER_TRICK = ClauseRequirements(
    (AdapterFeature.TRICK_RESULTS, AdapterFeature.KIT_DEALS), Precondition.ALL_JESTER_TRICK
)
_POINTS = ClauseRequirements((AdapterFeature.POINTS,))
_JARVIS_DEFAULT = evolve(_TRICK_RESULTS, depends_on_turned_card=True)
_JARVIS_TURNED_CARD = evolve(_JARVIS_DEFAULT, precondition=Precondition.ROUND_WITH_TURNED_CARD)

_CHAPTER_DEFAULTS = {"play": _LEGAL_CARDS, "tricks": _TRICK_RESULTS, "jarvis": _JARVIS_DEFAULT}

_CLASSIC_REQUIREMENTS = {
    "deck.cards": _OWN_DEALS,
    "deck.rank-order": _TRICK_RESULTS,
    "deal.shuffle": _OWN_DEALS,
    "deal.equal-hands": _OWN_DEALS,
    "deal.turn-card": _OWN_DEALS,
    "deal.turned-aside": _OWN_DEALS,
    "deal.passes-left": evolve(_COMPLETE_GAMES, precondition=Precondition.MULTIPLE_ROUNDS),
    "trump.turned-suit": _TURNED_CARD,
    "trump.jester-turned": _TURNED_CARD,
    "trump.wizard-turned": _TURNED_CARD,
    "trump.last-round": ClauseRequirements(precondition=Precondition.ROUND_WITHOUT_TURNED_CARD),
    "bid.range": _LEGAL_BIDS,
    "bid.total": _LEGAL_BIDS,
    "bid.limit-from": _LEGAL_BIDS,
    "play.first-lead": _NO_REQUIREMENTS,
    "play.clockwise": _NO_REQUIREMENTS,
    "play.winner-leads": ClauseRequirements(precondition=Precondition.MULTI_CARD_HAND),
    "trick.only-jesters": _ALL_JESTER_TRICK,
    "score.credits": ClauseRequirements((AdapterFeature.ROUND_RESULTS,)),
    "score.exact": _POINTS,
    "score.missed": _POINTS,
    "score.totals": ClauseRequirements((AdapterFeature.TOTALS,)),
    "game.schedule": _COMPLETE_GAMES,
    "game.end": _COMPLETE_GAMES,
    "game.winner": _GAME_RESULT,
    "game.tie": _GAME_RESULT,
    "game.in-turn": ClauseRequirements((AdapterFeature.STRAYS,)),
    "view.private-hands": ClauseRequirements((AdapterFeature.CARD_VIEWS,)),
    "view.first-round": ClauseRequirements(
        (AdapterFeature.CARD_VIEWS,), Precondition.SINGLE_CARD_HAND
    ),
    "view.bids": ClauseRequirements((AdapterFeature.BID_VIEWS,)),
    "protocol.refusal": ClauseRequirements((AdapterFeature.REFUSALS,)),
    "protocol.interlude": ClauseRequirements((AdapterFeature.INTERLUDES,)),
}
_JARVIS_REQUIREMENTS = {
    "jarvis.no-trump": evolve(_JARVIS_DEFAULT, features=()),
    "jarvis.first-player": evolve(_JARVIS_DEFAULT, features=()),
    "jarvis.first-bidder": evolve(
        _JARVIS_DEFAULT, features=(), precondition=Precondition.OPEN_BIDS
    ),
    "jarvis.bid-range": evolve(_LEGAL_BIDS, depends_on_turned_card=True),
    "jarvis.follow": evolve(_LEGAL_CARDS, depends_on_turned_card=True),
    "jarvis.wizard-forced": evolve(_LEGAL_CARDS, depends_on_turned_card=True),
    "jarvis.only-jesters": evolve(_ALL_JESTER_TRICK, depends_on_turned_card=True),
    "jarvis.turned-suit": _JARVIS_TURNED_CARD,
    "jarvis.jester-turned": _JARVIS_TURNED_CARD,
    "jarvis.wizard-turned": _JARVIS_TURNED_CARD,
    "jarvis.wizard-double": _JARVIS_TURNED_CARD,
    "jarvis.last-round": evolve(
        _JARVIS_DEFAULT, precondition=Precondition.ROUND_WITHOUT_TURNED_CARD
    ),
}
_HOUSE_REQUIREMENTS = {
    "house.hand_sizes": _COMPLETE_GAMES,
    "house.highest_bid": _LEGAL_BIDS,
    "house.legal_bids": _LEGAL_BIDS,
    "house.legal_cards": _LEGAL_CARDS,
    "house.trick_winner": _TRICK_RESULTS,
    "house.trick_credits": _TRICK_RESULTS,
    "house.score": _POINTS,
}
_REQUIREMENTS_BY_CLAUSE = _CLASSIC_REQUIREMENTS | _JARVIS_REQUIREMENTS | _HOUSE_REQUIREMENTS


def get_requirements(clause_id: str, chapter: str) -> ClauseRequirements:
    """Return the requirements of `clause_id`, which default to those of its `chapter`."""
    return _REQUIREMENTS_BY_CLAUSE.get(clause_id, _CHAPTER_DEFAULTS.get(chapter, _NO_REQUIREMENTS))
