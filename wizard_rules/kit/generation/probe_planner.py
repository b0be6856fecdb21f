"""Plans the rounds in which probes and paired runs are executed."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from wizard_rules.kit.generation.guided_planner import CoverageGuidedPlanner
from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.rules.deck import JESTER, SPECIAL_CARD_COPY_COUNT, WIZARD, Card, Hand
from wizard_rules.rules.state import Game

TRICK_OPENINGS = ((), (JESTER, JESTER), (WIZARD,), (JESTER, WIZARD), (), (JESTER,), (JESTER,) * 3)
"""The cards that open the first trick of successive rounds."""
_TURNED_CARD_CYCLE = (WIZARD, None, JESTER)
"""The turned cards of successive rounds. None keeps the coverage-guided choice."""


class ProbePlanner(CoverageGuidedPlanner):
    """The planner for the probe phases, which cycles through rare turned cards and trick openings.

    These phases have too few rounds to reach those by chance. The planner gives only the illegal
    answers of `view_probes`, so that a violation after a probe has only one possible cause.
    """

    round_count = 0
    shuffled_deal_probability = 0.5
    """The probability of a shuffled deal. A guided special card often masks a changed trump."""

    view_probes: ViewProbes | None = None

    def choose_illegal_answers(
        self, plan: Plan | None, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        return self.view_probes.choose_illegal_answers(game) if self.view_probes else ()

    def choose_turned_card(
        self, player_count: int, dealer: int, hand_size: int, goal: Any
    ) -> Card | None:
        default_card = super().choose_turned_card(player_count, dealer, hand_size, goal)
        special_card = _TURNED_CARD_CYCLE[self.round_count % len(_TURNED_CARD_CYCLE)]
        return (
            special_card
            if special_card and default_card and self.is_safe_to_turn(special_card)
            else default_card
        )

    def plan_kit_deal(self, oracle: Oracle, dealer: int, hand_size: int) -> Plan:
        plan = super().plan_kit_deal(oracle, dealer, hand_size)
        opening = TRICK_OPENINGS[self.round_count % len(TRICK_OPENINGS)]
        self.round_count += 1
        hands = [(card, *hand[1:]) for card, hand in zip(opening, plan.hands, strict=False)]
        hands += plan.hands[len(hands) :]
        used_cards = [plan.turned, *sum(hands, ())]
        is_within_deck = max(map(used_cards.count, (WIZARD, JESTER))) <= SPECIAL_CARD_COPY_COUNT
        return replace(plan, hands=tuple(hands)) if is_within_deck else plan
