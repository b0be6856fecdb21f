"""One round of Wizard as a PettingZoo environment, on the stand-in of `wizard-rules init`.

Use Python 3.14: current PettingZoo releases do not install on 3.15.
"""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv
from stand_in import COLOURS, DECK, Game

FACES = list(dict.fromkeys(DECK))
ACTIONS = [*COLOURS, *range(21), *FACES]


class WizardEnv(AECEnv):
    """An action is a position in ACTIONS. An agent sees its hand, the trick and the bids."""

    metadata: ClassVar = {"name": "wizard_v0"}

    def __init__(self, players=4, size=3):
        super().__init__()
        self.players, self.size = players, size
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._actions = Discrete(len(ACTIONS))
        self._observations = Dict(
            observation=Box(-1, 20, (2 * len(FACES) + players,), np.int8),
            action_mask=Box(0, 1, (len(ACTIONS),), np.int8),
        )

    def action_space(self, agent):
        return self._actions

    def observation_space(self, agent):
        return self._observations

    def reset(self, seed=None, options=None):
        self.game = Game(self.players, seed, self.size)
        if options and "deal" in options:
            self.game.deal = options["deal"]
        self.game.start_round()
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self.game.seat]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent):
        game, seat = self.game, self.possible_agents.index(agent)
        counts = [pile.count(face) for pile in (game.hands[seat], game.trick) for face in FACES]
        bids = [game.bids.get(bidder, -1) for bidder in range(self.players)]
        legal = game.legal_actions() if seat == game.seat and any(game.hands) else []
        return {
            "observation": np.array(counts + bids, np.int8),
            "action_mask": np.array([action in legal for action in ACTIONS], np.int8),
        }

    def step(self, action):
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.game.step(ACTIONS[action])
        self.agent_selection = self.agents[self.game.seat]
        if not any(self.game.hands):
            self.rewards = dict(zip(self.agents, self.game.totals, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
