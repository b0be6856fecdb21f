"""Diagnoses an adapter from its handshake and a few short requests."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from math import inf
from time import monotonic

from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.known_failures import find_known_failures
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.doctor.advice import suggest_additions
from wizard_rules.kit.doctor.conversation import (
    CheckedRequest,
    Problem,
    format_conversation,
    format_trial_excerpt,
)
from wizard_rules.kit.doctor.declaration_errors import diagnose_adapter_names, diagnose_capabilities
from wizard_rules.kit.doctor.play_errors import ILLEGAL_BID, diagnose_play_error
from wizard_rules.kit.doctor.sheet_errors import iter_sample_sheets
from wizard_rules.kit.doctor.transport_errors import diagnose_transport_error
from wizard_rules.kit.doctor.trials import iter_trials
from wizard_rules.kit.execution.execute import execute_scenario
from wizard_rules.kit.execution.narrowing import narrow_session
from wizard_rules.kit.execution.planner import ScenarioPlanner
from wizard_rules.kit.execution.probes import ProbeSource
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.execution.sheet_runs import execute_sheet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import IllegalAnswers, Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.oracle.probes import attribute_violations_to_probes
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import DEAL_CAPABILITIES, can_play
from wizard_rules.kit.transport.engine import Engine, EngineFailure
from wizard_rules.kit.transport.factory import open_engine
from wizard_rules.rules.notation import parse_cards
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.state import Game

Printer = Callable[[str], None]

# These cover what an adapter translates: the extreme ranks, both special cards and a trump choice.
_SAMPLE_HANDS = ("AH 2C", "KH Wizard", "2H Jester", "TD 5C", "9S 6C", "8D 7C")
_TURNED_WIZARD, _TURNED_ORDINARY_CARD = parse_cards("Wizard 7S")
_HAND_SIZE = 2
"""The smallest hand size at which a trick winner leads another trick."""
_ROUND_COUNT = 3
"""The rounds after which a game is ended: enough for totals, a passing deal and a choice."""
_MAX_WHOLE_GAME_SECONDS = 10
"""A game is also played to its end, to check how it ends, only if that takes less than this."""
_WRAP_WIDTH = 96
"""The width of a paragraph, which fits 100 columns after indentation."""
# Hints for the violations that a wrongly declared or implemented capability can also cause.
_HINTS_BY_CAPABILITY_AND_CLAUSE = {
    ("refuse", "bid.range"): (
        "If the engine is not meant to check answers, do not declare `refuse`. If it ignores a "
        "wrong one, give `drive` its `state`."
    ),
    ("refuse", "protocol.refusal"): (
        "If the loop is the adapter's own, it must ask the same seat again."
    ),
    ("strays", "game.in-turn"): (
        "The adapter must hand a move over as the seat that it names. If the engine's moves name "
        "no seat, do not declare `strays`."
    ),
}


def diagnose_adapter(settings: Settings, print_text: Printer) -> bool:
    """Diagnose the adapter in `settings`, and report each step through `print_text`.

    Return whether the adapter has no problem and the engine has only known failures.
    """
    with closing(open_engine(settings)) as engine:
        diagnosis = _Diagnosis(engine, settings, print_text)
        problems = (
            diagnosis.check_handshake()
            or diagnosis.run_requests()
            or diagnosis.run_trials()
            or diagnosis.run_whole_games()
        )
    for problem in problems:
        print_text(_format_problem("PROBLEM", problem))
    if problems:
        print_text("\nMend that, then run `wizard-rules doctor` again.")
        return False
    return diagnosis.report_conclusion()


def _format_problem(label: str, problem: Problem) -> str:
    """Return `problem` as an indented paragraph under the heading `label`."""
    lines = [
        *textwrap.wrap(problem.summary, _WRAP_WIDTH),
        *(f"| {line}" for line in problem.details.splitlines()),
        *textwrap.wrap(problem.suggestion, _WRAP_WIDTH, break_on_hyphens=False),
    ]
    return f"\n{label}\n" + textwrap.indent("\n".join(lines), "    ")


class _IllegalBidPlanner(ScenarioPlanner):
    """A planner that sends its scenario's illegal bid even when the engine deals the cards."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        (self._first_plan,) = scenario.plans

    def plan_engine_deal(self, game: Game) -> Plan:
        plan = super().plan_engine_deal(game)
        return (
            replace(plan, illegal_answers=self._first_plan.illegal_answers)
            if plan.size == self._first_plan.size
            else plan
        )


