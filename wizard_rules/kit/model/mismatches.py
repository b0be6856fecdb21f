"""The typed differences between the expected and the actual behavior of an engine.

A mismatch is plain data, so that it is cheap to create and can be pickled. Its text is rendered by
`mismatch_text`, its features by `oracle.features`, and its diagram by `reporting.mismatch_diagram`.
"""

from typing import Any, Literal

from attrs import frozen

from wizard_rules.kit.model.transcript import SeatValues
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.order import OrderError
from wizard_rules.rules.deck import Card, Hand, Suit, Trick
from wizard_rules.rules.state import Move

Topic = Literal["cards", "trick", "bids", "trump", "score", "other"]
EngineAction = Literal["offers", "answers", "refuses", "accepts"]
"""An engine offers or answers the complete set of legal moves, and refuses or accepts one move."""
MismatchedValues = frozenset[tuple[bool, Any]]
"""Pairs of `is_excess` and a card or bid. `is_excess` is true if the engine allows a move or awards
a credit that the rules do not, and false in the opposite case."""


@frozen
class Mismatch:
    """The base class of all mismatches."""

    @property
    def topic(self) -> Topic:
        """The category of the check that failed."""
        return "other"

    @property
    def mismatched_values(self) -> MismatchedValues:
        """The cards or bids on which the engine and the rules differ."""
        return frozenset()

    @property
    def root(self) -> Mismatch:
        """The mismatch without any `Wrapper` around it."""
        return self


# Legal moves


@frozen
class CardMismatch(Mismatch):
    """The cards that the engine allows from `hand` differ from `legal_cards`."""

    action: EngineAction
    seat: int | None
    hand: Hand
    trick: Trick
    legal_cards: Hand
    actual_cards: Hand
    """The cards to which `action` applies."""
    extra_cards: Hand
    """The illegal cards that the engine allows."""
    withheld_cards: Hand
    """The legal cards that the engine does not allow."""

    @property
    def topic(self) -> Topic:
        return "cards"

    @property
    def mismatched_values(self) -> MismatchedValues:
        cards = self.extra_cards + self.withheld_cards
        return frozenset((card in self.extra_cards, card) for card in cards)


@frozen
class BidMismatch(Mismatch):
    """The bids that the engine allows `seat` differ from `legal_bids`."""

    action: EngineAction
    seat: int
    hand_size: int
    bids_by_seat: tuple[int | None, ...]
    totals: SeatValues | None
    """The total score of each seat, or None if the bid limit does not depend on the totals."""
    legal_bids: tuple[Any, ...]
    actual_bids: tuple[float, ...]
    """The bids to which `action` applies."""
    mismatched_bids: tuple[Any, ...]

    @property
    def topic(self) -> Topic:
        return "bids"

    @property
    def mismatched_values(self) -> MismatchedValues:
        return frozenset((bid not in self.legal_bids, bid) for bid in self.mismatched_bids)


# Results


@frozen
class TrickMismatch(Mismatch):
    """The credits for one complete trick differ from the rules. Both tuples are by position."""

    trick: Trick
    leader: int | None
    player_count: int
    expected_credits: tuple[int, ...]
    actual_credits: tuple[float, ...]
    inferred_from_points: SeatValues | None = None
    """The round's points, if they are the only source of `actual_credits`."""

    @property
    def topic(self) -> Topic:
        return "trick"

    @property
    def mismatched_values(self) -> MismatchedValues:
        positions = zip(self.trick, self.expected_credits, self.actual_credits, strict=False)
        return frozenset(
            (actual > expected, card) for card, expected, actual in positions if actual != expected
        )


@frozen
class RoundCreditsMismatch(Mismatch):
    """A round's credits by seat differ from the sum of its tricks."""

    expected_credits: SeatValues
    actual_credits: SeatValues
    inferred_from_points: SeatValues | None
    """The round's points, if they are the only source of `actual_credits`."""
    has_unreported_tricks: bool

    @property
    def topic(self) -> Topic:
        return "trick" if self.has_unreported_tricks else "other"


