"""Renders the report as text, for the terminal and for inclusion in the other formats."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf

from attrs import frozen
from click import style

from wizard_rules.kit.model.escaping import escape_to_single_line, escape_unprintable
from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import (
    LeftOut,
    MaskedByFailure,
    MissingRequirement,
    NotReached,
    OtherReason,
    Reason,
    ReplacedByHouseRule,
    TooManyPlayers,
)
from wizard_rules.kit.model.report import Finding, Report, SheetSummary
from wizard_rules.kit.protocol.sheet_files.columns import format_names
from wizard_rules.kit.reporting.early_run import find_next_step, is_early_run, iter_question_lines
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS

_INDENT = " " * 6
_COLORS_BY_VERDICT = {"pass": "green", "fail": "red", "incomplete": "yellow", "partial": "yellow"}
_LINE_WIDTH = 100
_MAX_LISTED_CLAUSE_COUNT = 15
"""The summary counts a larger group of untested clauses, whose ids would fill the screen."""
_EARLY_RUN_NOTICE = "No round was played, and a rule passes only in the engine's own rounds."
_MAX_COVERAGE_LINE_COUNT = 2
"""The summary states coverage only for this many rule sets, those with the most play."""
_UNSUPPORTED_PLAYERS_LABEL = "Outside the rules of play, so not part of the verdict"
SCORE_KEEPER_NOTICE = "Score keeping only; no card play was checked."
"""Precedes the counts of a score keeper's verdict, so that it cannot pass for an engine's."""
_VERDICT_EFFECTS = {
    "Unexercised": "They have not passed, and do not count against the verdict.",
    "Replaced": "The engine was held to the house rule.",
    "Known gap": "They have not passed. The settings accept that.",
    "Not checked": "A pass needs them.",
}


def strip_markdown(text: str) -> str:
    """Return `text` without Markdown links and emphasis."""
    return re.sub(r"\[([^]]+)\]\([^)]*\)|\*", r"\1", text)


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_occurrences(finding: Finding) -> str:
    """Return the condition, occurrence count and reproducibility of `finding` as sentences."""
    count_text = "Seen once." if finding.seen == 1 else f"Seen {finding.seen:,} times."
    if not finding.reproducible:
        count_text += (
            " Not reproducible: look for a race, or for state that is left from earlier play."
        )
    return f"It happens {finding.when}. {count_text}" if finding.when else count_text


def format_engine_card_names(finding: Finding) -> str:
    """Return the engine's own name for each card in `finding`."""
    return ", ".join(f"{card} = {name}" for card, name in finding.names.items())


def format_source_locations(finding: Finding) -> list[str]:
    """Return the source locations of `finding` as `file:line`, which editors turn into links."""
    return [
        f"{location.file}:{location.line} in {location.function}" for location in finding.places
    ]


def format_finding(finding: Finding, use_color: bool = False, is_portable: bool = False) -> str:
    """Return the full text of `finding`.

    If `is_portable`, show `finding.rerun`, because the shortcut works only in this directory.
    """
    label = "FAIL " if finding.accepted is None else "KNOWN"
    heading = textwrap.fill(
        f"{label} {finding.clause}   {finding.statement}",
        _LINE_WIDTH,
        subsequent_indent=_INDENT,
        break_on_hyphens=False,
    )
    detail_rows = [
        *finding.facts,
        *[("its own names", format_engine_card_names(finding))] * bool(finding.names),
    ]
    detail_rows += [
        ("or" if index else "look at", location)
        for index, location in enumerate(format_source_locations(finding))
    ]
    rerun = finding.rerun if is_portable else finding.shortcut or finding.rerun
    width = max((len(name) for name, _ in detail_rows), default=0)
    round_context = ", ".join(filter(None, [finding.rules, finding.setting]))
    lines = [
        *([f"{finding.file}:{finding.line}"] if finding.file else []),
        finding.summary,
        round_context,
        *(f"{name:<{width}}   {value}" for name, value in detail_rows),
        *(
            ["Its last output:", *(f"| {line}" for line in finding.log.split("\n"))]
            if finding.log
            else []
        ),
        *([f"This is the house rule {finding.house_rule}."] if finding.house_rule else []),
    ]
    if not finding.cell:  # each wrong cell is a finding of its own
        lines.append(format_occurrences(finding) + (f" Run it again: {rerun}" if rerun else ""))
    if use_color:
        label_end = len(label) + 1 + len(finding.clause)
        heading = style(heading[:label_end], fg="red", bold=True) + heading[label_end:]
    return "\n".join([heading, *(_INDENT + escape_to_single_line(line) for line in lines)])


