"""Accumulates the checked games of one score sheet file, and builds its outcome."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from wizard_rules import RuleSet
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit.analysis.option_inference import (
    MIN_CLEARED_PER_ADDED_VIOLATION,
    find_differing_options,
)
from wizard_rules.kit.model.links import build_clause_url
from wizard_rules.kit.model.reasons import MaskedByFailure, OtherReason, Reason
from wizard_rules.kit.model.report import Finding, Outcome, SheetSummary
from wizard_rules.kit.model.sheet_cell_text import (
    format_cell_location,
    format_cell_summary,
    locate_cell,
)
from wizard_rules.kit.model.sheet_cells import CellViolation, CheckedGame
from wizard_rules.kit.oracle.sheet_cells import check_sheet_game
from wizard_rules.kit.protocol.sheet_files.columns import Columns
from wizard_rules.kit.protocol.sheet_files.games import ParsedGame
from wizard_rules.rules.ruleset import iter_neighbor_rule_sets

MAX_FINDING_COUNT_PER_CLAUSE = 20
"""Further violations are only counted, so that a systematic fault gives a readable report."""
_SAMPLE_GAME_COUNT = 20
"""The first games of a file, against which an option is tested along with the failing games."""
_MIN_FORMULA_FAULT_COUNT = 3
"""Fewer wrong totals than this are typing errors, even if few others were tested."""

SCORE_CLAUSES = ("score.exact", "score.missed")
_REQUIRED_FIELDS_BY_CLAUSE = {
    "sheet.players": (),
    "sheet.trick-count": ("tricks",),
    "deal.passes-left": ("dealer",),
    "bid.range": ("bid",),
    "jarvis.bid-range": ("bid",),
    "bid.total": ("bid",),
    **dict.fromkeys(SCORE_CLAUSES, ("bid", "tricks", "points")),
    "score.totals": ("total",),
    "game.schedule": ("size",),
    "game.end": (),
}
"""The clauses that a sheet file can show, each with the columns that show it."""


class SheetFileResults:
    """The results of the games of one file, in memory that does not grow with the file."""

    def __init__(self, file_name: str, rules: RuleSet, columns: Columns) -> None:
        self._file_name, self._rules, self._columns = file_name, rules, columns
        self._test_counts = Counter[str]()
        self._case_counts = Counter[str]()
        self._unfinished_game_count = 0
        self._player_counts: set[int] = set()
        self._violation_counts = Counter[tuple[str, str | None]]()
        """The number of violations by their clause and their alternative clause."""
        self._listed: list[tuple[CheckedGame, CellViolation]] = []
        self._sample: list[CheckedGame] = []

    @property
    def has_tested_scoring(self) -> bool:
        return any(self._test_counts[clause] for clause in SCORE_CLAUSES)

    @property
    def has_tested_values(self) -> bool:
        """Whether a bid, a number of tricks or a score was checked, or a violation found."""
        clauses = ("bid.range", "jarvis.bid-range", "sheet.trick-count", "score.totals")
        return bool(self._listed) or any(self._test_counts[clause] for clause in clauses)

    def check_game(self, game: ParsedGame) -> tuple[CheckedGame, bool]:
        """Check `game`, and return the result and whether the report lists one of its findings."""
        checked_game = check_sheet_game(game, self._rules, self._test_counts)
        self._case_counts["games"] += 1
        self._case_counts["rounds"] += len(game.rounds)
        self._unfinished_game_count += not checked_game.is_finished
        self._player_counts.add(len(game.player_names))
        listed_count = len(self._listed)
        for violation in checked_game.violations:
            key = (violation.clause, violation.alternative_clause)
            self._violation_counts[key] += 1
            if self._violation_counts[key] <= MAX_FINDING_COUNT_PER_CLAUSE:
                self._listed.append((checked_game, violation))
        has_listed_finding = len(self._listed) > listed_count
        if has_listed_finding or self._case_counts["games"] <= _SAMPLE_GAME_COUNT:
            self._sample.append(checked_game)
        return checked_game, has_listed_finding

    def build_outcome(self) -> Outcome:
        """Return the outcome of the games that have been checked."""
        inferred_rules = _infer_rules(self._rules, [checked.game for checked in self._sample])
        findings = [self._build_finding(*item, inferred_rules) for item in self._listed]
        unlisted_counts = Counter[str]()
        for key, count in self._violation_counts.items():
            unlisted_counts[self._select_clause(*key)] += max(
                count - MAX_FINDING_COUNT_PER_CLAUSE, 0
            )
        columns = self._columns
        outcome = Outcome(
            rules=str(self._rules),
            scope="score-keeper",
            file=self._file_name,
            findings=sorted(findings, key=lambda finding: finding.line or 0),
            players=sorted(self._player_counts),
            cases=dict(self._case_counts),
            suggested_rules=str(inferred_rules) if inferred_rules != self._rules else None,
            sheet=SheetSummary(
                columns={field: columns.get_name(field) for field in columns.indices_by_field},
                ignored_columns=columns.ignored_names,
                unfinished_games=self._unfinished_game_count,
                unlisted_findings=dict(+unlisted_counts),
            ),
        )
        self._set_statuses(outcome)
        return outcome

    def _select_clause(self, clause: str, alternative_clause: str | None) -> str:
        """Return the clause to report: the formula's, if most totals that use it are wrong."""
        count = self._violation_counts[clause, alternative_clause]
        if alternative_clause and count >= _MIN_FORMULA_FAULT_COUNT:
            is_mostly_wrong = 2 * count > self._test_counts[alternative_clause]
            clause = alternative_clause if is_mostly_wrong else clause
        return self._rules.variant.resolve_clause(clause)

    def _build_finding(
        self, checked_game: CheckedGame, violation: CellViolation, inferred_rules: RuleSet
    ) -> Finding:
        rules = self._rules
        line_number, cell = locate_cell(checked_game.game, violation)
        clause = self._select_clause(violation.clause, violation.alternative_clause)
        candidates = filter(None, [clause, violation.clause, violation.alternative_clause])
        candidate_clauses = tuple(dict.fromkeys(map(rules.variant.resolve_clause, candidates)))
        options = find_differing_options(rules, inferred_rules)
        is_explained = options and not any(
            (other.round_index, other.field) == (violation.round_index, violation.field)
            for other in check_sheet_game(checked_game.game, inferred_rules, Counter()).violations
        )
        option_text = ",".join(
            f"{option.name}={inferred_rules.value(option)}" for option in options
        )
        return Finding(
            clause=clause,
            statement=load_clauses()[clause].format_statement(rules),
            link=build_clause_url(clause),
            rules=str(rules),
            summary=format_cell_summary(cell),
            setting=format_cell_location(cell),
            facts=(
                *((label, str(value)) for label, value in violation.operands),
                *(("could also be", other_clause) for other_clause in candidate_clauses[1:]),
            ),
            seen=1,
            record=[],
            house_rule=option_text if is_explained else None,
            file=self._file_name,
            line=line_number,
            cell=cell,
            suspects=candidate_clauses,
        )

    def _set_statuses(self, outcome: Outcome) -> None:
        """Mark each clause without a finding in `outcome` as passed, untested or replaced."""
        resolve_clause = self._rules.variant.resolve_clause
        clauses_by_candidate = defaultdict(set)
        for finding in outcome.findings:
            for candidate in finding.suspects:
                clauses_by_candidate[candidate].add(finding.clause)
        tested_clauses = set(map(resolve_clause, +self._test_counts))
        for base_clause, fields in _REQUIRED_FIELDS_BY_CLAUSE.items():
            if self._rules.base not in load_clauses()[base_clause].bases:
                continue
            if (clause := resolve_clause(base_clause)) != base_clause:
                outcome.replaced[base_clause] = clause
            if clause in outcome.failed_clauses or clause in outcome.passed:
                continue
            if masking_clauses := clauses_by_candidate[clause]:
                outcome.add_untested(clause, MaskedByFailure(tuple(sorted(masking_clauses))))
            elif clause in tested_clauses:
                outcome.passed.append(clause)
            else:
                outcome.add_untested(clause, self._explain_untested(base_clause, fields))

    def _explain_untested(self, clause: str, fields: Sequence[str]) -> Reason:
        present_fields = set(self._columns.indices_by_field)
        if "total" in present_fields:
            present_fields.add("points")
        if missing_fields := [field for field in fields if field not in present_fields]:
            return OtherReason(f"the sheet has no column for `{missing_fields[0]}`")
        if clause == "game.end":
            return OtherReason("no game reaches its last round")
        return OtherReason("no row shows it")


