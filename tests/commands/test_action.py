"""Run the steps of action.yml in the same way as the GitHub Actions runner."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support import ENVIRONMENT, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
EXAMPLE = ROOT / "docs/examples/ci"


@pytest.fixture
def job_directory(tmp_path):
    """A directory for the runner's files, with the documented CI example as the repository."""
    shutil.copytree(EXAMPLE, tmp_path / "my engine")
    return tmp_path


def run_step(job_directory, step_id, inputs, python_path, library_path=""):
    """Run the step `step_id` with `inputs`, and return the process and the step's outputs.

    `python_path` is the interpreter path that the previous step output.
    """
    inputs = {key: definition["default"] for key, definition in ACTION["inputs"].items()} | inputs
    values = {f"inputs.{key}": value for key, value in inputs.items()}
    values |= {
        "steps.python.outputs.python-path": python_path,
        "steps.install.outputs.python": python_path,
    }
    values["steps.install.outputs.library-path"] = library_path

    def expand_expressions(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: values[match[1]], text)

    step, outputs = STEPS[step_id], job_directory / f"{step_id}.outputs"
    runner_environment = {
        "RUNNER_OS": "Linux",
        "LD_LIBRARY_PATH": "/inherited",
        "RUNNER_TEMP": str(job_directory),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(job_directory / "summary.md"),
    }
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=job_directory / "my engine" / expand_expressions(step["working-directory"]),
        env=ENVIRONMENT
        | runner_environment
        | {key: expand_expressions(text) for key, text in step["env"].items()},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert outputs.exists(), result.stderr
    return result, dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def test_the_example_workflow_passes_with_the_documented_settings(job_directory):
    steps = yaml.safe_load((EXAMPLE / "workflow.yml").read_text())["jobs"]["conformance"]["steps"]
    (inputs,) = [step["with"] for step in steps if "wizard-rules@" in step["uses"]]
    result, outputs = run_step(job_directory, "check", inputs, sys.executable)
    assert (result.returncode, outputs) == (0, {"verdict": "pass"})
    assert "Known failure play.wizard-led" in (job_directory / "summary.md").read_text()
    assert len(list((job_directory / "my engine/reports").iterdir())) == 2


@pytest.mark.parametrize(
    ("points_expression", "status", "verdict", "expected_text"),
    [
        ("0", 1, "fail", "FAIL  score.exact"),
        ("-10 * abs(bid - credits) or 20 + 10 * bid", 3, "partial", "PARTIAL"),
        ("(", 2, "incomplete", "SyntaxError"),
    ],
)
def test_any_other_verdict_fails_the_step_and_is_in_the_summary(
    job_directory, points_expression, status, verdict, expected_text
):
    adapter_source = (
        f"NAME = '``` <b>\\n::error::'\ndef score(bid, credits): return {points_expression}"
    )
    (job_directory / "my engine/an adapter.py").write_text(adapter_source)
    inputs = {"arguments": "--engine 'an adapter.py'\n--effort quick\n"}
    result, outputs = run_step(job_directory, "check", inputs, sys.executable)
    assert (result.returncode, outputs) == (status, {"verdict": verdict})
    heading, _, *body_lines = (job_directory / "summary.md").read_text().splitlines()
    assert heading == f"## Wizard conformance: {verdict}"
    assert any(expected_text in line for line in body_lines)
    assert all(line.startswith("    ") for line in body_lines)
    stop_command, *_, resume_command = result.stdout.splitlines()
    assert resume_command == stop_command.replace("stop-commands::", "") + "::"


MOCK_PYTHON = """#!/bin/sh
echo "$LD_LIBRARY_PATH" >>"$RUNNER_TEMP/library-paths"
case "$2 $3" in
  "-m venv") mkdir -p "$5/bin" && cp "$0" "$5/bin/python" ;;
  "-m pip") shift 6; for each; do echo "$each"; done >"$RUNNER_TEMP/pip-arguments"
    test "$1" != missing-package ;;
  *) exec "{python}" "$@" ;;
esac
"""


@pytest.fixture
def mock_python(job_directory):
    """A mock interpreter that logs LD_LIBRARY_PATH and pip's arguments, and installs nothing."""
    path = job_directory / "tool cache/bin/python"
    path.parent.mkdir(parents=True)
    path.write_text(MOCK_PYTHON.format(python=sys.executable))
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(
    ("packages", "expected"),
    [
        ("", []),
        ("numpy>=2 six<2\n-r 'my needs.txt'\n", ["numpy>=2", "six<2", "-r", "my needs.txt"]),
        ("""a[b] "c; os_name=='nt'" $HOME *""", ["a[b]", "c; os_name=='nt'", "$HOME", "*"]),
    ],
)
def test_pip_install_is_split_without_a_shell(job_directory, mock_python, packages, expected):
    result, _ = run_step(job_directory, "install", {"pip-install": packages}, mock_python)
    assert result.returncode == 0, result.stderr
    assert (job_directory / "pip-arguments").read_text().splitlines() == expected
    assert not (job_directory / "my engine/=2").exists()


def test_a_pip_error_fails_the_install_step(job_directory, mock_python):
    result, outputs = run_step(
        job_directory, "install", {"pip-install": "missing-package"}, mock_python
    )
    assert (result.returncode, "python" in outputs) == (1, False)


def test_every_python_process_has_libpython_on_its_library_path(job_directory, mock_python):
    _, install_outputs = run_step(job_directory, "install", {}, mock_python)
    inputs = {"arguments": "--help"}
    result, _ = run_step(
        job_directory, "check", inputs, install_outputs["python"], install_outputs["library-path"]
    )
    assert result.returncode == 0
    library_paths = set((job_directory / "library-paths").read_text().splitlines())
    assert library_paths == {f"{job_directory}/tool cache/lib:/inherited"}


def test_the_environment_workflow_names_python_3_14_and_a_current_pettingzoo(
    job_directory, mock_python
):
    workflow = yaml.safe_load((ROOT / "docs/examples/python/workflow.yml").read_text())
    inputs = workflow["jobs"]["conformance"]["steps"][-1]["with"]
    assert inputs["python-version"] == "3.14"
    run_step(job_directory, "install", inputs, mock_python)
    assert (job_directory / "pip-arguments").read_text() == "pettingzoo>=1.28\n"


@pytest.mark.skipif(not os.environ.get("WIZARD_NO_SKIPS"), reason="it downloads, so only in CI")
def test_the_kit_is_installed_with_the_adapter_dependencies(job_directory):
    (job_directory / "my engine/needs.txt").write_text("six")
    (job_directory / "my engine/adapter.py").write_text(
        "import six\nscore = lambda bid, credits: 0"
    )
    _, install_outputs = run_step(
        job_directory, "install", {"pip-install": "-r needs.txt"}, sys.executable
    )
    _, outputs = run_step(
        job_directory, "check", {}, install_outputs["python"], install_outputs["library-path"]
    )
    assert outputs == {"verdict": "fail"}
