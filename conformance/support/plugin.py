"""Integrates the suite with pytest. It affects no test outside conformance/."""

from collections.abc import Generator
from contextlib import ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
import pytest
from msgspec.structs import replace

from conformance.support.exit_status import INCOMPLETE, SuiteResults, TestResult
from conformance.support.properties import PropertyEngine, SuiteContext, is_property_applicable
from wizard_rules import RuleSet, standard_rule_sets
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.errors import WizardError
from wizard_rules.kit import check
from wizard_rules.kit.adapter.reference_score_keeper import ReferenceScoreKeeper
from wizard_rules.kit.analysis.sheet_statuses import list_required_clauses
from wizard_rules.kit.analysis.untested import is_required
from wizard_rules.kit.config.flags import CHECK_FLAGS, REPORT_FLAGS
from wizard_rules.kit.config.settings import load_settings
from wizard_rules.kit.config.signals import handle_termination_signals
from wizard_rules.kit.execution.narrowing import narrow_session
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.escaping import escape_unprintable
from wizard_rules.kit.model.report import Report, ReportEnvelope
from wizard_rules.kit.protocol.capabilities import determine_scope
from wizard_rules.kit.reporting.files import validate_report_paths, write_reports
from wizard_rules.kit.reporting.text import format_report, format_summary
from wizard_rules.kit.transport.factory import open_engine
from wizard_rules.kit.transport.local import LocalEngine
from wizard_rules.variants.scopes import Scope

SUITE_DIRECTORY = Path(__file__).parent.parent
_RULE_SETS_COVERING_ALL_CLAUSES = (
    "classic",
    "classic,bid-limit=last-bidder,bid-limit-from=2",
    "jarvis",
)
_REFERENCE_NOTICE = "No engine is named, so conformance/ checks the kit's own reference rules."


def _get_suite_marker(item: pytest.Item, name: str) -> pytest.Mark | None:
    """Return the marker `name` of `item`, or None if it has none or is outside the suite."""
    return item.get_closest_marker(name) if item.path.is_relative_to(SUITE_DIRECTORY) else None


def _is_guided_test(item: pytest.Item) -> bool:
    return _get_suite_marker(item, "steered") is not None


def _list_scopes(session: Session) -> set[Scope]:
    """Return the scopes whose clauses apply to `session`. An engine may also keep score."""
    scope = determine_scope(session.capabilities)
    return {scope, "score-keeper"} if "score_sheet" in session.capabilities else {scope}


def _is_required(clause_id: str, rules: RuleSet, session: Session, scope: Scope) -> bool:
    """Return whether a pass of `session` requires a property of `scope` to check `clause_id`."""
    clause = load_clauses()[clause_id]
    if scope != determine_scope(session.capabilities) or not clause.is_applicable(rules, scope):
        return False
    if scope == "engine":
        return is_required(clause, rules, session.player_counts, session.capabilities)
    return clause_id in list_required_clauses(rules, session.capabilities, session.interludes)


