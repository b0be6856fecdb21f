"""Compares the features of a fault's violations with those of its opportunities to occur.

A feature bounds a fault only if the fault had many opportunities outside that bound and occurred
in none of them. Significance is measured as surprisal, the negative natural logarithm of a p-value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from math import ceil, floor, inf, lgamma
from typing import Any

from attrs import Factory, define

from wizard_rules.kit.model.conditions import (
    CONTEXT_FEATURES,
    ERROR_FEATURES,
    FREQUENCY_CARD_COUNT,
    FREQUENCY_FEATURE,
    AllowedValues,
    Condition,
    Interval,
    format_allowed_values,
)
from wizard_rules.rules.seats import PLAYER_COUNTS

WeightedOpportunity = tuple[dict[str, Any], float]
"""The features of a sampled opportunity, and how many of the run's opportunities it represents."""

_MIN_TRIGGER_FAILURE_COUNT = 10
"""With fewer failures than this, a shared feature is often a coincidence."""
_MIN_TRIGGER_SURPRISAL = 8.0
"""The significance of a bound that a finding states: a p-value of about 1 in 3,000."""
_MIN_CONDITION_SURPRISAL = 14.0
"""The significance of a bound that a known failure stores: about 1 in a million."""
_MIN_EDGE_SURPRISAL = 7.0
"""The significance of one end of a numeric range: about 1 in 1,000."""
_MIN_EXCLUSION_SURPRISAL = 1.5
"""The significance at which a categorical value without failures is excluded: about 1 in 4."""
_EDGE_FAILURE_COUNT = 6
"""The failures nearest to the end of a range from which the failure rate there is estimated."""
_TRIGGER_EXCLUSION_FRACTIONS = (0.2, 0.6)
"""The minimum fraction of the opportunities that a trigger's first and second bound exclude."""
_CONDITION_EXCLUSION_FRACTIONS = (0.1,)
"""The same for a condition. It has one bound, since a second would rest on fewer opportunities."""
_MIN_SINGLE_VALUE_FAILURE_COUNT = 10
"""Failures that must all have one value of an error feature for a condition to require it."""
_MIN_FAILURE_COUNT_PER_VALUE = 12
"""Failures that each of several values needs, so that a rarer, unobserved value is unlikely."""
_MAX_PRIMARY_VALUE_COUNT = 3
_MAX_CATEGORY_VALUE_COUNT = 2
"""The values that a condition may list for a primary feature, and for a card or bid category."""
_MAX_ERROR_FEATURE_COUNT = 4
"""Error features in one condition, which a user has to read."""
_MAX_DESCRIBED_VALUE_COUNT = 2
"""Categorical values in a trigger. A longer list does not help to locate the fault."""
_ROUND_COUNT_ALLOWANCE = 4
"""Failing rounds that are added to the observed count, which may be low by chance."""
_FREQUENCY_MARGIN = 2.5
"""The factor by which another seed may exceed the observed failure rate."""
_MAX_TIMES_LIMIT = 600
"""The highest `times` limit in a condition. A more frequent fault is described by its features."""
_FEATURE_RANGES = {
    "players": (min(PLAYER_COUNTS), max(PLAYER_COUNTS)),
    "best-total": (-inf, inf),
    "earned": (-inf, inf),
}
"""The range of each numeric feature that does not run from 0 to infinity."""
_PRIMARY_FEATURES = ("error", "crash", "interlude", "bias")
"""The error features that a single violation determines reliably."""
_IMPLYING_FEATURES = {
    "off-by": "rounds",
    "card-is": "card",
    "favoured-is": "card",
    "denied-is": "denied",
    "denied-rank": "denied",
}
"""Maps an error feature to the feature that makes it redundant in a condition."""

_TRIGGER_TEMPLATES = {
    "players": "with {} players",
    "turned": "when {} is turned",
    "trump": "with {} as trump",
    "hand-size": "with hands of {}",
    "led": "when {} is led",
    "suit-led": "when the trick's first suit is {}",
    "wizards-played": "with {} Wizards in the trick",
    "jesters-played": "with {} Jesters in the trick",
    "wizards-held": "with {} Wizards in the hand",
    "jesters-held": "with {} Jesters in the hand",
    "cards-held": "with {} cards left in the hand",
    "position": "with {} cards already in the trick",
    "miss": "when the miss is {}",
    "bid-was": "when the bid was {}",
    "bid": "when the bid is {}",
    "earned": "when a seat earns {}",
    "best-sign": "when the best total is {}",
    "best-total": "when the best total is {}",
    "tied": "with {} seats on the best total",
    "margin": "when the best total leads by {}",
}
_VALUE_LABELS = {"Wizard": "a Wizard", "Jester": "a Jester", "ordinary": "an ordinary card"}
_VALUE_LABELS |= {"nothing": "no card", "none": "no suit"}


def _calculate_log_binomial(total: float, chosen: float) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def _calculate_surprisal(failure_count: float, inside_count: float, outside_count: float) -> float:
    """Return the surprisal that all `failure_count` failures are inside a bound (Fisher's test).

    `inside_count` and `outside_count` are the opportunities inside and outside the bound.
    """
    inside_count = max(inside_count, failure_count)
    log_all_outcomes = _calculate_log_binomial(inside_count + outside_count, failure_count)
    return log_all_outcomes - _calculate_log_binomial(inside_count, failure_count)


