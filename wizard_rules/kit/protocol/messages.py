"""The messages of the engine protocol. The JSON Schemas are generated from these types."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.sheet_entries import SheetEntries, SheetState
from wizard_rules.rules.dealing import Deal
from wizard_rules.rules.deck import Card, Suit

PROTOCOL_VERSION = 1

_CARD_NAMES = frozenset(Card)

Integer = Annotated[int, Meta(ge=-(2**62), le=2**62)]
Number = Integer | float
# The length limits exceed any real use, and ensure that all messages of a request fit in memory.
_CARD_LIST_LIMIT, _SEAT_LIST_LIMIT = Meta(max_length=100), Meta(max_length=12)
CardList = Annotated[tuple[Card, ...], _CARD_LIST_LIMIT]
NumberList = Annotated[tuple[Number, ...], Meta(max_length=250)]
Name = Annotated[str, Meta(min_length=1, max_length=60)]
MAX_EXCERPT_LENGTH = 200
Excerpt = Annotated[str, Meta(max_length=MAX_EXCERPT_LENGTH)]
MoveKind = Literal["trump", "bid", "card"]
HiddenChangeKind = Literal["hand", "card", "suit", "wizard", "bid"]
"""What a paired run changes: hidden hands, one rank or suit in each, special cards, or bids."""


class ProtocolObject(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The base class of every JSON object in the protocol.

    `forbid_unknown_fields` only routes a line with unknown fields to the decoder's slow path, which
    ignores those fields but detects a known field in the wrong letter case.
    """


class Message(ProtocolObject, tag_field="type"):
    """The base class of protocol messages. Each is one line of JSON with a `type` field."""


class Hello(Message, tag="hello"):
    """The handshake. The kit sends only `protocol`, and the engine declares its capabilities."""

    protocol: int
    name: str = ""
    rules: tuple[str, ...] = ("classic",)
    players: tuple[int, ...] = (3, 4, 5, 6)
    can: tuple[str, ...] = ()
    interludes: Annotated[tuple[Name, ...], Meta(max_length=20)] = ()
    names: dict[str, str] = {}
    traces: bool = False
    """Whether the engine can report which lines of its code were executed."""


class Request(Message, kw_only=True):
    """The base class of requests from the kit to the engine. `rules` names the rule set."""

    protocol: int | None = None
    rules: str
    # Only in records: the clause of a finding, and the id and clauses of a test vector.
    clause: str | None = None
    id: str | None = None
    clauses: tuple[str, ...] = ()


class Question(Request, kw_only=True):
    """A request that has a single answer."""

    value: Any = UNSET  # only in records, instead of an `answer` message


class PlayGame(Request, tag="play_game", kw_only=True):
    """A request to play a complete game with `players` seats."""

    players: int
    deals: Literal["kit", "engine"] | None = None
    seed: int | None = None
    show: bool = False


class PlayRound(PlayGame, tag="play_round", kw_only=True):
    """A request to play one round with hands of `size` cards."""

    size: int


class TrickWinner(Question, tag="trick_winner", kw_only=True):
    """A request for the index of the card in `cards` that wins a classic trick."""

    cards: CardList
    trump: Suit | None
    turned: Card | None


class TrickCredits(Question, tag="trick_credits", kw_only=True):
    """A request for the credits that each card in `cards` earns in a Jarvis trick."""

    cards: CardList
    turned: Card | None


class LegalCards(Question, tag="legal_cards", kw_only=True):
    """A request for the cards of `hand` that may be played to `trick`."""

    players: int
    hand: CardList
    trick: CardList
    trump: Suit | None
    turned: Card | None


class Score(Question, tag="score", kw_only=True):
    """A request for the points that a seat scores with `bid` and `credits`."""

    bid: Integer
    credits: Integer


class ScoreSheet(Question, tag="score_sheet", kw_only=True):
    """A request to make `entries` in a new game, and to report the state before and after each."""

    players: int
    entries: SheetEntries


class Answer(Message, tag="answer"):
    """The reply to a question, sent by either the kit or the engine."""

    value: Any


