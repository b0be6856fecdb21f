import subprocess
from pathlib import Path

from click.testing import CliRunner

from tests.support import ENVIRONMENT, ROOT, run_cli
from wizard_rules.cli import commands


def edit_file(path, *replacements):
    """Apply `replacements`, a flat sequence of old and new strings, to the file at `path`."""
    text = Path(path).read_text()
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    Path(path).write_text(text)


def run_shell(shell_source, cwd=None, expected_status=0):
    """Run `shell_source` with `sh -e`, assert `expected_status`, and return stdout."""
    result = subprocess.run(
        ["sh", "-ec", shell_source],
        cwd=cwd,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == expected_status, result.stdout + result.stderr
    return result.stdout


def run_documented_script(example, cwd=None, expected_status=0):
    return run_shell((ROOT / "docs/examples" / example).read_text(), cwd, expected_status)


def run_quick_check(*args, **options):
    return run_cli("check", "--effort", "quick", *args, **options)


def run_doctor(*args):
    """Run `doctor` with `args`, and return the exit status and the output as a single line."""
    result = CliRunner().invoke(commands, ["doctor", *args], standalone_mode=False)
    assert result.exception is None
    return result.return_value, " ".join(result.output.split())


def is_pass(output):
    return output.splitlines()[-1].startswith("PASS")


def has_no_findings(output):
    """Return whether `output` ends in PASS or PARTIAL, since a minimal example may have gaps."""
    return output.splitlines()[-1].startswith(("PASS", "PARTIAL"))
