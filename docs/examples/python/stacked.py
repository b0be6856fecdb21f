"""A stacked deck. It runs beside the files of `wizard-rules init python`."""

from adapter import CARDS
from stand_in import KeyboardGame

CAN = ["kit_deals"]


def play_round(table):
    table = CARDS.translate(table)
    game = KeyboardGame(table.players, table.seed, table.size)
    game.choose_trump, game.choose_bid, game.choose_card = table.trump, table.bid, table.card
    game.on_deal, game.on_score = table.dealt, table.scored
    # --8<-- [start:stack]
    if table.deals == "kit":
        game.random.shuffle = lambda deck: table.stack(deck, game.dealer, game.size)
    # --8<-- [end:stack]
    game.play_round()