class KitDeal(ProtocolObject):
    """The hands and the turned card with which the kit answers a `deal` message."""

    hands: tuple[CardList, ...]
    turned: Card | None


class Sees(ProtocolObject):
    """The hands and bids visible to one seat, indexed by seat, with null for hidden values."""

    hands: (
        Annotated[
            tuple[Annotated[tuple[Card | None, ...], _CARD_LIST_LIMIT] | None, ...],
            _SEAT_LIST_LIMIT,
        ]
        | None
    ) = None
    bids: Annotated[tuple[Number | None, ...], _SEAT_LIST_LIMIT] | None = None


class AskDeal(Message, tag="deal", kw_only=True):
    """The engine's request for the cards of a round with hand size `size`."""

    dealer: int | None = None
    size: int
    value: KitDeal | None = None


class AskTrump(Message, tag="trump"):
    """The engine's request that `seat` choose the trump suit."""

    seat: int | None = None
    value: str | None = None


class Dealt(Message, tag="dealt", kw_only=True):
    """The engine's report of the dealer, hands, turned card and trump suit of a round."""

    dealer: int | None = None
    hands: tuple[CardList, ...]
    turned: Card | UnsetType | None = UNSET
    trump: Suit | UnsetType | None = UNSET

    @property
    def deal(self) -> Deal:
        """The reported cards as a `Deal`. The dealer defaults to seat 0 if `dealer` is None."""
        return Deal(self.dealer or 0, self.hands, self.turned or None)


class AskBid(Message, tag="bid"):
    """The engine's request for the bid of `seat`."""

    seat: int
    offered: NumberList | None = None
    sees: Sees | None = None
    value: Number | None = None


class AskCard(Message, tag="card"):
    """The engine's request for the card that `seat` plays."""

    seat: int
    offered: CardList | None = None
    sees: Sees | None = None
    value: Card | None = None


class Pause(Message, tag="pause"):
    """The engine's report that it is waiting for input while no seat is to move."""

    value: None = None
    blocking: bool = False  # only in records
    """Whether the engine must refuse every move, and stay paused through an interlude."""


class ExplicitMove(Message):
    """The base class of messages that specify a move without answering a question."""

    seat: int
    kind: MoveKind
    value: Number | str

    def to_question(self) -> AskTrump | AskBid | AskCard:
        """Return the question for `seat` and `kind`, with `value` as its answer.

        Raise `WizardError` if `value` has the wrong type for `kind`.
        """
        match self.kind, self.value:
            case "trump", str(suit):
                return AskTrump(self.seat, value=suit)
            case "bid", (int() | float()) as bid:
                return AskBid(self.seat, value=bid)
            case "card", str(name) if name in _CARD_NAMES:
                return AskCard(self.seat, value=Card(name))
        raise WizardError(f"`value` is {str(self.value)[:40]!r}, which is no {self.kind}")


class SeatMove(ExplicitMove, tag="move"):
    """An unrequested move by `seat`. The kit sends this message only for out-of-turn moves."""


class Moved(ExplicitMove, tag="moved"):
    """The engine's report of a move that it chose for `seat` without asking the kit."""


class Interlude(Message, tag="interlude"):
    """A request to perform the action `name`, which must not change the game state."""

    name: Name
    seat: int | None = None


class Abort(Message, tag="abort"):
    """A reply to a question that tells the engine to drop the request and send `done`."""


class ChangedSecret(ProtocolObject):
    """A card or the bid of `seat` that a paired run replaced."""

    seat: int
    original: Card | Integer
    changed: Card | Integer


class PairedRunDifference(ProtocolObject):
    """The difference in a `shown` value between a round and a rerun with hidden data changed."""

    change_kind: HiddenChangeKind = field(name="changed")
    json_path: str = field(name="where")
    """The path to the first element of the value that differs."""
    original_value: Any = field(name="here")
    """The element at that path in this record, or null if it is absent."""
    paired_value: Any = field(name="there")
    """The element at that path in the paired run."""
    secrets: Annotated[tuple[ChangedSecret, ...], _CARD_LIST_LIMIT] = ()


