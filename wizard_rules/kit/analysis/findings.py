"""Builds findings from stored violations: attributes them, selects a case, and describes it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from attrs import Factory, evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit.analysis import attribution
from wizard_rules.kit.analysis.cluster_shrinker import ClusterShrinker
from wizard_rules.kit.analysis.clustering import Cluster, ClusterKey
from wizard_rules.kit.analysis.finding_fields import describe_case
from wizard_rules.kit.analysis.known_clusters import is_over_frequency_limit, split_by_known_failure
from wizard_rules.kit.analysis.option_inference import find_differing_options
from wizard_rules.kit.analysis.profile import Profile
from wizard_rules.kit.analysis.profiler import FaultProfiler
from wizard_rules.kit.analysis.shrink_predicates import (
    build_clause_predicate,
    build_cluster_predicate,
    restrict_to_coverage,
)
from wizard_rules.kit.analysis.shrinker import ShrinkPredicate, ShrunkCase
from wizard_rules.kit.analysis.violation_store import ViolationStore, select_smallest_case
from wizard_rules.kit.model.report import Finding
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.rules.options import Option

RerunFieldBuilder = Callable[[Scenario | None, str, RuleSet], dict[str, Any]]
"""Returns the `case` and `rerun` fields of a finding, given its scenario, clause and rule set."""


@frozen
class FindingBuilder:
    """Builds the findings of `violation_store`, whose records were checked against `rules`."""

    violation_store: ViolationStore
    rules: RuleSet
    card_names: Mapping[str, str] = Factory(dict)
    """The engine's own name for each card."""
    build_rerun_fields: RerunFieldBuilder | None = None
    shrinker: ClusterShrinker | None = None
    """None if the stored cases are to be reported without executing the engine again."""
    profiler: FaultProfiler | None = None
    """None if the run is too small to show when, or how often, a fault occurs."""
    on_profile: Callable[[Finding, Profile], None] | None = None
    hints: Collection[str] = ()
    """The clauses to which a larger run attributed the stored cases."""
    file_name: str | None = None
    """The file that the records were read from. Each finding then has the first case in it."""

    def build_fault_findings(
        self, auxiliary_store: ViolationStore | None = None, inferred_rules: RuleSet | None = None
    ) -> list[Finding]:
        """Return a finding for each fault in the store, then for each new one in `auxiliary_store`.

        `auxiliary_store` is read last, since shrinking adds to it. A finding names the option of
        `inferred_rules`, the rule set that the engine appears to follow, that has its clause.
        """
        store, inferred = self.violation_store, inferred_rules or self.rules
        option_texts = {
            option.clause: _format_option(option, inferred)
            for option in find_differing_options(self.rules, inferred)
        }
        findings = list(self._iter_fault_findings(store, option_texts))
        original_keys = set(store.groups)
        if auxiliary_store and store.merge_unrelated_groups(
            auxiliary_store, should_compare_conditions=False
        ):
            adopted = {
                key: group for key, group in store.groups.items() if key not in original_keys
            }
            findings += self._iter_fault_findings(evolve(store, groups=adopted), option_texts)
        return sorted(findings, key=lambda finding: finding.line or 0)

    def build_option_findings(self, option: Option, inferred_rules: RuleSet) -> list[Finding]:
        """Return the findings that show the engine using the `inferred_rules` value of `option`."""
        # Prefer the violations whose first candidate is the option's clause.
        for candidate_limit in (1, None):
            if groups := [
                group
                for group in self.violation_store.groups.values()
                if option.clause in group.violation.candidate_clauses[:candidate_limit]
            ]:
                predicate = build_clause_predicate(option.clause, candidate_limit)
                option_text = _format_with_dependent_options(option, inferred_rules)
                cluster = Cluster(option.clause, groups)
                return list(self._iter_cluster_findings(cluster, predicate, None, option_text))
        return []

    def build_early_finding(self, cluster: Cluster) -> Finding:
        """Return a provisional finding for `cluster` while the run is still in progress."""
        example = self._select_case(cluster, build_cluster_predicate(cluster))
        return describe_case(example, cluster, self.rules, self.card_names)

    def _iter_fault_findings(
        self, store: ViolationStore, option_texts: Mapping[str, str]
    ) -> Iterator[Finding]:
        """Yield the findings of `store`. `option_texts` maps a clause to its undeclared option."""
        clusters = attribution.attribute_violations(store, self.hints)
        examples = self._shrink_clusters(clusters)
        for cluster, example in examples:
            other_clauses = {other.clause for other, _ in examples if other is not cluster}
            if example:
                cluster = attribution.reattribute_to_missing_known_failure(
                    cluster, store.known_failures, store.card_count, other_clauses
                )
            elif cluster.clause not in self.hints:
                cluster = attribution.reattribute_to_matching_known_failure(
                    cluster, store.known_failures
                )
            predicate = build_cluster_predicate(cluster, other_clauses)
            option_text = option_texts.get(cluster.clause)
            yield from self._iter_cluster_findings(cluster, predicate, example, option_text)

    def _shrink_clusters(self, clusters: list[Cluster]) -> list[tuple[Cluster, ShrunkCase | None]]:
        """Pair `clusters` with their minimal cases, and merge those that prove to be one fault."""
        if not self.shrinker:
            return [(cluster, None) for cluster in clusters]
        results: dict[ClusterKey, tuple[Cluster, ShrunkCase]] = {}
        for cluster in clusters:
            other_clauses = {other.clause for other in clusters if other is not cluster}
            cluster, example = self.shrinker.shrink_cluster(cluster, other_clauses)
            if cluster.key in results:
                duplicate, duplicate_example = results[cluster.key]
                cluster = Cluster(cluster.clause, duplicate.groups + cluster.groups)
                example = min(
                    duplicate_example, example, key=lambda shrunk: shrunk.case.selection_key
                )
            results[cluster.key] = cluster, example
        return list(results.values())

    def _select_case(self, cluster: Cluster, predicate: ShrinkPredicate) -> ShrunkCase:
        """Return the case that represents `cluster`, shrunk under `predicate` if possible."""
        if self.file_name:
            first_cases = (group.first_case for group in cluster.example_groups)
            return ShrunkCase(min(first_cases, key=lambda case: case.line_number), None)
        cases = [group.smallest_case for group in cluster.example_groups]
        if self.shrinker:
            return self.shrinker.shrink_cases(cases, predicate)
        return ShrunkCase(select_smallest_case(cases), None)

    def _iter_cluster_findings(
        self,
        cluster: Cluster,
        predicate: ShrinkPredicate,
        example: ShrunkCase | None,
        option_text: str | None,
    ) -> Iterator[Finding]:
        """Yield one finding for `cluster`, or two if a known failure covers only a part of it.

        `example` is the minimal case of the complete cluster, if it has already been found.
        """
        store = self.violation_store
        known_failure = store.known_failures.get(cluster.clause)
        is_too_frequent = is_over_frequency_limit(cluster, known_failure, store.card_count)
        has_condition = known_failure and known_failure.conditions and not is_too_frequent
        for part, reason in split_by_known_failure(cluster, known_failure, store.card_count):
            part_predicate = predicate
            if example and (not has_condition or (reason and part == cluster)):
                part_example = example
            else:
                if has_condition:
                    part_predicate = restrict_to_coverage(
                        predicate, store, part.clause, bool(reason)
                    )
                part_example = self._select_case(part, part_predicate)
            if self.shrinker:
                part_example = self.shrinker.add_history(part, part_example, part_predicate)
            finding = self._describe_cluster(part, part_example, is_too_frequent)
            finding.house_rule, finding.accepted = option_text, reason
            if self.profiler:
                profile = self.profiler.build_profile(part)
                # A partial cluster is bounded by the known failure's condition, not by its fault.
                if len(part.groups) == len(cluster.groups):
                    finding.when = finding.when or profile.describe_trigger()
                if self.on_profile:
                    self.on_profile(finding, profile)
            yield finding

    def _describe_cluster(
        self, cluster: Cluster, example: ShrunkCase, is_too_frequent: bool
    ) -> Finding:
        """Return the finding that shows `example`, with the caveats that apply to `cluster`."""
        fields: dict[str, Any] = {"reproducible": example.is_reproducible}
        if self.file_name:
            fields |= {"file": self.file_name, "line": example.case.line_number}
        if self.build_rerun_fields:
            fields |= self.build_rerun_fields(example.scenario, cluster.clause, self.rules)
        finding = describe_case(example, cluster, self.rules, self.card_names, **fields)
        if self.profiler and is_too_frequent:
            text = f"it shows in {cluster.round_count} rounds, which is more than `times` allows"
            finding.facts += (("not the known failure", text),)
        is_clause_confirmed = self.shrinker or cluster.clause in self.hints
        if not is_clause_confirmed and (
            alternatives := attribution.find_alternative_clauses(cluster)
        ):
            finding.facts += (("could also be", _format_clause_titles(alternatives)),)
        return finding


def _format_option(option: Option, rules: RuleSet) -> str:
    return f"{option.name}={rules.value(option)}"


def _format_with_dependent_options(option: Option, rules: RuleSet) -> str:
    """Format the value of `option` in `rules`, and that of its `-from` option if it is set."""
    dependents = [other for other in rules.changed if other.name.startswith(f"{option.name}-from")]
    return ",".join(map(partial(_format_option, rules=rules), (option, *dependents)))


def _format_clause_titles(clause_ids: Collection[str]) -> str:
    return ", ".join(
        f"{clause_id} ({load_clauses()[clause_id].title})"
        for clause_id in clause_ids
        if clause_id in load_clauses()
    )
