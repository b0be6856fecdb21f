"""Uniformly random games checked by the same oracle, as a baseline for coverage-guided play."""

from random import Random

from tests.planted.shapes import build_fault_shape, create_local_engine
from wizard_rules import parse_rules
from wizard_rules.kit.execution.live import LivePlay
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.oracle.shuffling import ShuffleTest
from wizard_rules.kit.protocol.messages import PlayGame
from wizard_rules.rules.deck import SUITS
from wizard_rules.rules.seats import PLAYER_COUNTS


class RandomPlay(LivePlay):
    """A request in which the engine deals and each answer is a uniformly random legal move."""

    def __init__(self, request, rules, rng):
        super().__init__(request, rules, self, ClauseCounts(), can_refuse=False)
        self._rng = rng

    def _iter_candidate_answers(self, round_oracle, question):
        choices = list(dict.fromkeys(super()._iter_candidate_answers(round_oracle, question)))
        offered = getattr(question, "offered", None) or choices
        self._rng.shuffle(choices)
        return sorted(choices, key=lambda value: value not in offered)

    def plan_engine_deal(self, game):
        return Plan(game.hands, None, self.choose_trump(), (0,) * len(game.hands))

    def choose_trump(self):
        return self._rng.choice(SUITS)

    def on_round_end(self, round_oracle, oracle):
        """Ignore the completed round, because random play tracks no coverage."""


def is_detected_by_random_play(fault, game_count):
    """Return whether `game_count` random games expose `fault` by a message or the shuffle test."""
    engine = create_local_engine(
        fault,
        build_fault_shape(fault).remove_capabilities("kit_deals").add_capabilities("own_deals"),
    )
    rules, rng, shuffle_test = parse_rules(fault.rules), Random(0), ShuffleTest(1)
    for game_index in range(game_count):
        player_count, seed = PLAYER_COUNTS[game_index % len(PLAYER_COUNTS)], rng.getrandbits(31)
        request = PlayGame(rules=fault.rules, players=player_count, deals="engine", seed=seed)
        record, violations, _ = RandomPlay(request, rules, rng).play_request(engine)
        if violations:
            return True
        shuffle_test.add_record(record)
    return shuffle_test.find_violation() is not None
