"""`wizard-rules serve`."""

import click

from wizard_rules.cli.shared import build_options
from wizard_rules.kit.config.flags import HOUSE_RULES_FLAG


@click.command("serve", params=build_options(HOUSE_RULES_FLAG))
def command(house_rules: str | None) -> None:
    """Be the reference engine, on standard input and output."""
    from wizard_rules.kit.adapter.host import serve_adapter
    from wizard_rules.kit.adapter.reference import Reference
    from wizard_rules.variants.house import read_house_rules

    loaded_house_rules = None if house_rules is None else read_house_rules(house_rules)
    serve_adapter(lambda: Reference(loaded_house_rules))
