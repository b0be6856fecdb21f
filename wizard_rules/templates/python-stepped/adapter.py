"""Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes."""

from stand_in import COLOURS, DECK, Game  # import your engine in its place

from wizard_rules.kit import Cards, Table

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the options
CAN = ["own_deals", "kit_deals"]
# Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
CARDS = Cards(DECK, lambda card: (card.colour, card.number), COLOURS, wizard=14, jester=0)


def play_game(table: Table) -> None:
    table = CARDS.translate(table)  # it now takes and gives the engine's own cards and suits
    game = Game(table.players, table.seed)
    if table.deals == "kit":  # the kit's cards take the place of the shuffle
        game.deal = lambda dealer, size: table.deal(dealer, size)  # gives hands, turned
    while game.phase != "over":
        game.start_round()
        if game.phase == "trump":  # `dealt` comes once trump is settled, before the first bid
            game.step(table.trump(game.seat))  # seats count from 0
        table.dealt(game.dealer, game.hands, game.turned, game.trump)
        while game.phase in ("bid", "card"):
            ask = table.bid if game.phase == "bid" else table.card
            game.step(ask(game.seat, game.legal_actions()))
        table.scored(credits=game.tricks, totals=game.totals)
    table.over(game.winners())