def iter_advice_lines(report: Report) -> Iterator[str]:
    """Yield the notices and suggested actions in `report`, other than its findings."""
    for outcome in report.outcomes:
        for clause, count in outcome.sheet.unlisted_findings.items() if outcome.sheet else ():
            yield f"{outcome.file}: not listed: {_format_count(count, 'more finding')} of {clause}."
        if outcome.suggested_rules and outcome.sheet:
            remedy = f"If the table plays that way, add --rules {outcome.suggested_rules}"
            yield f"{outcome.file}: an option explains findings. {remedy}"
        elif outcome.suggested_rules:
            subject = f"{outcome.file}: the engine" if outcome.file else "The engine"
            change = f"In place of {outcome.rules}, declare {outcome.suggested_rules}"
            yield f"{subject} plays a house rule. {change}"
        if outcome.fixed_clause and report.findings:
            yield f"The case now passes {outcome.fixed_clause}. The findings are other faults."
    for finding in report.known_failures:
        yield f"Known failure {finding.clause}: {finding.accepted}"
    for clause, reason in report.stale_known_failures.items():
        yield f"Remove the known failure {clause}: {reason}."
    for clause, reason in report.unconfirmed_known_failures.items():
        yield f"The known failure {clause} did not show, but is kept: {reason}."
    if report.closed_gaps:
        yield f"These known gaps are gone, and can be removed: {', '.join(report.closed_gaps)}."


@frozen
class UntestedGroup:
    """Clauses or player counts that were not tested for the same reason."""

    label: str
    reason: Reason
    names: Sequence[str]

    @property
    def explanation(self) -> str:
        """The reason as a complete sentence about the group."""
        match self.reason:
            case MissingRequirement(description):
                return f"To check these, the adapter needs {description}."
            case MaskedByFailure():
                return f"These cannot be judged while {self.reason.format_clauses()} fails."
            case ReplacedByHouseRule(clause):
                return f"The house rule `{clause}` takes the place of these."
            case TooManyPlayers(player_count):
                return f"These cannot come up with {player_count} or more players."
            case LeftOut(option):
                return f"`{option}` leaves these out."
            case NotReached.IN_RECORDS:
                return "The records do not bring these up."
            case NotReached.OUTSIDE_LIVE_PLAY:
                return "These show only when the kit plays the engine, and in no record."
            case NotReached.IN_SINGLE_CASE | NotReached.IN_GENERATED_CASES:
                return "No case brought these up."
            case OtherReason(text):
                return f"{text[:1].upper()}{text[1:]}."

    @property
    def verdict_effect(self) -> str:
        """A sentence that states how the group affects the verdict."""
        return _VERDICT_EFFECTS[self.label]


def _get_gap_reasons(texts: Mapping[str, str], gaps: Mapping[str, Gap]) -> dict[str, Reason]:
    """Return the typed reason from `gaps` for each name in `texts`, or else its text."""
    return {
        name: gaps[name].reason if name in gaps else OtherReason(text)
        for name, text in texts.items()
    }


