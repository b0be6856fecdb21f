"""Connects the shrinker to an engine, and chooses which cases of a cluster to shrink."""

from collections.abc import Sequence, Set
from copy import deepcopy

from attrs import evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.attribution import reattribute_after_shrinking
from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.history_shrinker import HistoryShrinker
from wizard_rules.kit.analysis.scenario_shrink_passes import ScenarioPasses
from wizard_rules.kit.analysis.shrink_predicates import build_cluster_predicate, restrict_to_clause
from wizard_rules.kit.analysis.shrinker import Shrinker, ShrinkPredicate, ShrunkCase
from wizard_rules.kit.analysis.violation_store import Case, select_smallest_case
from wizard_rules.kit.execution.cases import execute_case
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.paired_runs import SHORT_CONFIRMATION_ORDER
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.clause_counts import ClauseCounts, ObservedBehavior
from wizard_rules.kit.model.scenario import Scenario

_MAX_PREFERRED_HAND_SIZE = 2
"""A played round with hands up to this size is as easy to read as a single question."""


@frozen
class ClusterShrinker:
    """Shrinks cases by executing them on `session` and checking them against `rules`."""

    session: Session
    rules: RuleSet
    observed_behavior: ObservedBehavior

    def with_isolated_state(self) -> ClusterShrinker:
        """Return a copy that changes neither the run's budget nor its observed behavior."""
        return evolve(
            self,
            session=self.session.with_separate_budget(),
            observed_behavior=deepcopy(self.observed_behavior),
        )

    def shrink_cluster(
        self, cluster: Cluster, other_clauses: Set[str]
    ) -> tuple[Cluster, ShrunkCase]:
        """Return `cluster` under the clause that its minimal case indicates, and that case.

        `other_clauses` are the clauses of the run's other clusters.
        """
        predicate = build_cluster_predicate(cluster, other_clauses)
        cases = [group.smallest_case for group in cluster.example_groups]
        shrunk = self.shrink_cases(cases, predicate)
        revised = reattribute_after_shrinking(cluster, shrunk.case.violation, shrunk.scenario)
        if revised.clause != cluster.clause and revised.clause in other_clauses:
            # The smallest case may have contained both faults, so start from another case.
            smallest_case = select_smallest_case(cases)
            if other_cases := [
                case
                for group in cluster.example_groups
                for case in (group.smallest_case, group.first_case)
                if case is not smallest_case
            ]:
                shrunk = self.shrink_cases(other_cases, predicate)
        return reattribute_after_shrinking(cluster, shrunk.case.violation, shrunk.scenario), shrunk

    def shrink_cases(self, cases: Sequence[Case], predicate: ShrinkPredicate) -> ShrunkCase:
        """Shrink the smallest played case of `cases`, and then the smallest question if needed.

        The engine's own game loop shows a fault best, unless a single question is much smaller.
        """
        results = []
        for is_from_play in (True, False):
            if matching_cases := [case for case in cases if case.is_from_play == is_from_play]:
                shrinker = Shrinker(self._execute_scenario, predicate, self._create_passes())
                results.append(shrinker.shrink_case(select_smallest_case(matching_cases)))
                if results[-1].case.hand_size <= _MAX_PREFERRED_HAND_SIZE:
                    break
        return min(results, key=lambda result: result.case.hand_size)

    def add_history(
        self, cluster: Cluster, shrunk: ShrunkCase, predicate: ShrinkPredicate
    ) -> ShrunkCase:
        """Return `shrunk`, a case of `cluster`, with the smallest earlier play that it needs."""
        first_case = min(
            (group.first_case for group in cluster.example_groups),
            key=lambda case: (
                case.is_from_play != shrunk.case.is_from_play,
                len(case.earlier_records),
            ),
        )
        shrinker = HistoryShrinker(
            self.session,
            self._execute_scenario,
            restrict_to_clause(predicate, cluster.clause, shrunk.case.violation),
            self._create_passes(),
        )
        return shrinker.add_history(shrunk, first_case)

    def _create_passes(self) -> ScenarioPasses:
        return ScenarioPasses(self.rules, self.session.player_counts, self.session.capabilities)

    def _execute_scenario(self, scenario: Scenario) -> ExecutionResult | None:
        if self.session.budget.is_interrupted:
            return None
        counts = ClauseCounts.from_behavior(self.observed_behavior)
        return execute_case(self.session, scenario, self.rules, counts, SHORT_CONFIRMATION_ORDER)
