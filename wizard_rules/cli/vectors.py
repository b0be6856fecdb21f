"""`wizard-rules vectors`."""

from pathlib import Path

import click

from wizard_rules.cli.shared import build_options
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.flags import HOUSE_RULES_FLAG
from wizard_rules.variants.house import read_house_rules


@click.command("vectors", params=build_options(HOUSE_RULES_FLAG))
@click.argument("directory", metavar="FOLDER", type=click.Path(file_okay=False, path_type=Path))
def command(directory: Path, house_rules: str | None) -> None:
    """Export cases and whole games, with their right answers."""
    from wizard_rules.kit.commands.vectors import build_vector_files, validate_export_directory

    try:
        validate_export_directory(directory)
        files = build_vector_files(read_house_rules(house_rules) if house_rules else None)
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content)
    except OSError as error:
        raise WizardError(f"Cannot write {error.filename}: {error.strerror}.") from None
    click.echo(f"Wrote {len(files)} files to {directory}. index.json lists them.")
