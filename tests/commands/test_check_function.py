"""Test `wizard_rules.kit.check` as it is called from an engine's own test suite."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.planted.faults import CATALOGUE
from tests.planted.shapes import Shape, create_local_engine
from tests.support import ROOT
from wizard_rules.kit import Settings, check
from wizard_rules.kit.analysis.verdict import merge_reports
from wizard_rules.kit.config.command_line import build_host_command

QUICK_SETTINGS = Settings(effort="quick")


def run_python(*args, cwd=None):
    command = [sys.executable, *args]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_documented_line_passes_and_fails_with_the_finding(tmp_path):
    project = shutil.copytree(ROOT / "docs/examples/ci", tmp_path / "project")
    assert "1 passed" in run_python("-m", "pytest", cwd=project).stdout
    (project / "wizard-rules.toml").write_text('effort = "quick"')
    output = run_python("-m", "pytest", cwd=project).stdout
    assert "1 failed" in output
    assert "FAIL  play.wizard-led" in output


@pytest.mark.parametrize(
    "format_engine",
    [str, Path, build_host_command, lambda path: subprocess.list2cmdline(build_host_command(path))],
    ids=["text", "path", "argv", "command"],
)
def test_an_engine_is_specified_by_its_adapter_or_its_command(tmp_path, format_engine):
    (adapter := tmp_path / "my adapter.py").write_text("def score(bid, credits): return 0")
    assert check(format_engine(adapter), QUICK_SETTINGS).clauses["score.exact"] == "failed"


def test_an_engine_that_cannot_start_gives_a_report_that_does_not_pass():
    with pytest.raises(AssertionError, match=r"no adapter file gone\.py"):
        check("gone.py", QUICK_SETTINGS).require_pass()


def test_rule_sets_checked_separately_merge_into_the_complete_report():
    engine = create_local_engine(CATALOGUE["LastWizardWins"], Shape("trick_winner score"))
    settings = replace(QUICK_SETTINGS, rules=("classic", "classic,bids=hidden"))
    partial_reports = [
        check(engine, replace(settings, part=rules)) for rules in reversed(settings.rules)
    ]
    complete_report = check(engine, settings)
    assert complete_report.findings
    assert merge_reports(partial_reports, settings) == complete_report


def test_an_adapter_that_imports_the_table_does_not_load_the_kit():
    source_code = """
import sys
from wizard_rules.kit import Table
assert "wizard_rules.kit.oracle" not in sys.modules
import wizard_rules.kit.commands.check
from wizard_rules.kit import check
assert callable(check)
"""
    assert run_python("-c", source_code).returncode == 0
