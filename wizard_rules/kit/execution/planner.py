"""Defines the planner interface, and the planner that replays a scenario."""

from collections.abc import Sequence
from typing import Any, Protocol

from msgspec.structs import replace

from wizard_rules.kit.execution.plan_extraction import locate_turn
from wizard_rules.kit.model.plan import Plan, select_plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.oracle.deals import has_same_hands
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.rules.dealing import deal_from, shuffled_deck
from wizard_rules.rules.deck import Card, Hand, Suit
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.state import Game


class Planner(Protocol):
    """Chooses the kit's deals and moves during one request."""

    is_deal_followed: bool
    """Whether the engine dealt the cards that the planner intended."""

    def plan_kit_deal(self, oracle: Oracle, dealer: int, hand_size: int) -> Plan:
        """Return the plan for a round of `hand_size` cards that the kit deals for `dealer`."""

    def choose_trump(self) -> Suit:
        """Return the dealer's trump choice for an engine deal whose cards are not known yet."""

    def plan_engine_deal(self, game: Game) -> Plan:
        """Return the plan for a round with the cards that the engine dealt in `game`."""

    def choose_illegal_answers(
        self, plan: Plan | None, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        """Return the illegal answers to send first in `game`, which is None for trump."""

    def on_round_end(self, log: RoundLog, oracle: Oracle) -> None:
        """Handle the end of the round `log`."""


class ScenarioPlanner:
    """A planner that follows the plans of a scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self._plans = scenario.plans
        self._last_plan = scenario.plans[-1] if scenario.plans else None
        self.is_deal_followed = not scenario.plans
        """Whether the last planned round was dealt as planned."""

    def plan_kit_deal(self, oracle: Oracle, dealer: int, hand_size: int) -> Plan:
        if plan := select_plan(self._plans, [*(log.size for log in oracle.rounds), hand_size]):
            self.is_deal_followed |= plan is self._last_plan
            return plan
        deal = deal_from(shuffled_deck(0, hand_size), oracle.player_count, dealer, hand_size)
        return Plan(deal.hands, deal.turned, "C", (0,) * oracle.player_count)

    def choose_trump(self) -> Suit:
        return self._last_plan.trump if self._last_plan else "C"

    def plan_engine_deal(self, game: Game) -> Plan:
        round_state, player_count = game.round, len(game.hands)
        hands = rotate_to_seat(
            round_state.rules.first_player(round_state.dealer, player_count), game.hands
        )
        for plan in self._plans:
            if plan.size == round_state.size and has_same_hands(plan.hands, hands):
                self.is_deal_followed |= plan is self._last_plan
                return plan
        # With other cards, a planned round keeps its bids and its illegal answers.
        if plan_of_size := select_plan(self._plans, [round_state.size]):
            return replace(plan_of_size, hands=hands, turned=round_state.turned, dealing_order=())
        return Plan(hands, round_state.turned, "C", (0,) * player_count)

    def choose_illegal_answers(
        self, plan: Plan | None, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        turn_key = locate_turn(game)
        for answers in plan.illegal_answers if plan else ():
            if (answers.stage, answers.seat_offset, answers.trick_index) == turn_key:
                return [
                    Card(str(value)) if answers.stage == "card" else value
                    for value in answers.values
                ]
        return ()

    def on_round_end(self, log: RoundLog, oracle: Oracle) -> None:
        """Do nothing, since the plans of a scenario do not depend on earlier rounds."""