@frozen
class ScoreMismatch(Mismatch):
    """The points reported for one seat differ from `rules.score(bid, credits)`."""

    bid: int
    credits: int
    expected_points: int
    actual_points: float
    seat: int | None = None
    inferred_from_totals: tuple[SeatValues, SeatValues] | None = None
    """The totals before and after the round, if they are the only source of `actual_points`."""
    may_be_miscounted: bool = False
    """Whether other credits, which the engine did not report, would explain `actual_points`."""

    @property
    def topic(self) -> Topic:
        return "score"


@frozen
class TotalsMismatch(Mismatch):
    """The totals after a round differ from `previous_totals` plus `points`."""

    previous_totals: SeatValues
    points: SeatValues
    expected_totals: SeatValues
    actual_totals: SeatValues

    @property
    def topic(self) -> Topic:
        return "score"


@frozen
class WinnerMismatch(Mismatch):
    """The engine names no winner, or a seat that does not have the highest total."""

    totals: SeatValues
    expected_seats: tuple[int, ...]
    actual_seats: tuple[float | None, ...]


# Turn order


@frozen
class TurnOrigin:
    """The event from which the turn order of a round follows."""

    seat: int
    event: Literal["deal", "first_bid", "first_card"]


@frozen
class SeatMismatch(Mismatch):
    """The base class of the mismatches in which `actual_seat` acts instead of `expected_seat`."""

    expected_seat: int
    actual_seat: int


@frozen
class DealerMismatch(SeatMismatch):
    """The deal does not pass to the left of `previous_dealer`."""

    previous_dealer: int


@frozen
class TrumpChooserMismatch(SeatMismatch):
    """A seat other than the dealer chooses trump."""


@frozen
class BidderMismatch(SeatMismatch):
    """A seat is asked to bid out of turn."""

    origin: TurnOrigin


@frozen
class PrematureCard(SeatMismatch):
    """`actual_seat` is asked for a card before `expected_seat` has bid."""


@frozen
class FirstPlayerMismatch(SeatMismatch):
    """A trick whose leader follows from the dealer is led by another seat."""

    origin: TurnOrigin
    trick_number: int
    """The 1-based number of the trick in its round."""


@frozen
class NextPlayerMismatch(SeatMismatch):
    """Play within a trick does not pass to the left of `previous_seat`."""

    previous_seat: int


@frozen
class LeaderMismatch(SeatMismatch):
    """The winner of `trick` does not lead the next trick."""

    trick: Trick
    may_be_trick_result: bool = False
    """Whether the engine may instead have given `trick` to `actual_seat`."""

    @property
    def topic(self) -> Topic:
        return "trick" if self.may_be_trick_result else "other"


@frozen
class SkippedTurn(Mismatch):
    """`seat` has a choice of cards and is not asked."""

    seat: int
    legal_cards: tuple[Move, ...]


@frozen
class ExtraTurn(Mismatch):
    """`seat` is asked for a second bid, or for a card when its hand is empty."""

    seat: int
    stage: Literal["bid", "card"]


# Rounds and deals


@frozen
class RoundCountMismatch(Mismatch):
    """A game ends early, or starts round `actual_count` after its last round."""

    player_count: int
    expected_count: int
    actual_count: int


@frozen
class HandSizeMismatch(Mismatch):
    """The hands of a round differ in size from the schedule or the request."""

    expected_size: int
    actual_size: int
    round_number: int | None = None
    """The 1-based number of the round, or None in a request for a single round."""


@frozen
class HandCountMismatch(Mismatch):
    """The number of hands differs from the number of players."""

    expected_count: int
    actual_count: int


@frozen
class InvalidDeal(Mismatch):
    """One deck cannot give `hands` and `turned`. `clause` and `reason` are from `check_deal`."""

    clause: str
    reason: str
    hands: tuple[Hand, ...]
    turned: Card | None
    expected_size: int
    surplus_cards: tuple[Card, ...] = ()
    """The cards that occur more often than in the deck."""
    has_trump_without_turned_card: bool = False

    @property
    def topic(self) -> Topic:
        return "trump" if self.has_trump_without_turned_card else "other"


