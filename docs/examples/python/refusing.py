"""One round, and no `offered`. It runs beside the files of `wizard-rules init python`."""

from adapter import CARDS
from stand_in import Game

from wizard_rules.kit import Turn, drive

# --8<-- [start:refuse]
CAN = ["own_deals", "refuse"]


def play_round(table):
    table = CARDS.translate(table)
    game = Game(table.players, table.seed, table.size)
    game.start_round()
    drive(
        table,
        turn=lambda: None if game.phase in ("deal", "over") else Turn(game.phase, game.seat),
        move=lambda seat, kind, value: game.step(value),
        refusals=ValueError,
        dealt=lambda: (game.dealer, game.hands, game.turned, game.trump),
    )
    table.scored(credits=game.tricks, totals=game.totals)
    # --8<-- [end:refuse]
