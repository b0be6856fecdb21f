"""Compares the outcomes of a run with the failures and gaps that the settings accept."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES

_PLAY_ENDING_CLAUSES = {*REQUEST_ABORTING_CLAUSES, "game.end"}


class NamedGap(NamedTuple):
    """A gap under one rule set, with its name in the report."""

    name: str
    """It includes the rule set only if the subject was tested under another rule set."""
    matching_entries: set[str]
    """The keys of `known-gaps` in the settings, of which any one accepts the gap."""
    gap: Gap


def iter_named_gaps(outcomes: Sequence[Outcome]) -> Iterator[NamedGap]:
    """Yield every gap of `outcomes` with its name."""
    for outcome in outcomes:
        for gap in outcome.details.gaps:
            qualified_name = gap.format_qualified_name(outcome.rules)
            is_tested_elsewhere = any(
                gap.subject in other.passed or gap.player_count in other.players
                for other in outcomes
            )
            name = qualified_name if is_tested_elsewhere else gap.subject
            yield NamedGap(name, {gap.subject, qualified_name}, gap)


def explain_unconfirmed_fix(
    clause: str, outcomes: Sequence[Outcome], known_failures: Collection[str]
) -> str | None:
    """Return why the known failure of `clause` may remain, or None if it passed in `outcomes`."""
    if any(outcome.incomplete for outcome in outcomes):
        return "the run was cut short"
    failed_clauses = {finding.clause for outcome in outcomes for finding in outcome.findings}
    if clause in failed_clauses:
        return "it still fails in other cases"
    if masking_clauses := sorted(failed_clauses & _PLAY_ENDING_CLAUSES - set(known_failures)):
        return f"it may be hidden by `{masking_clauses[0]}`"
    has_passed = False
    for outcome in outcomes:
        # An adapter without a game loop can only have failed in a single question.
        if clause in outcome.passed or (clause in outcome.answered and not outcome.situations):
            has_passed = True
        elif clause in outcome.unexercised:
            return f"its clause was not exercised ({outcome.unexercised[clause]})"
    return None if has_passed else "its clause is in none of these rule sets"


def find_apparently_fixed_clauses(
    clause_ids: Iterable[str], outcomes: Sequence[Outcome], known_failures: Collection[str]
) -> set[str]:
    """Return the members of `clause_ids` whose known failure appears to be fixed in `outcomes`."""
    return {
        clause
        for clause in clause_ids
        if not explain_unconfirmed_fix(clause, outcomes, known_failures)
    }
