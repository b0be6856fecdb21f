"""Counts violations in groups, and retains only the first and the smallest case of each group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import Factory, define, frozen

from wizard_rules.kit.analysis.known_failures import find_known_failures
from wizard_rules.kit.config.settings import KnownFailure
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.conditions import Features
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES
from wizard_rules.kit.oracle.shared_features import SharedFeatures, extract_shared_features
from wizard_rules.kit.protocol.messages import PlayGame, Record, is_play_record

_MAX_GROUP_COUNT = 400
"""Beyond this, new crash signatures and ambiguous violations share groups, to bound memory."""
_MAX_REQUEST_ID_COUNT = 50
"""Request ids that one group retains. Every attribution threshold is lower."""
_MAX_ROUNDS_PER_FEATURE = 300
"""Round ids that one group retains for each feature value, to bound memory."""
_UNKNOWN_HAND_SIZE = 99
"""Larger than any hand, so that a case without a table state sorts last."""


@frozen
class Case:
    """A violation, with its record up to the message that confirmed the violation."""

    violation: Violation
    record: Record
    line_numbers: Sequence[int] = ()
    """The line number of each message, if the record was read from a file."""
    earlier_records: Sequence[Record] = ()
    """The latest requests before this one. Only the first case of a group has them."""

    @property
    def is_from_play(self) -> bool:
        """Whether the record is of a game or a round, and not of a single question."""
        return is_play_record(self.record)

    @property
    def selection_key(self) -> tuple[int, ...]:
        return _calculate_selection_key(self.violation)

    @property
    def hand_size(self) -> int:
        table_state = self.violation.table_state
        return table_state.hand_size if table_state else _UNKNOWN_HAND_SIZE * self.is_from_play

    @property
    def line_number(self) -> int:
        """The line number of the first incorrect message."""
        return self.line_numbers[min(self.violation.message_index, len(self.line_numbers) - 1)]


def _is_related(violation: Violation, recorded: Violation) -> bool:
    """Return whether the fault that caused `recorded` may also have caused `violation`."""
    if violation.probe and recorded.candidate_clauses[0] in PROBE_CLAUSES:
        return True  # a probe that corrupts the state can go on to break any clause
    if violation.crash_signature and recorded.crash_signature:
        return violation.crash_signature == recorded.crash_signature
    return not set(violation.attributable_clauses).isdisjoint(recorded.attributable_clauses)


def select_smallest_case(cases: Iterable[Case]) -> Case:
    return min(cases, key=lambda case: case.selection_key)


def _calculate_selection_key(violation: Violation) -> tuple[int, ...]:
    """Return a key that is lower if `violation` is better to report or to start shrinking from.

    The key is calculated for every violation, so unlike the shrinker's key it reads no record.
    """
    state = violation.table_state
    sizes = (
        (state.hand_size, state.player_count, len(state.trick))
        if state
        else (_UNKNOWN_HAND_SIZE, 0, 0)
    )
    if violation.entry_count is not None:
        sizes = (violation.entry_count, *sizes[1:])
    return violation.is_ambiguous, violation.is_after_refusal, *sizes, violation.detection_index


@define(eq=False)
class ViolationGroup:
    """Violations that have the same candidate clauses."""

    smallest_case: Case
    first_case: Case
    shared_features: SharedFeatures
    """The features that every violation of the group has."""
    covering_clauses: frozenset[str]
    """The clauses of the known failures whose conditions the violations meet."""
    violation_count: int = 0
    request_ids: set[int] = Factory(set)
    """The ids of the requests that contain a violation, up to a limit."""
    round_ids: set[tuple[int, int | None]] = Factory(set)
    """The request id and hand size of each played round that contains a violation."""
    mismatched_value_sets: set[frozenset[object]] = Factory(set)
    """The mismatched cards or bids of each violation, up to a limit."""
    rounds_by_feature: defaultdict[tuple[str, Any], set[object]] = Factory(lambda: defaultdict(set))
    """Maps each feature to the rounds or questions whose violations have it, up to a limit."""

    @property
    def violation(self) -> Violation:
        """The violation of the smallest case, which represents the group."""
        return self.smallest_case.violation

    @property
    def matches_known_failure(self) -> bool:
        """Whether a known failure covers the group under one of its possible clauses."""
        return not self.covering_clauses.isdisjoint(self.violation.attributable_clauses)

    def merge(self, other: ViolationGroup) -> None:
        """Add the violations of `other` to this group."""
        self.smallest_case = select_smallest_case([self.smallest_case, other.smallest_case])
        self.shared_features &= other.shared_features
        self.violation_count += other.violation_count
        self.request_ids |= other.request_ids
        self.round_ids |= other.round_ids
        self.mismatched_value_sets |= other.mismatched_value_sets
        for feature, round_ids in other.rounds_by_feature.items():
            self.rounds_by_feature[feature] |= round_ids

    def add_violation(self, violation: Violation, features: Features, request_id: int) -> None:
        """Count `violation`, which has `features` and occurred in the request `request_id`."""
        self.violation_count += 1
        round_id = request_id, violation.table_state.hand_size if violation.table_state else None
        if self.first_case.is_from_play:
            self.round_ids.add(round_id)
        for feature in features:
            if len(round_ids := self.rounds_by_feature[feature]) < _MAX_ROUNDS_PER_FEATURE:
                round_ids.add(request_id if feature[0] == "players" else round_id)
        if self.shared_features:
            self.shared_features &= extract_shared_features(violation)
        if len(self.request_ids) < _MAX_REQUEST_ID_COUNT:
            self.request_ids.add(request_id)
            self.mismatched_value_sets.add(
                frozenset(value for _, value in violation.mismatched_values)
            )


@define
class ViolationStore:
    """The grouped violations of a run, and how often each clause was tested."""

    known_failures: Mapping[str, KnownFailure] = Factory(dict)
    clause_counts: ClauseCounts = Factory(ClauseCounts)
    groups: dict[object, ViolationGroup] = Factory(dict)
    request_count: int = 0
    """The number of records added, which is also the id of the latest request."""
    player_counts: set[int] = Factory(set)
    """The player counts of the games and rounds that were requested."""
    card_count: int = 0
    """The number of cards played in completed rounds."""

    def find_covering_clauses(self, violation: Violation, features: Features) -> frozenset[str]:
        """Return the clauses whose known failure covers `violation` if it is attributed to them."""
        return frozenset(
            find_known_failures(self.known_failures, violation, features, self.known_failures)
        )

    def merge_unrelated_groups(
        self, auxiliary: ViolationStore, should_compare_conditions: bool
    ) -> bool:
        """Move in the groups of `auxiliary` that no stored group explains, and clear `auxiliary`.

        Return whether any group was moved. With `should_compare_conditions`, a known failure
        explains only the groups that it may cover.
        """
        unrelated_groups = {
            key: group
            for key, group in auxiliary.groups.items()
            if not any(
                _is_related(group.violation, stored_group.violation)
                and (
                    group.matches_known_failure
                    or not (should_compare_conditions and stored_group.matches_known_failure)
                )
                for stored_group in self.groups.values()
            )
        }
        self.merge(ViolationStore(groups=unrelated_groups))
        auxiliary.groups.clear()
        return bool(unrelated_groups)

    def merge(self, other: ViolationStore) -> None:
        """Add the groups and counts of `other`, whose request ids must differ from these."""
        self.clause_counts.merge(other.clause_counts)
        self.player_counts |= other.player_counts
        self.card_count += other.card_count
        for key, group in other.groups.items():
            if self.groups.setdefault(key, group) is not group:
                self.groups[key].merge(group)

    def add(
        self,
        record: Record,
        violations: Sequence[Violation],
        line_numbers: Sequence[int] = (),
        earlier_records: Iterable[Record] = (),
    ) -> None:
        """Count `record`, which follows `earlier_records`, and group each of its `violations`."""
        self.request_count += 1
        if isinstance(record[0], PlayGame):
            self.player_counts.add(record[0].players)
        for violation in violations:
            features = extract_violation_features(violation, record)
            covering_clauses = self.find_covering_clauses(violation, features)
            key = self._build_group_key(violation, covering_clauses, is_play_record(record))
            group = self.groups.get(key)
            if (
                group is None
                or _calculate_selection_key(violation) < group.smallest_case.selection_key
            ):
                end_index = violation.detection_index + 1
                history = () if group else tuple(earlier_records)
                case = Case(violation, record[:end_index], line_numbers[:end_index], history)
                group = self.groups.setdefault(
                    key,
                    ViolationGroup(
                        case, case, extract_shared_features(violation), covering_clauses
                    ),
                )
                group.smallest_case = case
            group.add_violation(violation, features, self.request_count)

    def _build_group_key(
        self, violation: Violation, covering_clauses: frozenset[str], is_from_play: bool
    ) -> object:
        key = (
            covering_clauses,
            violation.topic,
            violation.candidate_clauses,
            violation.is_ambiguous,
            violation.interlude_name,
            violation.is_after_refusal,
            violation.crash_signature if len(self.groups) < _MAX_GROUP_COUNT else "",
            is_from_play,
        )
        if (
            violation.is_ambiguous
            and len(self.groups) > _MAX_GROUP_COUNT
            and key not in self.groups
        ):
            # Ambiguous candidate clauses differ in every round, so the group count is unbounded.
            return covering_clauses, "ambiguous", is_from_play
        return key
