"""An environment. It runs beside wizard_env.py and the files of `wizard-rules init python`."""

from adapter import CARDS
from wizard_env import ACTIONS, WizardEnv

from wizard_rules.kit import drive_environment

# --8<-- [start:environment]
CAN = ["own_deals", "kit_deals", "refuse", "shows"]


def meaning(action):
    return "trump" if action < 4 else "bid" if action < 25 else "card", ACTIONS[action]


def play_round(table):
    table = CARDS.translate(table)
    env = WizardEnv(table.players, table.size)
    env.reset(table.seed, {"deal": table.deal} if table.deals == "kit" else {})
    game = env.game

    def stepped(kind):
        if kind == "card" and not game.trick:
            table.trick(game.seat)
        if all(env.terminations.values()):
            table.scored(game.tricks, [env.rewards[agent] for agent in env.possible_agents])

    def dealt():
        return game.dealer, game.hands, game.turned, game.trump

    drive_environment(table, env, meaning, stepped, dealt=dealt, refusals=ValueError)
    # --8<-- [end:environment]
