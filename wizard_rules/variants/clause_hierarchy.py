"""Which of the variants' clauses are special cases of others. Classic has no such clauses."""

from collections.abc import Mapping

_SPECIAL_CARD_CLAUSES = ("jarvis.jesters", "jarvis.wizard-suit")

NARROWER_CLAUSES: Mapping[str, tuple[str, ...]] = {
    "jarvis.jester-changes": ("jarvis.last-jester", *_SPECIAL_CARD_CLAUSES, "jarvis.negation"),
    "jarvis.wizard-beside": (*_SPECIAL_CARD_CLAUSES, "jarvis.last-round", "jarvis.last-jester"),
    "jarvis.follow": (*_SPECIAL_CARD_CLAUSES, "jarvis.last-round", "jarvis.wizard-credit"),
    "jarvis.wizard-suit": ("jarvis.jesters",),
    "jarvis.highest": ("jarvis.last-jester",),
    "jarvis.empty-trick": ("jarvis.last-jester",),
    "jarvis.jesters": ("jarvis.last-jester",),
}
"""Maps a clause to the clauses that decide a subset of its cases, the narrowest first."""

GENERAL_CLAUSES = frozenset({"jarvis.jester-changes", "jarvis.wizard-beside", "jarvis.follow"})
"""The clauses that apply to so many cases that unrelated faults have them in common."""
