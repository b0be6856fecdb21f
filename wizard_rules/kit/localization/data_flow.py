"""Tracks data flow in a Python engine, to find the source lines that a message depends on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, define, frozen

from wizard_rules.kit.adapter.tracer import TraceEvent
from wizard_rules.kit.localization.statements import Scope, Statement
from wizard_rules.kit.protocol import messages as m

CONTROL_FLOW_FIELD = "when"
"""A pseudo-field of every message, for the control flow that caused the message to be sent."""
_PROXIMITY_DECAY = 0.8
"""The factor by which proximity falls with each statement that a value passes through."""
_MAX_DEPENDENCY_DEPTH = 14
"""The number of dependency levels that are followed. Proximity is under 0.05 beyond this depth."""

ProximityByLine = dict[tuple[str, int], float]
"""Proximity in the dependency graph, from 0 to 1, by file path and line number."""
StatementsByFile = Sequence[Mapping[int, Statement]]
"""The statements of each traced file, by line number."""


@frozen(eq=False)
class StatementExecution:
    """One execution of a statement, with its data and control dependencies."""

    statement: Statement
    dependencies: Sequence[StatementExecution]


class MessageProvenance(NamedTuple):
    """The statements executed since the previous message, and the source of each message field."""

    executions: Sequence[StatementExecution] = ()
    fields: Mapping[str, StatementExecution] = {}


def compute_line_proximities(executions: Iterable[StatementExecution]) -> ProximityByLine:
    """Return the proximity of each line that `executions` depend on.

    The search is breadth-first, and follows only the nearest executions of each statement.
    """
    proximities: dict[Statement, float] = {}
    for depth in range(_MAX_DEPENDENCY_DEPTH):
        frontier = [
            execution
            for execution in dict.fromkeys(executions)
            if execution.statement not in proximities
        ]
        statements = (execution.statement for execution in frontier)
        proximities.update(dict.fromkeys(statements, _PROXIMITY_DECAY**depth))
        executions = [dependency for execution in frontier for dependency in execution.dependencies]
    return {
        line: proximity for statement, proximity in proximities.items() for line in statement.lines
    }


@define
class _Frame:
    """An active function call, with its current statement."""

    statement: Statement
    caller: _Frame | None
    has_kit_reply: bool = False
    """Whether `statement` received a value from the kit, which depends on no engine value."""


@define
class DataFlowTracker:
    """Tracks the last writers of each name along an engine's execution path."""

    _writers: dict[str, dict[Statement, StatementExecution]] = Factory(dict)
    _frames: dict[Scope, _Frame] = Factory(dict)
    """The active frames. This is not a stack, because threads interleave."""
    _current_frame: _Frame | None = None
    _executions: list[StatementExecution] = Factory(list)
    _raising_execution: StatementExecution | None = None

    def follow_path(
        self, files: StatementsByFile, path: Sequence[TraceEvent], message: m.Message
    ) -> MessageProvenance:
        """Process the trace events in `path`, and return the provenance of `message`."""
        if isinstance(message, m.Request):
            self._frames, self._current_frame = {}, None
        self._executions, self._raising_execution, is_unwinding = [], None, False
        for file_index, line_number, event in path:
            if (statement := files[file_index].get(line_number)) is None:
                continue
            frame = self._frames.get(statement.scope) or self._enter_scope(statement)
            self._current_frame = frame
            if event == "line" and statement is not frame.statement:
                self._finish_statement(frame)
                frame.statement, frame.has_kit_reply, is_unwinding = statement, False, False
            elif event == "return":
                self._finish_statement(self._frames.pop(statement.scope))
                self._current_frame = frame.caller
            elif event == "exception" and not is_unwinding:
                self._raising_execution = self._build_execution(statement, statement.read_names)
                is_unwinding = True
        if not (self._executions or self._current_frame):
            return MessageProvenance(self._executions, {})
        return MessageProvenance(self._executions, self._trace_fields(message))

    def _build_execution(
        self, statement: Statement, read_names: Iterable[str]
    ) -> StatementExecution:
        """Return an execution of `statement` that depends on its guard and on `read_names`."""
        dependencies: list[StatementExecution] = []
        for writers in filter(None, map(self._writers.get, (statement.guard, *read_names))):
            dependencies += writers.values()
        return StatementExecution(statement, dependencies)

    def _enter_scope(self, first_statement: Statement) -> _Frame:
        """Create the frame of `first_statement`, with the call site as its parameters' writer."""
        scope, caller = first_statement.scope, self._current_frame
        if caller:
            call_site = caller.statement
            call = call_site.find_call(scope.call_name)
            arguments = call.bind_arguments(scope.parameters) if call else {}
            self._writers[scope.label] = {call_site: self._build_execution(call_site, ())}
            for name in scope.parameters:
                read_names = (
                    () if caller.has_kit_reply else arguments.get(name, call_site.read_names)
                )
                execution = self._build_execution(call_site, read_names)
                self._writers[scope.qualify_name(name)] = {call_site: execution}
        frame = self._frames[scope] = _Frame(first_statement, caller)
        return frame

    def _finish_statement(self, frame: _Frame) -> None:
        """Record the execution and the writes of the current statement of `frame`."""
        statement = frame.statement
        execution = self._build_execution(
            statement, () if frame.has_kit_reply else statement.read_names
        )
        self._executions.append(execution)
        for target, read_names, is_partial in statement.writes:
            writer = (
                execution if read_names is None else self._build_execution(statement, read_names)
            )
            if is_partial and target in self._writers:
                self._writers[target][statement] = writer
            else:
                self._writers[target] = {statement: writer}

    def _trace_fields(self, message: m.Message) -> dict[str, StatementExecution]:
        """Return the execution that produced each field of `message`.

        A `Table` method has the name of its message, and takes the message's fields in order.
        """
        if self._raising_execution and isinstance(message, m.Error | m.Refused):
            return {CONTROL_FLOW_FIELD: self._raising_execution}
        executions = self._executions
        last_branch = [execution for execution in executions if execution.statement.is_branch][-1:]
        if self._current_frame is None:  # the request has finished
            return {
                CONTROL_FLOW_FIELD: StatementExecution(
                    executions[-1].statement, executions[-1:] + last_branch
                )
            }
        self._current_frame.has_kit_reply, call_site = True, self._current_frame.statement
        call = call_site.find_call(m.get_type_name(type(message)))
        arguments = call.bind_arguments(message.__struct_fields__) if call else {}
        call_execution = self._build_execution(call_site, () if call else call_site.read_names)
        return {
            CONTROL_FLOW_FIELD: StatementExecution(
                call_site, [*call_execution.dependencies, *last_branch]
            )
        } | {
            field: self._build_execution(call_site, read_names)
            for field, read_names in arguments.items()
        }
