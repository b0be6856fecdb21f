"""The option building and report output that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wizard_rules.kit.config.flags import Flag

if TYPE_CHECKING:
    from wizard_rules.kit.model.report import Report
    from wizard_rules.kit.reporting.files import ReportPaths
    from wizard_rules.kit.reporting.playback import Playlist


def build_options(*flags: Flag) -> list[click.Parameter]:
    """Return a Click option for each of `flags`."""

    def get_click_type(flag: Flag) -> Any:
        if flag.choices:
            return click.Choice(flag.choices, case_sensitive=False)
        return (
            click.Path(dir_okay=False, readable=False, path_type=Path)
            if flag.type is Path
            else flag.type
        )

    return [
        click.Option(
            [flag.option, flag.name],
            type=get_click_type(flag),
            is_flag=flag.type is bool or None,
            default=None,  # an omitted option takes its value from the settings file
            multiple=flag.is_repeatable,
            metavar=flag.metavar,
            help=flag.help,
        )
        for flag in flags
    ]


def emit_report(
    report: Report,
    report_paths: ReportPaths,
    playlist: Playlist | None = None,
    *,
    elapsed_seconds: float = 0.0,
) -> int:
    """Print `report`, write it to `report_paths`, and return its exit status."""
    from wizard_rules.kit.reporting.files import write_reports
    from wizard_rules.kit.reporting.text import format_report

    try:
        write_reports(report, report_paths, playlist, elapsed_seconds=elapsed_seconds)
    finally:
        click.echo(format_report(report, use_color=sys.stdout.isatty()))
    return report.exit_status
