"""Records a run's findings and gaps in the settings file, preserving its other content."""

from collections import defaultdict
from collections.abc import Collection, Mapping, MutableMapping
from os.path import relpath
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace

from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.profile import Profile
from wizard_rules.kit.config.atomic_write import write_atomically
from wizard_rules.kit.config.settings import (
    SETTINGS_FORMAT,
    KnownFailure,
    Sampling,
    Settings,
    normalize_key,
    parse_settings,
)
from wizard_rules.kit.model.conditions import format_condition
from wizard_rules.kit.model.escaping import escape_to_single_line
from wizard_rules.kit.model.gaps import Gap, parse_gap_subject
from wizard_rules.kit.model.reasons import LeftOut, MaskedByFailure, MissingRequirement
from wizard_rules.kit.model.report import Finding, Report

_BYTE_ORDER_MARK = "\ufeff"


class FaultProfiles:
    """The features that the violations of each clause's new findings share, across runs."""

    def __init__(self) -> None:
        self._profiles = defaultdict[str, Profile](Profile)

    def add(self, finding: Finding, profile: Profile) -> None:
        """Merge `profile` into that of the clause of `finding`, unless it is a known failure."""
        if finding.accepted is None:
            self._profiles[finding.clause] += profile

    def format_condition(self, clause: str) -> str:
        """Return the known-failure condition that matches the violations of `clause`."""
        return format_condition(self._profiles[clause].infer_condition())


def build_second_run_settings(settings: Settings) -> Settings:
    """Return `settings` with another seed and the default effort.

    A condition must hold under any seed and effort, and one run is too small a sample.
    """
    return replace(settings, effort="default", seed=settings.seed + 1)


def _extend_entry(previous: KnownFailure | None, reason: str, condition: str) -> str | KnownFailure:
    """Return the known-failure entry `previous` with `reason` and `condition` added."""
    if previous and reason not in previous.reason.split("; "):
        reason = f"{previous.reason}; {reason}"
    elif previous:
        reason = previous.reason
    if not condition:
        return reason
    return KnownFailure(reason, (*previous.conditions, condition) if previous else condition)


def accept_report(
    report: Report,
    profiles: FaultProfiles,
    settings: Settings,
    selected_clauses: Collection[str] = (),
    reason: str | None = None,
) -> Settings:
    """Return `settings` with the findings and gaps of `report` added, and stale entries removed.

    If `selected_clauses` is not empty, only their entries and the gaps that they mask change.
    """
    gaps = {
        name: gap
        for name, gap in report.details.gaps.items()
        if not isinstance(gap.reason, LeftOut)
    }
    # A clause that was reached by chance may be a gap in the next run, which is no regression.
    gaps |= {
        clause: Gap(clause, MissingRequirement("`kit_deals`"))
        for outcome in report.outcomes
        for clause in outcome.by_luck
    }
    summaries = {
        finding.clause: escape_to_single_line(finding.summary) for finding in report.findings
    }
    subjects = {
        *summaries,
        *settings.known_failures,
        *(gap.subject for gap in (*gaps.values(), *report.details.known_gaps.values())),
        *map(parse_gap_subject, [*report.stale_known_failures, *report.closed_gaps]),
    }
    if unmatched_names := [name for name in selected_clauses if name not in subjects]:
        raise WizardError(f"This run has no finding or gap under {', '.join(unmatched_names)}.")

    def is_selected(subject: str) -> bool:
        return not selected_clauses or subject in selected_clauses

    def is_gap_selected(gap: Gap) -> bool:
        masking_clauses = gap.reason.clauses if isinstance(gap.reason, MaskedByFailure) else ()
        return any(map(is_selected, (gap.subject, *masking_clauses)))

    def remove_stale(entries: Mapping[str, Any], stale_names: Collection[str]) -> dict[str, Any]:
        return {
            name: entry
            for name, entry in entries.items()
            if not (name in stale_names and is_selected(parse_gap_subject(name)))
        }

    failures = remove_stale(settings.known_failures, report.stale_known_failures)
    for clause in filter(is_selected, summaries):
        failures[clause] = _extend_entry(
            settings.known_failures_by_clause.get(clause),
            reason or summaries[clause],
            profiles.format_condition(clause),
        )
    known_gaps = remove_stale(settings.known_gaps, report.closed_gaps)
    for name, gap in gaps.items():
        if is_gap_selected(gap):
            known_gaps.setdefault(name, str(gap.reason))
    run_sampling = Sampling(
        effort="deep" if settings.effort == "deep" else "default", seed=settings.seed
    )
    samplings = settings.found_with | dict.fromkeys(summaries, run_sampling)
    return replace(
        settings,
        known_failures=failures,
        known_gaps=known_gaps,
        found_with={
            clause: sampling
            for clause, sampling in samplings.items()
            if clause in failures and sampling != Sampling()
        },
    )


