"""Decides whether a known failure covers a violation."""

from collections.abc import Iterable, Mapping

from wizard_rules.kit.config.settings import KnownFailure
from wizard_rules.kit.model.conditions import Features
from wizard_rules.kit.model.violations import Violation


def find_known_failures(
    known_failures: Mapping[str, KnownFailure],
    violation: Violation,
    features: Features,
    attributed_clauses: Iterable[str] = (),
) -> list[str]:
    """Return the clauses whose known failure covers `violation`, the likeliest first.

    The entry's condition must match `features`, and its clause must be a candidate clause of
    `violation`, or one of `attributed_clauses`, which other violations indicate. A general
    clause such as `play.held-card` fits almost any violation, so its entry needs a condition too.
    """
    specific_clauses = (*violation.candidate_clauses, *attributed_clauses)
    return [
        clause
        for clause in dict.fromkeys((*specific_clauses, *violation.attributable_clauses))
        if (entry := known_failures.get(clause))
        and (clause in specific_clauses or entry.conditions)
        and entry.matches_features(features)
    ]
