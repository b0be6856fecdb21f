"""Ranks an engine's functions by the correlation of their lines with a fault.

A line is suspicious if it is executed before failing messages, and if failing messages depend on it
while passing messages do not. A function's score is the sum of its lines' suspiciousness, each
multiplied by the line's lexical weight.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil, exp, fsum, sqrt

from wizard_rules.kit.localization.keywords import get_clause_keywords, matches_sheet_keywords
from wizard_rules.kit.localization.lexical_weight import compute_lexical_weight
from wizard_rules.kit.localization.traced_run import TracedRun
from wizard_rules.kit.model.report import SourceLocation
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol.messages import ScoreSheet

# The scores and exponents were tuned on mutants of public engines, like the lexical weights.
_BASE_SCORE = 0.02
"""The score of a line that is merely executed. Such a line may still leave an incorrect state."""
_DATA_FLOW_EXPONENT = 0.6
"""The exponent of the data-flow score in a line's suspiciousness."""
_COVERAGE_EXPONENT = 0.3
"""The exponent of the coverage score in a line's suspiciousness."""
_PROXIMITY_COEFFICIENT = 3.0
"""The coefficient of a line's mean proximity to the failures, in an exponential factor."""
_COMMON_LINE_WEIGHT = 16.0
"""The weight of a line that is executed before every failure."""
_MAX_FAILURE_COUNT = 30
"""The number of failures that are analyzed, which bounds the time of a ranking."""
_MAX_PASSING_SAMPLE_COUNT = 60
"""The number of passing messages whose data flow is analyzed, for the same reason."""

_LineKey = tuple[str, int]
"""A file path and a line number."""
_Failures = Sequence[tuple[TracedRun, Violation]]
_PassingMessages = Sequence[tuple[TracedRun, int]]
"""Pairs of a run and the index of a message that is unaffected by violations."""


def rank_source_locations(
    runs: Sequence[TracedRun], clause: str, is_peripheral: Callable[[str], bool]
) -> list[SourceLocation]:
    """Return the most suspicious line of each function in `runs`, ranked for `clause`.

    Functions in files that satisfy `is_peripheral` come last. For a sheet, functions whose names
    suggest `clause` come first: one answer covers all entries, so every run executes most lines.
    """
    scores = defaultdict[tuple[str, str], dict[int, float]](dict)
    for location, suspiciousness in _compute_suspiciousness(runs, clause).items():
        line_scores = scores[location.file, location.function]
        line_scores[location.line] = suspiciousness * compute_lexical_weight(location, clause)
    is_sheet = any(isinstance(run.record[0], ScoreSheet) for run in runs)
    functions = sorted(
        scores,
        key=lambda key: (
            is_peripheral(key[0]),
            is_sheet and not matches_sheet_keywords(key[1], clause),
            -fsum(scores[key].values()),
            key,
        ),
    )
    return [
        SourceLocation(*function, max(sorted(scores[function]), key=scores[function].__getitem__))
        for function in functions
    ]


def _compute_suspiciousness(runs: Sequence[TracedRun], clause: str) -> dict[SourceLocation, float]:
    """Return the suspiciousness of each line that `runs` executed before a failure of `clause`."""
    all_failures = [(run, violation) for run in runs for violation in run.violations]
    clause_failures = [
        (run, violation) for run in runs for violation in run.list_clause_violations(clause)
    ]
    failures = (clause_failures or all_failures)[:_MAX_FAILURE_COUNT]
    root_failures = [(run, run.find_root_violation(violation)) for run, violation in failures]
    passing_messages = [(run, index) for run in runs for index in run.iter_passing_indices()]
    executed_lines = frozenset[SourceLocation]().union(
        *(run.collect_preceding_lines(violation) for run, violation in failures)
    )
    common_lines = executed_lines.intersection(
        *(run.collect_preceding_lines(violation) for run, violation in root_failures)
    )
    proximities = _sum_proximities(
        run.compute_violation_proximities(violation) for run, violation in failures
    )
    data_flow_scores = _score_by_data_flow(root_failures, passing_messages, clause)
    coverage_scores = _score_by_coverage(root_failures, passing_messages)
    return {
        location: data_flow_scores[location.file, location.line] ** _DATA_FLOW_EXPONENT
        * coverage_scores[location] ** _COVERAGE_EXPONENT
        * exp(_PROXIMITY_COEFFICIENT * proximities[location.file, location.line] / len(failures))
        * (_COMMON_LINE_WEIGHT if location in common_lines else 1)
        for location in executed_lines
    }


def _score_by_data_flow(
    failures: _Failures, passing_messages: _PassingMessages, clause: str
) -> Mapping[_LineKey, float]:
    """Return the Ochiai score of each line that the mismatched fields of `failures` depend on.

    The passing counts come from the dependencies of a sample of `passing_messages`.
    """
    violated_clauses = (
        clause if clause in violation.attributable_clauses else violation.candidate_clauses[0]
        for _, violation in failures
    )
    failing_counts = _sum_proximities(
        run.compute_field_proximities(
            violation.message_index, get_clause_keywords(violated_clause).fields
        )
        for (run, violation), violated_clause in zip(failures, violated_clauses, strict=True)
    )
    stride = ceil(len(passing_messages) / _MAX_PASSING_SAMPLE_COUNT) or 1
    passing_counts = _sum_proximities(
        run.compute_field_proximities(index) for run, index in passing_messages[::stride]
    )
    return _normalize_scores(
        {
            line: count**2 / (count + stride * passing_counts[line])
            for line, count in failing_counts.items()
        }
    )


def _score_by_coverage(
    failures: _Failures, passing_messages: _PassingMessages
) -> Mapping[SourceLocation, float]:
    """Return the Ochiai score of each line that was executed next to one of `failures`.

    The score is the geometric mean of two: one against all `passing_messages`, and one against
    those with the same type as a failing message.
    """
    failing_types = {type(run.record[violation.message_index]) for run, violation in failures}
    failing_counts = _count_lines(
        run.collect_adjacent_lines(violation) for run, violation in failures
    )
    passing_counts = _count_lines(run.executed_lines[index] for run, index in passing_messages)
    same_type_counts = _count_lines(
        run.executed_lines[index]
        for run, index in passing_messages
        if type(run.record[index]) in failing_types
    )
    return _normalize_scores(
        {
            line: count**2 / sqrt((count + passing_counts[line]) * (count + same_type_counts[line]))
            for line, count in failing_counts.items()
        }
    )


def _normalize_scores[Key](scores: Mapping[Key, float]) -> Mapping[Key, float]:
    """Return `scores` divided by their maximum, plus `_BASE_SCORE`, which is also the default."""
    max_score = max(scores.values(), default=1)
    normalized_scores = {key: score / max_score + _BASE_SCORE for key, score in scores.items()}
    return defaultdict(lambda: _BASE_SCORE, normalized_scores)


def _sum_proximities(
    proximity_maps: Iterable[Mapping[_LineKey, float]],
) -> Mapping[_LineKey, float]:
    """Return the sum of `proximity_maps` by line."""
    totals = defaultdict[_LineKey, float](float)
    for proximities in proximity_maps:
        for line, proximity in proximities.items():
            totals[line] += proximity
    return totals


def _count_lines(line_sets: Iterable[frozenset[SourceLocation]]) -> Counter[SourceLocation]:
    """Return the number of `line_sets` that contain each line.

    Most sets are duplicates, so equal sets are counted together.
    """
    counts = Counter[SourceLocation]()
    for lines, occurrence_count in Counter(line_sets).items():
        for line in lines:
            counts[line] += occurrence_count
    return counts
