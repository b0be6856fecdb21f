"""The JSON report, from which every other format is rendered.

The fields of `Outcome` and `Report` are the JSON format, in which reasons are display text. The
kit makes its decisions from `details`, which holds the typed data and is not a field.
`msgspec.structs.replace` and serialization drop it, so use `copy_with_findings` and
`ReportEnvelope`.
"""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import Reason
from wizard_rules.rules.deck import Card, Suit
from wizard_rules.variants.scopes import Scope

REPORT_FORMAT = 2
INTERRUPTED_MESSAGE = "The run was interrupted."

Status = Literal["passed", "failed", "unexercised", "replaced"]
QuestionStatus = Literal["correct", "wrong", "not_implemented"]
Verdict = Literal["pass", "fail", "incomplete", "partial"]
_EXIT_STATUS_BY_VERDICT: dict[Verdict, int] = {"pass": 0, "fail": 1, "incomplete": 2, "partial": 3}


class CardsInView(Struct):
    """The cards that were visible when the violation occurred."""

    turned: Card | None
    trump: Suit | None
    trick: tuple[Card, ...]
    hand: tuple[Card, ...]
    disputed: tuple[Card, ...]


class SourceLocation(Struct, frozen=True):
    """A location in the engine's source that may contain the fault."""

    file: str
    function: str
    line: int


class SheetCell(Struct, frozen=True):
    """A wrong value in a score sheet file."""

    game: str
    """The game's id in the sheet, or else its number in the file."""
    round: int
    """The round's number as the sheet gives it."""
    player: str | None
    """Null if the value belongs to the complete round, as a sum of tricks does."""
    field: str
    expected: tuple[int | str, ...]
    """The values that the rules allow. It is empty for a forbidden sum of bids."""
    actual: int | str


class SheetSummary(Struct):
    """How a score sheet file was read."""

    columns: dict[str, str]
    """The header name of each field."""
    ignored_columns: list[str]
    unfinished_games: int
    """The number of games that stop before their last round."""
    unlisted_findings: dict[str, int]
    """By clause, the number of wrong values beyond those that the report lists."""


class Finding(Struct, kw_only=True, omit_defaults=True):
    """One fault, with its smallest case."""

    clause: str
    statement: str
    """The text of the clause under this rule set."""
    link: str = ""
    """The URL of the clause on the rules site. It is absent unless `WIZARD_RULES_SITE` is set."""
    rules: str
    summary: str
    setting: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    table: CardsInView | None = None
    names: dict[str, str] = field(default_factory=dict)
    """The engine's own name for each displayed card, if the adapter supplied names."""
    when: str | None = None
    """The fault's condition, if narrower than the clause: "only when a Jester is turned"."""
    places: tuple[SourceLocation, ...] = ()
    """Source locations that may contain the fault, most likely first. They are a heuristic."""
    seen: int
    reproducible: bool = True
    """False if the engine did not repeat the fault when the same case was executed again."""
    record: list[dict[str, Any]]
    """The messages of the case, starting with the request. It is empty for a sheet file."""
    rerun: str | None = None
    """A command that executes the case again on any machine."""
    shortcut: str | None = None
    """A shorter form of `rerun`, which works only in the directory that was checked."""
    case: str | None = None
    """The case token for `--case`. It is absent if no single case reproduces the fault."""
    log: str | None = None
    """The engine's last output before a crash or a timeout."""
    house_rule: str | None = None
    """The option that explains the finding."""
    accepted: str | None = None
    """The reason that the settings give for this known failure."""
    file: str | None = None
    line: int | None = None
    cell: SheetCell | None = None
    suspects: tuple[str, ...] = ()
    """Every clause to which this case could be attributed."""


class OutcomeDetails(Struct):
    """The typed data from which `Outcome.unexercised` and `Outcome.gaps` are formatted."""

    untested: dict[str, Reason] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)


