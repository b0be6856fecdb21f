"""How often each clause was tested, and the engine behavior that was observed meanwhile."""

from collections import Counter, defaultdict

from attrs import Factory, define, evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.model.violations import resolve_clauses
from wizard_rules.rules.deck import Card
from wizard_rules.rules.variant import ClauseIds


@define
class ObservedBehavior:
    """The behavior observed in an engine so far, used to interpret its later messages."""

    correctly_scored_outcomes: set[tuple[int, int]] = Factory(set)
    """The `(bid, credits)` pairs for which the engine reported the expected points."""
    correctly_ranked_pairs: set[frozenset[Card]] = Factory(set)
    """The same-suit card pairs in which the engine gave the credit to the higher card."""
    has_auto_played: bool = False
    """Whether the engine completed a round in which it auto-played a seat's only legal card."""
    was_asked_by_kind: defaultdict[object, set[bool]] = Factory(lambda: defaultdict(set))
    """For each kind of forced card, the observed values of whether the engine asked for it."""
    omitted_fields: set[str] = Factory(set)
    """Which of `dealer` and `turned` were omitted from `dealt` while unknown to the kit."""

    def merge(self, other: ObservedBehavior) -> None:
        """Add the observations of `other` to this object."""
        self.correctly_scored_outcomes |= other.correctly_scored_outcomes
        self.correctly_ranked_pairs |= other.correctly_ranked_pairs
        self.has_auto_played |= other.has_auto_played
        self.omitted_fields |= other.omitted_fields
        for kind, was_asked_values in other.was_asked_by_kind.items():
            self.was_asked_by_kind[kind] |= was_asked_values


@frozen
class ClauseCounts:
    """The number of checks that involved each set of clauses, grouped by topic."""

    counts_by_topic: defaultdict[str, Counter[ClauseIds]] = Factory(lambda: defaultdict(Counter))
    observed_behavior: ObservedBehavior = Factory(ObservedBehavior)
    should_count_moves: bool = True
    """If false, the oracle skips the slow counting of the clauses on moves and tricks."""

    @classmethod
    def from_behavior(cls, behavior: ObservedBehavior | None = None) -> ClauseCounts:
        """Create scratch counts that share `behavior`, for a run that adds nothing to coverage."""
        return cls(observed_behavior=behavior or ObservedBehavior(), should_count_moves=False)

    def skip_moves(self) -> ClauseCounts:
        """Return a view of the same counters that does not count moves and tricks."""
        return evolve(self, should_count_moves=False)

    def count_clauses(self, *clauses: str, topic: str = "other") -> None:
        """Count one check that involved `clauses`, under `topic`."""
        self.counts_by_topic[topic][clauses] += 1

    def count_resolved_clauses(
        self, rules: RuleSet, clauses: ClauseIds, topic: str, check_count: int = 1
    ) -> None:
        """Count `check_count` checks of the clauses that `clauses` resolve to under `rules`."""
        self.counts_by_topic[topic][resolve_clauses(rules, clauses)] += check_count

    def merge(self, other: ClauseCounts) -> None:
        """Add the counts and the observed behavior of `other` to this object."""
        self.observed_behavior.merge(other.observed_behavior)
        for topic, counts in other.counts_by_topic.items():
            self.counts_by_topic[topic].update(counts)

    def sum_by_clause(self, topic: str | None = None) -> Counter[str]:
        """Return the number of checks of each clause in `topic`, or in all topics if it is None."""
        counts: Counter[str] = Counter()
        for topic_name in [topic] if topic else list(self.counts_by_topic):
            for clauses, count in self.counts_by_topic[topic_name].items():
                counts.update(dict.fromkeys(clauses, count))
        return counts
