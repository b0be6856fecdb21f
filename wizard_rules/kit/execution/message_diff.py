"""Finds the differences in a seat's messages that a change causes, excluding clocks and noise."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from attrs import frozen

from wizard_rules.kit.oracle.view_values import format_value_path

Path = tuple[Any, ...]
"""A key of `SeatMessages.values`, followed by the keys and indices into its value."""

_TOKEN_PATTERN = re.compile(r"[^\s,]+")
_ABSENT = object()


@frozen
class SeatMessages:
    """The `shown` values that one seat received in one execution of a round."""

    values: dict[tuple[int, int], Any]
    """Keyed by the number of preceding questions in the round and the index since the last one."""
    question_limit: int
    """The number of questions after which the change may legitimately be visible."""

    def select_values(self, question_limit: int) -> dict[tuple[int, int], Any]:
        """Return the values that are preceded by at most `question_limit` questions."""
        return {key: value for key, value in self.values.items() if key[0] <= question_limit}


@frozen
class Difference:
    """One element that differs between paired runs. A value is None if the element is absent."""

    path: Path
    original_value: Any
    changed_value: Any

    @property
    def path_text(self) -> str:
        """The path into the message as text, such as `value.hands[1]`."""
        return format_value_path(self.path[2:])


def _iter_keys(value: Any) -> Iterator[str]:
    """Yield the keys of all dictionaries that are nested in `value`."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _iter_keys(item)


def _iter_leaves(path: Path, value: Any, stable_keys: set[str]) -> Iterator[tuple[Path, Any]]:
    """Yield the path and the value of each leaf of `value`, which is located at `path`.

    A key that is not in `stable_keys` may be a random id, so its entry is addressed by index.
    """
    if isinstance(value, dict) and value:
        for index, (key, item) in enumerate(value.items()):
            if key not in stable_keys:
                yield (*path, f"(key {index})"), key
            yield from _iter_leaves(
                (*path, key if key in stable_keys else index), item, stable_keys
            )
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _iter_leaves((*path, index), item, stable_keys)
    elif isinstance(value, str) and len(tokens := _TOKEN_PATTERN.findall(value)) > 1:
        yield from (((*path, f"(word {index})"), token) for index, token in enumerate(tokens))
    else:
        yield path, value


def find_differences(
    baseline: SeatMessages,
    changed: SeatMessages,
    confirmation_runs: Iterator[tuple[bool, SeatMessages | None]],
) -> list[Difference] | None:
    """Return the differences between `baseline` and `changed` that all `confirmation_runs` repeat.

    Each confirmation run is paired with whether it has the change; the first must not have it.
    Return None if nothing can be compared.
    """
    question_limit = min(baseline.question_limit, changed.question_limit)
    if baseline.select_values(question_limit) == changed.select_values(question_limit):
        return [] if baseline.select_values(question_limit) else None
    _, repeated_baseline = next(confirmation_runs)
    if repeated_baseline is None:
        return None
    stable_keys = {*_iter_keys([*baseline.values.values()])} & {
        *_iter_keys([*repeated_baseline.values.values()])
    }

    def flatten_messages(messages: SeatMessages) -> dict[Path, Any]:
        leaf_iterators = (
            _iter_leaves(key, value, stable_keys)
            for key, value in messages.select_values(question_limit).items()
        )
        return dict(chain.from_iterable(leaf_iterators))

    baseline_leaves, changed_leaves = flatten_messages(baseline), flatten_messages(changed)
    repeated_leaves = flatten_messages(repeated_baseline)
    value_pairs = {
        path: (baseline_leaves.get(path, _ABSENT), changed_leaves.get(path, _ABSENT))
        for path in baseline_leaves | changed_leaves
    }
    differing_pairs = {path: pair for path, pair in value_pairs.items() if pair[0] != pair[1]}
    for is_changed, run in chain([(False, repeated_baseline)], confirmation_runs):
        if run is None:
            return None
        observed_leaves = repeated_leaves if run is repeated_baseline else flatten_messages(run)
        differing_pairs = {
            path: pair
            for path, pair in differing_pairs.items()
            if path[0] <= run.question_limit
            and observed_leaves.get(path, _ABSENT) == pair[is_changed]
        }
        if not differing_pairs:
            has_stable_leaf = any(
                repeated_leaves.get(path, _ABSENT) == baseline_leaves[path]
                for path in baseline_leaves
            )
            return [] if has_stable_leaf else None
    return [
        Difference(path, *(None if value is _ABSENT else value for value in pair))
        for path, pair in sorted(differing_pairs.items(), key=lambda entry: entry[0][:2])
    ]
