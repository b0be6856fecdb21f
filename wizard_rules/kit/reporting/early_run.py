"""Summarizes the single questions of a check, and the next step for an unfinished engine."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from wizard_rules.kit.model.report import QuestionStatus, Report

_LABELS_BY_STATUS: dict[QuestionStatus, str] = {
    "correct": "correct",
    "wrong": "wrong",
    "not_implemented": "not implemented",
}


def _sum_question_counts(report: Report) -> dict[str, Counter[QuestionStatus]]:
    """Return the answers in `report` by question type and status, over all rule sets."""
    counts_by_type = defaultdict[str, Counter[QuestionStatus]](Counter)
    for outcome in report.outcomes:
        for question_type, counts in outcome.questions.items():
            counts_by_type[question_type].update(counts)
    return counts_by_type


def is_early_run(report: Report) -> bool:
    """Return whether `report` is of an adapter that answers single questions and plays nothing."""
    return (
        report.scope == "engine"
        and any(outcome.questions for outcome in report.outcomes)
        and not any(outcome.situations for outcome in report.outcomes)
    )


def iter_question_lines(report: Report) -> Iterator[str]:
    """Yield a line with the answer counts of each question type in `report`."""
    counts_by_type = _sum_question_counts(report)
    width = max(map(len, counts_by_type), default=0)
    for question_type, counts in counts_by_type.items():
        phrases = [
            f"{counts[status]:,} {label}"
            for status, label in _LABELS_BY_STATUS.items()
            if counts[status]
        ]
        if counts["not_implemented"] == counts.total():
            phrases = [_LABELS_BY_STATUS["not_implemented"]]
        yield f"{question_type:<{width}}   {', '.join(phrases)}"


def find_next_step(report: Report) -> str:
    """Return what to do next for the early run of `report`."""
    if report.findings:
        return "fix the findings"
    for question_type, counts in _sum_question_counts(report).items():
        if counts["not_implemented"]:
            return f"implement `{question_type}`"
    return "add `play_round` to the adapter, or `play_game` if the engine plays whole games"
