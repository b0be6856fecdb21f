"""Records the executed lines of a Python engine, from within the engine's process."""

import sys
import sysconfig
from collections import deque
from functools import cache, partial
from pathlib import Path
from sys import monitoring
from types import CodeType
from typing import NamedTuple

TRACE_ENV_VAR = "WIZARD_RULES_TRACE"
"""The environment variable that enables tracing in an engine process."""

MONITORING_TOOL_ID = 4
"""The tracer's `sys.monitoring` id, which no debugger, profiler or coverage tool reserves."""

_EVENTS = monitoring.events
_KIT_DIRECTORY, _STDLIB_DIRECTORY = Path(__file__).parents[2], Path(sysconfig.get_path("stdlib"))

ExecutedLines = dict[str, dict[str, list[int]]]
"""Executed line numbers, by file path and function name."""
TraceEvent = tuple[int, int, str]
"""A file index, a line number and an event kind: "line", "return" or "exception"."""
_MAX_EVENT_COUNT = 10_000
"""The events retained between two messages. The oldest events are discarded first."""


def is_library_file(file_path: str) -> bool:
    """Return whether `file_path` is inside a directory of installed packages."""
    return not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(Path(file_path).parts)


@cache
def is_user_file(file_path: str) -> bool:
    """Return whether `file_path` is outside the kit and the standard library, and not synthetic."""
    path = Path(file_path)
    is_stdlib = path.is_relative_to(_STDLIB_DIRECTORY) and not is_library_file(file_path)
    return not (
        file_path.startswith(("<", "node:")) or is_stdlib or path.is_relative_to(_KIT_DIRECTORY)
    )


def normalize_function_name(qualified_name: str) -> str:
    """Return `qualified_name` with lambdas and generators attributed to the enclosing function."""
    return ".".join(part for part in qualified_name.split(".") if part[:1] != "<") or "<module>"


class _TracedCode(NamedTuple):
    """The tracing state of one code object."""

    code: CodeType
    """A strong reference, which prevents the reuse of the code object's `id`."""
    line_numbers: set[int]
    file_index: int | None
    """The index of the source file, or None if the code's events are not recorded."""


class LineTracer:
    """A recorder of the lines that any thread executes after the tracer is created."""

    def __init__(self) -> None:
        self._executed_lines: dict[tuple[str, str], set[int]] = {}
        self._file_indices: dict[str, int] = {}
        self._traced_code_by_id: dict[int, _TracedCode] = {}
        """Keyed by `id`, because code objects in two files may be equal, and hashing is slow."""
        self._events = deque[TraceEvent](maxlen=_MAX_EVENT_COUNT)
        self._should_trace_libraries = False
        monitoring.use_tool_id(MONITORING_TOOL_ID, "wizard-rules")
        register_callback = partial(monitoring.register_callback, MONITORING_TOOL_ID)
        register_callback(_EVENTS.PY_START, self._on_start)
        register_callback(_EVENTS.LINE, self._on_line)
        register_callback(_EVENTS.RAISE, partial(self._on_exit, "exception"))
        for event in (_EVENTS.PY_RETURN, _EVENTS.PY_YIELD, _EVENTS.PY_UNWIND):
            register_callback(event, partial(self._on_exit, "return"))
        monitoring.set_events(
            MONITORING_TOOL_ID, _EVENTS.PY_START | _EVENTS.RAISE | _EVENTS.PY_UNWIND
        )

    def include_libraries(self) -> None:
        """Also trace installed packages. Call this after the adapter's imports, to avoid delay."""
        self._should_trace_libraries = True
        monitoring.restart_events()

    def _on_start(self, code: CodeType, offset: int) -> object:
        file_path, name = code.co_filename, code.co_qualname
        if is_user_file(file_path) and (
            self._should_trace_libraries or not is_library_file(file_path)
        ):
            # A lambda or a generator expression counts as part of the enclosing statement.
            should_record_events = not is_library_file(file_path) and (
                name == "<module>" or not name.endswith(">")
            )
            self._traced_code_by_id[id(code)] = _TracedCode(
                code,
                self._executed_lines.setdefault((file_path, normalize_function_name(name)), set()),
                self._file_indices.setdefault(file_path, len(self._file_indices))
                if should_record_events
                else None,
            )
            events = _EVENTS.LINE | _EVENTS.PY_RETURN | _EVENTS.PY_YIELD
            monitoring.set_local_events(MONITORING_TOOL_ID, code, events)
        return monitoring.DISABLE

    def _on_line(self, code: CodeType, line_number: int) -> None:
        _, lines, file_index = self._traced_code_by_id[id(code)]
        lines.add(line_number)
        if file_index is not None:
            self._events.append((file_index, line_number, "line"))

    def _on_exit(self, event_kind: str, code: CodeType, offset: int, value: object) -> None:
        traced_code = self._traced_code_by_id.get(id(code))
        if traced_code and traced_code.file_index is not None:
            self._events.append(
                (traced_code.file_index, sys._getframe(1).f_lineno or 0, event_kind)
            )

    def drain_trace(self) -> dict[str, object]:
        """Return the fields of a `ran` message for the code executed since the previous call."""
        executed_lines: ExecutedLines = {}
        for (file_path, function), lines in self._executed_lines.copy().items():
            if lines:
                executed_lines.setdefault(file_path, {})[function] = line_numbers = list(lines)
                lines.difference_update(line_numbers)  # another thread may be adding lines
        events, self._events = self._events, deque(maxlen=_MAX_EVENT_COUNT)
        return {"lines": executed_lines, "files": list(self._file_indices), "path": list(events)}
