"""Splits a `shown` value into the parts that may each stand for a card."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import Any, TypeGuard

ValuePath = tuple[str | int, ...]
"""The keys and indices that lead to a part of a value."""

_FIELD_NAME_PATTERN = re.compile(r"\D{1,40}|[a-z]{3}\D{,20}\d\d?\D{,20}")
"""Any other key may be an id or a card, so its entry is addressed by index."""
_WORD_PATTERN = re.compile(r"[\w♠-♧]+")
_MAX_CARD_TEXT_LENGTH = 12
"""A longer string is not a card's name or field. It may be an id, or cards run together."""
_MAX_CARD_FIELD_COUNT = 6
"""An object with more fields than this is not treated as one card."""
_MIN_PACKED_DECK_LENGTH = 40
"""The characters that most of a deck needs, which is more than a UUID has."""
_SCALAR_TYPES = frozenset({str, int, bool, type(None)})
_ABSENT: Any = object()


def format_value_path(path: ValuePath) -> str:
    """Return `path` as text, such as `value.hands[1]`."""
    return "value" + "".join(f"[{key}]" if type(key) is int else f".{key}" for key in path)


@lru_cache(maxsize=2**16)
def list_path_patterns(path: ValuePath) -> tuple[ValuePath, ...]:
    """Return `path` without any index, then without its last index, and then unchanged.

    A hand has one holder at every index, whereas an index into a deck determines the holder.
    """
    positions = [position for position, key in enumerate(path) if type(key) is int]
    patterns = (
        tuple("*" if position in replaced else key for position, key in enumerate(path))
        for replaced in (positions, positions[-1:], ())
    )
    return tuple(dict.fromkeys(patterns))


def iter_parts(
    value: Any, previous_value: Any = _ABSENT, path: ValuePath = ()
) -> Iterator[tuple[ValuePath, Hashable]]:
    """Yield the path and content of each part of `value` that differs from `previous_value`.

    The parts are scalars, keys, and small objects and pairs as a whole.
    """
    if type(value) is dict:
        previous_items = previous_value if type(previous_value) is dict else {}
        if 1 < len(value) <= _MAX_CARD_FIELD_COUNT and _SCALAR_TYPES.issuperset(
            map(type, value.values())
        ):
            yield path, tuple(filter(_is_short, value.values()))
        for index, (key, item) in enumerate(value.items()):
            if item != (previous_item := previous_items.get(key, _ABSENT)):
                is_field = _FIELD_NAME_PATTERN.fullmatch(key)
                if not is_field:
                    yield (*path, index, "(key)"), key
                yield from iter_parts(item, previous_item, (*path, key if is_field else index))
    elif type(value) is list:
        if len(value) == 2 and _SCALAR_TYPES.issuperset(map(type, value)):
            yield path, tuple(value)
        previous_list = previous_value[: len(value)] if type(previous_value) is list else ()
        for index, (item, previous_item) in enumerate(
            zip_longest(value, previous_list, fillvalue=_ABSENT)
        ):
            if item != previous_item:
                yield from iter_parts(item, previous_item, (*path, index))
    else:
        yield path, value


def _is_short(scalar: object) -> bool:
    return type(scalar) is not str or len(scalar) <= _MAX_CARD_TEXT_LENGTH


def is_compound_text(part: Hashable) -> TypeGuard[str]:
    """Return whether `part` is a string that may hold several cards."""
    return type(part) is str and not (part.isalnum() and _is_short(part))


def iter_words(text: str, path: ValuePath) -> Iterator[tuple[ValuePath, str]]:
    """Yield the words of `text`, which is at `path`. A long word becomes pairs of characters.

    If `text` may be a packed deck, as in base64, yield each of its characters too.
    """
    tokens = (
        word[start : start + step]
        for word in _WORD_PATTERN.findall(text)
        for step in [len(word) if _is_short(word) else 2]
        for start in range(0, len(word), step)
    )
    yield from (((*path, "(word)", index), token) for index, token in enumerate(tokens))
    if len(text) >= _MIN_PACKED_DECK_LENGTH and " " not in text:
        yield from (((*path, "(character)", index), letter) for index, letter in enumerate(text))