class Disclosure(ProtocolObject):
    """A part of a `shown` value that predicts a hidden card or, without `cards`, is the seed."""

    path: Excerpt
    part: Excerpt
    """The JSON text of the part at `path`."""
    cards: CardList = ()
    """One of these cards is in the hand of `holder`."""
    holder: int | None = None
    """A seat, or None if the card is in no hand."""


class Shown(Message, tag="shown"):
    """The engine's report of a `value` that it sent to the player of `seat`."""

    seat: int
    value: Any
    # Only in a finding's record: the evidence that `value` leaks.
    twin: PairedRunDifference | None = None
    discloses: Disclosure | None = None


class Refused(Message, tag="refused"):
    """The engine's report that it rejected the last answer or move. The question is repeated."""

    reason: str | None = None
    delivered: bool = True
    """False if the adapter refused the move without passing it to the engine."""


class TrickTaken(Message, tag="trick"):
    """The engine's report of the winning seat of a trick, or of the trick's credits by seat."""

    winner: Number | UnsetType | None = UNSET
    credits: NumberList | None = None


class Scored(Message, tag="scored"):
    """The engine's report of the results at the end of a round. Each list is indexed by seat."""

    credits: NumberList | None = None
    points: NumberList | None = None
    totals: NumberList | None = None


class Over(Message, tag="over"):
    """The engine's report of the winning seats at the end of a game."""

    winners: tuple[Number | None, ...]


class Done(Message, tag="done"):
    """The message that marks the successful completion of a request."""


class Error(Message, tag="error"):
    """The engine's report that the request failed. The engine can still take the next request."""

    message: str | None = None
    not_implemented: bool = False
    """In reply to a single question, whether the engine has no code for it yet."""


RuleQuestion = TrickWinner | TrickCredits | LegalCards | Score
"""A single question that one rule function answers."""
SingleQuestion = RuleQuestion | ScoreSheet
Ask = AskDeal | AskTrump | AskBid | AskCard | Pause
ProbeMessage = SeatMove | Interlude
"""A message that the kit may send instead of an answer: an out-of-turn move or an interlude."""
Statement = Dealt | Moved | Shown | Refused | TrickTaken | Scored | Over | Done | Error
KitMessage = Hello | PlayGame | PlayRound | SingleQuestion | Answer | ProbeMessage | Abort
EngineMessage = Hello | Ask | Statement | Answer
RecordMessage = PlayGame | PlayRound | SingleQuestion | Ask | ProbeMessage | Statement | Answer
Record = list[Message]
"""A request followed by the engine's messages, with each question's answer in its `value`."""

PLAY_REQUEST_NAMES = ("play_game", "play_round")
ASK_TYPES = frozenset({AskDeal, AskTrump, AskBid, AskCard, Pause})
PROBE_TYPES = frozenset({SeatMove, Interlude})
SHARED_TYPES = frozenset({SeatMove, Moved, Shown, Interlude, Pause})
"""Types whose names a stored record may reuse for custom statements, which have no `value`."""
ASK_TYPES_BY_MOVE_KIND: dict[MoveKind, Any] = {"trump": AskTrump, "bid": AskBid, "card": AskCard}
ANSWER_TYPES: dict[type[Request], Any] = {
    TrickWinner: Number | None,
    TrickCredits: NumberList,
    LegalCards: CardList,
    Score: Number,
    ScoreSheet: tuple[SheetState, ...],
}


def is_play_record(record: Record) -> bool:
    """Return whether the request of `record` is for a game or a round, not a single question."""
    return isinstance(record[0], PlayGame)


def is_unimplemented(record: Record) -> bool:
    """Return whether `record` is of a single question that the engine has not implemented."""
    reply = record[-1]
    return type(reply) is Error and reply.not_implemented and isinstance(record[0], RuleQuestion)


def is_blocking_pause(message: Message | None) -> bool:
    """Return whether `message` is a pause that only its answer may end."""
    return type(message) is Pause and message.blocking


def get_type_name(message: Message | type[Message]) -> str:
    """Return the value of the `type` field that `message` has in the wire format."""
    return str(message.__struct_config__.tag)
