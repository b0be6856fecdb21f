"""The `Table` object that a Python adapter's `play_game` and `play_round` receive."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsInt

from attrs import frozen
from msgspec import UNSET

from wizard_rules.kit.adapter.view_encoding import ViewEncodingError, encode_view

JsonObject = dict[str, Any]


@frozen
class Stray:
    """An out-of-turn move. The adapter passes it to the engine as a move by `seat`."""

    seat: int
    kind: str
    """`"trump"`, `"bid"` or `"card"`."""
    value: Any


@frozen
class Interlude:
    """A state-preserving action from `INTERLUDES`, to perform before repeating the question."""

    name: str
    seat: int
    """The seat that the interlude applies to, if it requires one."""


class RequestAborted(BaseException):
    """Raised when the kit aborts a request. An adapter's `except Exception` does not catch it."""


def parse_reply(reply: JsonObject) -> Any:
    """Convert the kit's `reply` to a question into its value, a `Stray` or an `Interlude`.

    Raise `RequestAborted` if `reply` is `abort`.
    """
    if reply["type"] == "abort":
        raise RequestAborted
    if reply["type"] == "move":
        return Stray(reply["seat"], reply["kind"], reply["value"])
    if reply["type"] == "interlude":
        return Interlude(reply["name"], reply["seat"])
    return reply["value"]


class Table:
    """The adapter's connection to the kit: the request's fields, and one method per message type.

    A list argument may be a tuple, a set or any other iterable, and a number may be a NumPy scalar.

    `trump`, `bid`, `card` and `pause` may return a `Stray` instead of the answer if `CAN` contains
    `strays`, and an `Interlude` if the adapter defines `INTERLUDES`.
    """

    def __init__(
        self,
        request: JsonObject,
        tell: Callable[[JsonObject], object],
        ask: Callable[[JsonObject], Any],
    ) -> None:
        self.rules: str = request["rules"]
        """The rule set, exactly as the adapter declared it."""
        self.players: int = request["players"]
        self.deals: str = request.get("deals", "engine")
        """`"kit"` if the engine must request its cards with `deal`, otherwise `"engine"`."""
        self.seed: int = request.get("seed", 0)
        self.size: int | None = request.get("size")
        """The hand size in `play_round`, or None in `play_game`."""
        self.show: bool = request.get("show", False)
        """Whether the adapter must report each seat's messages through `shown`."""
        self._send_statement, self._send_question = tell, ask
        self._view_errors: list[ViewEncodingError] = []  # shared with each `TranslatedTable`

    def deal(
        self, dealer: SupportsInt | None, size: SupportsInt
    ) -> tuple[list[list[str]], str | None]:
        """Request `size` cards per seat. Return the hands by seat, and the turned card or None."""
        cards = self._send_question({"type": "deal", "dealer": dealer, "size": size})
        return cards["hands"], cards["turned"]

    def trump(self, seat: SupportsInt | None = None) -> Any:
        """Ask `seat` to choose trump, and return the chosen suit."""
        return self._send_question({"type": "trump", "seat": seat})

    def dealt(
        self,
        dealer: SupportsInt | None,
        hands: Iterable[Iterable[str]],
        turned: object = UNSET,
        trump: object = UNSET,
    ) -> None:
        """Report the round's `hands`, its `turned` card, and its `trump` suit or None for no trump.

        `dealer` is None for an engine without a dealer. Omit `turned` if the engine does not expose
        it.
        """
        fields = {"dealer": dealer, "hands": hands, "turned": turned, "trump": trump}
        self._send_statement(
            {"type": "dealt"}
            | {name: value for name, value in fields.items() if value is not UNSET}
        )

    def bid(
        self,
        seat: SupportsInt,
        offered: Iterable[SupportsInt] | None = None,
        sees: Mapping[str, object] | None = None,
    ) -> Any:
        """Ask `seat` for its bid, and return it. With `refuse`, the answer may be any number."""
        return self._send_question({"type": "bid", "seat": seat, "offered": offered, "sees": sees})

    def card(
        self,
        seat: SupportsInt,
        offered: Iterable[str] | None = None,
        sees: Mapping[str, object] | None = None,
    ) -> Any:
        """Ask `seat` for a card, and return it."""
        return self._send_question({"type": "card", "seat": seat, "offered": offered, "sees": sees})

    def pause(self) -> Stray | Interlude | None:
        """Report that the engine waits with no seat to move. Repeat until the result is None."""
        return self._send_question({"type": "pause"})  # type: ignore[no-any-return]

    def moved(self, seat: SupportsInt, kind: str, value: object) -> None:
        """Report a `"trump"`, `"bid"` or `"card"` move that the engine chose for `seat`."""
        self._send_statement({"type": "moved", "seat": seat, "kind": kind, "value": value})

    def shown(self, seat: SupportsInt, value: object) -> None:
        """Report a `value` that the engine sends to the player of `seat`. Ignored unless `show`."""
        if self.show:
            try:
                encoded = encode_view(value)
            except ViewEncodingError as error:
                self._view_errors.append(error)
                raise
            self._send_statement({"type": "shown", "seat": seat, "value": encoded})

    def refused(self, reason: object = None) -> None:
        """Report that the engine refused the last answer or stray. Then repeat the question."""
        self._send_statement({"type": "refused", "reason": None if reason is None else str(reason)})

    def trick(self, winner: object = UNSET, credits: Iterable[SupportsInt] | None = None) -> None:
        """Report the `winner` seat of a classic trick, or the trick's `credits` by seat."""
        fields = {"type": "trick", "credits": credits}
        self._send_statement(fields if winner is UNSET else fields | {"winner": winner})

    def scored(
        self,
        credits: Iterable[SupportsInt] | None = None,
        points: Iterable[SupportsInt] | None = None,
        totals: Iterable[SupportsInt] | None = None,
    ) -> None:
        """End the round, and report any of `credits`, `points` and `totals`, each by seat."""
        self._send_statement(
            {"type": "scored", "credits": credits, "points": points, "totals": totals}
        )

    def over(self, winners: Iterable[SupportsInt]) -> None:
        """Report `winners`, the seats that won the game."""
        self._send_statement({"type": "over", "winners": winners})
