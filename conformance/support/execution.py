"""Executes drawn examples on the engine, through the kit."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from operator import add
from typing import Any

from attrs import Factory, define, evolve
from msgspec import UNSET
from msgspec.structs import replace

from conformance.support.extraction import EXTRACTORS, RecordedRound
from conformance.support.observations import (
    Observation,
    ObservedGame,
    ObservedPairedRun,
    ObservedRequest,
    ObservedScore,
    ObservedStray,
    ObservedTrick,
    ObservedTurn,
)
from conformance.support.strategies import EXACT_BID, OFF_BY_ONE_BID, DrawnExample, DrawnRound
from wizard_rules import WIZARD, Card, Game, RuleSet
from wizard_rules.kit.execution.execute import ExecutionResult, ask_questions, execute_scenario
from wizard_rules.kit.execution.paired_runs import run_paired
from wizard_rules.kit.execution.planner import ScenarioPlanner
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.execution.truncated_play import find_max_hand_size
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.conditions import Features
from wizard_rules.kit.model.escaping import escape_unprintable
from wizard_rules.kit.model.plan import HiddenChange, IllegalAnswers, Plan, PlannedProbe
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES, Violation
from wizard_rules.kit.oracle.deals import select_untestable_clauses
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.notation import format_moves
from wizard_rules.rules.seats import rotate_to_seat

_MAX_PROBED_TRICK_COUNT = 3
"""Only this many tricks of a round get illegal answers and probes, which bounds its messages."""
_MAX_PROBED_CARD_COUNT = 3
"""The number of cards from a seat's own hand that are tried as illegal answers in one turn."""
_MAX_DIFFERENCE_COUNT = 3
"""The number of differences of a paired run that a failure shows."""


@define
class OracleViolation:
    """A violation that the kit's oracle detected.

    It never decides a property, and only distinguishes new failures from known failures.
    """

    violation: Violation
    features: Features = Factory(list)

    @property
    def clause(self) -> str:
        """The id of the most likely violated clause."""
        return self.violation.candidate_clauses[0]


def attach_features(violations: Iterable[Violation], record: m.Record) -> list[OracleViolation]:
    """Return `violations`, each with the features that are extracted from `record`."""
    return [
        OracleViolation(violation, extract_violation_features(violation, record))
        for violation in violations
    ]


@define
class ObservationGroup:
    """The observations and the violations from one round or from one single question."""

    violations: list[OracleViolation]
    observations: list[Observation]
    description: str
    untestable_clauses: frozenset[str] = frozenset()
    """The clauses that require a dealer or a turned card that the engine did not report."""


@define
class ExampleResult:
    """The result of executing one example on the engine."""

    groups: list[ObservationGroup]
    protocol_errors: list[tuple[OracleViolation, str]]
    """Each crash, hang or malformed message, with its description."""


# Conversion of a drawn round to a `Plan`.


def _compute_expected_credits(rules: RuleSet, drawn: DrawnRound) -> list[int]:
    """Return the credits that `rules` give each hand of `drawn`, which an exact bid equals."""
    player_count, hands = len(drawn.hands), [list(hand) for hand in drawn.hands]
    total_credits, leader = [0] * player_count, 0
    for trick_index in range(len(hands[0])):
        trick: tuple[Card, ...] = ()
        for seat_offset in rotate_to_seat(leader, range(player_count)):
            hand = tuple(hands[seat_offset])
            legal_cards = rules.legal_cards(player_count, hand, trick, drawn.trump, drawn.turned)
            candidates = rotate_to_seat(trick_index, drawn.hands[seat_offset])
            card = next(candidate for candidate in candidates if candidate in legal_cards)
            hands[seat_offset].remove(card)
            trick += (card,)
        credits = rotate_to_seat(-leader, rules.trick_credits(trick, drawn.trump, drawn.turned))
        total_credits = list(map(add, total_credits, credits, strict=True))
        leader = rules.next_leader(leader, credits)
    return total_credits


def _resolve_bids(rules: RuleSet, drawn: DrawnRound) -> tuple[int, ...]:
    """Return the bids of `drawn`, with `EXACT_BID` and `OFF_BY_ONE_BID` converted to numbers."""
    if not {EXACT_BID, OFF_BY_ONE_BID} & set(drawn.bids):
        return tuple(map(int, drawn.bids))
    return tuple(
        credits if bid == EXACT_BID else abs(credits - 1) if bid == OFF_BY_ONE_BID else int(bid)
        for bid, credits in zip(drawn.bids, _compute_expected_credits(rules, drawn), strict=True)
    )


