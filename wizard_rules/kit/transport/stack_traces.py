"""Parses the stack traces in an engine's log, after a crash or hang."""

import re
from pathlib import Path
from urllib.parse import unquote

from wizard_rules.kit.adapter.tracer import is_library_file, is_user_file
from wizard_rules.kit.model.report import SourceLocation

_THREAD_HEADER_PATTERN = r"(?:Current t|T)hread 0x.* \(most recent call first\):"
_DUMP_FRAME_PATTERN = r'File "(?P<file>.+)", line (?P<line>\d+) in (?P<function>\w+)'
"""A frame of a Python thread dump. The pattern excludes lambdas and comprehensions."""
_NODE_FRAME_PATTERN = (
    r"at (async |new )?((?P<function>\S+) .*?\(|(?=file:|/|\w:\\))"
    r"(?P<file>.+):(?P<line>\d+):\d+(?(function)\))[ {]*"
)
"""A Node stack frame. An anonymous frame has only an absolute path or URL, without parentheses."""
_FRAME_PATTERNS = (
    # Each pattern is paired with the slice step that puts the innermost frame first.
    (r"at (?P<file>.+?):(?P<line>\d+) in (?P<function>\S+):.*", 1),  # the adapter raised
    (_NODE_FRAME_PATTERN, 1),
    (_DUMP_FRAME_PATTERN, 1),
    (r'File "(?P<file>.+)", line (?P<line>\d+), in (?P<function>\S+)', -1),  # a thread raised
)


def split_thread_dumps(log: str) -> tuple[list[str], list[str]]:
    """Return the ordinary lines of `log`, and the user's frames from its Python thread dumps."""
    output, *thread_dumps = re.split(_THREAD_HEADER_PATTERN, log)
    stacks = []
    for thread_dump in thread_dumps:
        matches = re.finditer(_DUMP_FRAME_PATTERN, thread_dump)
        if frames := [f"  {match[0]}" for match in matches if is_user_file(match["file"])]:
            stacks += ["Stack (most recent call first):", *map(_unescape_frame, frames)]
    return output.splitlines(), stacks


def parse_stack_locations(log: str) -> list[SourceLocation]:
    """Return the user's stack frames in `log`, innermost first, with installed packages last."""
    frames = [
        SourceLocation(
            _convert_url_to_path(frame["file"]),
            frame["function"] or "<anonymous>",
            int(frame["line"]),
        )
        for pattern, direction in _FRAME_PATTERNS
        for line in log.splitlines()[::direction]
        if (frame := re.fullmatch(pattern, line.strip()))
    ]
    user_frames = [
        frame
        for frame in frames
        if is_user_file(frame.file) and Path(frame.file).name != "wizard-kit.mjs"
    ]
    return sorted(user_frames, key=lambda frame: is_library_file(frame.file))


def _unescape_frame(frame: str) -> str:
    """Decode the escape sequences in `frame`, because a Python thread dump is ASCII only."""
    return frame.encode().decode("unicode_escape", errors="replace")


def _convert_url_to_path(file: str) -> str:
    """Return `file` as a path. Node identifies an ES module by a `file:` URL."""
    return unquote(re.sub(r"^file://(/(?=\w:))?", "", file)) if file.startswith("file:") else file
