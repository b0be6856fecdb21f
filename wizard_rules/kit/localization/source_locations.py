"""Adds source locations to findings: from the stack trace of a crash or hang, and by tracing."""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from wizard_rules import parse_rules
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.localization.ranking import rank_source_locations
from wizard_rules.kit.localization.traced_engine import TracedEngine
from wizard_rules.kit.model.report import Finding, Report, SourceLocation
from wizard_rules.kit.model.scenario import Scenario, decode_case_token
from wizard_rules.kit.transport.piped import PipedEngine
from wizard_rules.kit.transport.stack_traces import parse_stack_locations

_MAX_LOCATION_COUNT = 3
"""The number of source locations that a finding lists."""
_MAX_FUNCTION_NAME_LENGTH = 200
"""Function names come from the engine's output, so their length must be limited."""
_STACK_TRACE_CLAUSES = frozenset({"protocol.crash", "protocol.timeout"})
"""The clauses whose findings may have a stack trace in their log."""


def add_source_locations(report: Report, session: Session, settings: Settings) -> None:
    """Set the source locations of each finding in `report`, except for known failures.

    Source locations are only a hint, so errors during tracing are ignored.
    """
    for finding in report.findings:
        _set_locations(finding, _parse_finding_stack(finding), settings)
    engine = session.engine
    traceable_findings = [
        finding for finding in report.findings if "protocol.timeout" not in finding.suspects
    ]
    if (
        not (traceable_findings and isinstance(engine, PipedEngine) and engine.can_trace)
        or session.budget.is_interrupted
    ):
        return
    engine.close()  # so that the traced process is the only engine process
    with (
        suppress(Exception, KeyboardInterrupt),
        closing(
            TracedEngine(engine, session.house_rules, session.max_round_count)
        ) as traced_engine,
    ):
        for finding in traceable_findings:
            rules = parse_rules(finding.rules, session.house_rules)
            runs = traced_engine.iter_traced_runs(_build_scenario(finding), rules, finding.clause)
            stack = _parse_finding_stack(finding)
            traced_locations = rank_source_locations(
                list(runs), finding.clause, traced_engine.is_peripheral
            )
            # An invalid value comes more often from a function that has returned than a caller.
            _set_locations(finding, stack[:1] + traced_locations + stack[1:], settings)


def _parse_finding_stack(finding: Finding) -> list[SourceLocation]:
    """Return the stack frames in the log of `finding`, if it is a crash or a timeout."""
    return (
        []
        if _STACK_TRACE_CLAUSES.isdisjoint(finding.suspects)
        else parse_stack_locations(finding.log or "")
    )


def _build_scenario(finding: Finding) -> Scenario:
    """Return the case of `finding`, or its request with no plans if it is not reproducible."""
    if finding.case:
        return decode_case_token(finding.case)
    return msgspec.convert([finding.record[0]], Scenario)


def _set_locations(
    finding: Finding, ranked_locations: Iterable[SourceLocation], settings: Settings
) -> None:
    """Store the first few of `ranked_locations` in `finding`, with at most one per function."""
    locations_by_function: dict[tuple[str, str], SourceLocation] = {}
    for location in ranked_locations:
        path = _format_path((settings.folder or Path()) / location.file)
        function_name = location.function[:_MAX_FUNCTION_NAME_LENGTH]
        locations_by_function.setdefault(
            (path, location.function), SourceLocation(path, function_name, location.line)
        )
    finding.places = tuple(locations_by_function.values())[:_MAX_LOCATION_COUNT]


def _format_path(path: Path) -> str:
    """Return `path` relative to the working directory if it is inside, for terminal links."""
    path, working_directory = Path(os.path.realpath(path)), Path.cwd().resolve()
    if path.is_relative_to(working_directory):
        return path.relative_to(working_directory).as_posix()
    return str(path)
