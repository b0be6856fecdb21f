"""Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes."""

from stand_in import COLOURS, DECK, Server  # import your engine in its place

from wizard_rules.kit import Cards, Table, Turn, drive

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the options
CAN = ["own_deals", "kit_deals", "refuse", "strays", "shows"]
INTERLUDES = ["rejoin"]  # what must leave the game as it was
# Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
CARDS = Cards(DECK, lambda card: (card.colour, card.number), COLOURS, wizard=14, jester=0)


def play_game(table: Table) -> None:
    table = CARDS.translate(table)  # it now takes and gives the engine's own cards and suits
    game = Server(table.players, table.seed, send=lambda seat, view: table.shown(seat, view))
    if table.deals == "kit":  # the kit's cards take the place of the shuffle
        game.deal = lambda dealer, size: table.deal(dealer, size)  # gives hands, turned
    game.on_deal, game.on_trick, game.on_score = table.dealt, table.trick, table.scored
    game.start_round()

    def turn() -> Turn | None:
        if game.phase in ("trump", "bid", "card"):
            return Turn(game.phase, game.seat, game.legal_actions())  # seats count from 0
        return None if game.phase == "over" else Turn("pause")

    drive(
        table,
        turn,
        move=lambda seat, kind, value: game.move(seat, kind, value),
        refusals=ValueError,
        resume=game.start_round,  # ends a pause
        interludes={"rejoin": lambda seat: game.rejoin(seat)},
    )
    table.over(game.winners())
