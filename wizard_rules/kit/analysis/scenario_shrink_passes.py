"""Derives from a case the scenarios that the shrinker executes."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile

from attrs import define, field
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.question_shrink_passes import iter_simpler_questions
from wizard_rules.kit.analysis.sheet_shrink_passes import iter_simpler_sheets
from wizard_rules.kit.analysis.shrink_passes import (
    DEAL_PRESERVING_PASSES,
    PLAN_PASSES,
    FailureContext,
    PlanPass,
    ensure_turned_card,
    isolate_failing_trick,
    remove_probes,
    select_tricks,
)
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.execution.plan_extraction import extract_plans
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import Transcript
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.oracle.sheet_records import truncate_sheet_record
from wizard_rules.kit.protocol import messages as m

_MIN_RESEEDED_HAND_SIZE = 3
"""A case with smaller hands is already small enough that other seeds are not worth their cost."""
_RESEEDED_SCENARIO_COUNT = 2
"""Scenarios that are tried with other seeds. Each costs one execution for every seat."""


def has_unplanned_turn(case: Case) -> bool:
    """Return whether `case` ends in a choice of trump on the engine's own cards, before `dealt`.

    That round's cards are unknown, so no plan holds the kit's answers and probes in that turn.
    """
    final_messages = takewhile(lambda message: type(message) is not m.Dealt, reversed(case.record))
    message_types = set(map(type, final_messages))
    return m.AskTrump in message_types and m.AskDeal not in message_types


@define
class ScenarioPasses:
    """The shrink passes for an engine with `player_counts` and `capabilities`, under `rules`."""

    rules: RuleSet
    player_counts: Sequence[int]
    capabilities: Container[str]
    keeps_previous_round: bool = False
    """Whether a smaller round in a game is preceded by the end of the case's previous round."""
    _cached_transcript: tuple[Case, Transcript] | None = field(default=None, init=False)

    @property
    def play_passes(self) -> list[Callable[[Case, Scenario], Iterator[Scenario]]]:
        """The passes for a game or a round, in order. Each takes a case and its scenario."""
        plan_passes = (partial(self.apply_plan_pass, plan_pass) for plan_pass in PLAN_PASSES)
        return [self.reduce_probe_count, self.reduce_player_count, *plan_passes, self.vary_seed]

    def build_full_scenario(self, case: Case) -> Scenario:
        """Return the scenario with the original request and every round of `case`."""
        return Scenario(case.record[0], self._extract_plans(case))  # type: ignore[arg-type]

    def iter_reproductions(self, case: Case) -> Iterator[Scenario]:
        """Yield the scenarios that may reproduce `case`, the cheapest first."""
        request = case.record[0]
        if isinstance(request, m.SingleQuestion):
            yield Scenario(request)
            return
        assert isinstance(request, m.PlayGame)
        plans, requests = self._extract_plans(case), [request]
        if "kit_deals" in self.capabilities:
            requests.insert(0, replace(request, deals="kit"))
            if "play_round" in self.capabilities and plans:
                for seed in (request.seed, *range(request.players)):  # a seed may pick the dealer
                    round_request = m.PlayRound(
                        rules=request.rules,
                        players=request.players,
                        deals="kit",
                        seed=seed,
                        size=plans[-1].size,
                        show=request.show,
                    )
                    yield Scenario(round_request, plans[-1:])
        for game_request in requests:
            yield Scenario(game_request, plans[-1:])
            yield Scenario(game_request, plans)

    def simplify_question(self, case: Case) -> Iterator[Scenario]:
        """Yield the simpler variants of the single question of `case`."""
        question = truncate_sheet_record(case.record, case.violation.entry_count)[0]
        assert isinstance(question, m.Request)
        if isinstance(question, m.ScoreSheet):
            sheets = iter_simpler_sheets(
                question, self.rules, self.player_counts, self.capabilities
            )
            return map(Scenario, chain([question], sheets))
        variants = iter_simpler_questions(question, self.rules, self.player_counts)
        return map(Scenario, variants)  # type: ignore[arg-type]

    def reduce_probe_count(self, case: Case, scenario: Scenario) -> Iterator[Scenario]:
        """Yield `scenario` with subsets of the probes that were sent in `case`."""
        if any(plan.probes for plan in scenario.plans):
            plans = self._extract_plans(case)[-len(scenario.plans) :]
            yield from (replace(scenario, plans=reduced) for reduced in remove_probes(plans))

    def reduce_player_count(self, case: Case, _: Scenario) -> Iterator[Scenario]:
        """Yield the game of `case` with the fewest players, if its fault may not need its cards."""
        request = case.record[0]
        is_card_independent = case.violation.topic in ("other", "score", "trump")
        if type(request) is m.PlayGame and request.deals == "kit" and is_card_independent:
            lower_counts = [count for count in self.player_counts if count < request.players]
            yield from (Scenario(replace(request, players=count)) for count in lower_counts[:1])

    def vary_seed(self, case: Case, scenario: Scenario) -> Iterator[Scenario]:
        """Yield smaller versions of `scenario` with other seeds, which may pick other dealers."""
        if case.hand_size < _MIN_RESEEDED_HAND_SIZE:
            return
        variants = self.apply_plan_pass(isolate_failing_trick, case, scenario)
        for variant in islice(variants, _RESEEDED_SCENARIO_COUNT):
            assert isinstance(variant.request, m.PlayGame)
            for seed in range(variant.request.players):
                yield replace(variant, request=replace(variant.request, seed=seed))

    def apply_plan_pass(
        self, plan_pass: PlanPass, case: Case, scenario: Scenario
    ) -> Iterator[Scenario]:
        """Yield a scenario for each plan that `plan_pass` derives from the last round of `case`."""
        request, plans = case.record[0], self._extract_plans(case)
        assert isinstance(request, m.PlayGame)
        is_applicable = request.deals == "kit" or plan_pass in DEAL_PRESERVING_PASSES
        if not (plans and case.violation.table_state and is_applicable):
            return
        failure = self._locate_failure(case, request.players, len(plans))
        for reduced_plan in plan_pass(plans[-1], failure):
            for plan in ensure_turned_card(reduced_plan):
                player_count = len(plan.hands)
                if isinstance(request, m.PlayRound):
                    yield Scenario(replace(request, players=player_count, size=plan.size), (plan,))
                elif plan.size in self.rules.hand_sizes(player_count):
                    earlier_plans = [
                        earlier
                        for earlier in (plans[:-1] if len(scenario.plans) > 1 else ())
                        if len(earlier.hands) == player_count and earlier.size < plan.size
                    ]
                    if self.keeps_previous_round:
                        earlier_plans = self._shorten_previous_round(plans, plan)
                    yield Scenario(replace(request, players=player_count), (*earlier_plans, plan))

    def _shorten_previous_round(self, plans: Sequence[Plan], plan: Plan) -> list[Plan]:
        """Return the last tricks of `plans[-2]` as the round before `plan`, if they can be that."""
        hand_sizes = self.rules.hand_sizes(len(plan.hands))
        return [
            select_tricks(previous, range(previous.size - hand_size, previous.size), ())
            for previous in plans[-2:-1]
            for hand_size in hand_sizes[: hand_sizes.index(plan.size)][-1:]
            if len(previous.hands) == len(plan.hands) and hand_size <= previous.size
        ]

    def _locate_failure(self, case: Case, player_count: int, plan_count: int) -> FailureContext:
        """Return the context of the violation of `case`, with seats counted as in a plan."""
        table_state, rounds = case.violation.table_state, self._get_transcript(case).rounds
        assert table_state
        first_seat = rounds[-1].first_player if rounds else 0
        turns = rounds[-1].card_turns if len(rounds) >= plan_count else []
        leader_offsets = [(turn.seat - first_seat) % player_count for turn in turns[::player_count]]
        seat_offset = ((table_state.seat or 0) - first_seat) % player_count
        return FailureContext(
            case.violation, table_state, seat_offset, leader_offsets, self.player_counts
        )

    def _extract_plans(self, case: Case) -> tuple[Plan, ...]:
        return extract_plans(self._get_transcript(case)) if case.is_from_play else ()

    def _get_transcript(self, case: Case) -> Transcript:
        if not self._cached_transcript or self._cached_transcript[0] is not case:
            self._cached_transcript = case, transcribe_record(case.record, self.rules)
        return self._cached_transcript[1]