@define
class Profile:
    """The features of one fault's violations, and a sample of its opportunities to occur."""

    failure_counts: defaultdict[str, Counter[Any]] = Factory(lambda: defaultdict(Counter))
    """The number of failing rounds or questions, by feature name and value."""
    opportunities: list[WeightedOpportunity] = Factory(list)
    incomplete_features: set[str] = Factory(set)
    """The names of the features that some violations lack, and that a trigger cannot use."""
    round_counts: Counter[str] = Factory(Counter)
    """The number of failing rounds, by rule set."""
    card_counts: Counter[str] = Factory(Counter)
    """The number of cards played, by rule set."""

    def __add__(self, other: Profile) -> Profile:
        combined = Profile(
            opportunities=self.opportunities + other.opportunities,
            incomplete_features=self.incomplete_features | other.incomplete_features,
            round_counts=self.round_counts + other.round_counts,
            card_counts=self.card_counts + other.card_counts,
        )
        for name, value_counts in (*self.failure_counts.items(), *other.failure_counts.items()):
            combined.failure_counts[name].update(value_counts)
        return combined

    def describe_trigger(self) -> str | None:
        """Return a phrase that states when the fault occurs, or None if no bound is significant."""
        feature_names = [
            name
            for name in CONTEXT_FEATURES
            if name not in self.incomplete_features
            # The counts are sums of fractions, so allow for rounding error.
            and self.failure_counts[name].total() > _MIN_TRIGGER_FAILURE_COUNT - 0.5
        ]
        bounds = self._iter_bounds(
            feature_names, _MIN_TRIGGER_SURPRISAL, _TRIGGER_EXCLUSION_FRACTIONS
        )
        if description := " and ".join(filter(None, starmap(self._describe_bound, bounds))):
            return f"only {description}"
        trump_counts = self.failure_counts["engine-trump"]
        if (
            len(trump_counts) == 1
            and trump_counts.total() >= _MIN_TRIGGER_FAILURE_COUNT
            and "none" not in trump_counts
        ):
            return f"always with {next(iter(trump_counts))} as trump"
        return None

    def _describe_bound(self, name: str, bound: AllowedValues) -> str:
        """Describe the observed values of feature `name` in `bound`, or return "" if too many."""
        observed_values = {
            *self.failure_counts[name],
            *_count_opportunities(name, self.opportunities),
        }
        if not isinstance(bound, Interval):
            bound = tuple(
                _VALUE_LABELS.get(value, value) for value in bound if value in observed_values
            )
            if len(bound) > _MAX_DESCRIBED_VALUE_COUNT:
                return ""
        elif bound.lower_bound == 0:
            bound = Interval(min(observed_values), bound.upper_bound)
        return re.sub(
            r"\b(1 \w+)s\b", r"\1", _TRIGGER_TEMPLATES[name].format(format_allowed_values(bound))
        )

    def infer_condition(self) -> Condition:
        """Return a condition, possibly empty, that the fault will also meet in other runs."""
        error_terms: Condition = {}
        for name in ERROR_FEATURES:
            is_redundant = _IMPLYING_FEATURES.get(name) in error_terms
            has_capacity = len(error_terms) < _MAX_ERROR_FEATURE_COUNT
            if has_capacity and not is_redundant and (values := self._infer_error_values(name)):
                error_terms[name] = values
        bounds = self._iter_bounds(
            list(CONTEXT_FEATURES), _MIN_CONDITION_SURPRISAL, _CONDITION_EXCLUSION_FRACTIONS
        )
        return error_terms | dict(bounds) | self._infer_frequency_limit()

    def _infer_frequency_limit(self) -> Condition:
        """Return a `times` term if the fault is rare, so that a frequent fault does not match.

        A rare fault has too few violations to be identified by its features.
        """
        failure_rates = [
            (round_count + _ROUND_COUNT_ALLOWANCE) / max(self.card_counts[rules_text], 1)
            for rules_text, round_count in self.round_counts.items()
            if round_count
        ]
        limit = (
            ceil(_FREQUENCY_MARGIN * FREQUENCY_CARD_COUNT * max(failure_rates))
            if failure_rates
            else inf
        )
        return {FREQUENCY_FEATURE: Interval(-inf, limit)} if limit <= _MAX_TIMES_LIMIT else {}

    def _infer_error_values(self, name: str) -> AllowedValues | None:
        """Return the values of error feature `name`, if they are few and each is frequent."""
        value_counts, is_numeric = self.failure_counts[name], ERROR_FEATURES[name] is int
        if not value_counts:
            return None
        if name in _PRIMARY_FEATURES and len(value_counts) == 1:
            return tuple(value_counts)
        if len(value_counts) == 1:
            (value,) = value_counts
            if value_counts.total() < _MIN_SINGLE_VALUE_FAILURE_COUNT or (is_numeric and value % 1):
                return None
            return Interval(value, value) if is_numeric else (value,)
        if name in _PRIMARY_FEATURES:
            max_value_count = _MAX_PRIMARY_VALUE_COUNT
        elif name.endswith("-is") or name == "wrong-bid":
            max_value_count = _MAX_CATEGORY_VALUE_COUNT
        else:
            return None
        has_rare_value = min(value_counts.values()) < _MIN_FAILURE_COUNT_PER_VALUE
        if len(value_counts) > max_value_count or has_rare_value:
            return None
        return tuple(sorted(value_counts))

    def _iter_bounds(
        self, feature_names: list[str], min_surprisal: float, exclusion_fractions: Iterable[float]
    ) -> Iterator[tuple[str, AllowedValues]]:
        """Yield the bound on `feature_names` that excludes the most opportunities, and repeat.

        Each bound must exclude its entry in `exclusion_fractions` of the remaining opportunities.
        """
        opportunities = self.opportunities
        for min_excluded_fraction in exclusion_fractions:
            candidates = []
            for name in feature_names:
                counts = _count_opportunities(name, opportunities)
                if bound := _infer_bound(name, self.failure_counts[name], counts, min_surprisal):
                    inside_count = sum(count for value, count in counts.items() if value in bound)
                    # Rounding lets the earlier feature win a near tie.
                    candidates.append((round(inside_count / sum(counts.values()), 3), name, bound))
            inside_fraction, name, bound = min(
                candidates, key=lambda candidate: candidate[0], default=(1.0, "", ())
            )
            if inside_fraction > 1 - min_excluded_fraction:
                return
            yield name, bound
            feature_names = [other_name for other_name in feature_names if other_name != name]
            opportunities = [
                (features, weight)
                for features, weight in opportunities
                if name not in features or features[name] in bound
            ]


