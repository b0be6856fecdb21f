"""The `wizard-rules` command. Subcommands import the kit lazily, for a fast start."""

import gc
import io
import os
import sys
import traceback
from contextlib import suppress

import click

from wizard_rules.cli import (
    accept,
    check,
    doctor,
    explain,
    init,
    replay,
    rules,
    save,
    serve,
    vectors,
)
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.garbage_collection import raise_gc_threshold
from wizard_rules.kit.config.signals import handle_termination_signals


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="wizard-rules")
def commands() -> None:
    """Check a Wizard engine against the rules.

    The exit status is 0 when it conforms, 1 on findings, 2 when there is no verdict, and 3 when
    nothing was found but some rules could not be checked.
    """


for module in (init, doctor, check, replay, accept, save, explain, rules, vectors, serve):
    commands.add_command(module.command)


def main() -> None:
    """Run the command line. An error in the kit exits with status 2, never 1 as a finding does."""
    sys.stdout = sys.stdout or io.StringIO()  # it is None if it was closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with handle_termination_signals(), raise_gc_threshold():
            status = commands.main(prog_name="wizard-rules", standalone_mode=False)
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        # Click exits with status 1 on a broken pipe. No command raises SystemExit(1) itself.
        if isinstance(error, SystemExit) and error.code != 1:
            raise
        status = 2
        with suppress(OSError):
            _print_error(error)
        for descriptor in (1, 2):  # otherwise Python fails again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    gc.freeze()  # skips the full garbage collection at exit
    sys.exit(status)


def _print_error(error: BaseException) -> None:
    from wizard_rules.kit.model.escaping import escape_unprintable

    if isinstance(error, click.ClickException):
        error.show()
    elif isinstance(error, WizardError | OSError):
        click.echo(f"Error: {escape_unprintable(str(error))}", err=True)
    elif isinstance(error, click.Abort | KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
    elif not isinstance(error, SystemExit):
        click.echo("".join(traceback.format_exception(error)), err=True)
