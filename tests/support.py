"""Paths, helpers and markers that are shared by several test directories."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED_DIRECTORY = ROOT.parent / "shared"
SCRIPTS_DIRECTORY = Path(sys.executable).parent
PROGRAM = (SCRIPTS_DIRECTORY / "wizard-rules",)
ENVIRONMENT = os.environ | {"PATH": f"{SCRIPTS_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}
# Allow bytecode caching, as an installed package has.
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


def run_cli(*args, cwd=None, program=PROGRAM, **options):
    """Run `program` with `args` in a subprocess, and return the completed process."""
    options = {"env": ENVIRONMENT, "timeout": 300} | options
    options |= {} if "input" in options else {"stdin": subprocess.DEVNULL}
    command = [*program, *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, **options)


def list_finding_clauses(report):
    return [finding["clause"] for finding in report["findings"]]


def require_program(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


requires_shared_data = pytest.mark.skipif(
    not (SHARED_DIRECTORY / "real-games").is_dir(), reason="needs ../shared"
)
