"""Splits and joins command lines by the quoting rules of the current operating system."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from wizard_rules.errors import WizardError

IS_WINDOWS = os.name == "nt"
_WHITESPACE = " \t\r\n"
_WINDOWS_TOKEN_PATTERN = re.compile(
    r"""(?<!\S)'(?P<literal>[^'"]*)'(?!\S)|(?P<backslashes>\\*)"|\\+|.""", re.DOTALL
)


def _split_windows_command(command: str) -> list[str]:
    """Split `command` by the Microsoft C runtime's rules, and also at line breaks.

    Backslashes escape only a double quote. Single quotes apply only around an entire argument.
    """
    argv: list[str] = []
    argument: str | None = None
    is_quoted, closing_quote_end = False, -1
    for token in _WINDOWS_TOKEN_PATTERN.finditer(command):
        text = token[0]
        if token["literal"] is not None and not is_quoted:
            text = token["literal"]
        elif text in _WHITESPACE and not is_quoted:
            if argument is not None:
                argv.append(argument)
            argument = None
            continue
        elif text.endswith('"'):
            backslash_count, is_escaped = divmod(len(token["backslashes"]), 2)
            is_doubled = text == '"' and token.start() == closing_quote_end
            text = "\\" * backslash_count + ('"' if is_escaped or is_doubled else "")
            if not is_escaped:
                is_quoted = not is_quoted
                closing_quote_end = -1 if is_quoted else token.end()
        argument = (argument or "") + text
    if is_quoted:
        raise ValueError("No closing quotation")
    return argv if argument is None else [*argv, argument]


def _quote_windows_argument(argument: str) -> str:
    """Quote `argument` as `subprocess.list2cmdline` does, and also if it contains a line break."""
    escaped = re.sub(r'(\\*)"', r'\1\1\\"', argument)
    if argument[:1] not in ("", "'") and set(argument).isdisjoint(_WHITESPACE):
        return escaped
    return '"' + re.sub(r"(\\+)\Z", r"\1\1", escaped) + '"'


def split_command(command: str) -> list[str]:
    """Split `command` into arguments by the platform's rules, as the inverse of `join_command`."""
    try:
        argv = _split_windows_command(command) if IS_WINDOWS else shlex.split(command)
    except ValueError as error:
        raise WizardError(f"The command {command!r} cannot be read: {error}.") from None
    if not argv:
        raise WizardError("The command is empty.")
    return argv


def join_command(argv: Sequence[str]) -> str:
    """Return `argv` as a quoted command line that the user can paste into a shell."""
    return " ".join(map(_quote_windows_argument, argv)) if IS_WINDOWS else shlex.join(argv)


def build_host_command(adapter_path: Path) -> list[str]:
    """Return the argument list that runs the Python adapter at `adapter_path` as a subprocess."""
    return [sys.executable, "-P", "-m", "wizard_rules.kit.adapter.host", str(adapter_path)]