class Outcome(Struct, kw_only=True, dict=True):
    """The statistics and results for one rule set, or for one file that `replay` checks."""

    rules: str
    scope: Scope = "engine"
    file: str | None = None
    findings: list[Finding] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    unexercised: dict[str, str] = field(default_factory=dict)
    """The reason for each clause that applies but was not tested."""
    gaps: dict[str, str] = field(default_factory=dict)
    """The reason for each clause or player count that a pass requires and play did not test."""
    replaced: dict[str, str] = field(default_factory=dict)
    """The house rule's clause for each clause that a house rule replaces."""
    answered: list[str] = field(default_factory=list)
    """Untested clauses that held in single questions, which verify only the functions called."""
    by_luck: list[str] = field(default_factory=list)
    """Passed clauses that the engine's own deals may not reach in another run."""
    players: list[int] = field(default_factory=list)
    """The player counts with which a round was completed."""
    cases: dict[str, int] = field(default_factory=dict)
    """The counts of games, rounds, answers and classes of single question."""
    questions: dict[str, dict[QuestionStatus, int]] = field(default_factory=dict)
    """For each type of single question that was asked, the number of replies by status."""
    situations: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The reached count and the total count of coverage targets, by category."""
    proves: str | None = None
    """What the single questions prove, if they covered every class."""
    suggested_rules: str | None = None
    incomplete: str | None = None
    fixed_clause: str | None = None
    """Under `--case`, the clause of that case if it now passes."""
    sheet: SheetSummary | None = None
    """Null unless `file` is a score sheet."""

    @cached_property
    def details(self) -> OutcomeDetails:
        return OutcomeDetails()

    @property
    def failed_clauses(self) -> set[str]:
        return {finding.clause for finding in self.findings}

    def add_untested(self, clause_id: str, reason: Reason) -> None:
        """Record that `clause_id` was not tested because of `reason`."""
        self.details.untested[clause_id] = reason
        self.unexercised[clause_id] = str(reason)

    def add_gap(self, gap: Gap) -> None:
        """Record `gap` and the text of its reason."""
        self.details.gaps.append(gap)
        self.gaps[gap.subject] = str(gap.reason)

    def copy_with_findings(self, findings: list[Finding]) -> Outcome:
        """Return a shallow copy that has `findings` and keeps `details`."""
        copy = replace(self, findings=findings)
        copy.details = self.details
        return copy


class ReportDetails(Struct):
    """The typed data from which the reasons in a `Report` are formatted."""

    untested: dict[str, Reason] = field(default_factory=dict)
    gaps: dict[str, Gap] = field(default_factory=dict)
    known_gaps: dict[str, Gap] = field(default_factory=dict)
    is_interrupted: bool = False
    is_empty: bool = False
    """Whether the report is incomplete only because no clause was tested."""


class Report(Struct, kw_only=True, dict=True):
    """The result of `check` or `replay`."""

    format: int = REPORT_FORMAT
    verdict: Verdict
    scope: Scope = "engine"
    """`score-keeper` if only bids, tricks and scores were checked, and no card play."""
    engine: str
    seed: int | None
    effort: str | None
    findings: list[Finding]
    known_failures: list[Finding]
    """Findings that the settings accept."""
    stale_known_failures: dict[str, str]
    """The reason for each entry of the settings that no longer applies. These fail the run."""
    clauses: dict[str, Status]
    unexercised: dict[str, str]
    """The reason for each clause that applies to the engine's rule sets but was not tested."""
    suggested_rules: str | None
    """The rule set to declare, if an option explains findings."""
    incomplete: list[str]
    """Why the run stopped early, or which input was unreadable. It is empty for a complete run."""
    outcomes: list[Outcome]
    """The statistics for each rule set or file. Their findings are listed only in the report."""
    rule_sets: list[str] = field(default_factory=list)
    """The rule sets of the entire check, of which this report may cover a subset."""
    gaps: dict[str, str] = field(default_factory=dict)
    """The gaps that the settings do not accept, with their reasons. They make a run partial."""
    known_gaps: dict[str, str] = field(default_factory=dict)
    """The gaps that the settings accept."""
    closed_gaps: list[str] = field(default_factory=list)
    """Entries of the settings for gaps that no longer exist. They do not fail the run."""
    best_change: str | None = None
    """The addition to the adapter that would close the most gaps."""
    unconfirmed_known_failures: dict[str, str] = field(default_factory=dict)
    """Known failures that did not occur, each with the reason why it may still exist."""
    players: list[int] = field(default_factory=list)
    """The player counts that were checked in play."""
    unchecked_players: list[int] = field(default_factory=list)
    """The player counts that the engine declares and that were not checked."""
    house_rules: str | None = None
    """The path of the house rules file that was in force."""

    @cached_property
    def details(self) -> ReportDetails:
        return ReportDetails()

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS_BY_VERDICT[self.verdict]

    @property
    def replaced(self) -> dict[str, str]:
        """The replacing house rule for each clause whose status is `replaced`."""
        return {
            clause: house_rule
            for outcome in self.outcomes
            for clause, house_rule in outcome.replaced.items()
            if self.clauses[clause] == "replaced"
        }

    @property
    def interrupted(self) -> bool:
        return self.details.is_interrupted

    def require_pass(self) -> None:
        """Raise AssertionError with the text of the report unless the verdict is `pass`."""
        from wizard_rules.kit.reporting.text import format_report

        __tracebackhide__ = True
        if self.interrupted:
            raise KeyboardInterrupt
        if self.verdict != "pass":
            raise AssertionError(f"The verdict is {self.verdict}.\n\n{format_report(self)}")


class ReportEnvelope(Struct):
    """A report together with its typed details, serializable for another process."""

    report: Report
    report_details: ReportDetails
    outcome_details: list[OutcomeDetails]

    @classmethod
    def from_report(cls, report: Report) -> ReportEnvelope:
        """Wrap `report` and the details of its outcomes."""
        return cls(report, report.details, [outcome.details for outcome in report.outcomes])

    def unwrap_report(self) -> Report:
        """Return `report` with its details attached."""
        self.report.details = self.report_details
        for outcome, details in zip(self.report.outcomes, self.outcome_details, strict=True):
            outcome.details = details
        return self.report
