"""`wizard-rules save`."""

from pathlib import Path

import click

from wizard_rules.cli.shared import build_options
from wizard_rules.kit.config.flags import SETTINGS_FLAG


@click.command("save", params=build_options(SETTINGS_FLAG))
@click.argument("case")
def command(case: str, settings: Path | None) -> int:
    """Save a finding as a file that every later check plays first.

    CASE is what `check --case` takes: the finding's clause, or its word.
    """
    from wizard_rules.clauses.chapters import load_clauses
    from wizard_rules.kit.config.settings import load_settings
    from wizard_rules.kit.model.escaping import escape_to_single_line
    from wizard_rules.kit.model.scenario import decode_case_token
    from wizard_rules.kit.runner.latest_cases import load_cached_finding, resolve_case_token
    from wizard_rules.kit.runner.saved_cases import format_saved_case, save_case

    loaded_settings = load_settings(settings)
    finding = load_cached_finding(case, loaded_settings)
    scenario = decode_case_token(resolve_case_token(case, loaded_settings))
    comments = [finding.statement, f"When it was saved: {finding.summary}"] if finding else []
    assert loaded_settings.saved
    clause = str(scenario.request.clause)
    path = save_case(
        format_saved_case(scenario, comments),
        clause if clause in load_clauses() else "case",
        loaded_settings.saved,
    )
    click.echo(escape_to_single_line(f"Saved as {path}. Every check now plays it first."))
    return 0
