"""Checks the hands and bids that an engine shows to a seat."""

from collections import Counter

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.protocol.messages import Interlude, PairedRunDifference, Refused, Sees, Shown
from wizard_rules.rules.state import Game
from wizard_rules.rules.views import select_visible_bids, select_visible_hands


def check_view(context: OracleContext, game: Game, sees: Sees, has_known_bids: bool) -> None:
    """Compare `sees` with the view of the seat to move in `game`, and record any mismatch.

    Omitting visible information is also a violation. Bids are compared only if `has_known_bids`.
    """
    seat, hands, bids = game.seat, sees.hands, sees.bids
    if (hands is not None and len(hands) != len(game.hands)) or (
        bids is not None and len(bids) != len(game.hands)
    ):
        context.record_mismatch("protocol.message", mm.IncompleteMessage("sees"))
        return
    if hands is not None:
        clauses = select_visibility_clauses("hand", game.round.size)
        context.count_clauses(*clauses)
        if hands != select_visible_hands(game, seat):
            _check_hands(context, game, sees, clauses)
    if bids is not None and has_known_bids:
        context.count_clauses("view.bids")
        if bids != (expected_bids := select_visible_bids(game.round, seat)):
            for owner_seat, (actual, expected) in enumerate(zip(bids, expected_bids, strict=True)):
                if actual != expected and not (owner_seat == seat and actual is None):
                    context.record_mismatch(
                        "view.bids", mm.BidViewMismatch(seat, owner_seat, expected_bids, bids)
                    )
                    return


def select_visibility_clauses(change_kind: str, hand_size: int) -> tuple[str, ...]:
    """Return the clauses that hide the data that `change_kind` modifies, at `hand_size`."""
    if change_kind == "bid":
        return ("view.bids",)
    return ("view.first-round",) * (hand_size == 1) + ("view.private-hands",)


def build_leak_violation(
    shown: Shown, hand_size: int, trigger: Interlude | Refused | None
) -> Violation:
    """Return the violation for `shown`, which has the evidence of a leak and follows `trigger`."""
    evidence = shown.twin or shown.discloses
    assert evidence
    if isinstance(evidence, PairedRunDifference):
        path, clauses = (
            evidence.json_path,
            select_visibility_clauses(evidence.change_kind, hand_size),
        )
    elif evidence.holder == shown.seat:  # only a clairvoyant round hides a seat's own card
        path, clauses = evidence.path, ("view.first-round",)
    else:
        path, clauses = evidence.path, ("view.private-hands",)
    return Violation(clauses, mm.Leak(shown.seat, path, evidence, shown.value, trigger))


def _check_hands(context: OracleContext, game: Game, sees: Sees, clauses: tuple[str, ...]) -> None:
    """Record a violation of `clauses` for the first hand in `sees` that differs from the rules."""
    expected_hands = select_visible_hands(game, game.seat)
    actual_hands = tuple(tuple(filter(None, hand or ())) for hand in sees.hands or ())
    for owner_seat, (expected, actual) in enumerate(zip(expected_hands, actual_hands, strict=True)):
        if Counter(actual) != Counter(expected or ()):
            if expected is not None and actual:
                clauses = (*clauses, "play.held-card")
            mismatch = mm.HandViewMismatch(game.seat, owner_seat, expected_hands, actual_hands)
            context.record_mismatch(clauses, mismatch)
            return
