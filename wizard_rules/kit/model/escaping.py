"""Escapes an engine's text, so that it cannot control a terminal or break a line."""

import re


def escape_unprintable(text: str) -> str:
    """Return `text` with every unprintable character except newline as a backslash escape."""

    def escape_character(match: re.Match[str]) -> str:
        return match[0] if match[0].isprintable() else match[0].encode("unicode_escape").decode()

    return re.sub(r"[^\n -~]", escape_character, text)


def escape_to_single_line(text: str) -> str:
    """Return `text` with newlines and all other unprintable characters as backslash escapes."""
    return escape_unprintable(text).replace("\n", "\\n")
