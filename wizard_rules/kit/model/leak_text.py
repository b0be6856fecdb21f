"""The text of a leak: the message, the path in it, and what it reveals."""

import msgspec

from wizard_rules.kit.model.mismatches import Leak
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.notation import format_moves

_HIDDEN_SUBJECTS = {
    "hand": "the cards",
    "card": "the cards",
    "suit": "the suits",
    "wizard": "the special cards",
    "bid": "the bids",
}
_MAX_SECRET_COUNT = 6
"""The changed cards or bids that are listed. A shrunk case has fewer."""


def format_json_excerpt(value: object) -> str:
    """Return the start of the JSON text of `value`."""
    return msgspec.json.encode(value).decode()[: m.MAX_EXCERPT_LENGTH]


def format_leak(leak: Leak) -> str:
    """Return the summary of `leak`."""
    seat, evidence = leak.seat, leak.evidence
    if isinstance(evidence, m.PairedRunDifference):
        return (
            f"What seat {seat} is given changes with {_HIDDEN_SUBJECTS[evidence.change_kind]} "
            "that it may not see, and must stay the same."
        )
    if evidence.cards:
        return (
            f"What seat {seat} is given predicts cards that it may not see, "
            "in too many deals for chance."
        )
    return f"Seat {seat} is given the seed of the shuffle, from which every hand can be computed."


def build_leak_rows(leak: Leak) -> tuple[tuple[str, str], ...]:
    """Return the labelled details of `leak`."""
    evidence, rows = leak.evidence, [("message", format_json_excerpt(leak.message))]
    if isinstance(leak.trigger, m.Interlude):
        rows.append(("sent during", f"the interlude `{leak.trigger.name}`"))
    elif leak.trigger:
        rows.append(("sent after", "a move that is refused"))
    rows.append(("path", leak.path[: m.MAX_EXCERPT_LENGTH]))
    if isinstance(evidence, m.Disclosure):
        rows += ("value", evidence.part), ("reveals", format_disclosure(evidence))
        return tuple(rows)
    rows.append(("original value", format_json_excerpt(evidence.original_value)))
    rows.append(("after the change", format_json_excerpt(evidence.paired_value)))
    if secrets := evidence.secrets:
        subject = "bid of " if evidence.change_kind == "bid" else ""
        phrases = [
            f"seat {secret.seat}'s {subject}{secret.original} (changed to {secret.changed})"
            for secret in secrets[:_MAX_SECRET_COUNT]
        ]
        phrases += ["another card"] * (len(secrets) > _MAX_SECRET_COUNT)
        rows.append(("reveals", " or ".join(phrases)))
    return tuple(rows)


def format_disclosure(disclosure: m.Disclosure) -> str:
    """Return what `disclosure` reveals, such as `seat 2 holds 5H`."""
    if not disclosure.cards:
        return "the seed"
    cards = "one of " * (len(disclosure.cards) > 1) + format_moves(disclosure.cards)
    if disclosure.holder is None:
        return f"no hand holds {cards}"
    return f"seat {disclosure.holder} holds {cards}"
