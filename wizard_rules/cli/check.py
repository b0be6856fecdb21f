"""`wizard-rules check`."""

from time import perf_counter
from typing import TYPE_CHECKING, Any

import click

from wizard_rules.cli.progress import ProgressState, display_progress, print_notice
from wizard_rules.cli.shared import build_options, emit_report
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.flags import CHECK_FLAGS, REPORT_FLAGS

if TYPE_CHECKING:
    from wizard_rules.kit import Report, Settings
    from wizard_rules.kit.model.report import Finding
    from wizard_rules.kit.runner.events import EventHandler


def check_with_progress(
    settings: Settings, event_handler: EventHandler, label: str = "Checking"
) -> Report:
    """Run the check in `settings` and display its progress. `event_handler` gets other events."""
    from attrs import evolve

    from wizard_rules.kit.commands.check import check

    if settings.left_out and not settings.reference:
        click.echo(
            f"{settings.file} is for another engine: nothing that it accepts counts.", err=True
        )
    if settings.pdb:  # the debugger needs the terminal
        return check(None, settings, onlooker=event_handler)
    state = ProgressState(label)
    event_handler = evolve(event_handler, on_progress=state.set_fraction, on_phase=state.set_phase)
    if settings.case:
        state.set_phase("playing the case")
    with display_progress(state, can_be_shortened=not settings.max_rounds):
        return check(None, settings, onlooker=event_handler)


def _print_early_finding(finding: Finding) -> None:
    """Print the observed behavior in `finding` without its clause, which may still change."""
    from wizard_rules.kit.model.escaping import escape_to_single_line

    round_context = ", ".join(filter(None, [finding.rules, finding.setting]))
    width = max((len(name) for name, _ in finding.facts), default=0)
    lines = [round_context, *(f"{name:<{width}}   {value}" for name, value in finding.facts)]
    detail_text = "".join(f"      {escape_to_single_line(line)}\n" for line in lines)
    print_notice(f"SEEN  {escape_to_single_line(finding.summary)}\n{detail_text}")


@click.command("check", params=build_options(*CHECK_FLAGS, *REPORT_FLAGS))
def command(**flags: Any) -> int:
    """Check an engine against the rules."""
    from wizard_rules.kit import load_settings
    from wizard_rules.kit.analysis.verdict import build_report
    from wizard_rules.kit.reporting.files import validate_report_paths
    from wizard_rules.kit.runner.events import EventHandler
    from wizard_rules.kit.runner.latest_cases import cache_findings

    start_time = perf_counter()
    report_paths = {flag.name: flags.pop(flag.name) for flag in REPORT_FLAGS}
    validate_report_paths(report_paths)
    try:
        settings = load_settings(**flags)
    except WizardError as error:  # the report files of an earlier run must still be replaced
        report = build_report([], errors=[str(error)])
    else:
        report = check_with_progress(settings, EventHandler(on_early_finding=_print_early_finding))
        cache_findings(report, settings)
    return emit_report(report, report_paths, elapsed_seconds=perf_counter() - start_time)