def _generate_illegal_answers(drawn: DrawnRound, bids: Sequence[int], probes: str) -> Iterator[Any]:
    """Yield candidate illegal answers for `drawn`, of the kinds that `probes` lists.

    The kit sends a candidate only if it is illegal in its turn and the engine declares `refuse`.
    """
    size = len(drawn.hands[0])
    if "trump" in probes:
        yield IllegalAnswers("trump", 0, 0, ("X", "Wizard"))
    for seat_offset, hand in enumerate(drawn.hands):
        if "bids" in probes:
            balancing_bid = size - sum(bids) + bids[seat_offset]
            out_of_range_bids = (-1, 0.5, 99, size + 1, size + min(size, 3) + 1, 2 * size + 1)
            is_probed_seat = seat_offset == bids[0] % len(bids)
            values = (balancing_bid, *out_of_range_bids * is_probed_seat)
            yield IllegalAnswers("bid", seat_offset, 0, values)
        for trick_index in range(min(size, _MAX_PROBED_TRICK_COUNT)):
            own_cards = hand[trick_index : trick_index + _MAX_PROBED_CARD_COUNT]
            cards = own_cards * ("own-cards" in probes)
            if "other-cards" in probes:
                cards += (drawn.hands[seat_offset - 1][-1], drawn.turned or WIZARD, WIZARD, hand[0])
            if cards:
                yield IllegalAnswers("card", seat_offset, trick_index, cards)


def _generate_probes(
    drawn: DrawnRound, probes: str, interludes: Sequence[str]
) -> Iterator[PlannedProbe]:
    """Yield the strays and the `interludes` for `drawn`, if `probes` lists them.

    The kit sends a stray only if it is out of turn at its injection point.
    """
    player_count, size = len(drawn.hands), len(drawn.hands[0])
    seat_offsets, trick_indices = range(player_count), range(min(size, _MAX_PROBED_TRICK_COUNT))
    injection_points = [
        ("trump", 0, 0),
        *(("bid", offset, 0) for offset in seat_offsets),
        *(("card", offset, index) for index in trick_indices for offset in seat_offsets),
        *(("trick", 0, index) for index in trick_indices),
        ("scored", 0, 0),
    ]
    for point_index, injection_point in enumerate(injection_points):
        if "interludes" in probes:
            for name in interludes:
                yield PlannedProbe(*injection_point, point_index % player_count, None, name)
        move_kinds: Any = ("trump", "bid", "card") * ("strays" in probes)
        stray_offsets = {0, (point_index + drawn.hands[0][0].rank) % player_count}
        for move_kind, seat_offset in product(move_kinds, stray_offsets):
            yield PlannedProbe(*injection_point, seat_offset, move_kind, 0)


def _build_plan(rules: RuleSet, drawn: DrawnRound, probes: str) -> Plan:
    """Return the plan that plays `drawn`, with the illegal answers that `probes` lists."""
    bids = _resolve_bids(rules, drawn)
    illegal_answers = tuple(_generate_illegal_answers(drawn, bids, probes))
    return Plan(drawn.hands, drawn.turned, drawn.trump or "C", bids, illegal_answers)


class _DrawnPlanner(ScenarioPlanner):
    """A planner that follows the drawn moves as far as the engine's own deal allows."""

    def __init__(self, scenario: Scenario, drawn: DrawnExample, probes: str) -> None:
        super().__init__(scenario)
        self._drawn_example, self._probe_kinds = drawn, probes

    def plan_engine_deal(self, game: Game) -> Plan:
        """Return a plan for the hands in `game`, based on the drawn round of the same size."""
        default_plan, round_state = super().plan_engine_deal(game), game.round
        size, drawn_rounds = round_state.size, self._drawn_example.rounds
        drawn_round = next((drawn for drawn in drawn_rounds if len(drawn.hands[0]) == size), None)
        if not drawn_round or {len(hand) for hand in default_plan.hands} != {size}:
            return default_plan
        hands = tuple(
            tuple(sorted(hand, key=lambda card: (*drawn_hand, card).index(card)))
            for hand, drawn_hand in zip(default_plan.hands, drawn_round.hands, strict=True)
        )
        actual_round = evolve(
            drawn_round, hands=hands, turned=round_state.turned, trump=round_state.trump
        )
        return _build_plan(self._drawn_example.rules, actual_round, self._probe_kinds)


