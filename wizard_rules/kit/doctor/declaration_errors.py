"""Diagnoses errors in an adapter's declared capabilities and top-level Python names."""

import ast
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from wizard_rules.kit.doctor.conversation import Problem
from wizard_rules.kit.protocol.capabilities import (
    CAPABILITIES,
    REQUEST_CAPABILITIES,
)
from wizard_rules.kit.protocol.messages import Hello

_ADAPTER_CONSTANTS = ("NAME", "RULES", "PLAYERS", "CAN", "INTERLUDES")
_MIN_NAME_SIMILARITY = 0.8
"""The `difflib` ratio from which a name counts as a misspelling of a known name."""
_MAX_NAME_LENGTH = 60
"""The characters displayed of an unknown capability name."""
_MAX_UNKNOWN_NAME_COUNT = 10
"""The most unknown capability names that are reported."""


def _find_intended_name(name: str, known_names: Sequence[str]) -> str | None:
    """Return the name in `known_names` that `name` probably misspells, or None."""

    def normalize_name(spelling: str) -> str:
        return "".join(filter(str.isalpha, spelling.lower()))

    names_by_normalized = {normalize_name(spelling): spelling for spelling in known_names}
    matches = get_close_matches(normalize_name(name), names_by_normalized, 1, _MIN_NAME_SIMILARITY)
    return names_by_normalized[matches[0]] if matches else None


def diagnose_capabilities(hello: Hello, is_hosted: bool) -> Iterator[Problem]:
    """Yield the problems with the capabilities that `hello` declares.

    `is_hosted` selects the wording for a Python adapter.
    """
    unknown_names = [
        name[:_MAX_NAME_LENGTH] for name in dict.fromkeys(hello.can) if name not in CAPABILITIES
    ]
    for name in unknown_names[:_MAX_UNKNOWN_NAME_COUNT]:
        intended_name = _find_intended_name(name, CAPABILITIES)
        yield Problem(
            f"`{'CAN' if is_hosted else 'can'}` has {name!r}, which is no ability.",
            f"Write {intended_name!r}."
            if intended_name
            else _suggest_capability_fix(name, is_hosted),
        )
    if not unknown_names and not set(REQUEST_CAPABILITIES) & set(hello.can):
        instruction = (
            "Define, at the top level of the file," if is_hosted else "Handle, and name in `can`,"
        )
        yield Problem(
            "The engine can do nothing that the kit could check.",
            f"{instruction} at least one of {', '.join(REQUEST_CAPABILITIES)}.",
        )


def _suggest_capability_fix(name: str, is_hosted: bool) -> str:
    """Return the suggestion for `name`, an unknown capability that resembles no known one."""
    if _find_intended_name(name, ["interludes"]):
        return (
            f"Take it out, and list their names in `{'INTERLUDES' if is_hosted else 'interludes'}`."
        )
    return f"The abilities are {', '.join(CAPABILITIES)}."


def diagnose_adapter_names(directory: Path | None, adapter_path: str) -> Iterator[Problem]:
    """Yield the problems with the top-level names of the file `adapter_path` in `directory`.

    The file is parsed, not executed. A name is reported if it resembles one that the kit looks up
    and the file never reads it, or if it is an async request function.
    """
    try:
        module = ast.parse(((directory or Path()) / adapter_path).read_bytes())
    except OSError, SyntaxError, ValueError:
        return  # the file changed after it was loaded
    name_nodes = [node for node in ast.walk(module) if isinstance(node, ast.Name)]
    used_names = {node.id for node in name_nodes if isinstance(node.ctx, ast.Load)}
    definitions: dict[str, tuple[int, Sequence[str]]] = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            definitions[node.name] = node.lineno, REQUEST_CAPABILITIES
            if isinstance(node, ast.AsyncFunctionDef) and node.name in REQUEST_CAPABILITIES:
                yield Problem(
                    f"{adapter_path}:{node.lineno}: `{node.name}` is async, so it never runs.",
                    "Make it a plain function that calls `asyncio.run`.",
                )
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                definitions[target.id] = node.lineno, (*_ADAPTER_CONSTANTS, *REQUEST_CAPABILITIES)
    for name, (line_number, known_names) in definitions.items():
        intended_name = _find_intended_name(name, known_names)
        if intended_name and intended_name not in definitions and name not in used_names:
            yield Problem(
                f"{adapter_path}:{line_number}: the kit does not look for `{name}`.",
                f"Call it `{intended_name}`.",
            )
