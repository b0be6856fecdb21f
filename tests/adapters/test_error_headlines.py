"""Test that `check` and `doctor` report the cause of an engine's error in each language."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests import forked
from tests.adapters.helpers import edit_file
from tests.support import require_program
from wizard_rules.kit.oracle.answers import build_error_violation
from wizard_rules.kit.protocol.messages import Error
from wizard_rules.kit.transport.logs import excerpt_tail, truncate_text
from wizard_rules.kit.transport.stack_traces import parse_stack_locations

PYTHON_COMMAND = shlex.join([sys.executable, "-S"])
JAVA_MAIN = "class Main { public static void main(String[] args) { %s } }"
# File name, source, and the expected part of the headline.
STARTUP_ERRORS = {
    "python import": ("main.py", "from json import lods", "cannot import name 'lods'"),
    "python package": ("main.py", "import absent", "No module named 'absent'"),
    "python syntax": ("main.py", "print({'type': 'hello'}", "SyntaxError: '(' was never closed"),
    "adapter import": ("adapter.py", "from json import lods", "cannot import name 'lods'"),
    "adapter package": ("adapter.py", "import absent", "No module named 'absent'"),
    "adapter syntax": ("adapter.py", "print(", "SyntaxError: '(' was never closed"),
    "node import": ("main.mjs", 'import "./absent.mjs";', "Cannot find module"),
    "node require": ("main.cjs", 'require("./absent");', "Cannot find module './absent'"),
    "node package": ("main.mjs", 'import "absent";', "Cannot find package 'absent'"),
    "node syntax": ("main.mjs", "let a;\n}", "SyntaxError: Unexpected token '}'"),
    "node properties": (
        "main.mjs",
        "throw Object.assign(Error('no deck'), {type: 'io', ...Array(30).fill('x'.repeat(9))});",
        "Error: no deck",
    ),
    "java import": (
        "Main.java",
        "import java.util.Lisst;\n" + JAVA_MAIN % "",
        "error: cannot find symbol",
    ),
    "java package": (
        "Main.java",
        "import absent.Deck;\n" + JAVA_MAIN % "Deck a; Deck b; Deck c; Deck d; Deck e;",
        "error: package absent does not exist",
    ),
    "java syntax": ("Main.java", JAVA_MAIN % "int a = 1", "error: ';' expected"),
    "java recursion": ("Main.java", JAVA_MAIN % "main(args);", "java.lang.StackOverflowError"),
}
PROGRAMS = {
    ".py": PYTHON_COMMAND,
    ".mjs": "node",
    ".cjs": "node",
    ".java": "java -XX:TieredStopAtLevel=1",
}


def run_command(*args, **options):
    result = forked.run_cli(*args, cwd=Path.cwd(), **options)
    return result.returncode, " ".join((result.stdout + result.stderr).split())


@pytest.mark.parametrize(
    "case_name",
    [
        pytest.param(
            case_name,
            marks=[require_program(case_name[:4])] if case_name[:4] in ("node", "java") else [],
        )
        for case_name in STARTUP_ERRORS
    ],
)
def test_a_startup_error_shows_its_headline(working_directory, case_name):
    file_name, source, expected = STARTUP_ERRORS[case_name]
    Path(file_name).write_text(source + "\n")
    command = f"{PROGRAMS[Path(file_name).suffix]} {file_name}"
    engine_args = ("--engine", file_name) if file_name == "adapter.py" else ("--command", command)
    for subcommand, expected_status in (("check", 2), ("doctor", 1)):
        status, output = run_command(subcommand, *engine_args, environment={"FORCE_COLOR": "1"})
        assert status == expected_status
        assert expected in output
        assert "A message is" not in output
        assert "\x1b" not in output


@require_program("node")
def test_the_template_names_a_misspelt_import(template_factory):
    template_factory("javascript")
    edit_file("adapter.mjs", "./stand-in.cjs", "./standin.cjs")
    _, output = run_command("doctor")
    assert "Cannot find module" in output
    assert "standin.cjs" in output
    assert "pretty-printed" not in output


CRASH_AFTER_HELLO = """\
input()
print('{"type":"hello","protocol":1,"players":[3],"can":["score"]}', flush=True)
input()
def compute_score():
    raise ValueError("no score")
compute_score()
"""


@pytest.mark.parametrize("variable", ["FORCE_COLOR", "PYTHON_COLORS"])
def test_a_coloured_traceback_keeps_its_source_location(working_directory, variable):
    Path("main.py").write_text(CRASH_AFTER_HELLO)
    arguments = ("check", "--effort", "quick", "--command", f"{PYTHON_COMMAND} main.py")
    run_command(*arguments, "--json", "report.json", environment={variable: "1"})
    (finding,) = json.loads(Path("report.json").read_text())["findings"]
    assert finding["places"][0] == {"file": "main.py", "function": "compute_score", "line": 5}
    assert "\\u001b" not in json.dumps(finding)


def test_anonymous_node_frames_are_read_in_order():
    log = """Error: no deck
        at file:///game/x.mjs:3:7
        at deal (file:///game/y.mjs:4:1)
        at async file:///game/x.mjs:5:7
        at node:internal/main/run_main_module:33:47
        at 12:30:45
        at /my game (old)/z.cjs:6:2 {"""
    assert [(frame.file, frame.function, frame.line) for frame in parse_stack_locations(log)] == [
        ("/game/x.mjs", "<anonymous>", 3),
        ("/game/y.mjs", "deal", 4),
        ("/game/x.mjs", "<anonymous>", 5),
        ("/my game (old)/z.cjs", "<anonymous>", 6),
    ]


@pytest.mark.parametrize("frame_count", [20, 500])
@pytest.mark.parametrize(
    ("first_line", "frame", "cause"),
    [
        ("java.lang.RuntimeException: deal", "  at A.b(A.java:1)", "Caused by: game.NoDeck"),
        ("Error: deal", "    at b (/a.cjs:1:1)", "  [cause]: TypeError: no deck"),
        ("Traceback (most recent call last):", '  File "a.py", line 1, in b', "game.NoDeck: 0"),
    ],
)
def test_an_error_message_keeps_its_cause_and_summary(first_line, frame, cause, frame_count):
    text = truncate_text("\n".join([first_line, *[frame] * frame_count, cause]), 4000)
    violation = build_error_violation(Error(text))
    assert len(text) <= 4000
    assert violation.summary == f"The engine failed: {first_line}"
    assert violation.log.endswith(cause)


def test_an_old_error_is_not_shown():
    lines = ["Error: handled", "    at b (/a.cjs:1:1)", *map(str, range(100))]
    assert excerpt_tail(lines) == lines[-12:]
