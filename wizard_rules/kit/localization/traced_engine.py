"""Executes scenarios on a second copy of the engine, which reports the lines that it executes."""

import linecache
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.adapter.tracer import TRACE_ENV_VAR, is_library_file
from wizard_rules.kit.execution.cases import execute_case, play_history
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.localization.case_variations import iter_scenario_variations
from wizard_rules.kit.localization.statements import parse_statements
from wizard_rules.kit.localization.trace_reader import EMPTY_TRACE, TraceMessage, TraceReader
from wizard_rules.kit.localization.traced_run import TracedRun
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.transport.piped import PipedEngine
from wizard_rules.variants.house import HouseRules

_MESSAGE_BUDGET = 250
"""The number of messages that may be traced for one finding."""
_RESTART_COST = _MESSAGE_BUDGET // 2
"""The number of messages that one restart is charged as, because a restart is slow."""
_decode_trace = msgspec.json.Decoder(TraceMessage).decode


class TracedEngine:
    """A traced copy of an engine, in a separate process that does not affect the original."""

    def __init__(
        self, original: PipedEngine, house_rules: HouseRules | None, max_round_count: int | None
    ) -> None:
        self._engine = original.copy(
            {TRACE_ENV_VAR: "1", "PYTHONBREAKPOINT": "0"}, self._on_output_line
        )
        self._traces: list[TraceMessage] = []
        self._load_trace = EMPTY_TRACE
        self._house_rules, self._max_round_count = house_rules, max_round_count
        linecache.checkcache()  # the engine may have been edited since an earlier check
        self._load_statements = cache(parse_statements)

    def _on_output_line(self, line: bytes) -> bool:
        """Store `line` if it is a trace message, and return whether it is one."""
        try:
            self._traces.append(trace := _decode_trace(line))
        except msgspec.DecodeError:
            return False
        if self._load_trace is EMPTY_TRACE:
            self._load_trace = trace
        return True

    def is_peripheral(self, path: str) -> bool:
        """Return whether `path` is the adapter or a library file, which are ranked last."""
        return Path(path) == Path(self._load_trace.adapter) or is_library_file(path)

    def iter_traced_runs(
        self, case: Scenario, rules: RuleSet, clause: str | None = None
    ) -> Iterator[TracedRun]:
        """Yield traced runs of `case` and its variations, until the budget ends or one hangs.

        If `clause` is given, read only the part of each run that is needed to localize `clause`.
        """
        engine, remaining_message_budget = self._engine, _MESSAGE_BUDGET
        session = evolve(
            Session.from_engine(engine, self._house_rules), max_round_count=self._max_round_count
        )
        reader = TraceReader(self._load_trace, self._load_statements)
        case = play_history(session, case, rules)
        for scenario in iter_scenario_variations(
            replace(case, request=replace(case.request, clause=None))
        ):
            if remaining_message_budget <= 0 or session.budget.spent.hang_count:
                return
            engine.perform_handshake()
            self._traces = []
            result = execute_case(session, scenario, rules)
            yield reader.read_run(result.record, result.violations, self._traces, clause)
            remaining_message_budget -= (
                1
                + len(self._traces)
                + len(getattr(scenario.request, "entries", ()))
                + _RESTART_COST * result.cost.restart_count
            )

    def close(self) -> None:
        self._engine.close()
