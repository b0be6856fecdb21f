"""Matches the traces that an engine sends to the messages of a record."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from wizard_rules.kit.adapter.tracer import ExecutedLines, TraceEvent
from wizard_rules.kit.localization.data_flow import DataFlowTracker, MessageProvenance
from wizard_rules.kit.localization.statements import Statement
from wizard_rules.kit.localization.traced_run import TracedRun
from wizard_rules.kit.model.report import SourceLocation
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m

_LEADING_MESSAGE_COUNT = 150
"""The number of messages at the start of a run whose traces are always read."""
_LOOKBACK_MESSAGE_COUNT = 1000
"""The number of messages before a failure whose traces are read. A looping engine sends more."""


class TraceMessage(Struct, tag="ran", tag_field="type"):
    """The trace that an engine sends before each message. Only the kit's host sends `path`."""

    lines: ExecutedLines = {}
    adapter: str = ""
    files: list[str] = []
    path: list[TraceEvent] = []

    def collect_locations(self) -> frozenset[SourceLocation]:
        """Return the source locations of the executed lines."""
        return frozenset(
            SourceLocation(file, function, line)
            for file, functions in self.lines.items()
            for function, lines in functions.items()
            for line in lines
        )


EMPTY_TRACE = TraceMessage()


class TraceReader:
    """Reads the runs of one engine in order, starting from the trace of its loading."""

    def __init__(
        self, load_trace: TraceMessage, load_statements: Callable[[str], Mapping[int, Statement]]
    ) -> None:
        self._load_statements, self._tracker = load_statements, DataFlowTracker()
        executions = self._follow_trace(load_trace, m.Done()).executions
        statements = (execution.statement for execution in executions)
        function_lines = {
            line
            for statement in statements
            if statement.scope.call_name
            for line in statement.lines
        }
        self._load_locations = frozenset(
            location
            for location in load_trace.collect_locations()
            if (location.file, location.line) in function_lines
        )

    def read_run(
        self,
        record: m.Record,
        violations: Sequence[Violation],
        received_traces: Iterable[TraceMessage],
        clause: str | None,
    ) -> TracedRun:
        """Return the run that pairs each message of `record` with one of `received_traces`.

        If `clause` is given, truncate a long run after the first violation of `clause`.
        """
        # The kit's own messages have no trace, and a crashed engine omits its last trace.
        trace_iterator, kit_message_types = iter(received_traces), m.Request | m.ProbeMessage
        traces = [
            EMPTY_TRACE
            if isinstance(message, kit_message_types)
            else next(trace_iterator, EMPTY_TRACE)
            for message in record
        ]
        if clause:
            end_index = next(
                (
                    violation.detection_index + 2
                    for violation in violations
                    if clause in violation.attributable_clauses
                ),
                0,
            )
            record = record[: max(end_index, _LEADING_MESSAGE_COUNT)]
            skipped = range(_LEADING_MESSAGE_COUNT, end_index - _LOOKBACK_MESSAGE_COUNT)
            traces = [
                EMPTY_TRACE if index in skipped else traces[index] for index in range(len(record))
            ]
        return TracedRun(
            record,
            [violation for violation in violations if violation.message_index < len(record)],
            [self._load_locations, *(trace.collect_locations() for trace in traces[1:])],
            list(map(self._follow_trace, traces, record, strict=True)),
        )

    def _follow_trace(self, trace: TraceMessage, message: m.Message) -> MessageProvenance:
        """Return the provenance of `message`, from the execution path in `trace`."""
        files = list(map(self._load_statements, trace.files))
        return self._tracker.follow_path(files, trace.path, message)
