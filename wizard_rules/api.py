"""The public rule functions. Each validates its arguments and then calls the rule.

A rule set may be passed as text, and a card or a suit in any notation that the parsers accept.
"""

from collections.abc import Iterable, Sequence
from operator import index

from wizard_rules.errors import RuleError, WizardError
from wizard_rules.rules import dealing, scoring, tricks
from wizard_rules.rules.dealing import Deal
from wizard_rules.rules.deck import Card, Hand, Suit, Trick
from wizard_rules.rules.game import deal_next_round
from wizard_rules.rules.notation import parse_card, parse_cards, parse_suit
from wizard_rules.rules.ruleset import RuleSet, require_card_play
from wizard_rules.rules.seats import PLAYER_COUNTS, check_player_count, check_seat
from wizard_rules.rules.state import Game, ScorePad
from wizard_rules.rules.steps import start_round
from wizard_rules.variants.bases import parse_rules

Rules = RuleSet | str
CardsLike = Iterable[str]
"""An iterable of cards or card names, or a single string such as `"Wizard 3C"`."""


def _normalize_cards(cards: CardsLike) -> Hand:
    return parse_cards(cards) if isinstance(cards, str) else tuple(map(parse_card, cards))


def _parse_complete_trick(cards: CardsLike) -> Trick:
    if not (trick := _normalize_cards(cards)):
        raise WizardError("A trick with no card has no result.")
    return trick


def _parse_turned_card(card: str | None) -> Card | None:
    return None if card is None else parse_card(card)


def _parse_trump(suit: str | None) -> Suit | None:
    return None if suit is None else parse_suit(suit)


def _validate_count(label: str, value: int) -> int:
    if not hasattr(value, "__index__") or value < 0:
        raise WizardError(f"{label} is a whole number from 0 up, not {value!r}.")
    return index(value)


def _validate_deal(deal: Deal) -> Deal:
    deal = Deal(
        deal.dealer, tuple(map(_normalize_cards, deal.hands)), _parse_turned_card(deal.turned)
    )
    dealing.check_deal(deal)
    return deal


def new_game(rules: Rules = "classic", players: int = 4, seed: int = 0) -> Game:
    """Return a new game for `players` players, in which the last seat deals first.

    `seed` determines every shuffle.
    """
    sizes, rule_set = hand_sizes(rules, players), require_card_play(parse_rules(rules))
    return deal_next_round(rule_set, ScorePad((0,) * players, (), sizes, seed), players - 1)


def new_round(rules: Rules, deal: Deal, totals: Sequence[int] | None = None) -> Game:
    """Return a single round that starts from `deal`, with `totals` as the points before the round.

    Raise `RuleError` if `deal` is impossible.
    """
    deal = _validate_deal(deal)
    initial_totals = (0,) * len(deal.hands) if totals is None or not len(totals) else tuple(totals)
    if len(initial_totals) != len(deal.hands):
        raise RuleError(
            "score.totals", f"{len(deal.hands)} seats cannot have totals {initial_totals}."
        )
    return start_round(require_card_play(parse_rules(rules)), ScorePad(initial_totals), deal)


def hand_sizes(rules: Rules, players: int) -> tuple[int, ...]:
    """Return the hand size of each round, in order, for `players` players (`game.schedule`)."""
    check_player_count(players)
    return parse_rules(rules).hand_sizes(players)


def deal_from(deck: CardsLike, players: int, dealer: int, size: int) -> Deal:
    """Deal `size` cards to each seat from the top of `deck`, and turn the next card, if any."""
    cards = _normalize_cards(deck)
    check_seat(dealer, players)
    if not 0 < players * _validate_count("A hand size", size) <= len(cards):
        raise RuleError(
            "deal.equal-hands", f"{len(cards)} cards cannot give {players} hands of {size}."
        )
    return dealing.deal_from(cards, players, dealer, size)


def check_deal(deal: Deal) -> None:
    """Raise `RuleError` unless `deal` can be dealt from a single deck (`deck.cards`)."""
    _validate_deal(deal)


