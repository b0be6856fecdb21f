"""Run the CLI in a fork of the test process, to skip the imports that dominate its run time."""

import json
import os
import sys
from functools import cache
from subprocess import CompletedProcess
from tempfile import TemporaryFile

import wizard_rules.kit.commands.accept
import wizard_rules.kit.commands.check
import wizard_rules.kit.reporting.files  # noqa: F401
from tests.support import ENVIRONMENT
from wizard_rules import parse_rules
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.cli import main
from wizard_rules.kit.generation.coverage import summarize_coverage
from wizard_rules.kit.protocol.messages import PLAY_REQUEST_NAMES
from wizard_rules.rules.seats import PLAYER_COUNTS


@cache
def _warm_caches():
    """Fill the caches that every check needs in the parent process, so that forks inherit them."""
    load_clauses()
    summarize_coverage(parse_rules("classic"), PLAYER_COUNTS, PLAY_REQUEST_NAMES, set())


def run_with_report(directory, *args, **options):
    """Run the CLI with `args` and `--json` in `directory`, and return the process and report."""
    result = run_cli(*args, "--json", "report.json", cwd=directory, **options)
    assert "Traceback" not in result.stdout + result.stderr
    return result, json.loads((directory / "report.json").read_text())


def run_cli(*args, cwd, entry_point=main, environment=None):
    _warm_caches()
    with TemporaryFile("w+") as stdout_file, TemporaryFile("w+") as stderr_file:
        if not (pid := os.fork()):
            exit_status = os.EX_SOFTWARE
            try:
                os.chdir(cwd)
                os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
                os.environ.update(ENVIRONMENT | (environment or {}))
                os.dup2(stdout_file.fileno(), 1)
                os.dup2(stderr_file.fileno(), 2)
                sys.argv, sys.stdout, sys.stderr = (
                    ["wizard-rules", *map(str, args)],
                    stdout_file,
                    stderr_file,
                )
                entry_point()
            except SystemExit as exit_request:
                exit_status = exit_request.code or 0
                stdout_file.flush()
                stderr_file.flush()
            finally:
                os._exit(exit_status)
        exit_status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        stdout_file.seek(0)
        stderr_file.seek(0)
        return CompletedProcess(args, exit_status, stdout_file.read(), stderr_file.read())