class _Diagnosis:
    """One run of `doctor`: the handshake, a few requests, the trials and the conclusion."""

    def __init__(self, engine: Engine, settings: Settings, print_text: Printer) -> None:
        self._engine, self._settings, self._print_text = engine, settings, print_text
        self._is_hosted = settings.engine is not None
        self._checked_requests: list[CheckedRequest] = []
        self._whole_game_seconds = inf
        """The lowest estimate of a whole game's time, from the games that were ended early."""

    @cached_property
    def _session(self) -> Session:
        return Session.from_engine(self._engine, self._settings.house())

    def check_handshake(self) -> list[Problem]:
        """Perform the handshake, and return the problems with it or with the declarations."""
        engine, settings = self._engine, self._settings
        self._print_text(f'kit     {{"type":"hello","protocol":{m.PROTOCOL_VERSION}}}')
        try:
            reply = engine.perform_handshake()
        except EngineFailure as failure:
            violation = Violation((failure.clause,), mm.DuringHandshake(failure.mismatch))
            return [diagnose_transport_error([], violation, failure.log, self._is_hosted)]
        self._print_text("\n".join(format_conversation([reply])))
        problems = (
            [*diagnose_adapter_names(settings.folder, settings.engine)] if settings.engine else []
        )
        try:
            problems += diagnose_capabilities(engine.get_validated_hello(), self._is_hosted)
            if not problems and not any(self._iter_scenarios()):
                suggestion = (
                    "`trick_winner` is asked under classic, and `trick_credits` under jarvis."
                )
                problems.append(Problem("None of its abilities suits its rule sets.", suggestion))
        except WizardError as error:
            suggestion = "Reply as the protocol shows. `wizard-rules rules` lists the rule sets."
            problems.append(Problem(str(error), suggestion))
        if not problems:
            max_rounds = min(settings.max_rounds or _ROUND_COUNT, _ROUND_COUNT)
            self._session = narrow_session(self._session, replace(settings, max_rounds=max_rounds))
        return problems

    def run_whole_games(self) -> list[Problem]:
        """Repeat the games to their end if they are fast, and return at most one problem."""
        if self._whole_game_seconds == inf or self._settings.max_rounds:
            return []
        if self._whole_game_seconds > _MAX_WHOLE_GAME_SECONDS:
            self._print_text(
                f"\nEach game was ended after {_ROUND_COUNT} rounds, since a whole one would take "
                f"about {self._whole_game_seconds:.0f} s.\nFor a short check, add --effort quick "
                f"--players {self._session.player_counts[0]} --max-rounds {_ROUND_COUNT}."
            )
            return []
        self._session = evolve(self._session, max_round_count=None)
        return self.run_requests(m.PlayGame)

    def run_requests(self, request_type: type[m.Request] = m.Request) -> list[Problem]:
        """Run the sample requests of `request_type`, and return at most one problem.

        Execution stops at the first problem, because the results after it are unreliable.
        """
        for scenario in self._iter_scenarios():
            if not isinstance(scenario.request, request_type):
                continue
            checked_request = self._run_scenario(scenario)
            problem = diagnose_play_error(checked_request)
            if (
                problem
                or not self._checked_requests
                or not isinstance(scenario.request, m.PlayGame)
            ):
                lines = format_conversation(
                    checked_request.record, should_show_end=problem is not None
                )
                self._print_text("\n".join(lines))
            self._checked_requests.append(checked_request)
            if problem:
                return [problem]
        return []

    def run_trials(self) -> list[Problem]:
        """Repeat the first request for each trial, and return at most one problem."""
        scenario, baseline = next(self._iter_scenarios()), self._checked_requests[0]
        for trial in iter_trials(self._session) if isinstance(scenario.request, m.PlayGame) else ():
            checked_request = self._run_scenario(scenario, trial.probes, trial.should_show)
            self._print_text("\n".join(format_trial_excerpt(checked_request.record)))
            if problem := trial.diagnose(checked_request):
                return [problem]
            attributed_violations = attribute_violations_to_probes(
                checked_request.violations, baseline.violations
            )
            self._checked_requests.append(evolve(checked_request, violations=attributed_violations))
        return []

    def _run_scenario(
        self, scenario: Scenario, probes: ProbeSource | None = None, should_show: bool = False
    ) -> CheckedRequest:
        """Execute `scenario` with `probes`, and request `shown` messages if `should_show`."""
        session, planner = self._session, None
        rules = parse_rules(scenario.request.rules, session.house_rules)
        if isinstance(scenario.request, m.PlayGame):
            scenario = replace(scenario, request=replace(scenario.request, show=should_show))
            planner = _IllegalBidPlanner(scenario)
        with suppress(EngineFailure):  # the request fails in the same way, and is diagnosed
            session.engine.perform_handshake()  # so that a restart is not timed
        start_time = monotonic()
        if isinstance(scenario.request, m.ScoreSheet):
            result = execute_sheet(session, scenario.request, rules, ClauseCounts())
        else:
            result = execute_scenario(session, scenario, rules, planner=planner, probes=probes)
        log, order_error = session.engine.log, result.transcript.first_order_error
        if result.is_truncated:
            hand_sizes = rules.hand_sizes(result.transcript.player_count)
            played_fraction = sum(hand_sizes[: session.max_round_count]) / sum(hand_sizes)
            estimate = (monotonic() - start_time) / played_fraction
            self._whole_game_seconds = min(self._whole_game_seconds, estimate)
            session.engine.close()  # an abort may have left state behind
        return CheckedRequest(
            result.record, result.violations, rules, log, self._is_hosted, order_error
        )

    def _iter_scenarios(self) -> Iterator[Scenario]:
        """Yield one scenario for each deal capability and single question that is declared."""
        session = self._session
        rule_sets = session.select_rule_sets(self._settings.rules)
        player_count = min(session.player_counts or PLAYER_COUNTS)
        if can_play(session.capabilities):
            for capability in reversed(DEAL_CAPABILITIES):
                if capability in session.capabilities:
                    is_single_round = "play_round" in session.capabilities
                    is_kit_dealing = capability == "kit_deals"
                    yield _build_round_scenario(
                        *next(iter(rule_sets.items())),
                        player_count,
                        is_single_round,
                        is_kit_dealing,
                    )
        for question in _iter_questions(rule_sets, player_count):
            if m.get_type_name(question) in session.capabilities:
                yield Scenario(question)
        if "score_sheet" in session.capabilities:
            yield from map(Scenario, iter_sample_sheets(session, *next(iter(rule_sets.items()))))

    def report_conclusion(self) -> bool:
        """Print the engine's violations and the suggested additions to a working adapter.

        Return whether every violation is a known failure.
        """
        print_text, session = self._print_text, self._session
        is_passing = True
        for (clause, is_known), violation in self._collect_first_violations().items():
            is_passing &= is_known
            details = "\n".join(f"{name}: {value}" for name, value in violation.detail_rows)
            label = "KNOWN FAILURE" if is_known else "RULE FAULT"
            hint = " ".join(
                _HINTS_BY_CAPABILITY_AND_CLAUSE[capability, clause]
                for capability in session.capabilities
                if (capability, clause) in _HINTS_BY_CAPABILITY_AND_CLAUSE
            )
            print_text(
                _format_problem(f"{label} {clause}", Problem(violation.summary, hint, details))
            )
        if suggestions := suggest_additions(
            session.capabilities, session.interludes, self._checked_requests
        ):
            column_width = max(map(len, suggestions))
            print_text("\nMore could be checked with these, if the engine has them:")
            print_text(
                "\n".join(
                    f"    {name:<{column_width}}   {benefit}"
                    for name, benefit in suggestions.items()
                )
            )
        if unimplemented_names := [
            f"`{m.get_type_name(request.record[0])}`"
            for request in self._checked_requests
            if m.is_unimplemented(request.record)
        ]:
            print_text(f"\nNot implemented yet: {', '.join(unimplemented_names)}.")
        name = session.name.replace("\n", " ")
        if is_passing:
            print_text(f"\nThe adapter works{name and ': '}{name}. Next, run `wizard-rules check`.")
        else:
            print_text(
                "\nThe messages are in order, so this is a fault in the engine's rules and not in "
                "the adapter,\nprovided that it passes on the engine's own seats, ranks and "
                "figures. Run `wizard-rules check`."
            )
        return is_passing

    def _collect_first_violations(self) -> dict[tuple[str, bool], Violation]:
        """Return the first violation for each likeliest clause and known-failure status."""
        first_violations: dict[tuple[str, bool], Violation] = {}
        for checked_request in self._checked_requests:
            for violation in checked_request.violations:
                features = extract_violation_features(violation, checked_request.record)
                is_known = find_known_failures(
                    self._settings.known_failures_by_clause, violation, features
                )
                first_violations.setdefault(
                    (violation.candidate_clauses[0], bool(is_known)), violation
                )
        return first_violations


