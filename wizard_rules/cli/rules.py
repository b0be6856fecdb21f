"""`wizard-rules rules`."""

import click

from wizard_rules.rules.options import OPTIONS
from wizard_rules.variants.bases import BASE_VARIANTS


@click.command("rules")
def command() -> None:
    """List the bases and options of a rule set."""
    formatter = click.HelpFormatter(max_width=100)
    formatter.write_text("A rule set is a base, then any options: classic,bid-limit=last-bidder")
    with formatter.section("Bases"):
        formatter.write_dl([(name, variant.summary) for name, variant in BASE_VARIANTS.items()])
    for option in OPTIONS:
        (default, description), *other_values = option.condensed_descriptions
        with formatter.section(
            f"{option.name} ({' and '.join(option.bases)}; clause {option.clause})"
        ):
            formatter.write_dl([(f"{default} (default)", description), *other_values])
    click.echo(formatter.getvalue(), nl=False)
