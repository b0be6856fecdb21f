"""Test the examples in the README and the user documentation."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, run_cli

EXAMPLES_DIRECTORY = ROOT / "docs/examples"


@pytest.fixture
def example_project(tmp_path):
    return shutil.copytree(EXAMPLES_DIRECTORY / "ci", tmp_path / "project")


def test_the_documented_finding_matches_the_actual_output(example_project):
    (example_project / "wizard-rules.toml").write_text('engine = "adapter.py"')
    output = run_cli("check", "-x", "--effort", "quick", cwd=example_project).stdout
    documented_output = (example_project / "finding.txt").read_text()
    assert output.startswith(documented_output.partition("Seen ")[0])
    assert documented_output in (ROOT / "README.md").read_text()


def test_the_api_examples_run(tmp_path):
    def run_python(*args):
        return subprocess.check_output([sys.executable, *args], cwd=tmp_path, text=True)

    assert run_python(EXAMPLES_DIRECTORY / "api/whole_game.py").endswith("jarvis.bid-range\n")
    shutil.copy(EXAMPLES_DIRECTORY / "api/own_test.py", tmp_path)
    assert "1 passed" in run_python("-m", "pytest", "own_test.py")
