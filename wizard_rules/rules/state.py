"""The immutable records that describe the state of a game."""

from typing import Literal

from attrs import Factory, field, frozen

from wizard_rules.rules.deck import Card, Hand, Suit, Trick
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.variant import Bids

Move = Card | int | Suit
"""A card to play, a bid, or a trump suit."""
Stage = Literal["trump", "bid", "card", "over"]


@frozen
class Result:
    """The result of one scored round. Each field is indexed by seat."""

    bids: tuple[int, ...]
    """The bid of each seat."""
    credits: tuple[int, ...]
    """The credits that each seat earned; in classic, the number of tricks won."""
    points: tuple[int, ...]
    """The points that each seat scored in this round."""
    totals: tuple[int, ...]
    """The cumulative points of each seat, including this round."""


@frozen
class ScorePad:
    """The game state that persists between rounds."""

    totals: tuple[int, ...]
    """The cumulative points, indexed by seat."""
    results: tuple[Result, ...] = ()
    """The results of the rounds that have been scored."""
    remaining_hand_sizes: tuple[int, ...] = ()
    """The hand sizes of the rounds that have not been dealt."""
    seed: int = 0
    """The random seed that determines every shuffle of the game."""


@frozen
class Round:
    """The state of a round that stays constant while the tricks are played."""

    rules: RuleSet
    """The rule set that applies to the round."""
    pad: ScorePad
    """The score pad before this round, or the final score pad once the game is over."""
    dealer: int
    """The dealer's seat."""
    size: int
    """The number of cards dealt to each seat."""
    turned: Card | None
    """The turned card, or None when the hands use the entire deck."""
    trump: Suit | None
    """The trump suit, or None if there is no trump or the dealer has not chosen yet."""
    bids: Bids
    """The bids, indexed by seat, with None for a seat that has not bid."""
    stage: Stage
    """The kind of move that is expected next."""


def _compute_legal_moves(game: Game) -> tuple[Move, ...]:
    round_state, player_count = game.round, len(game.hands)
    rules = round_state.rules
    if round_state.stage == "card" and len(game.trick) < player_count:
        hand = game.hands[game.seat]
        return rules.variant.legal_cards(
            rules, player_count, hand, game.trick, round_state.trump, round_state.turned
        )
    if round_state.stage == "bid":
        return rules.legal_bids(
            round_state.size,
            round_state.turned,
            round_state.bids,
            round_state.pad.totals,
            round_state.dealer,
        )
    if round_state.stage == "trump":
        return tuple(filter(None, rules.trump_options(round_state.turned)))
    return ()


@frozen
class Game:
    """The state of a game, or of a single round, between two moves."""

    round: Round
    """The current round, or the last round once the game is over."""
    credits: tuple[int, ...]
    """The credits earned so far in this round, indexed by seat."""
    hands: tuple[Hand, ...]
    """The cards that each seat still holds, indexed by seat."""
    trick: Trick
    """The cards of the current trick, in play order."""
    seat: int
    """The seat to move."""
    moves: tuple[Move, ...] = field(
        init=False, default=Factory(_compute_legal_moves, takes_self=True)
    )
    """The legal moves of `seat`, derived from the other fields."""

    @property
    def results(self) -> tuple[Result, ...]:
        """The results of the rounds that have been scored."""
        return self.round.pad.results

    @property
    def totals(self) -> tuple[int, ...]:
        """The cumulative points over the scored rounds, indexed by seat."""
        return self.round.pad.totals