def trump_options(rules: Rules, turned: str | None) -> tuple[Suit | None, ...]:
    """Return the possible trump suits for the `turned` card, with None for no trump.

    If the result has several suits and no None, the dealer chooses.
    """
    return parse_rules(rules).trump_options(_parse_turned_card(turned))


def first_bidder(rules: Rules, dealer: int, players: int) -> int:
    """Return the seat that bids first when `dealer` deals (`bid.order`, `jarvis.first-bidder`)."""
    check_seat(dealer, players)
    return parse_rules(rules).first_to_bid(dealer, players)


def highest_bid(rules: Rules, size: int, turned: str | None) -> int:
    """Return the maximum bid for hand size `size` (`bid.range`, `jarvis.bid-range`).

    Bid limits are ignored.
    """
    return parse_rules(rules).highest_bid(
        _validate_count("A hand size", size), _parse_turned_card(turned)
    )


def legal_bids(
    rules: Rules,
    size: int,
    turned: str | None,
    bids: Iterable[int | None],
    totals: Iterable[int],
    dealer: int,
) -> tuple[int, ...]:
    """Return the legal bids of the next bidder, given `bids` so far (`bid.range`, `bid.total`).

    `bids` and `totals` are indexed by seat. `bids` has None for a bid not yet made, and `totals`
    has the points before the round.
    """
    bids, totals = tuple(bids), tuple(totals)
    check_seat(dealer, len(bids))
    if len(totals) != len(bids):
        raise WizardError(f"There are {len(bids)} seats in the bids, but {len(totals)} totals.")
    return parse_rules(rules).legal_bids(
        _validate_count("A hand size", size), _parse_turned_card(turned), bids, totals, dealer
    )


def first_player(rules: Rules, dealer: int, players: int) -> int:
    """Return the seat that leads when `dealer` deals (`play.first-lead`, `jarvis.first-player`)."""
    check_seat(dealer, players)
    return parse_rules(rules).first_player(dealer, players)


def next_leader(rules: Rules, leader: int, credits: Sequence[int]) -> int:
    """Return the seat that leads after a trick with `credits` by seat (`play.winner-leads`)."""
    rules, credits = parse_rules(rules), tuple(credits)
    check_seat(leader, len(credits))
    if rules.variant.one_winner and credits.count(1) != 1:
        raise RuleError("trick.one-winner", f"A trick cannot give the credits {credits}.")
    return rules.next_leader(leader, credits)


def suit_to_follow(rules: Rules, trick: CardsLike, turned: str | None = None) -> str | None:
    """Return the suit to follow in `trick`: one of the four suits, `wizard` or None.

    The next player must follow that suit if they hold it.
    """
    return parse_rules(rules).suit_to_follow(_normalize_cards(trick), _parse_turned_card(turned))


def legal_cards(
    rules: Rules,
    hand: CardsLike,
    trick: CardsLike,
    turned: str | None = None,
    trump: str | None = None,
    players: int = max(PLAYER_COUNTS),
) -> Hand:
    """Return the cards of `hand` that may be played to `trick` (`play.follow-suit`).

    `trump` and `players` affect the result only under a house rule.
    """
    rules, turned_card = parse_rules(rules), _parse_turned_card(turned)
    trump_suit = _parse_trump(trump) or rules.trump_options(turned_card)[0]
    return rules.legal_cards(
        players, _normalize_cards(hand), _normalize_cards(trick), trump_suit, turned_card
    )


def trick_winner(trick: CardsLike, trump: str | None) -> int:
    """Return the zero-based index of the card that wins a classic `trick` (`trick.one-winner`)."""
    return tricks.trick_winner(_parse_complete_trick(trick), _parse_trump(trump))


def trick_credits(
    rules: Rules, trick: CardsLike, trump: str | None, turned: str | None
) -> tuple[int, ...]:
    """Return the credits for each card of a full `trick` (`trick.one-winner`, `jarvis.credits`)."""
    return parse_rules(rules).trick_credits(
        _parse_complete_trick(trick), _parse_trump(trump), _parse_turned_card(turned)
    )


def score(bid: int, credits: int) -> int:
    """Return a seat's round points for `bid` and `credits` (`score.exact`, `score.missed`)."""
    return scoring.score(
        _validate_count("A bid", bid), _validate_count("A count of credits", credits)
    )