def play_example(
    session: Session, rules_text: str, drawn: DrawnExample, observation_type: type, probes: str
) -> ExampleResult:
    """Play `drawn` on the engine of `session`, and return the observations of `observation_type`.

    `probes` lists what to send in addition to the drawn moves: `strays`, `interludes`, or illegal
    `trump`, `bids`, `own-cards` or `other-cards`. For a paired run, it names the hidden value.
    """
    rules, drawn_rounds = drawn.rules, drawn.rounds
    if session.max_round_count:
        max_hand_size = find_max_hand_size(rules, drawn.player_count, session.max_round_count)
        allowed_rounds = [item for item in drawn_rounds if len(item.hands[0]) <= max_hand_size]
        drawn_rounds = tuple(allowed_rounds[: session.max_round_count])
        if not drawn_rounds:
            return ExampleResult([], [])
    request_fields: Any = {
        "rules": rules_text,
        "players": drawn.player_count,
        "deals": "engine" if drawn.own_deals else "kit",
        "seed": drawn.seed,
    }
    size = len(drawn.rounds[0].hands[0])
    request = (
        m.PlayGame(**request_fields) if drawn.is_game else m.PlayRound(**request_fields, size=size)
    )
    plans = (
        replace(
            _build_plan(rules, drawn_round, probes),
            probes=tuple(_generate_probes(drawn_round, probes, session.interludes)),
        )
        for drawn_round in drawn_rounds
    )
    scenario = Scenario(replace(request, show=observation_type is ObservedPairedRun), tuple(plans))
    planner = _DrawnPlanner(scenario, drawn, probes)
    result = execute_scenario(session, scenario, rules, planner=planner)
    record, violations = result.record, result.violations
    protocol_errors = find_protocol_errors(violations, record)
    if observation_type is ObservedStray:
        turn_violations = attach_features(
            (
                violation
                for violation in violations
                if "game.in-turn" in violation.candidate_clauses
            ),
            record,
        )
        strays = list(_extract_strays(rules, record))
        group = ObservationGroup(turn_violations, strays, "its request")
        return ExampleResult([group], protocol_errors)
    if observation_type is ObservedPairedRun:
        groups = list(_observe_paired_run(session, scenario, result, probes))
        return ExampleResult(groups, protocol_errors)

    deals = [message for message in record if isinstance(message, m.Dealt)]
    if observation_type is ObservedRequest:
        outcome = ObservedRequest(
            rules=rules,
            players=drawn.player_count,
            hands_dealt=[len(deal.hands) for deal in deals],
            breaches={error.clause: description for error, description in protocol_errors},
        )
        errors = [error for error, _ in protocol_errors]
        return ExampleResult(
            [ObservationGroup(errors, [outcome], f"`{m.get_type_name(request)}`")], []
        )

    groups = []
    totals: Any = (0,) * drawn.player_count
    for log, next_log in pairwise([*result.transcript.rounds, None]):
        end_index = next_log.start_index if next_log else len(record)
        messages = record[log.start_index : end_index]
        recorded = RecordedRound(rules, log, messages, totals, session.can_refuse)
        totals = recorded.totals_after
        is_readable = log.is_turned_card_known or (
            log.dealt.trump is not UNSET and rules.variant.has_trump
        )
        if observation_type in EXTRACTORS and is_readable and (log.scored or not protocol_errors):
            round_violations = (
                violation
                for violation in violations
                if log.start_index <= violation.message_index < end_index
            )
            groups.append(
                ObservationGroup(
                    attach_features(round_violations, record),
                    list(EXTRACTORS[observation_type](recorded)),
                    _describe_round(log),
                    select_untestable_clauses(
                        log.dealt.dealer is not None, log.is_turned_card_known
                    ),
                )
            )
    is_whole_game = drawn.is_game and not (protocol_errors or result.is_truncated)
    if observation_type is ObservedGame and is_whole_game:
        game_over = next((message for message in record[-2:] if isinstance(message, m.Over)), None)
        game = ObservedGame(
            rules=rules,
            players=drawn.player_count,
            totals=totals if game_over else None,
            sizes=[max(map(len, deal.hands), default=0) for deal in deals],
            dealers=[deal.dealer for deal in deals],
            cards_dealt=[list(sum(deal.hands, ())) for deal in deals],
            winners=list(game_over.winners) if game_over else None,
        )
        untestable_clauses = select_untestable_clauses(
            all(deal.dealer is not None for deal in deals), True
        )
        game_violations = attach_features(violations, record)
        groups.append(ObservationGroup(game_violations, [game], "a whole game", untestable_clauses))
    return ExampleResult(groups, protocol_errors)


def _extract_strays(rules: RuleSet, record: m.Record) -> Iterator[Observation]:
    """Yield each out-of-turn move in `record`, unless the engine responded with an error."""
    for question, move, response in zip(record, record[1:], record[2:], strict=False):
        if type(move) is m.SeatMove and type(response) is not m.Error:
            yield ObservedStray(
                rules=rules,
                sent=(move.seat, move.kind),
                value=move.value,
                asked=(getattr(question, "seat", None), m.get_type_name(question)),
                next=m.get_type_name(response),
            )