def _remove_other_entries(
    table: MutableMapping[str, Any], retained_names: Collection[str], prefix: str = ""
) -> None:
    """Delete the entries of `table` that are not in `retained_names`.

    TOML parses an unquoted clause id as nested tables, and `prefix` is the path to `table`.
    """
    for key in list(table):
        name = f"{prefix}{key}".lower()
        if name in retained_names:
            continue
        if isinstance(table[key], Mapping) and any(
            retained_name.startswith(f"{name}.") for retained_name in retained_names
        ):
            _remove_other_entries(table[key], retained_names, f"{name}.")
        else:
            del table[key]


def _to_toml_value(value: object) -> object:
    """Return `value` unchanged if it is a string, and otherwise as an inline table."""
    if isinstance(value, str):
        return value
    table = tomlkit.inline_table()
    table.update(msgspec.to_builtins(value))
    return table


def _update_settings_text(text: str, settings: Settings) -> str:
    """Return the TOML document `text` with the accepted entries of `settings`."""
    old_settings, document = parse_settings(text), tomlkit.parse(text)
    document_keys = {normalize_key(key): key for key in document}
    if "format" not in document_keys:
        document["format"] = SETTINGS_FORMAT
    # The accepted entries apply to one engine, so the file must name that engine.
    if old_settings.engine is old_settings.command is None and settings.file.parent.samefile("."):
        engine_entries = {"engine": settings.engine, "command": settings.command}
        document.update({key: value for key, value in engine_entries.items() if value is not None})
    if old_settings.house_rules is None and settings.house_rules is not None:
        document["house-rules"] = relpath(settings.house_rules, settings.file.parent)
    for field_name in ("known_failures", "known_gaps", "found_with"):
        previous, current, key = (
            getattr(old_settings, field_name),
            getattr(settings, field_name),
            normalize_key(field_name),
        )
        if previous != current:
            table = document.setdefault(document_keys.get(key, key), tomlkit.table())
            _remove_other_entries(
                table, [name for name in previous if current.get(name) == previous[name]]
            )
            table.update(
                {
                    name: _to_toml_value(current[name])
                    for name in current
                    if previous.get(name) != current[name]
                }
            )
    return tomlkit.dumps(document)


def write_accepted_entries(settings: Settings) -> None:
    """Write the accepted entries of `settings` to its file, preserving comments and newlines."""
    path: Path = settings.file
    try:
        original_text = path.read_bytes().decode() if path.exists() else ""
        text = original_text.removeprefix(_BYTE_ORDER_MARK)
        has_crlf = text.count("\r\n") == text.count("\n") > 0
        text = _update_settings_text(text.replace("\r\n", "\n") if has_crlf else text, settings)
        written_settings = parse_settings(text)
        if (written_settings.known_failures, written_settings.known_gaps) != (
            settings.known_failures,
            settings.known_gaps,
        ):
            raise WizardError("its lists are laid out in a way that cannot be edited")
        byte_order_mark = _BYTE_ORDER_MARK * original_text.startswith(_BYTE_ORDER_MARK)
        content = (byte_order_mark + (text.replace("\n", "\r\n") if has_crlf else text)).encode()
    except (OSError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise WizardError(f"{path} is left as it is: {error}.") from None
    if content != original_text.encode():
        write_atomically(path, content)
