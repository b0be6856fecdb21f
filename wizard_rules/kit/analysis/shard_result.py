"""The violations, samples and counts that one shard collects under one rule set."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import Any

from attrs import Factory, define, evolve

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.option_inference import RecordSample
from wizard_rules.kit.analysis.profiler import UniformSample
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.generation.trick_targets import CoverageTarget
from wizard_rules.kit.model.reasons import Reason
from wizard_rules.kit.model.report import QuestionStatus
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES
from wizard_rules.kit.oracle.leak_records import LeakRecord
from wizard_rules.kit.oracle.prediction_test import PredictionTest
from wizard_rules.kit.oracle.sheet_records import find_final_state, parse_states
from wizard_rules.kit.oracle.shuffling import MIN_DEAL_COUNT, ShuffleTest
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import CAPABILITIES

_OPTIONAL_FIELDS: dict[type[m.Message], tuple[str, ...]] = {
    m.AskBid: ("offered", "sees"),
    m.AskCard: ("offered", "sees"),
    m.Scored: ("credits", "points", "totals"),
}


def iter_scored_deals(record: m.Record) -> Iterator[m.Dealt]:
    """Yield the `dealt` message of each round in `record` that was scored."""
    dealt = None
    for message in record:
        if type(message) is m.Dealt:
            dealt = message
        elif type(message) is m.Scored and dealt:
            yield dealt
            dealt = None


def _iter_optional_parts(record: m.Record) -> Iterator[tuple[str, bool]]:
    """Yield each optional field or message that `record` could contain, and whether it does."""
    messages_by_type = defaultdict[object, list[Any]](list)
    for message in record:
        messages_by_type[type(message)].append(message)
    for message_type, field_names in _OPTIONAL_FIELDS.items():
        for field_name in field_names if message_type in messages_by_type else ():
            messages = messages_by_type[message_type]
            was_sent = any(getattr(message, field_name) is not None for message in messages)
            yield f"{m.get_type_name(message_type)}.{field_name}", was_sent
    if m.Refused in messages_by_type:
        yield "refused", any(message.delivered for message in messages_by_type[m.Refused])
    if m.Scored in messages_by_type:
        yield "trick", m.TrickTaken in messages_by_type
        yield "pause", m.Pause in messages_by_type
    if m.PlayGame in messages_by_type and m.Done in messages_by_type:
        yield "over", m.Over in messages_by_type


@define
class ShardResult:
    """The results of a shard, which accumulate as games are played and questions are asked."""

    rules: RuleSet
    capabilities: Container[str]
    violation_store: ViolationStore
    shuffle_test: ShuffleTest
    auxiliary_store: ViolationStore = Factory(
        lambda self: ViolationStore(self.violation_store.known_failures), takes_self=True
    )
    """The violations of probes, control runs, paired runs and shrinking, until they are adopted."""
    uniform_sample: UniformSample = Factory(UniformSample)
    game_sample: RecordSample = Factory(RecordSample)
    question_sample: RecordSample = Factory(RecordSample)
    sheet_sample: RecordSample = Factory(RecordSample)
    sheet_player_counts: set[int] = Factory(set)
    """The player counts with which a sheet of at least one round was answered."""
    case_counts: Counter[str] = Factory(Counter)
    """The number of executed cases, by the label that the report uses."""
    reached_targets: set[CoverageTarget] = Factory(set)
    completed_player_counts: set[int] = Factory(set)
    """The player counts with which at least one round was completed."""
    was_part_sent: dict[str, bool] = Factory(dict)
    """Maps each applicable optional part, such as `card.offered`, to whether it was ever sent."""
    clauses_tested_in_play: set[str] = Factory(set)
    """The clauses that were tested in games and rounds, and not only by single questions."""
    completed_question_types: list[str] = Factory(list)
    """The question types for which every planned question was answered."""
    question_counts: Counter[tuple[str, QuestionStatus]] = Factory(Counter)
    """The replies to single questions, by question type and status."""
    sent_interludes: set[str] = Factory(set)
    compared_clauses: set[str] = Factory(set)
    """The clauses that a search for leaks has tested."""
    predicted_leaks: list[LeakRecord] = Factory(list)
    predicted_clauses: set[str] = Factory(set)
    """What prediction tests have found and tested. Both count only if the shuffle is fair."""
    skipped_cases: dict[str, Reason] = Factory(dict)
    """Maps the name of each saved case that could not be executed to the reason."""
    incomplete_reason: str | None = None
    """The reason that some planned cases were not executed, if any."""

    @property
    def card_count(self) -> int:
        return self.violation_store.card_count

    @property
    def missing_features(self) -> set[str]:
        """The capabilities that the adapter does not declare, and the optional parts it omits."""
        omitted_parts = {part for part, was_sent in self.was_part_sent.items() if not was_sent}
        return omitted_parts | {name for name in CAPABILITIES if name not in self.capabilities}

    @property
    def has_failed(self) -> bool:
        """Whether the engine has crashed, hung or broken the protocol."""
        groups = self.violation_store.groups.values()
        return any(
            REQUEST_ABORTING_CLAUSES.intersection(group.violation.candidate_clauses)
            for group in groups
        )

    def add_play(self, result: ExecutionResult) -> None:
        """Add the samples and counts of the game or round `result`, but not its violations."""
        record, request = result.record, result.record[0]
        assert isinstance(request, m.PlayGame)
        self.game_sample.add(record)
        self.uniform_sample.add(record, result.transcript.rounds)
        self.case_counts["rounds" if isinstance(request, m.PlayRound) else "games"] += 1
        self.case_counts["answers in play"] += sum(
            type(message) in m.ASK_TYPES for message in record
        )
        for dealt in iter_scored_deals(record):
            self.violation_store.card_count += sum(map(len, dealt.hands))
            self.completed_player_counts.add(len(dealt.hands))
        for part, was_sent in _iter_optional_parts(record):
            self.was_part_sent[part] = was_sent or self.was_part_sent.get(part, False)
        if request.deals == "engine":
            self.shuffle_test.add_record(record)
            if self.shuffle_test.testable_deal_count >= MIN_DEAL_COUNT:
                self.violation_store.clause_counts.count_clauses("deal.shuffle")

    def add_sheet(self, record: m.Record) -> None:
        """Add the sample and the counts of the `score_sheet` `record`, but not its violations."""
        request, states = record[0], parse_states(record)
        assert isinstance(request, m.ScoreSheet)
        self.sheet_sample.add(record)
        self.case_counts["sheets"] += 1
        if len(states) > 1:
            self.sheet_player_counts.add(request.players)
        for field_name in ("size", "dealer", "first_bidder", "over", "winners"):
            # A score keeper may name the winners only at the end, which short sheets do not reach.
            if was_sent := any(getattr(state, field_name) is not None for state in states):
                self.was_part_sent[field_name] = was_sent
            elif states and (field_name != "winners" or find_final_state(record, self.rules)):
                self.was_part_sent.setdefault(field_name, False)

    def note_shown_messages(self, result: ExecutionResult) -> None:
        """Record whether the engine sent `shown` in `result`, whose request asked for it."""
        if m.Shown in map(type, result.record):
            self.was_part_sent["shown"] = True
        elif result.is_finished:
            self.was_part_sent.setdefault("shown", False)

    def add_prediction_test(self, test: PredictionTest, should_count_clauses: bool) -> None:
        """Add the leak that `test` found, and the clauses that it tested if they should count."""
        self.predicted_leaks += filter(None, [test.build_leak_record()])
        if test.round_count:
            self.case_counts["rounds searched for leaks"] += test.round_count
        if should_count_clauses:
            self.predicted_clauses |= test.tested_clauses

    def merge(self, other: ShardResult) -> None:
        """Add the violations, samples and counts of the shard result `other`."""
        self.violation_store.merge(other.violation_store)
        self.auxiliary_store.merge(other.auxiliary_store)
        self.question_counts.update(other.question_counts)
        self.sent_interludes |= other.sent_interludes
        self.compared_clauses |= other.compared_clauses
        self.predicted_leaks += other.predicted_leaks
        self.predicted_clauses |= other.predicted_clauses
        self.shuffle_test.merge(other.shuffle_test)
        self.uniform_sample.merge(other.uniform_sample)
        self.game_sample.merge(other.game_sample)
        self.question_sample.records += other.question_sample.records
        self.case_counts.update(other.case_counts)
        self.reached_targets |= other.reached_targets
        self.completed_player_counts |= other.completed_player_counts
        self.was_part_sent |= {
            part: was_sent or self.was_part_sent.get(part, False)
            for part, was_sent in other.was_part_sent.items()
        }
        self.clauses_tested_in_play |= other.clauses_tested_in_play
        self.completed_question_types += other.completed_question_types
        self.incomplete_reason = self.incomplete_reason or other.incomplete_reason

    def check_shuffles(self) -> None:
        """Store a violation if the engine's deals are biased, or else the results of prediction.

        Call once, after the last deal. Biased deals can be predicted without any leak.
        """
        if self.shuffle_test.testable_deal_count >= MIN_DEAL_COUNT:
            self.case_counts["shuffles tested"] = self.shuffle_test.testable_deal_count
        if violation := self.shuffle_test.find_violation():
            self.violation_store.add(
                self.shuffle_test.example_record,
                [evolve(violation, message_index=1, detection_index=1)],
            )
        elif self.shuffle_test.testable_deal_count:
            for leak in self.predicted_leaks:
                self.violation_store.add(*leak)
            for clause in self.predicted_clauses:
                self.violation_store.clause_counts.count_clauses(clause)
            self.compared_clauses |= self.predicted_clauses
            self.clauses_tested_in_play |= self.predicted_clauses