def _infer_rules(declared: RuleSet, games: Sequence[ParsedGame]) -> RuleSet:
    """Return `declared` with each option that makes failing rounds of `games` correct."""
    best, failing_rounds = declared, _find_failing_rounds(declared, games)
    while failing_rounds:
        candidates = {}
        for rules in _iter_candidate_rules(best):
            remaining = _find_failing_rounds(rules, games)
            cleared, added = failing_rounds - remaining, remaining - failing_rounds
            if len(cleared) > MIN_CLEARED_PER_ADDED_VIOLATION * len(added):
                candidates[rules] = remaining
        if not candidates:
            break
        best, failing_rounds = min(candidates.items(), key=lambda item: len(item[1]))
    return best


def _iter_candidate_rules(rules: RuleSet) -> Iterator[RuleSet]:
    """Yield the rule sets that differ from `rules` in one option that a sheet can show.

    A numeric value is no candidate, since it would pass rounds by leaving them unchecked.
    """
    for option, neighbor in iter_neighbor_rule_sets(rules):
        if option.clause in _REQUIRED_FIELDS_BY_CLAUSE and not neighbor.value(option).isdigit():
            yield neighbor


def _find_failing_rounds(rules: RuleSet, games: Sequence[ParsedGame]) -> set[tuple[int, int]]:
    """Return the game index and round index of each round of `games` that violates `rules`."""
    failing_rounds: set[tuple[int, int]] = set()
    for game_index, game in enumerate(games):
        for violation in check_sheet_game(game, rules, Counter()).violations:
            # These are reported once, and the rounds after them are not held to the schedule.
            is_lasting = violation.field in ("player", "round", "size")
            end_index = len(game.rounds) if is_lasting else violation.round_index + 1
            failing_rounds.update(
                (game_index, index) for index in range(violation.round_index, end_index)
            )
    return failing_rounds