def _build_round_scenario(
    rules: RuleSet, rules_text: str, player_count: int, is_single_round: bool, is_kit_dealing: bool
) -> Scenario:
    """Return a scenario of one small round, or of a game if `is_single_round` is false."""
    request = m.PlayGame(
        rules=rules_text, players=player_count, deals="kit" if is_kit_dealing else "engine", seed=1
    )
    hand_size = _HAND_SIZE if is_single_round else rules.hand_sizes(player_count)[0]
    if is_single_round:
        request = m.PlayRound(
            rules=rules_text, players=player_count, deals=request.deals, seed=1, size=hand_size
        )
    hands = tuple(parse_cards(hand)[:hand_size] for hand in _SAMPLE_HANDS[:player_count])
    bids = (1, *[0] * (player_count - 1))
    return Scenario(
        request,
        (Plan(hands, _TURNED_WIZARD, "S", bids, (IllegalAnswers("bid", 0, 0, (ILLEGAL_BID,)),)),),
    )


def _iter_questions(rule_sets: dict[RuleSet, str], player_count: int) -> Iterator[m.SingleQuestion]:
    """Yield one question of each type that applies to `rule_sets`, for `player_count` players."""
    rules_text_by_one_winner = {
        rule_set.variant.one_winner: rule_sets[rule_set] for rule_set in reversed(rule_sets)
    }
    turned = _TURNED_ORDINARY_CARD
    # The last card wins, so a position counted from 1 is out of range.
    trick = parse_cards("3H 4H 5H 6H KH AH")[-player_count:]
    if rules_text := rules_text_by_one_winner.get(True):
        yield m.TrickWinner(rules=rules_text, cards=trick, trump="S", turned=turned)
    if rules_text := rules_text_by_one_winner.get(False):
        yield m.TrickCredits(rules=rules_text, cards=trick, turned=turned)
    first_rule_set, rules_text = next(iter(rule_sets.items()))
    yield m.LegalCards(
        rules=rules_text,
        players=player_count,
        hand=parse_cards("TH 2C Wizard"),
        trick=trick[:1],
        trump=first_rule_set.trump_options(turned)[0],
        turned=turned,
    )
    yield m.Score(rules=rules_text, bid=2, credits=2)
