"""Infers the options that an engine implements but did not declare."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, zip_longest

from attrs import evolve

from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.attribution import attribute_violations
from wizard_rules.kit.analysis.clustering import count_violations
from wizard_rules.kit.analysis.excerpt import extract_excerpt
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.oracle.sheet_records import find_reported_game_length, truncate_sheet_record
from wizard_rules.kit.oracle.sheets import check_sheet
from wizard_rules.kit.protocol.messages import Dealt, Done, Over, PlayGame, Record, ScoreSheet
from wizard_rules.rules.options import OPTIONS, OPTIONS_BY_NAME, Option
from wizard_rules.rules.ruleset import RuleSet, iter_neighbor_rule_sets

_MAX_MESSAGE_COUNT = 8_000
"""The size of a sample, which is checked again under each candidate rule set."""
MIN_CLEARED_PER_ADDED_VIOLATION = 10
"""An option must clear this many violations for each that it adds. A second fault can add a few."""
_MAX_OPTION_CASE_COUNT = 40
"""Cases of an option's clause that are added to the sample, which may lack a rare situation."""

ViolationKey = tuple[int, object, tuple[bool, object] | None]
"""The index of a record, a message and entry in it, and the mismatched bid there, if any."""
ViolationsByKey = dict[ViolationKey, Violation]


