"""Derives the keys that identify a crash: its signature, and the value of its `crash` feature.

Users store `crash:` conditions in their settings, so the wording in this module is a stored format.
It is separate from `mismatch_text`, and must not change when the displayed text is reworded.
"""

import re

from wizard_rules.kit.model import mismatches as mm

VARIABLE_TEXT = re.compile(
    r"""[\[({].*[\])}]|'.*'|".*"|\S*\d\S*|\b([TJQKA]?[CDHS]|Wizard|Jester)\b|\W"""
)
"""The parts that differ between two messages for one crash: values, cards and punctuation."""
_MAX_WORD_COUNT = 8
"""Words in the `crash` feature. They distinguish crashes, and fit on one line of the settings."""


def compute_crash_signature(mismatch: mm.Mismatch) -> str:
    """Return a key that is equal for crashes that differ from `mismatch` only in their values."""
    return VARIABLE_TEXT.sub("", _build_key_text(mismatch))


def compute_crash_feature(mismatch: mm.Mismatch) -> str:
    """Return the value of the `crash` feature of `mismatch`.

    The value omits all text up to the first colon, so for an `EngineError` it has only the engine's
    message. It also omits "or", which separates the alternatives of a condition.
    """
    key_text = _build_key_text(mismatch)
    message = key_text.partition(": ")[2] or key_text
    tokens = [token for token in VARIABLE_TEXT.sub(" ", message).lower().split() if token != "or"]
    return " ".join(tokens[:_MAX_WORD_COUNT]) or "unexplained"


def _build_key_text(mismatch: mm.Mismatch) -> str:
    """Return the crash `mismatch` in the wording from which stored conditions were derived."""
    match mismatch:
        case mm.EngineError(headline, question_type):
            task = f" to answer `{question_type}`" if question_type else ""
            return f"The engine failed{task}: {headline}"
        case mm.EngineExit(status) if status >= 0:
            return f"The engine exited with status {status}."
        case mm.EngineExit(signal_name=signal_name):
            return f"The engine was ended ({signal_name})."
        case mm.OnIllegalAnswer(inner, answer):
            return f"The illegal answer {answer!r} is not refused. {_build_key_text(inner)}"
        case mm.DuringBatch(inner):
            return f"{_build_key_text(inner)} That was at this question or soon after."
        case mm.Wrapper(inner):
            return _build_key_text(inner)
    raise TypeError(f"{type(mismatch).__name__} is not a crash")