class SuitePlugin:
    """The state of one run of the suite in one process."""

    def __init__(self, config: pytest.Config) -> None:
        flag_values = {
            flag.name: config.getoption(f"wizard_{flag.name}")
            for flag in CHECK_FLAGS
            if flag.pytest_option
        }
        self._report_paths = {
            flag.name: config.getoption(f"wizard_{flag.name}") for flag in REPORT_FLAGS
        }
        self._cleanup, self._start_time = ExitStack(), monotonic()
        # Only a traceback shows the example.
        self._should_shrink = config.getoption("tbstyle") != "no"
        try:
            # The adapter's debugger needs the terminal, which pytest releases only with -s.
            should_debug = config.getoption("usepdb", False) and config.getoption("capture") == "no"
            settings = load_settings(**flag_values, pdb=should_debug)
            validate_report_paths(self._report_paths)
        except WizardError as error:
            raise pytest.UsageError(escape_unprintable(str(error))) from None
        self._settings = replace(settings, reference=not settings.has_engine)
        self._guided_settings = self._settings
        if self._settings.reference and not flag_values["effort"] and settings.effort == "default":
            # The oracle uses the reference rules, so more play against them adds little.
            rules = settings.rules or _RULE_SETS_COVERING_ALL_CLAUSES
            self._guided_settings = replace(self._settings, effort="quick", rules=rules)
        self._results = SuiteResults(self._guided_settings)
        self._reports: dict[RuleSet, Report] = {}
        self._unsent_envelope: ReportEnvelope | None = None
        self._is_full_selection = False

    def pytest_unconfigure(self) -> None:
        self._cleanup.close()

    def _start_engine(self) -> Session:
        try:
            engine = open_engine(self._settings)
            self._cleanup.callback(engine.close)
            return narrow_session(
                Session.from_engine(engine, self._settings.house()), self._settings
            )
        except WizardError as error:
            self._results.errors.append(str(error))
            self._write_reports()
            pytest.exit(escape_unprintable(str(error)), INCOMPLETE)

    @cached_property
    def _engine_session(self) -> Session:
        return self._start_engine()

    @cached_property
    def _suite_context(self) -> SuiteContext:
        """The context of the properties, with a separate engine whose crashes are not reported."""
        return SuiteContext(self._start_engine(), self._settings, self._should_shrink)

    @cached_property
    def _reference_keeper_context(self) -> SuiteContext:
        """The context of a score keeper's properties if no engine is named."""
        keeper = ReferenceScoreKeeper(self._settings.house())
        keeper.RULES = (*map(str, standard_rule_sets()), "classic,bomb=yes")
        session = Session.from_engine(LocalEngine(keeper), self._settings.house())
        return SuiteContext(
            narrow_session(session, self._settings), self._settings, self._should_shrink
        )

    def _is_for_reference_keeper(self, mark: pytest.Mark) -> bool:
        return self._settings.reference and mark.kwargs["scope"] == "score-keeper"

    def _get_context(self, mark: pytest.Mark) -> SuiteContext:
        """Return the context of the property with the `clause` marker `mark`."""
        if self._is_for_reference_keeper(mark):
            return self._reference_keeper_context
        return self._suite_context

    @cached_property
    def _clause_rule_set_pairs(self) -> list[tuple[str, RuleSet]]:
        return [
            (clause.id, rules)
            for rules in self._engine_session.select_rule_sets(self._guided_settings.rules)
            for clause in load_clauses().values()
            if any(
                clause.is_applicable(rules, scope) for scope in _list_scopes(self._engine_session)
            )
        ]

    def pytest_sessionstart(self) -> None:
        with handle_termination_signals():
            self._engine_session  # noqa: B018 (an engine that does not start ends the run here)

    # Test selection.

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if _is_guided_test(metafunc.definition):
            cases = [
                pytest.param(
                    clause, rules, id=f"{clause}-{rules}", marks=pytest.mark.xdist_group(str(rules))
                )
                for clause, rules in self._clause_rule_set_pairs
            ]
            metafunc.parametrize(("clause", "report"), cases, indirect=["report"])

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[Any]) -> None:
        if deselected_items := [item for item in items if not self._is_applicable(item)]:
            config.hook.pytest_deselected(items=deselected_items)
            items[:] = [item for item in items if item not in deselected_items]

    def _is_applicable(self, item: pytest.Item) -> bool:
        if mark := _get_suite_marker(item, "clause"):
            session = self._engine_session
            if self._is_for_reference_keeper(mark):
                session = self._reference_keeper_context.session
            return mark.kwargs["scope"] in _list_scopes(session) and any(
                is_property_applicable(mark, rules)
                for rules in session.select_rule_sets(self._settings.rules)
            )
        return self._settings.reference or not item.path.is_relative_to(
            SUITE_DIRECTORY / "reference"
        )

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._is_full_selection = sum(map(_is_guided_test, session.items)) >= len(
            self._clause_rule_set_pairs
        )

    # Test execution.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        with (
            handle_termination_signals()
            if item.path.is_relative_to(SUITE_DIRECTORY)
            else nullcontext()
        ):
            return (yield)

    def create_property_engine(self, item: pytest.Item) -> PropertyEngine:
        """Return the engine for the property test `item`."""
        mark = _get_suite_marker(item, "clause")
        assert mark, "a test that takes `engine` is marked with `@clause`"
        self._engine_session.engine.close()  # so that one engine process runs at a time
        return PropertyEngine(self._get_context(mark), mark, item.name)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: Any) -> bool | None:
        __tracebackhide__ = True
        if _get_suite_marker(pyfuncitem, "clause"):
            pyfuncitem.funcargs["engine"].run(pyfuncitem.obj)
            return True
        return None

    def get_report(self, request: pytest.FixtureRequest) -> Report:
        """Return the report of the rule set `request.param`, running its check on first use."""
        rules = request.param
        if rules not in self._reports:
            # The first finding may be under a clause that was not selected.
            should_stop_at_first = (
                self._is_full_selection and request.config.getoption("maxfail") == 1
            )
            if "_suite_context" in vars(self):  # so that one engine process runs at a time
                self._suite_context.session.engine.close()
            settings = replace(
                self._guided_settings, part=str(rules), stop_at_first=should_stop_at_first
            )
            self._reports[rules] = check(self._engine_session.engine, settings)
            self._unsent_envelope = ReportEnvelope.from_report(self._reports[rules])
        if self._reports[rules].interrupted:
            raise KeyboardInterrupt
        return self._reports[rules]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        """Attach the result of `item` to its report, which pytest-xdist sends between processes."""
        result = yield
        if call.when == "call" and (test_result := self._build_test_result(item, result)):
            result.wizard_rules = msgspec.json.encode(test_result).decode()
        return result

    def _build_test_result(self, item: Any, result: pytest.TestReport) -> TestResult | None:
        """Return the result to send for `item`, or None if it does not test the engine."""
        if _is_guided_test(item):
            clause, report = item.funcargs["clause"], item.funcargs["report"]
            test_result = TestResult(
                item.name, (clause,), result.failed, True, self._is_full_selection
            )
            test_result.is_incomplete = result.skipped and bool(report.incomplete)
            test_result.has_gap = clause in report.gaps
            test_result.envelope, self._unsent_envelope = self._unsent_envelope, None
            return test_result
        if mark := _get_suite_marker(item, "clause"):
            engine_session, known_gaps = self._get_context(mark).session, self._settings.known_gaps
            rule_sets = engine_session.select_rule_sets(self._settings.rules)
            required_clauses = frozenset(
                name
                for name in mark.args
                for rules in rule_sets
                if _is_required(name, rules, engine_session, mark.kwargs["scope"])
                and name not in known_gaps
            )
            is_covered = item.funcargs["engine"].was_checked_in_play or hasattr(result, "wasxfail")
            test_result = TestResult(
                item.name,
                tuple(required_clauses),
                result.failed,
                False,
                self._is_full_selection,
            )
            test_result.is_incomplete = result.skipped and bool(
                engine_session.budget.exhaustion_reason
            )
            test_result.violation = item.funcargs["engine"].unexpected_violation
            test_result.has_gap = not (is_covered or result.failed)
            return test_result
        return None

    # The verdict.

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if payload := getattr(report, "wizard_rules", None):
            self._results.tests.append(msgspec.json.decode(payload, type=TestResult))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self._results.record_interrupt()
            test_result = TestResult(
                "", (), False, True, self._is_full_selection, envelope=self._unsent_envelope
            )
            self._results.tests.append(test_result)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_worker = hasattr(session.config, "workerinput")
        if self._results.tests and not is_worker:
            self._write_reports()
            session.exitstatus = session.exitstatus or self._results.compute_exit_status()

    def _write_reports(self) -> None:
        try:
            write_reports(
                self._results.build_report(),
                self._report_paths,
                elapsed_seconds=monotonic() - self._start_time,
            )
        except WizardError as error:
            self._results.errors.append(str(error))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        results = self._results
        lines = [_REFERENCE_NOTICE] * self._settings.reference
        if results.is_full_selection:
            # A failed test has already printed its finding.
            format_text = (
                format_summary if any(test.has_failed for test in results.tests) else format_report
            )
            lines.append(format_text(results.build_report(), terminalreporter.hasmarkup))
        else:
            lines += map(escape_unprintable, results.errors)
            if gaps := results.list_gaps():
                lines.append(f"PARTIAL  The engine's own play did not show {', '.join(gaps)}.")
        if results.tests and lines:
            terminalreporter.section("wizard-rules")
            terminalreporter.write_line("\n".join(lines))
