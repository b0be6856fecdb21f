"""A single round. It runs beside the files of `wizard-rules init python`."""

from adapter import CARDS
from stand_in import KeyboardGame

# --8<-- [start:round]
CAN = ["kit_deals"]  # the kit deals, so the engine needs no deck yet


def play_round(table):
    table = CARDS.translate(table)
    game = KeyboardGame(table.players, table.seed)
    game.size, game.deal = table.size, table.deal
    game.choose_trump, game.choose_bid, game.choose_card = table.trump, table.bid, table.card
    game.on_deal, game.on_trick, game.on_score = table.dealt, table.trick, table.scored
    game.play_round()
    # --8<-- [end:round]