def _observe_paired_run(
    session: Session, scenario: Scenario, baseline: ExecutionResult, hidden_kind: Any
) -> Iterator[ObservationGroup]:
    """Replay the first round of `baseline` with the `hidden_kind` values changed, and compare.

    The seed of `scenario` selects the seat from which the values are hidden.
    """
    rules, request = baseline.transcript.rules, scenario.request
    for log in baseline.transcript.rounds[:1]:
        change = HiddenChange(hidden_kind, (request.seed or 0) % log.players)
        if paired_run := run_paired(session, scenario, baseline, log, change, ClauseCounts()):
            descriptions = [
                f"{difference.path_text} is {difference.original_value!r}, "
                f"then {difference.changed_value!r}"
                for difference in paired_run.differences[:_MAX_DIFFERENCE_COUNT]
            ]
            observation = ObservedPairedRun(
                rules=rules,
                size=log.size,
                seat=paired_run.seat,
                changed=hidden_kind,
                differences=descriptions,
            )
            violations = attach_features(paired_run.violations, paired_run.record)
            yield ObservationGroup(violations, [observation], _describe_round(log))


def _describe_round(log: RoundLog) -> str:
    """Return the dealer, the hands and the turned card of `log`, for a failure message."""
    hands = " / ".join(map(format_moves, log.dealt.hands))
    return f"the round with dealer {log.dealt.dealer}, hands {hands}, turned {log.turned}"


def find_protocol_errors(
    violations: Sequence[Violation], record: m.Record
) -> list[tuple[OracleViolation, str]]:
    """Return the `violations` that abort a request, each with its description."""
    return [
        (
            OracleViolation(violation, extract_violation_features(violation, record)),
            escape_unprintable(
                violation.summary
                + (f"\nIts last output:\n{violation.log}" if violation.log else "")
            ),
        )
        for violation in violations
        if REQUEST_ABORTING_CLAUSES.intersection(violation.candidate_clauses)
    ]


# Single questions.


def _generate_questions(
    rules_text: str, rules: RuleSet, drawn: DrawnRound, observation_type: type
) -> Iterator[Any]:
    """Yield the questions for `observation_type` about the first trick or the bids of `drawn`."""
    trick, player_count = tuple(hand[0] for hand in drawn.hands), len(drawn.hands)
    context: Any = {"rules": rules_text, "turned": drawn.turned}
    if observation_type is ObservedTurn:
        for seat_offset, hand in enumerate(drawn.hands):
            yield m.LegalCards(
                **context,
                trump=drawn.trump,
                players=player_count,
                hand=hand,
                trick=trick[:seat_offset],
            )
    elif observation_type is ObservedTrick and rules.variant.one_winner:
        yield m.TrickWinner(**context, trump=drawn.trump, cards=trick)
    elif observation_type is ObservedTrick:
        yield m.TrickCredits(**context, cards=trick)
    elif observation_type is ObservedScore:
        bids = _resolve_bids(rules, drawn)
        for bid, credits in [*pairwise(bids), (max(bids), max(bids))]:
            yield m.Score(rules=rules_text, bid=bid, credits=credits)


def _parse_answer(rules: RuleSet, question: Any, answer: Any) -> Observation:
    """Return the observation that the engine's `answer` to `question` represents."""
    if isinstance(question, m.Score):
        return ObservedScore(rules=rules, bid=question.bid, credits=question.credits, points=answer)
    context = {"rules": rules, "turned": question.turned, "trump": getattr(question, "trump", None)}
    if isinstance(question, m.LegalCards):
        allowed, hand = set(map(Card, answer)), question.hand
        return ObservedTurn(
            **context,
            trick=question.trick,
            hand=hand,
            allowed=allowed,
            forbidden=set(hand) - allowed,
        )
    if isinstance(question, m.TrickWinner):
        answer = [int(position == answer) for position in range(len(question.cards))]
    return ObservedTrick(**context, cards=question.cards, credits=tuple(answer))


def query_example(
    session: Session, rules_text: str, drawn: DrawnExample, observation_type: type
) -> ExampleResult:
    """Ask the single questions about `drawn` that yield `observation_type`, where supported."""
    questions = [
        question
        for drawn_round in drawn.rounds
        for question in _generate_questions(rules_text, drawn.rules, drawn_round, observation_type)
        if m.get_type_name(question) in session.capabilities
    ]
    groups, protocol_errors = [], []
    for (question, reply), violation in (
        ask_questions(session, questions, drawn.rules) if questions else ()
    ):
        violations, record = [violation] if violation else [], [question, reply]
        if errors := find_protocol_errors(violations, record):
            protocol_errors += errors
        elif not m.is_unimplemented(record):
            observation = _parse_answer(drawn.rules, question, reply.value)
            oracle_violations = attach_features(violations, record)
            groups.append(ObservationGroup(oracle_violations, [observation], "a single question"))
    return ExampleResult(groups, protocol_errors)
