"""Shortens an engine's log or error text without losing the headline of an error."""

import re
from collections.abc import Sequence

from click import unstyle

_MAX_LINE_COUNT = 12
"""The number of consecutive lines in an excerpt, not counting the added error lines."""
_MAX_LINE_LENGTH = 300
"""Longer lines are truncated, so that one line cannot fill a report."""
_MAX_HEADLINE_COUNT = 4
"""The number of error headlines that are kept, which covers a short chain of causes."""
_MAX_PREAMBLE_LINE_COUNT = 4
"""The number of lines before a headline that are searched for the error's source location."""
_CONTEXT_LINE_COUNT = 3
"""The number of message lines, and of stack frames, that are kept for one error."""
_MAX_SEARCH_DISTANCE = 50
"""An error followed by more unindented lines than this is too old to explain a failure."""
_ELLIPSIS = "..."

_COMPILER_ERROR_PATTERN = re.compile(r"\S.*\.java:\d+: error: ")
_HEADLINE_PATTERN = re.compile(
    rf"Exception in thread |The adapter could not be loaded: |{_COMPILER_ERROR_PATTERN.pattern}"
    r"|[\w.$]*(Error|Exception)( \[\w+\])?(: |$)"
)
_CAUSE_PATTERN = re.compile(r"Caused by: |\s+\[cause\]: ")
_FRAME_PATTERN = re.compile(r"\s+at \S")
_RUNTIME_FRAME_PATTERN = re.compile(r"\s+at (.*[ (])?(node:|(java|jdk)\.\w+/).*[^{]$")
_PYTHON_FRAME_PATTERN = re.compile(r'\s+File ".+", line \d+')
_SOURCE_LOCATION_PATTERN = re.compile(rf"{_PYTHON_FRAME_PATTERN.pattern}|(file:|/|\w:\\).*:\d+$")
_ERROR_DETAILS_PATTERN = re.compile(
    r"^ +at .* \{\n(?: .*\n|\.\.\.\n)*\}$"  # the properties of a Node error
    r"|^.*\n[ \t]*~*\^[~^]*$"  # a source line, and the carets under it
    r'|^ +File ".+", line \d+.*\n    .*',  # a Python frame, and its source line
    re.MULTILINE,
)


def excerpt_tail(lines: Sequence[str]) -> list[str]:
    """Return the end of the log `lines`, preceded by the headlines of its recent errors."""
    unindented_indices = [index for index, line in enumerate(lines) if line[:1].strip()]
    start = (
        unindented_indices[-_MAX_SEARCH_DISTANCE]
        if len(unindented_indices) > _MAX_SEARCH_DISTANCE
        else 0
    )
    return _excerpt_lines(lines[start:], slice(-_MAX_LINE_COUNT, None))


def excerpt_head(lines: Sequence[str]) -> list[str]:
    """Return the start of the error text `lines`, followed by its later headlines."""
    return _excerpt_lines(lines, slice(_MAX_LINE_COUNT))


def truncate_text(text: str, max_length: int) -> str:
    """Return at most `max_length` characters: the start of `text`, then its last headline."""
    if len(text) <= max_length:
        return text
    prefix_length = max_length - _MAX_LINE_LENGTH - len(_ELLIPSIS) - 2
    lines = _clean_lines(text.splitlines())
    for index in _find_headlines(lines)[-1:]:
        if lines[index] not in text[:max_length]:
            return "\n".join((text[:prefix_length], _ELLIPSIS, lines[index]))
    return text[:max_length]


def strip_error_details(log: str) -> str:
    """Return `log` without the source lines and properties that are printed with an error."""
    return _ERROR_DETAILS_PATTERN.sub("", log)


def _clean_lines(lines: Sequence[str]) -> list[str]:
    """Return `lines` without ANSI styles, each truncated to `_MAX_LINE_LENGTH`."""
    return [unstyle(line)[:_MAX_LINE_LENGTH] for line in lines]


def _excerpt_lines(lines: Sequence[str], window: slice) -> list[str]:
    """Return `lines[window]` and the error lines of `lines`, with an ellipsis for each gap."""
    lines = _clean_lines(lines)
    if len(lines) <= _MAX_LINE_COUNT:
        return lines
    lines = [line for line in lines if not _RUNTIME_FRAME_PATTERN.match(line)]
    excerpt: list[str] = []
    previous_index = None
    for index in sorted({*range(len(lines))[window], *_select_error_lines(lines)}):
        if previous_index is not None and index > previous_index + 1:
            excerpt.append(_ELLIPSIS)
        excerpt.append(lines[index])
        previous_index = index
    return excerpt


def _find_headlines(lines: Sequence[str]) -> list[int]:
    """Return the indices of the `lines` that name an error, detected by text or by position."""
    indices = []
    is_in_traceback = is_awaiting_frames = False
    for index, line in enumerate(lines):
        is_traceback_end = is_in_traceback and bool(line[:1].strip())
        if is_traceback_end or _HEADLINE_PATTERN.match(line) or _CAUSE_PATTERN.match(line):
            indices.append(index)
            is_in_traceback, is_awaiting_frames = False, True
        elif _PYTHON_FRAME_PATTERN.match(line):
            is_in_traceback = True
        elif _FRAME_PATTERN.match(line):
            if index and not is_awaiting_frames and lines[index - 1][:1].strip():
                indices.append(index - 1)  # an error class with any name
            is_awaiting_frames = False
    return indices


def _select_error_lines(lines: Sequence[str]) -> set[int]:
    """Return the indices in `lines` of the last headlines and of the last error's context."""
    headlines = _find_headlines(lines)[-_MAX_HEADLINE_COUNT:]
    selected, end = set(headlines), len(lines)
    # The first compiler error usually causes the later ones.
    selected.update(
        [index for index, line in enumerate(lines) if _COMPILER_ERROR_PATTERN.match(line)][:1]
    )
    for headline in reversed(headlines):
        preceding = range(max(headline - _MAX_PREAMBLE_LINE_COUNT, 0), headline)
        start = max(
            (index for index in preceding if _SOURCE_LOCATION_PATTERN.match(lines[index])),
            default=headline,
        )
        frames = [index for index in range(headline, end) if _FRAME_PATTERN.match(lines[index])]
        selected.update(
            range(start, min(headline + _CONTEXT_LINE_COUNT, end)), frames[:_CONTEXT_LINE_COUNT]
        )
        # The frame that opens a Node error's properties, which `strip_error_details` needs.
        selected.update([index for index in frames if lines[index].endswith("{")][:1])
        if not _CAUSE_PATTERN.match(lines[headline]):
            break
        end = headline
    return selected