def iter_untested_groups(report: Report) -> Iterator[UntestedGroup]:
    """Yield the groups of `report`, the most important last, next to the verdict in a terminal."""
    gap_subjects = {subject for outcome in report.outcomes for subject in outcome.gaps}
    details = report.details  # empty in a report that was copied or decoded from JSON
    reasons_by_label: dict[str, Mapping[str, Reason]] = {
        "Unexercised": {
            clause: details.untested.get(clause, OtherReason(text))
            for clause, text in report.unexercised.items()
            if clause not in gap_subjects
        },
        "Replaced": {clause: ReplacedByHouseRule(rule) for clause, rule in report.replaced.items()},
        "Known gap": _get_gap_reasons(report.known_gaps, details.known_gaps),
        "Not checked": _get_gap_reasons(report.gaps, details.gaps),
    }
    for label, reasons in reasons_by_label.items():
        names_by_reason = defaultdict(list)
        for name, reason in reasons.items():
            names_by_reason[reason].append(name)
        yield from (
            UntestedGroup(label, reason, names) for reason, names in names_by_reason.items()
        )


def iter_untested_lines(report: Report, max_name_count: float = inf) -> Iterator[str]:
    """Yield a line for each group of untested clauses in `report`, and then the advice on gaps.

    Of a group with more than `max_name_count` clauses, only the number is given.
    """
    for group in iter_untested_groups(report):
        names = [name for name in group.names if name not in report.clauses]
        if (clause_count := len(group.names) - len(names)) > max_name_count:
            names.insert(
                0, f"{_format_count(clause_count, 'clause')}, which --html and --json list"
            )
        else:
            names = list(group.names)
        yield f"{group.label} ({group.reason}): {', '.join(names)}"
    yield from iter_gap_advice_lines(report)


def iter_gap_advice_lines(report: Report) -> Iterator[str]:
    """Yield the notes on the gaps of `report`, and how to close or accept them."""
    if answered_clauses := {
        clause
        for outcome in report.outcomes
        for clause in outcome.answered
        if clause in report.unexercised
    }:
        yield (
            f"Single questions were answered rightly on {len(answered_clauses)} of these clauses. "
            "That vouches for those functions, and not for the game's loop."
        )
    if report.best_change:
        yield f"To check the most, add {report.best_change} to the adapter."
    if any(isinstance(gap.reason, LeftOut) for gap in report.details.gaps.values()):
        yield "Only a run without --players and --max-rounds can pass."
    elif report.verdict == "partial":
        yield "To pass with these gaps, and fail on any new one, run `wizard-rules accept`."


def _format_player_counts(report: Report) -> str:
    is_engine, unchecked_counts = report.scope == "engine", report.unchecked_players
    supported_counts = PLAYER_COUNTS if is_engine else SHEET_PLAYER_COUNTS
    checked_text = ", ".join(map(str, report.players)) or "none"
    line = f"Players checked{' in play' * is_engine}: {checked_text}."
    for label, is_in_rules in (
        ("Declared, but not checked", True),
        (_UNSUPPORTED_PLAYERS_LABEL, False),
    ):
        if counts := [
            str(count) for count in unchecked_counts if (count in supported_counts) == is_in_rules
        ]:
            line += f" {label}: {', '.join(counts)}."
    return line


def _format_sheet_summary(file_name: str, sheet: SheetSummary) -> str:
    sentences = [f"{file_name} was read as a score sheet."]
    if sheet.unfinished_games:
        count_text = _format_count(sheet.unfinished_games, "game")
        sentences.append(f"Stopped early, and checked that far: {count_text}.")
    if sheet.ignored_columns:
        sentences.append(f"Ignored columns: {format_names(sheet.ignored_columns)}.")
    return escape_to_single_line(" ".join(sentences))


