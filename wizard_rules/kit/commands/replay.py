"""Checks files of records, and score sheets, against the rules."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from attrs import Factory, define

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.findings import FindingBuilder
from wizard_rules.kit.analysis.option_inference import RecordSample, infer_rules
from wizard_rules.kit.analysis.untested import has_tested_move_clauses, set_record_statuses
from wizard_rules.kit.analysis.verdict import (
    NOTHING_TESTED_MESSAGE,
    build_report,
    has_tested_game_clause,
)
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.commands.replay_sheet import replay_sheet
from wizard_rules.kit.execution.session import require_house_rules_in_force
from wizard_rules.kit.model.report import Outcome, Report
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol.messages import Record, ScoreSheet
from wizard_rules.kit.protocol.records import open_input_file, read_records
from wizard_rules.kit.protocol.sheet_files.columns import ColumnOverrides
from wizard_rules.kit.protocol.sheet_files.tables import is_sheet_file
from wizard_rules.kit.protocol.shown_budget import ShownBudget
from wizard_rules.kit.reporting.playback import Playlist, PlaylistItem
from wizard_rules.variants.house import HouseRules

_SATURATION_CHECK_INTERVAL = 20
"""The number of records between checks of whether clause counting can be disabled."""


@define
class _RecordGroup:
    """The accumulated results for the records of one rule set in one file."""

    violation_store: ViolationStore = Factory(ViolationStore)
    sample: RecordSample = Factory(RecordSample)
    clause_hints: set[str] = Factory(set)
    is_counting_disabled: bool = False
    has_only_sheets: bool = True


def replay_files(
    paths: Iterable[Path],
    house_rules: HouseRules | None = None,
    playlist: Playlist | None = None,
    *,
    sheet_rules: str | None = None,
    column_overrides: ColumnOverrides | None = None,
) -> Report:
    """Check the records and score sheets in `paths` under `house_rules`, and fill `playlist`.

    `sheet_rules`, which is classic if None, and `column_overrides` apply to the sheets. A file that
    cannot be read is reported as an error, and the other files are still checked.
    """
    outcomes: list[Outcome] = []
    errors: list[str] = []
    is_interrupted = has_sheet = False
    shown_budget, overrides = ShownBudget(), column_overrides or {}
    resolve_rules = cache(lambda rules_text: parse_rules(rules_text, house_rules))
    rules_of_sheets = resolve_rules(sheet_rules or "classic")
    for path in paths:
        groups: dict[RuleSet, _RecordGroup] = {}
        file_outcomes: list[Outcome] = []
        file_errors: list[str] = []
        try:
            with open_input_file(path) as file:
                if is_sheet_file(path, file, overrides):
                    has_sheet = True
                    require_house_rules_in_force(house_rules, [rules_of_sheets])
                    file_outcomes.append(
                        replay_sheet(
                            file,
                            str(path),
                            rules_of_sheets,
                            overrides,
                            playlist,
                            file_errors.append,
                        )
                    )
                else:
                    for rules_text, record, line_numbers in read_records(file, shown_budget):
                        rules = resolve_rules(rules_text)
                        group = groups.get(rules) or groups.setdefault(rules, _RecordGroup())
                        _add_record(group, rules, record, line_numbers)
                        if playlist:
                            playlist.add(PlaylistItem(str(path), line_numbers[0], rules, record))
                    require_house_rules_in_force(house_rules, groups)
        except WizardError as error:
            file_errors.append(str(error))
        except KeyboardInterrupt:
            is_interrupted = True
            break
        file_outcomes += [_build_outcome(path, rules, group) for rules, group in groups.items()]
        if not (
            file_errors
            or has_tested_game_clause(file_outcomes)
            or any(outcome.findings for outcome in file_outcomes)
        ):
            file_errors.append(NOTHING_TESTED_MESSAGE)
        errors += [f"{path}: {error_text}" for error_text in file_errors]
        outcomes += file_outcomes
    if (sheet_rules or overrides) and outcomes and not has_sheet:
        errors.append("--rules and --column are for score sheets. A record names its own rule set.")
    report = build_report(outcomes, errors=errors, is_interrupted=is_interrupted)
    report.house_rules = house_rules.file_path if house_rules else None
    return report


def _add_record(
    group: _RecordGroup, rules: RuleSet, record: Record, line_numbers: list[int]
) -> None:
    """Check `record` under `rules`, and add the results to `group`."""
    group.is_counting_disabled = _should_disable_counting(group, rules)
    clause_counts = group.violation_store.clause_counts
    if group.is_counting_disabled:
        clause_counts = clause_counts.skip_moves()
    violations = check_record(record, rules, clause_counts)
    group.violation_store.add(record, violations, line_numbers)
    group.sample.add(record)
    group.has_only_sheets &= isinstance(record[0], ScoreSheet)
    if violations and (clause_hint := getattr(record[0], "clause", None)):
        group.clause_hints.add(clause_hint)


def _should_disable_counting(group: _RecordGroup, rules: RuleSet) -> bool:
    """Return whether `group` has no violation and has tested every move clause of `rules`.

    Further counting then cannot change the outcome. A trick of only Jesters may never occur, so it
    is always counted.
    """
    violation_store = group.violation_store
    if violation_store.groups or violation_store.request_count % _SATURATION_CHECK_INTERVAL:
        return group.is_counting_disabled and not violation_store.groups
    return has_tested_move_clauses(rules, violation_store.clause_counts.sum_by_clause())


def _build_outcome(path: Path, rules: RuleSet, group: _RecordGroup) -> Outcome:
    """Return the outcome of the records in `group`, which were read from `path`."""
    violation_store = group.violation_store
    inferred_rules = infer_rules(rules, violation_store, group.sample.records, can_refuse=True)
    builder = FindingBuilder(violation_store, rules, hints=group.clause_hints, file_name=str(path))
    outcome = Outcome(
        rules=str(rules),
        scope="score-keeper" if group.has_only_sheets else "engine",
        file=str(path),
        findings=builder.build_fault_findings(inferred_rules=inferred_rules),
        players=sorted(violation_store.player_counts),
        cases={"records": violation_store.request_count},
        suggested_rules=str(inferred_rules) if inferred_rules != rules else None,
    )
    set_record_statuses(outcome, rules, violation_store)
    return outcome
