"""`wizard-rules accept`."""

from typing import Any

import click

from wizard_rules.cli.check import check_with_progress
from wizard_rules.cli.shared import build_options, emit_report
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.flags import BUDGET_FLAGS, ENGINE_FLAGS, NARROWING_FLAGS


@click.command("accept", params=build_options(*ENGINE_FLAGS, *NARROWING_FLAGS, *BUDGET_FLAGS))
@click.argument("clauses", nargs=-1, metavar="[CLAUSE]...")
@click.option(
    "--reason", help="The reason for each new failure, in place of the finding's summary."
)
def command(clauses: tuple[str, ...], reason: str | None, **flags: Any) -> int:
    """Write today's findings and gaps to the settings, so that only new ones fail.

    Each failure gets a condition, so that another fault under its clause still fails. An entry
    that still holds keeps its reason, and one that is mended is removed. Name clauses to
    change only their entries.
    """
    from wizard_rules.kit.commands.accept import (
        FaultProfiles,
        accept_report,
        build_second_run_settings,
        write_accepted_entries,
    )
    from wizard_rules.kit.config.settings import load_settings
    from wizard_rules.kit.model.escaping import escape_to_single_line
    from wizard_rules.kit.runner.events import EventHandler

    settings = load_settings(**flags)
    if reason is not None and not reason.strip():
        raise WizardError("--reason is empty.")
    if settings.left_out is not None:
        raise WizardError(
            f"{settings.file} is for another engine, and is left as it is. For this one, make an "
            "empty file and name it with --settings."
        )
    profiles, selected_clauses = FaultProfiles(), [name.lower() for name in clauses]
    event_handler = EventHandler(on_profile=profiles.add, should_localize=False)
    report = check_with_progress(settings, event_handler)
    if report.incomplete:
        emit_report(report, {})
        raise WizardError(f"The run was not whole, so {settings.file} is left as it is.")
    if any(
        not selected_clauses or finding.clause in selected_clauses for finding in report.findings
    ):
        second_report = check_with_progress(
            build_second_run_settings(settings), event_handler, "Narrowing"
        )
        if second_report.interrupted:
            raise KeyboardInterrupt
        first_clauses = {finding.clause for finding in report.findings}
        for finding in second_report.findings:
            if finding.clause not in first_clauses:
                notice = f"The second run also found {finding.clause}, which is not accepted."
                click.echo(
                    escape_to_single_line(
                        f"{notice} {finding.summary} Run it again: {finding.rerun}"
                    )
                )
    updated_settings = accept_report(
        report, profiles, settings, selected_clauses, reason and escape_to_single_line(reason)
    )
    write_accepted_entries(updated_settings)
    for kind, names in (
        ("failures", updated_settings.known_failures),
        ("gaps", updated_settings.known_gaps),
    ):
        click.echo(
            escape_to_single_line(
                f"Known {kind} in {updated_settings.file}: {', '.join(names) or 'none'}."
            )
        )
    for clause, entry in updated_settings.known_failures_by_clause.items():
        if entry != settings.known_failures_by_clause.get(clause):
            scope = " | ".join(entry.conditions) or "everything, since its cases share too little"
            click.echo(escape_to_single_line(f"Accepted under {clause}: {scope}"))
    return 0
