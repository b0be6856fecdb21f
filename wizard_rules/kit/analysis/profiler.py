"""Builds the profile of a fault from its violations and a uniform sample of the run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import fsum
from random import Random
from typing import Any, Literal

from attrs import Factory, define

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.profile import Profile
from wizard_rules.kit.model.conditions import CONTEXT_FEATURES
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.oracle.features import Opportunity, iter_opportunities
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.protocol.messages import Record, ScoreSheet

_MAX_MESSAGE_COUNT = 30_000
"""Messages in the sample above which it is halved, to bound memory and profiling time."""
QUESTION_SAMPLING_STRIDE = 48
"""One question in this many is sampled, and so represents this many."""

_Source = Literal["play", "sheets", "questions"]


class UniformSample:
    """A random sample of the records of a run, in which each represents `weight` records."""

    def __init__(self) -> None:
        self._entries: list[tuple[Record, Sequence[RoundLog] | None]] = []
        """Each record with its transcribed rounds, unless those have been dropped."""
        self.weight = 1
        self._message_count, self._rng = 0, Random(0)

    def add(self, record: Record, rounds: Sequence[RoundLog]) -> None:
        """Retain `record` and its transcribed `rounds` with probability 1 / `weight`."""
        if self._rng.randrange(self.weight) == 0:
            self._entries.append((record, rounds))
            self._message_count += len(record)
        if self._message_count > _MAX_MESSAGE_COUNT:
            self._discard_half()

    def drop_transcripts(self) -> None:
        """Drop the transcribed rounds, whose rule set cannot be sent to another process."""
        self._entries = [(record, None) for record, _ in self._entries]

    def merge(self, other: UniformSample) -> None:
        """Add the records of `other`, after reducing both samples to the same weight."""
        other.drop_transcripts()  # so that the report is the same with and without a worker process
        while self.weight != other.weight:
            min(self, other, key=lambda sample: sample.weight)._discard_half()
        self._entries += other._entries

    def build_transcripts(self, rules: RuleSet) -> list[tuple[Record, Sequence[RoundLog]]]:
        """Return each record with its rounds, transcribed again under `rules` if dropped."""
        return [
            (record, rounds or transcribe_record(record, rules).rounds)
            for record, rounds in self._entries
        ]

    def _discard_half(self) -> None:
        self._entries = self._rng.sample(self._entries, len(self._entries) // 2)
        self._message_count = sum(len(record) for record, _ in self._entries)
        self.weight *= 2


@define(slots=False)
class FaultProfiler:
    """Builds the profiles of clusters from the samples of one run under `rules`."""

    rules: RuleSet
    play_sample: UniformSample
    question_sample: Sequence[Record]
    card_count: int
    """The number of cards played in the run."""
    sheet_sample: Sequence[Record] = ()
    _opportunity_cache: dict[tuple[str, _Source], list[Opportunity]] = Factory(dict)

    @cached_property
    def _play_transcripts(self) -> list[tuple[Record, Sequence[RoundLog]]]:
        return self.play_sample.build_transcripts(self.rules)

    def _get_opportunities(self, topic: str, source: _Source) -> list[Opportunity]:
        """Return the checks of `topic` in the sample of `source`."""
        if (topic, source) not in self._opportunity_cache:
            records = self.sheet_sample if source == "sheets" else self.question_sample
            transcripts = (
                self._play_transcripts if source == "play" else [(record, []) for record in records]
            )
            self._opportunity_cache[topic, source] = [
                opportunity
                for record, rounds in transcripts
                for opportunity in iter_opportunities(record, rounds, self.rules, topic)
            ]
        return self._opportunity_cache[topic, source]

    def build_profile(self, cluster: Cluster) -> Profile:
        """Return the profile of `cluster`.

        If any violation is from play, only those are counted, but all add their feature values.
        """
        is_from_play = any(group.smallest_case.is_from_play for group in cluster.groups)
        profile, rounds_by_feature = Profile(), defaultdict[tuple[str, Any], set[object]](set)
        profile.round_counts[str(self.rules)] = cluster.round_count
        profile.card_counts[str(self.rules)] = self.card_count
        for group in cluster.groups:
            is_counted = group.smallest_case.is_from_play == is_from_play
            for feature, round_ids in group.rounds_by_feature.items():
                rounds_by_feature[feature].update(round_ids if is_counted else ())
            if is_counted:
                observed_names = {name for name, _ in group.rounds_by_feature}
                profile.incomplete_features |= CONTEXT_FEATURES.keys() - observed_names
        # Violations in one round are not independent, so the round's values share a count of one.
        value_counts = Counter(
            (name, round_id)
            for (name, _), round_ids in rounds_by_feature.items()
            for round_id in round_ids
        )
        for (name, value), round_ids in rounds_by_feature.items():
            profile.failure_counts[name][value] = fsum(  # type: ignore[assignment]
                1 / value_counts[name, round_id] if name in CONTEXT_FEATURES else 1
                for round_id in round_ids
            )
        source: _Source = "play" if is_from_play else "questions"
        if not is_from_play and isinstance(cluster.groups[0].smallest_case.record[0], ScoreSheet):
            source = "sheets"
        weight = {"play": self.play_sample.weight, "questions": QUESTION_SAMPLING_STRIDE}.get(
            source, 1
        )
        for topic in sorted({group.violation.topic for group in cluster.groups}):
            opportunities = self._get_opportunities(topic, source)
            # Compare with the tests of the cluster's clause, so the trigger does not restate it.
            clause_opportunities = [
                (tested_clauses, features)
                for tested_clauses, features in opportunities
                if tested_clauses is None or cluster.clause in tested_clauses
            ]
            profile.opportunities += [
                (dict(features), weight) for _, features in clause_opportunities or opportunities
            ]
        return profile
