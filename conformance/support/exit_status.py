"""Combines the test results of every process into a report and an exit status."""

from msgspec import Struct

from wizard_rules.kit import Settings
from wizard_rules.kit.analysis.verdict import merge_reports
from wizard_rules.kit.model.report import INTERRUPTED_MESSAGE, Report, ReportEnvelope

PASS, FAIL, INCOMPLETE, PARTIAL = range(4)
_PARTIAL_SELECTION_MESSAGE = (
    "Not all of steered play was selected, so there is no verdict on the engine."
)


class TestResult(Struct):
    """The result that one test of the engine sends to the process that determines the verdict."""

    name: str
    clauses: tuple[str, ...]
    has_failed: bool
    is_guided: bool
    """Whether the test belongs to coverage-guided play, as opposed to being a property."""
    is_full_selection: bool
    """Whether every test of coverage-guided play was selected."""
    has_gap: bool = False
    """Whether the engine's own play did not reach a clause that a pass requires."""
    is_incomplete: bool = False
    violation: str | None = None
    """A violation of any clause during a property's play that no known failure explains."""
    envelope: ReportEnvelope | None = None
    """The report of a rule set, if this test triggered its check."""


class SuiteResults:
    """The results of the tests that have finished."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.tests: list[TestResult] = []
        self.errors: list[str] = []
        self._is_interrupted = False

    def record_interrupt(self) -> None:
        """Record that the user interrupted the run."""
        self._is_interrupted = True
        self.errors.append(INTERRUPTED_MESSAGE)

    @property
    def is_full_selection(self) -> bool:
        return any(test.is_full_selection for test in self.tests)

    def build_report(self) -> Report:
        """Return the report of coverage-guided play.

        It does not pass if a property failed, or if a coverage-guided test was deselected.
        """
        reports = [test.envelope.unwrap_report() for test in self.tests if test.envelope]
        # If two processes checked one rule set, the report that sorts last is used.
        reports.sort(key=lambda report: len(report.findings))
        errors = self.errors + [_PARTIAL_SELECTION_MESSAGE] * (not self.is_full_selection)
        if not any(report.findings for report in reports):
            errors += sorted(f"{test.name} failed." for test in self.tests if test.has_failed)
            errors += sorted(
                f"During {test.name}: {test.violation}" for test in self.tests if test.violation
            )[:1]
        return merge_reports(reports, self._settings, errors, is_interrupted=self._is_interrupted)

    def list_gaps(self) -> list[str]:
        """Return the selected clauses that a pass requires and that no test reached.

        The result of coverage-guided play takes precedence over that of a property.
        """
        guided_clauses = {
            clause for test in self.tests if test.is_guided for clause in test.clauses
        }
        covered_clauses = {
            clause for test in self.tests if not test.has_gap for clause in test.clauses
        }
        return sorted(
            {
                clause
                for test in self.tests
                for clause in test.clauses
                if test.has_gap
                and (test.is_guided or clause not in guided_clauses | covered_clauses)
            }
        )

    def compute_exit_status(self) -> int:
        """Return the exit status for the selected tests, given that none of them failed."""
        if self.is_full_selection:
            return self.build_report().exit_status
        if self.errors or any(test.is_incomplete for test in self.tests):
            return INCOMPLETE
        return PARTIAL if self.list_gaps() else PASS
