"""Plans random moves for the engine's own deals, so that no move depends on a card's rank."""

from collections.abc import Sequence
from random import Random
from typing import Any

from msgspec.structs import replace

from wizard_rules.kit.execution.planner import ScenarioPlanner
from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.rules.deck import SUITS, Hand, Suit
from wizard_rules.rules.state import Game


class RandomPlanner(ScenarioPlanner):
    """The planner of `scenario`, which has no plans. `probes` chooses its illegal answers."""

    def __init__(self, scenario: Scenario, rng: Random, probes: ViewProbes) -> None:
        super().__init__(scenario)
        self._rng, self._probes = rng, probes

    def choose_trump(self) -> Suit:
        return self._rng.choice(SUITS)

    def plan_engine_deal(self, game: Game) -> Plan:
        plan, rng = super().plan_engine_deal(game), self._rng
        return replace(
            plan,
            hands=tuple(tuple(rng.sample(hand, len(hand))) for hand in plan.hands),
            bids=tuple(rng.randrange(2) for _ in plan.hands),
        )

    def choose_illegal_answers(
        self, plan: Plan | None, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        return self._probes.choose_illegal_answers(game)