class RecordSample:
    """The first records of a run, to be checked again under other rule sets."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._remaining_capacity = _MAX_MESSAGE_COUNT

    def add(self, record: Record) -> None:
        """Append `record` unless the sample is full."""
        if self._remaining_capacity > 0:
            self.records.append(record)
            self._remaining_capacity -= len(record)

    def merge(self, other: RecordSample) -> None:
        """Refill this sample by interleaving its records with those of `other`."""
        interleaved_records = chain(*zip_longest(self.records, other.records))
        self.records, self._remaining_capacity = [], _MAX_MESSAGE_COUNT
        for record in filter(None, interleaved_records):
            self.add(record)


def find_differing_options(declared: RuleSet, inferred: RuleSet) -> list[Option]:
    """Return the options whose values differ between `declared` and `inferred`."""
    return [option for option in OPTIONS if declared.value(option) != inferred.value(option)]


def infer_rules(
    declared: RuleSet, violation_store: ViolationStore, sample: Sequence[Record], can_refuse: bool
) -> RuleSet:
    """Return the rule set that best explains `violation_store` and `sample`, or else `declared`.

    `can_refuse` is whether the engine declares that it refuses illegal moves.
    """
    option_clauses = {option.clause for option in OPTIONS}
    # A fault of both legal cards and tricks is not an option, though its tricks may resemble one.
    cases = [
        group.smallest_case
        for cluster in attribute_violations(violation_store)
        if cluster.clause in option_clauses or not {"cards", "trick"} <= cluster.topics
        for group in cluster.groups
    ]
    clauses = option_clauses & {
        clause for case in cases for clause in case.violation.candidate_clauses
    }
    if not clauses:
        return declared
    option_cases = [case for case in cases if case.violation.candidate_clauses[0] in clauses]
    del option_cases[_MAX_OPTION_CASE_COUNT:]
    excerpts = [
        extract_excerpt(case, case.violation.candidate_clauses[0], declared)
        for case in option_cases
    ]
    records = [
        *(_drop_unchecked_entries(record, declared, can_refuse) for record in sample),
        *excerpts,
    ]
    sample_checker = _RecordChecker(records, can_refuse)
    case_checker = _RecordChecker(
        [_drop_unchecked_entries(case.record, declared, can_refuse) for case in option_cases],
        can_refuse,
    )

    def can_improve(current: RuleSet, candidate: RuleSet) -> bool:
        """Return whether `candidate` clears a case that `current` fails, or `current` fails none.

        Most candidates clear no case, and checking the complete sample is slow.
        """
        remaining_keys = case_checker.find_violations(current).keys()
        return not (
            remaining_keys and remaining_keys <= case_checker.find_violations(candidate).keys()
        )

    limited_hand_sizes = [
        violation.table_state.hand_size
        for violation in sample_checker.find_violations(declared).values()
        if "bid.total" in violation.candidate_clauses and violation.table_state
    ]
    round_limits = _infer_round_limits(records, declared)
    current, best = None, declared
    while best != current:
        current = best
        for candidate in _iter_candidate_rules(current, clauses, limited_hand_sizes, round_limits):
            if can_improve(current, candidate) and sample_checker.has_fewer_violations(
                candidate, len(sample_checker.find_violations(best))
            ):
                best = candidate
    for option in find_differing_options(declared, best):
        with suppress(WizardError):
            reverted = best.with_value(option, declared.value(option))
            if not _is_option_justified(
                option,
                sample_checker.find_violations(reverted),
                sample_checker.find_violations(best),
            ):
                best = reverted
    if best != declared and best.bid_limit == "none":
        return evolve(best, bid_limit_from="1")
    return best


def _drop_unchecked_entries(record: Record, rules: RuleSet, can_refuse: bool) -> Record:
    """Return `record` without the entries of a sheet that follow the last one checked.

    They were drawn for a sheet that the score keeper no longer had, so they fit no rule set.
    """
    if not isinstance(record[0], ScoreSheet):
        return record
    violations, has_stopped = check_sheet(record, rules, ClauseCounts.from_behavior(), can_refuse)
    return (
        truncate_sheet_record(record, violations[-1].entry_count)
        if has_stopped and violations
        else record
    )


class _RecordChecker:
    """Checks `records` under any rule set, lazily and at most once for each rule set."""

    def __init__(self, records: Sequence[Record], can_refuse: bool) -> None:
        self._records, self._can_refuse = records, can_refuse
        self._check_record_cached = cache(self._check_record)

    def find_violations(self, rules: RuleSet) -> ViolationsByKey:
        """Return the violations of all records under `rules`."""
        return dict(chain.from_iterable(result.items() for result in self._iter_results(rules)))

    def has_fewer_violations(self, rules: RuleSet, limit: int) -> bool:
        """Return whether there are fewer than `limit` violations under `rules`, stopping early."""
        running_totals = accumulate(map(len, self._iter_results(rules)), initial=0)
        return all(total < limit for total in running_totals)

    def _iter_results(self, rules: RuleSet) -> Iterator[ViolationsByKey]:
        return (self._check_record_cached(rules, index) for index in range(len(self._records)))

    def _check_record(self, rules: RuleSet, record_index: int) -> ViolationsByKey:
        record, counts = self._records[record_index], ClauseCounts.from_behavior()
        return {
            (record_index, (violation.message_index, violation.entry_count), bid): violation
            for violation in check_record(record, rules, counts, self._can_refuse)
            for bid in (violation.mismatched_values if violation.topic == "bids" else [None])
        }


def _infer_round_limits(records: Sequence[Record], rules: RuleSet) -> set[str]:
    """Return the values of the `rounds` option that fit every complete game in `records`.

    A lower value must not be a candidate, since it would win by leaving rounds unchecked.
    """
    game_lengths = {
        (sum(type(message) is Dealt for message in record), record[0].players)
        for record in records
        if type(record[0]) is PlayGame and type(record[-1]) in (Over, Done)
    }
    game_lengths.update(filter(None, map(find_reported_game_length, records)))
    unlimited_rules = evolve(rules, rounds="all")
    return {
        str(limit)
        for limit, _ in game_lengths
        if all(
            round_count == min(limit, len(unlimited_rules.hand_sizes(player_count)))
            for round_count, player_count in game_lengths
        )
    }


def _is_option_justified(
    option: Option, without_option: ViolationsByKey, with_option: ViolationsByKey
) -> bool:
    """Return whether `option` clears far more violations than it adds, and more than it leaves."""
    cleared_count = len(without_option.keys() - with_option.keys())
    added_count = len(with_option.keys() - without_option.keys())
    remaining_count = sum(
        violation.candidate_clauses[0] == option.clause
        # An engine that also withholds other bids has a fault in its bid range, and no limit.
        or bool(option.name == "bid-limit" and bid and not bid[0])
        for (_, _, bid), violation in with_option.items()
    )
    return (
        cleared_count >= added_count * MIN_CLEARED_PER_ADDED_VIOLATION
        and cleared_count > remaining_count
        # A score keeper that accepts any number of missing tricks does not allow for the Bomb.
        and not (option.is_for_sheets_only and remaining_count)
    )


def count_option_violations(violation_store: ViolationStore, options: Sequence[Option]) -> int:
    """Count the violations in `violation_store` whose first candidate is a clause of `options`."""
    clauses = {option.clause for option in options}
    return count_violations(
        group
        for group in violation_store.groups.values()
        if group.violation.candidate_clauses[0] in clauses
    )


def _iter_candidate_rules(
    rules: RuleSet, clauses: set[str], limited_hand_sizes: list[int], round_limits: set[str]
) -> Iterator[RuleSet]:
    """Yield the rule sets that differ from `rules` in one option of `clauses`.

    `limited_hand_sizes` are those at which a bid total was violated, and `round_limits` are the
    values of `rounds` that fit the observed games.
    """
    for option, neighbor in iter_neighbor_rule_sets(rules):
        is_excluded = option.name.startswith("bid-limit") or (
            option.name == "rounds" and neighbor.rounds not in (*round_limits, option.default)
        )
        if option.clause in clauses and not is_excluded:
            yield neighbor
    if not limited_hand_sizes:
        return
    # A bid limit and its first hand size are only meaningful together.
    start_sizes = (rules.bid_limit_from, 1, min(limited_hand_sizes), max(limited_hand_sizes) + 1)
    for start_size in dict.fromkeys(map(str, start_sizes)):
        for bid_limit in OPTIONS_BY_NAME["bid-limit"].values:
            with suppress(WizardError):
                yield evolve(rules, bid_limit=bid_limit, bid_limit_from=start_size)


def copy_persisting_violations(
    source: ViolationStore, target: ViolationStore, rules: RuleSet, can_refuse: bool
) -> None:
    """Add to `target`, which is under `rules`, the violations of `source` that also break those."""
    persisting_store = ViolationStore(target.known_failures)
    for group in source.groups.values():
        record, violation = group.smallest_case.record, group.violation
        if any(
            other.message_index == violation.message_index and other.topic == violation.topic
            for other in check_record(record, rules, can_refuse=can_refuse)
        ):
            persisting_store.add(record, [violation])
    target.merge_unrelated_groups(persisting_store, should_compare_conditions=False)
