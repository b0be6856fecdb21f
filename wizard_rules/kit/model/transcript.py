"""The turn-by-turn log of a request. The oracle writes it, and other packages only read it."""

from collections.abc import Sequence
from typing import Any

from attrs import Factory, define, evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.order import OrderError
from wizard_rules.rules.deck import Card, Hand, Trick
from wizard_rules.rules.state import Game
from wizard_rules.rules.steps import collect_trick, play_card

SeatValues = tuple[Any, ...]


def build_winner_credits(winner: object, player_count: int) -> SeatValues:
    """Return the credits by seat of a trick that `winner` wins among `player_count` seats."""
    return tuple([int(seat == winner) for seat in range(player_count)])


@define
class LoggedTurn:
    """The log of one move: a bid, a card or the choice of trump."""

    questions: list[Any] = Factory(list)
    """Each repetition of the question, with its answer. All answers but the last were refused."""
    game_before: Any = None
    """The game state before the move. It is None for the choice of trump."""
    is_refused: bool = False
    """Whether the engine also refused the last answer."""
    value: Any = None
    """The move that was applied to the game."""
    move_message: m.Moved | m.SeatMove | None = None
    """The message that specified an unrequested move. `questions` holds its question form."""

    @property
    def last_answer(self) -> Any:
        """The last answer, even if refused, or the card that the engine played without asking."""
        return self.questions[-1].value if self.questions else self.value

    @property
    def seat(self) -> int:
        return int(self.game_before.seat)


@frozen
class InjectionPoint:
    """A point at which the engine waits for input, so that the kit can inject a probe."""

    stage: str
    """The question type, or what precedes a pause: `dealt`, `trick`, `scored` or `over`."""
    seat: int
    """The seat to move or, between rounds, the dealer of the previous round."""
    trick_index: int = 0


@frozen
class LoggedProbe:
    """An out-of-turn move or an interlude, with its location in the record."""

    message: m.ProbeMessage
    question: m.Ask | None
    """The question that was pending when the probe was sent. A server's log may have none."""
    injection_point: InjectionPoint | None
    message_index: int


@define(eq=False)
class FinishedTrick:
    """A complete trick, with its expected and reported credits by seat."""

    trick_index: int
    cards: Trick
    seats: list[int]
    expected_credits: SeatValues
    reported_credits: SeatValues | None = None
    is_next_lead_observed: bool = False
    """Whether the engine asked for the next lead, which reveals the winner that it computed."""
    unexpected_leader: tuple[int, int] | None = None
    """If the trick was unreported and a non-winner led next: that seat and the message index."""

    def order_by_position(self, values_by_seat: Sequence[Any]) -> SeatValues:
        """Return `values_by_seat` in the order in which the seats played to this trick."""
        return tuple([values_by_seat[seat] for seat in self.seats])

    @property
    def observed_credits(self) -> SeatValues:
        """The credits by seat that the engine reported, or that its next leader implies."""
        if self.unexpected_leader:
            return build_winner_credits(self.unexpected_leader[0], len(self.expected_credits))
        return self.reported_credits or self.expected_credits


@define
class RoundLog:
    """The log of one round. `game` reflects the engine's moves, including illegal ones."""

    dealt: m.Dealt
    start_index: int
    """The index in the record of the round's first message."""
    game: Game
    dealer: int
    """The dealer that the engine reported, or that the kit assumed when it dealt."""
    is_turned_card_known: bool = True
    trump_turn: LoggedTurn | None = None
    probes: list[LoggedProbe] = Factory(list)
    """The probes that were sent before the first message of the next round."""
    bid_turns: list[LoggedTurn] = Factory(list)
    card_turns: list[LoggedTurn] = Factory(list)
    tricks: list[FinishedTrick] = Factory(list)
    uncollected_trick: FinishedTrick | None = None
    """The trick that is complete but has not been collected."""
    trick_messages: list[m.TrickTaken] = Factory(list)
    scored: m.Scored | None = None
    trick_seats: list[int] = Factory(list)
    """The seats that have played to the current trick, in playing order."""

    @property
    def players(self) -> int:
        return len(self.dealt.hands)

    @property
    def size(self) -> int:
        return len(self.dealt.hands[0])

    @property
    def turned(self) -> Card | None:
        return self.game.round.turned

    @property
    def first_player(self) -> int:
        """The seat that plays first, to which the seat offsets in a `Plan` are relative."""
        return self.game.round.rules.first_player(self.dealer, self.players)

    def list_turns(self) -> list[LoggedTurn]:
        """Return the trump, bid and card turns in chronological order."""
        return [*filter(None, [self.trump_turn]), *self.bid_turns, *self.card_turns]

    def copy_before_bidding(self) -> RoundLog:
        """Return an independently mutable copy of this log, which must not have any bids yet."""
        return evolve(
            self,
            probes=[*self.probes],
            bid_turns=[],
            card_turns=[],
            tricks=[],
            trick_messages=[],
            trick_seats=[],
        )

    def list_card_plays(self) -> list[tuple[LoggedTurn, Hand, Trick]]:
        """Return the turn of each card, with the seat's hand and the trick before that card."""
        return [
            (turn, turn.game_before.hands[turn.seat], turn.game_before.trick)
            for turn in self.card_turns
        ]

    def record_card(self, card: Card) -> None:
        """Play `card` for the seat to move, and store it as the value of the latest turn."""
        self.card_turns[-1].value = card
        self.trick_seats.append(self.game.seat)
        self.game = game = play_card(self.game, card)
        if len(game.trick) == len(game.hands):
            round_state, expected_credits = game.round, [0] * self.players
            credits_by_position = round_state.rules.trick_credits(
                game.trick, round_state.trump, round_state.turned
            )
            for seat, credits in zip(self.trick_seats, credits_by_position, strict=True):
                expected_credits[seat] += credits
            self.uncollected_trick = FinishedTrick(
                len(self.tricks), game.trick, self.trick_seats, tuple(expected_credits)
            )
            self.tricks.append(self.uncollected_trick)
            self.trick_seats = []

    def compute_current_state(self) -> Game:
        """Return the game state after `uncollected_trick`, if there is one, is collected."""
        if not (trick := self.uncollected_trick):
            return self.game
        credits = trick.reported_credits or trick.expected_credits
        leader_credits = credits if 1 in credits else trick.expected_credits
        leader = self.game.round.rules.next_leader(trick.seats[0], leader_credits)
        return collect_trick(self.game, credits, leader)

    def collect_trick(self) -> None:
        """Apply the credits of `uncollected_trick` to `game`, and clear `uncollected_trick`."""
        if self.uncollected_trick:
            self.game, self.uncollected_trick = self.compute_current_state(), None


@frozen
class PendingDeal:
    """The kit's cards for a round in which the engine never sent `dealt`."""

    cards: m.KitDeal
    dealer: int
    probes: Sequence[LoggedProbe]
    trump_turn: LoggedTurn


@frozen
class Transcript:
    """The oracle's interpretation of one request. `rounds` is empty for a single question."""

    rules: RuleSet
    player_count: int = 0
    rounds: Sequence[RoundLog] = ()
    totals: SeatValues | None = None
    """The engine's totals after the last scored round, or None if they cannot be known."""
    pending_deal: PendingDeal | None = None
    leak: m.Shown | None = None
    """In a finding's record, the `shown` message that differs in the paired run."""
    first_order_error: OrderError | None = None
