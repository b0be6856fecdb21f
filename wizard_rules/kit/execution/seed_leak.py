"""Finds the request's seed in what a seat is shown, and confirms that it determines the deal."""

import re
from collections.abc import Callable, Hashable
from typing import Any

import msgspec
from msgspec.structs import replace

from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.leak_records import LeakRecord, build_disclosure_record
from wizard_rules.kit.oracle.view_values import ValuePath, iter_parts
from wizard_rules.kit.protocol import messages as m

_MIN_SEED = 100_000
"""A smaller seed may occur in a message by chance."""
_OTHER_SEED_MASK = 0x1555
"""The bits that are flipped to get a second seed, which has about as many digits."""


def _locate_seed(result: ExecutionResult) -> tuple[int, ValuePath, Hashable] | None:
    """Return the message index, path and part with which `result` first shows its request's seed.

    A seed that is published after the last move reveals nothing.
    """
    record: list[Any] = result.record
    if (seed := record[0].seed or 0) < _MIN_SEED:
        return None
    pattern = re.compile(rf"(?<!\d){seed}(?!\d)|(?<![\da-f])0*{seed:x}(?![\da-f])", re.IGNORECASE)
    move_types = (m.AskTrump, m.AskBid, m.AskCard)
    end = max((index for index, item in enumerate(record) if type(item) in move_types), default=0)
    messages = {
        index: item.value for index, item in enumerate(record[:end]) if type(item) is m.Shown
    }
    text = msgspec.json.encode(list(messages.values())).decode().lower()
    if str(seed) not in text and f"{seed:x}" not in text:  # much faster than `pattern`
        return None
    matches = (
        (index, path, part)
        for index, value in messages.items()
        for path, part in iter_parts(value)
        if type(part) is not tuple and pattern.search(str(part))
    )
    return next(matches, None)


def _list_deals(result: ExecutionResult) -> list[object]:
    return [sorted(map(sorted, log.dealt.hands)) for log in result.transcript.rounds[:2]]


def find_seed_leak(
    execute: Callable[[Scenario], ExecutionResult], result: ExecutionResult
) -> LeakRecord | None:
    """Return the record of a leak if `result` shows a seed that determines the engine's deal.

    `execute` runs the same request again, and then with another seed.
    """
    request = result.record[0]
    assert isinstance(request, m.PlayGame)
    if not (location := _locate_seed(result)) or not (deals := _list_deals(result)):
        return None
    if _list_deals(execute(Scenario(request))) != deals:
        return None
    other = execute(Scenario(replace(request, seed=(request.seed or 0) ^ _OTHER_SEED_MASK)))
    if _list_deals(other) == deals or not _locate_seed(other):
        return None
    return build_disclosure_record(result.record, result.transcript.rules, *location)
