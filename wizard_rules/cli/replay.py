"""`wizard-rules replay`."""

from pathlib import Path
from time import perf_counter

import click

from wizard_rules.cli.shared import build_options, emit_report
from wizard_rules.kit.config.flags import HOUSE_RULES_FLAG, REPORT_FLAGS, Flag

_SHEET_FLAGS = (
    Flag("rules", "The rule set of the score sheets; classic by default.", metavar="RULES"),
    Flag(
        "column",
        "The header of a sheet's game, round, player, size, dealer, bid, tricks, points, total, "
        "bomb or cloud. An empty NAME says that it has none. Repeatable.",
        metavar="FIELD=NAME",
        is_repeatable=True,
    ),
)


@click.command("replay", params=build_options(*_SHEET_FLAGS, HOUSE_RULES_FLAG, *REPORT_FLAGS))
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False, allow_dash=True),
)
def command(
    files: tuple[Path, ...],
    rules: str | None,
    column: tuple[str, ...],
    house_rules: str | None,
    **report_paths: Path | None,
) -> int:
    """Check recorded games, or score sheets in CSV, TSV or JSON.

    `-` is standard input. With --html, you can watch the games and see the score pads.
    """
    from wizard_rules.kit.commands.replay import replay_files
    from wizard_rules.kit.config.settings import load_settings
    from wizard_rules.kit.protocol.sheet_files.columns import parse_column_overrides
    from wizard_rules.kit.reporting.files import validate_report_paths
    from wizard_rules.kit.reporting.playback import Playlist

    start_time = perf_counter()
    validate_report_paths(report_paths)
    playlist = Playlist() if report_paths["html"] else None
    report = replay_files(
        files,
        load_settings(house_rules=house_rules).house(),
        playlist,
        sheet_rules=rules,
        column_overrides=parse_column_overrides(column),
    )
    return emit_report(report, report_paths, playlist, elapsed_seconds=perf_counter() - start_time)
