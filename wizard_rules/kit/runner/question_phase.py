"""The phase that asks the single questions that the engine declares."""

from collections.abc import Iterator, Mapping
from random import Random

from wizard_rules.kit.analysis.profiler import QUESTION_SAMPLING_STRIDE
from wizard_rules.kit.execution.execute import ask_questions
from wizard_rules.kit.generation.questions import QuestionGenerator
from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import OtherReason
from wizard_rules.kit.model.report import Outcome, QuestionStatus
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES, Violation
from wizard_rules.kit.oracle.answers import count_question
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.shard_run import ShardRun

_NOT_IMPLEMENTED = OtherReason("not implemented")
_MAX_FAILURES_PER_TYPE = 3
"""The engine failures after which the remaining questions of a type are not asked."""
_FULLY_COUNTED_QUESTION_COUNT = 6_000
"""Past this many questions of a type, correct answers are counted in strides, for speed."""
_COUNTING_STRIDE = 16
"""One correct answer in this many is then counted, with this weight."""
_FULLY_SAMPLED_QUESTION_COUNT = 300
"""Past this many questions of a type, the sample for option inference is taken in strides."""


def run_question_phase(run: ShardRun, rng: Random) -> None:
    """Ask all questions of the types in `run.shard`."""
    shard, result = run.shard, run.result
    if not shard.question_types:
        return
    questions = QuestionGenerator(
        shard.rules_text,
        result.rules,
        run.session.player_counts,
        shard.effort.question_classes,
        rng,
    )
    for question_type in shard.question_types:
        if not run.should_stop():
            _ask_all_of_type(run, questions.iter_questions(question_type), question_type)
    result.case_counts.update(questions.question_counts)


def add_question_results(
    outcome: Outcome, counts: Mapping[tuple[str, QuestionStatus], int]
) -> None:
    """Add `counts` to `outcome`, with a gap for each type that is not completely implemented."""
    for (question_type, status), count in counts.items():
        outcome.questions.setdefault(question_type, {})[status] = count
        if status == "not_implemented":
            outcome.add_gap(Gap(f"the question {question_type}", _NOT_IMPLEMENTED))


def _ask_all_of_type(run: ShardRun, questions: Iterator[m.Request], question_type: str) -> None:
    result, budget, asked_count = run.result, run.budget, 0
    initial_restart_count = budget.spent.restart_count
    for _ in range(_MAX_FAILURES_PER_TYPE):
        restart_count = budget.spent.restart_count
        for record, violation in ask_questions(run.session, questions, result.rules):
            if m.is_unimplemented(record):
                result.question_counts[question_type, "not_implemented"] += 1
                continue
            asked_count += 1
            result.question_counts[question_type, "wrong" if violation else "correct"] += 1
            is_counted_singly = bool(violation) or asked_count < _FULLY_COUNTED_QUESTION_COUNT
            if is_counted_singly or asked_count % _COUNTING_STRIDE == 0:
                _add_answer(run, record, violation, 1 if is_counted_singly else _COUNTING_STRIDE)
                if (
                    asked_count < _FULLY_SAMPLED_QUESTION_COUNT
                    or not asked_count % QUESTION_SAMPLING_STRIDE
                ):
                    result.question_sample.add(record)
                if budget.is_counting_down and run.should_stop():
                    return
        if budget.spent.restart_count == restart_count or run.should_stop():
            break
    result.case_counts["single questions"] += asked_count
    if budget.spent.restart_count == initial_restart_count:
        if not result.question_counts[question_type, "not_implemented"]:
            result.completed_question_types.append(question_type)
        result.violation_store.clause_counts.count_clauses(*sorted(REQUEST_ABORTING_CLAUSES))
    elif not result.incomplete_reason:
        result.incomplete_reason = (
            f"The engine failed in `{question_type}`, so some were not asked."
        )


def _add_answer(run: ShardRun, record: m.Record, violation: Violation | None, weight: int) -> None:
    question = record[0]
    assert isinstance(question, m.Request)
    if not (violation and violation.candidate_clauses[0].startswith("protocol.")):
        count_question(run.result.rules, question, run.result.violation_store.clause_counts, weight)
    if violation or run.budget.is_counting_down:
        run.add_record(record, [violation] if violation else [])