@frozen
class KitDealMismatch(Mismatch):
    """The engine dealt other cards than the kit supplied."""

    expected_hands: tuple[Hand, ...]
    expected_turned: Card | None
    actual_hands: tuple[Hand, ...]
    actual_turned: Card | None


@frozen
class ConstantSeed(Mismatch):
    """Three launches of the engine, with different request seeds, dealt the same cards."""


@frozen
class RepeatedDeals(Mismatch):
    """`request_count` requests with different seeds repeated an earlier deal."""

    request_count: int


@frozen
class ShuffleBias(Mismatch):
    """`event` occurred more or less often in `deal_count` deals than a fair shuffle allows."""

    category: str
    """The value of the `bias` feature."""
    event: str
    deal_count: int
    expected_count: float
    actual_count: int


@frozen
class BiasedShuffleSample(Mismatch):
    """One deal from a biased shuffle. It marks a message for localization, and has no text."""


# Trump


@frozen
class TrumpMismatch(Mismatch):
    """The reported trump differs from the one that `turned` and `chosen_suit` determine."""

    turned: Card | None
    chosen_suit: Suit | None
    expected_trump: Suit | None
    actual_trump: Suit | None

    @property
    def topic(self) -> Topic:
        return "trump"


@frozen
class MissingTrumpChoice(Mismatch):
    """`turned` requires the dealer to choose trump, and no seat is asked."""

    turned: Card | None
    is_trump_reported: bool
    actual_trump: Suit | None

    @property
    def topic(self) -> Topic:
        return "trump"


@frozen
class UnexpectedTrumpChoice(Mismatch):
    """`turned` determines trump, and a seat is asked to choose it."""

    turned: Card | None


@frozen
class TrumpAnswerMismatch(Mismatch):
    """The engine refuses a suit as trump, or accepts a value that is not a suit."""

    action: Literal["refuses", "accepts"]
    value: object


# Views


@frozen
class BidViewMismatch(Mismatch):
    """The bids that `seat` sees differ from the rules, first at `owner_seat`."""

    seat: int
    owner_seat: int
    expected_bids: tuple[int | None, ...]
    actual_bids: tuple[Any, ...]


@frozen
class HandViewMismatch(Mismatch):
    """The hands that `seat` sees differ from the rules, first at `owner_seat`."""

    seat: int
    owner_seat: int
    expected_hands: tuple[Hand | None, ...]
    """The hands that `seat` may see, with None for each hidden hand."""
    actual_hands: tuple[Hand, ...]
    """The face-up cards of each hand."""


@frozen
class Leak(Mismatch):
    """The part at `path` of the `message` that `seat` is shown reveals hidden information."""

    seat: int
    path: str
    evidence: m.PairedRunDifference | m.Disclosure
    message: Any = None
    trigger: m.Interlude | m.Refused | None = None
    """The interlude or the refusal with which `message` was sent."""


# Engine failures


@frozen
class EngineError(Mismatch):
    """The engine sent an `error` message, whose first line is `headline`."""

    headline: str
    question_type: str | None = None
    """The type of the single question that the engine was answering, or None during play."""


@frozen
class EngineExit(Mismatch):
    """The engine's process ended. A negative `status` is the number of a signal."""

    status: int
    signal_name: str | None = None


@frozen
class EngineTimeout(Mismatch):
    """The engine sent no message within `timeout_seconds`."""

    timeout_seconds: float
    has_unterminated_line: bool = False


@frozen
class DecodingFailure(Mismatch):
    """The base class of the mismatches for input that the decoder rejects with `reason`."""

    reason: str
    has_invalid_card_name: bool


@frozen
class MalformedMessage(DecodingFailure):
    """A line that has the form of a protocol message cannot be decoded."""


@frozen
class MalformedAnswer(DecodingFailure):
    """The answer to a single question has an invalid type or value."""

    question_type: str


