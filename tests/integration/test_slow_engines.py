"""Test that a slow engine does not time out, and that a hang is reported with its context."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.forked import run_with_report
from tests.support import ROOT, require_program, run_cli

TEMPLATES = ROOT / "wizard_rules/templates"
QUICK_CHECK_ARGS = ("check", "--effort", "quick")


@pytest.mark.parametrize("mode", ["slow", "slows-down", "warms-up", "logs-nan"])
def test_a_correct_slow_engine_gets_no_finding(tmp_path, mode):
    command = f"{sys.executable} -S {Path(__file__).with_name('slow_engine.py')} {mode}"
    _, report = run_with_report(tmp_path, *QUICK_CHECK_ARGS, "--command", command, "--timeout", "1")
    assert (report["verdict"], report["findings"]) == ("partial", [])


PYTHON_SOURCE = """
import time
PLAYERS = [3]
def play_round(table):
    table.dealt(0, [["2C", "2D"], ["3C", "3D"], ["4C", "4D"]], "5C", "C")
    time.sleep(300)
"""
JAVASCRIPT_SOURCE = f"""
import {{ serve }} from "{(TEMPLATES / "javascript/wizard-kit.mjs").as_uri()}";
serve({{ players: [3], playRound(table) {{
  table.dealt(0, [["2C", "2D"], ["3C", "3D"], ["4C", "4D"]], "5C", "C");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}} }});
"""
JAVA_SOURCE = """
import java.util.List;
public class Adapter {
    public static void main(String[] args) {
        new WizardKit("hangs").players(3).playRound(table -> {
            var hands = List.of(List.of("2C", "2D"), List.of("3C", "3D"), List.of("4C", "4D"));
            table.dealt(0, hands, "5C", "C");
            while (true) java.util.concurrent.locks.LockSupport.park();
        }).serve();
    }
}
"""


@pytest.mark.parametrize(
    ("file_name", "source", "engine_flag"),
    [
        ("adapter.py", PYTHON_SOURCE, "--engine=adapter.py"),
        pytest.param(
            "adapter.mjs",
            JAVASCRIPT_SOURCE,
            "--command=node adapter.mjs",
            marks=require_program("node"),
        ),
        pytest.param(
            "Adapter.java",
            JAVA_SOURCE,
            "--command=java -cp . Adapter",
            marks=require_program("javac"),
        ),
    ],
    ids=["python", "javascript", "java"],
)
def test_a_hang_does_not_hide_the_message_before_it(tmp_path, file_name, source, engine_flag):
    (tmp_path / file_name).write_text(source)
    if file_name.endswith(".java"):
        helper_path = TEMPLATES / "java/WizardKit.java"
        subprocess.run(["javac", "-d", ".", file_name, helper_path], cwd=tmp_path, check=True)
    result = run_cli("doctor", engine_flag, "--timeout", "1", cwd=tmp_path)
    assert result.returncode == 1
    assert '"dealt"' in result.stdout
    assert "sent no message" in result.stdout
    assert "--timeout" in result.stdout
