"""`split_command` inverts `join_command`, under POSIX and Windows quoting rules."""

import json
import sys
from itertools import product
from subprocess import list2cmdline

import pytest

from tests import forked
from wizard_rules.errors import WizardError
from wizard_rules.kit.config import command_line
from wizard_rules.kit.config.command_line import join_command, split_command

ARGUMENTS = [
    "".join(characters)
    for length in range(5)
    for characters in product("a \t\n\\\"'#", repeat=length)
]
ENGINE_SOURCE = """
import json, sys
with open("arguments.json", "w") as file:
    json.dump(sys.argv[1:], file)
input()
print(json.dumps(dict(type="hello", protocol=1, can=["score"])), flush=True)
for line in sys.stdin:
    print(json.dumps(dict(type="answer", value=40)), flush=True)
"""


@pytest.fixture(params=[False, True], ids=["posix", "windows"])
def quoting_platform(request, monkeypatch):
    monkeypatch.setattr(command_line, "IS_WINDOWS", request.param)


@pytest.fixture
def windows_platform(monkeypatch):
    monkeypatch.setattr(command_line, "IS_WINDOWS", True)


def test_split_inverts_join(quoting_platform):
    for argument in ARGUMENTS:
        assert split_command(join_command([argument, argument])) == [argument, argument]


def test_single_quoted_text_from_stored_settings_is_one_argument_on_windows(windows_platform):
    assert split_command(r"node 'my dir\a.mjs'") == ["node", r"my dir\a.mjs"]


def test_windows_join_matches_list2cmdline(windows_platform):
    arguments = [
        argument for argument in ARGUMENTS if "\n" not in argument and not argument.startswith("'")
    ]
    assert join_command(arguments) == list2cmdline(arguments)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"C:\Users\O'Brien\a.exe \\server\share", [r"C:\Users\O'Brien\a.exe", r"\\server\share"]),
        (r'a\\\b d"e f"g h', [r"a\\\b", "de fg", "h"]),
        (r"a\\\"b c", [r"a\"b", "c"]),
        (r'a\\\\"b c" d', [r"a\\b c", "d"]),
        ('"{""x"": 1}" ""', ['{"x": 1}', ""]),
        ("node\r\n  main.js\n", ["node", "main.js"]),
    ],
)
def test_windows_split_parses_typed_commands(windows_platform, command, expected):
    assert split_command(command) == expected


@pytest.mark.parametrize(("command", "error"), [('a "b', "No closing quotation"), (" ", "empty")])
def test_a_malformed_command_raises(quoting_platform, command, error):
    with pytest.raises(WizardError, match=error):
        split_command(command)


def test_the_engine_receives_its_arguments_unchanged(quoting_platform, tmp_path):
    (tmp_path / "engine.py").write_text(ENGINE_SOURCE)
    arguments = [r"C:\Users\O'Brien", '{"x":1}', "C:\\my engine\\", ""]
    command = join_command([sys.executable, "-S", "engine.py", *arguments])
    result = forked.run_cli("doctor", "--command", command, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert json.loads((tmp_path / "arguments.json").read_text()) == arguments