def _count_opportunities(
    name: str, opportunities: Iterable[WeightedOpportunity]
) -> dict[Any, float]:
    """Return the total weight of `opportunities` for each value of feature `name`."""
    counts = defaultdict[Any, float](float)
    for features, weight in opportunities:
        if name in features:
            counts[features[name]] += weight
    return counts


def _infer_bound(
    name: str,
    failure_counts: Counter[Any],
    opportunity_counts: dict[Any, float],
    min_surprisal: float,
) -> AllowedValues | None:
    """Return the values of feature `name` that bound the fault, or None below `min_surprisal`."""
    if not (failure_counts and opportunity_counts):
        return None
    bound: AllowedValues
    if CONTEXT_FEATURES[name] is int:
        values = sorted({*failure_counts, *opportunity_counts})
        low = _find_range_edge(values, failure_counts, opportunity_counts)
        high = _find_range_edge(values[::-1], failure_counts, opportunity_counts)
        bound = Interval(-inf if low is None else floor(low), inf if high is None else ceil(high))
        minimum, maximum = _FEATURE_RANGES.get(name, (0, inf))
        # A score keeper may have more or fewer players than a game.
        minimum, maximum = min(minimum, values[0]), max(maximum, values[-1])
        bound = Interval(max(bound.lower_bound, minimum), min(bound.upper_bound, maximum))
    else:
        # A fault that is rare for one value may be even rarer for another, and not absent.
        rarest_value = min(
            (value for value in CONTEXT_FEATURES[name] if value in failure_counts),
            key=lambda value: failure_counts[value] / opportunity_counts.get(value, 1),
        )
        calculate_absence_surprisal = partial(
            _calculate_surprisal,
            failure_counts[rarest_value],
            opportunity_counts.get(rarest_value, 0),
        )
        bound = tuple(
            value
            for value in CONTEXT_FEATURES[name]
            if value in failure_counts
            or calculate_absence_surprisal(opportunity_counts.get(value, 0))
            < _MIN_EXCLUSION_SURPRISAL
        )
    inside_count = sum(count for value, count in opportunity_counts.items() if value in bound)
    outside_count = sum(count for value, count in opportunity_counts.items() if value not in bound)
    surprisal = _calculate_surprisal(failure_counts.total(), inside_count, outside_count)
    return bound if surprisal >= min_surprisal else None


def _find_range_edge(
    values: Sequence[Any], failure_counts: Counter[Any], opportunity_counts: dict[Any, float]
) -> Any:
    """Return the first of `values` at which the fault may occur, or None if it may at all of them.

    A failure rate that declines gradually has no edge at the outermost failure. The edge therefore
    moves outwards until the opportunities that it passes are significant at the local failure rate.
    """
    first_index = next(index for index, value in enumerate(values) if value in failure_counts)
    failure_count, inside_count, outside_count = 0, 0.0, 0.0
    for value in values[first_index:]:
        failure_count += failure_counts[value]
        inside_count += opportunity_counts.get(value, 0)
        if failure_count >= _EDGE_FAILURE_COUNT:
            break
    for index in reversed(range(first_index)):
        outside_count += opportunity_counts[values[index]]
        if _calculate_surprisal(failure_count, inside_count, outside_count) >= _MIN_EDGE_SURPRISAL:
            return values[index + 1]
    return None
