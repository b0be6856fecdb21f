"""An engine that calls input(). It runs beside the files of `wizard-rules init python`."""

from unittest.mock import patch

from adapter import CARDS
from stand_in import KeyboardGame


def play_round(table):
    table = CARDS.translate(table)
    game = KeyboardGame(table.players, table.seed, table.size)
    game.choose_card, game.on_deal, game.on_score = table.card, table.dealt, table.scored

    # --8<-- [start:input]
    def answer_prompt(prompt):  # "Player 1, bid? "
        seat = int(prompt.split()[1].rstrip(",")) - 1
        return table.trump(seat) if "trump" in prompt else str(table.bid(seat))

    with patch("builtins.input", answer_prompt):
        game.play_round()
        # --8<-- [end:input]
