"""`wizard-rules doctor`."""

from typing import Any

import click

from wizard_rules.cli.shared import build_options
from wizard_rules.kit.config.flags import ENGINE_FLAGS, NARROWING_FLAGS


@click.command("doctor", params=build_options(*ENGINE_FLAGS, *NARROWING_FLAGS))
def command(**flags: Any) -> int:
    """Play a little, show it, and name the adapter's mistakes.

    It plays one small round. If the engine has no `play_round`, it plays three rounds of a game,
    and then a whole game if that takes under 10 s.

    The exit status is 0 when all is well, 1 on problems, and 2 on a wrong call.
    """
    from wizard_rules.kit.config.settings import load_settings
    from wizard_rules.kit.doctor.diagnosis import diagnose_adapter
    from wizard_rules.kit.model.escaping import escape_unprintable

    return (
        0
        if diagnose_adapter(
            load_settings(**flags), lambda text: click.echo(escape_unprintable(text))
        )
        else 1
    )