def iter_statistics_lines(report: Report) -> Iterator[str]:
    """Yield the case counts, player counts and coverage of `report` as sentences."""
    case_counts: Counter[str] = Counter()
    for outcome in report.outcomes:
        case_counts.update(outcome.cases)
    kinds = ("record", "game", "round", "sheet", "single question", "case")
    count_phrases = [
        _format_count(case_counts[f"{kind}s"], kind) for kind in kinds if case_counts[f"{kind}s"]
    ]
    if count_phrases:
        rule_sets = list(dict.fromkeys(outcome.rules for outcome in report.outcomes))
        rules_text = (
            rule_sets[0] if len(rule_sets) == 1 else _format_count(len(rule_sets), "rule set")
        )
        yield f"Judged {', '.join(count_phrases)} under {rules_text}."
    for outcome in report.outcomes:
        if outcome.sheet:
            yield _format_sheet_summary(outcome.file or "", outcome.sheet)
    if (
        not is_early_run(report)
        and any(not outcome.sheet for outcome in report.outcomes)
        and (report.players or report.unchecked_players)
    ):
        yield _format_player_counts(report)
    played_outcomes = [outcome for outcome in report.outcomes if outcome.situations]
    for outcome in sorted(
        played_outcomes, key=lambda outcome: -outcome.cases.get("answers in play", 0)
    )[:_MAX_COVERAGE_LINE_COUNT]:
        reached_count, total_count = map(sum, zip(*outcome.situations.values(), strict=True))
        complete_count = sum(count == total for count, total in outcome.situations.values())
        category_text = f"{complete_count} of their {len(outcome.situations)} families whole"
        coverage_text = f"{reached_count:,} of {total_count:,} situations"
        yield f"Play under {outcome.rules} reached {coverage_text}, and {category_text}."
    yield from dict.fromkeys(outcome.proves for outcome in report.outcomes if outcome.proves)


def format_verdict_line(report: Report) -> str:
    """Return the engine name and the finding and clause counts of `report` in one line."""
    statuses = Counter(report.clauses.values())
    tested_text = f"{statuses['passed']} passed, {statuses['failed']} failed"
    counts = f"{tested_text}, {len(report.unexercised)} unexercised"
    if report.replaced:
        counts += f", {len(report.replaced)} replaced. House rules were in force"
    subject = f" {escape_to_single_line(report.engine)}:" if report.engine else ""
    accepted_entries = {"known failure": report.known_failures, "known gap": report.known_gaps}
    count_phrases = [_format_count(len(report.findings), "finding")]
    count_phrases += [
        _format_count(len(entries), noun) for noun, entries in accepted_entries.items() if entries
    ]
    line = f"{subject} {', '.join(count_phrases)}. Clauses: {counts}.".lstrip()
    return line if report.scope == "engine" else f"{SCORE_KEEPER_NOTICE} {line}"


def format_summary(report: Report, use_color: bool = False) -> str:
    """Return the text of `report` without its findings."""
    lines = [escape_to_single_line(line) for line in iter_advice_lines(report)]
    if is_early_run(report):
        lines += iter_question_lines(report)
        lines.append(_EARLY_RUN_NOTICE)
    elif not report.incomplete:
        lines += [
            textwrap.fill(line, _LINE_WIDTH, subsequent_indent=_INDENT, break_on_hyphens=False)
            for line in iter_untested_lines(report, _MAX_LISTED_CLAUSE_COUNT)
        ]
    lines += [textwrap.fill(line, _LINE_WIDTH) for line in iter_statistics_lines(report)]
    if is_early_run(report):
        lines.append(f"Next step: {find_next_step(report)}.")
    lines += [
        textwrap.indent(escape_unprintable(f"Incomplete: {reason}"), _INDENT).lstrip()
        for reason in report.incomplete
    ]
    verdict = report.verdict.upper()
    verdict = (
        style(verdict, fg=_COLORS_BY_VERDICT[report.verdict], bold=True) if use_color else verdict
    )
    return "\n".join([*lines, f"{verdict}  {format_verdict_line(report)}"])


def format_report(report: Report, use_color: bool = False) -> str:
    """Return the findings of `report`, followed by its summary."""
    findings = (format_finding(finding, use_color) for finding in report.findings)
    return "\n\n".join([*findings, format_summary(report, use_color)])