@frozen
class MalformedMove(Mismatch):
    """The value of a `move` or `moved` message does not match its kind."""

    reason: str
    message_type: str


# Message contents and order


@frozen
class LengthMismatch(Mismatch):
    """The list `field_name` does not have one entry for each seat, or for each card of a trick."""

    message_type: str
    field_name: str
    unit: Literal["seats", "cards"]
    expected_length: int
    actual_length: int


@frozen
class SeatOutOfRange(Mismatch):
    """The field `field_name` names a seat that does not exist."""

    message_type: str
    field_name: str
    actual_seat: int
    player_count: int
    expected_seat: int | None = None
    """The seat that must deal or move, if that is known."""


@frozen
class MisplacedMessage(Mismatch):
    """A message arrives in a phase in which the protocol does not allow it."""

    order_error: OrderError


@frozen
class UnexpectedReply(Mismatch):
    """A single question is followed by a message other than an answer."""

    question_type: str
    reply_type: str


@frozen
class ProbeInsteadOfDeal(Mismatch):
    """A record has a probe at the index of the answer to `deal`."""

    probe_type: str


@frozen
class OverlongRequest(Mismatch):
    """A request continues after `message_count` messages."""

    message_count: int


SequenceErrorKind = Literal[
    "cards_left_at_end",
    "cards_left_at_scored",
    "deal_repeated",
    "deal_refused",
    "deal_not_requested",
    "deal_requested",
    "endless_rounds",
    "second_round",
    "trump_repeated",
    "trick_before_cards",
    "trick_unfinished",
    "unprompted_refusal",
]


@frozen
class SequenceError(Mismatch):
    """An error in the message sequence of a request, which `kind` identifies completely."""

    kind: SequenceErrorKind


@frozen
class IncompleteMessage(Mismatch):
    """A `trick` has no `credits`, or a list in `sees` does not have one entry for each seat."""

    field_name: Literal["credits", "sees"]


# Probes and refusals


@frozen
class AcceptedStray(Mismatch):
    """The engine does not refuse the out-of-turn move `move`."""

    move: m.SeatMove
    expected_kind: str | None
    """The kind of move that the engine was waiting for, if any."""
    expected_seat: int | None
    is_question_repeated: bool


@frozen
class QuestionNotRepeated(Mismatch):
    """After a refused answer or a probe, the engine does not ask the pending question again."""

    expected_type: str
    expected_seat: int | None
    actual_type: str
    actual_seat: int | None
    follows_refused_answer: bool


# Wrappers


@frozen
class Wrapper(Mismatch):
    """The base class of the mismatches that add context to the mismatch `inner`."""

    inner: Mismatch

    @property
    def topic(self) -> Topic:
        return self.inner.topic

    @property
    def mismatched_values(self) -> MismatchedValues:
        return self.inner.mismatched_values

    @property
    def root(self) -> Mismatch:
        return self.inner.root


@frozen
class AfterProbe(Wrapper):
    """`inner` violates `violated_clause`, and occurs only after `probe`."""

    probe: m.ProbeMessage
    violated_clause: str

    @property
    def topic(self) -> Topic:
        return "other" if self.inner.topic == "score" else self.inner.topic


@frozen
class OnStray(Wrapper):
    """The engine fails with `inner` instead of refusing the out-of-turn move `move`."""

    move: m.SeatMove


@frozen
class OnIllegalAnswer(Wrapper):
    """The engine fails with `inner` instead of refusing `answer`."""

    answer: object


@frozen
class DuringHandshake(Wrapper):
    """The engine fails with `inner` before it replies to `hello`."""


@frozen
class DuringBatch(Wrapper):
    """The engine fails with `inner` at the recorded question or at a later one of its batch."""


@frozen
class DuringRound(Wrapper):
    """`inner` occurs when `trick` is on the table and `seat`, which holds `hand`, is to move."""

    trick: Trick
    seat: int | None
    hand: Hand


@frozen
class BetweenRounds(Wrapper):
    """`inner` occurs after `round_count` rounds, which ended with `totals`."""

    round_count: int
    totals: SeatValues
