"""Caches the latest case of each clause beside the settings, so that `--case` accepts a clause."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.rerun_command import format_rerun_command
from wizard_rules.kit.config.atomic_write import write_atomically
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.model.report import Finding, Report


def _get_cache_path(settings: Settings) -> Path:
    return settings.file.parent / ".wizard-rules-cache" / "latest.json"


def _read_cache(settings: Settings) -> dict[str, Finding]:
    """Return the findings cached for `settings` by clause id, with `-2` for a clause's second."""
    try:
        return msgspec.json.decode(_get_cache_path(settings).read_bytes(), type=dict[str, Finding])
    except OSError, ValueError:
        return {}


def cache_findings(report: Report, settings: Settings) -> None:
    """Cache the findings of `report` that have a case, and on success set their `shortcut`."""
    findings_by_name, counts_by_clause = {}, Counter[str]()
    for finding in (*report.findings, *report.known_failures):
        if finding.case:
            counts_by_clause[finding.clause] += 1
            ordinal = counts_by_clause[finding.clause]
            findings_by_name[finding.clause + f"-{ordinal}" * (ordinal > 1)] = finding
    if settings.case or not findings_by_name:
        return
    # The case of a fixed fault is retained, because users save a case after fixing its fault.
    retained_findings = {
        name: finding
        for name, finding in _read_cache(settings).items()
        if finding.clause not in counts_by_clause
    }
    cache_path = _get_cache_path(settings)
    with suppress(WizardError, UnicodeError):
        write_atomically(cache_path.with_name(".gitignore"), b"*\n")
        write_atomically(cache_path, msgspec.json.encode(retained_findings | findings_by_name))
        for name, finding in findings_by_name.items():
            finding.shortcut = format_rerun_command(settings, {"case": name})


def load_cached_finding(name: str, settings: Settings) -> Finding | None:
    """Return the finding cached under `name`, or None if `name` is a case token."""
    if "." not in name:
        return None
    findings = _read_cache(settings)
    if name.lower() not in findings:
        hint = f"Those kept are {', '.join(findings)}." if findings else "Run `wizard-rules check`."
        raise WizardError(f"No check in this folder has left a case under {name}. {hint}")
    return findings[name.lower()]


def resolve_case_token(name: str, settings: Settings) -> str:
    """Return the case token of the finding cached under `name`, or `name` if it is a token."""
    finding = load_cached_finding(name, settings)
    return str(finding.case) if finding else name
