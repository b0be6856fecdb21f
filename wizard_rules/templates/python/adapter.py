"""Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes."""

from stand_in import COLOURS, DECK, KeyboardGame  # import your engine in its place

from wizard_rules.kit import Cards, Table

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the options
CAN = ["own_deals", "kit_deals"]
# Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
CARDS = Cards(DECK, lambda card: (card.colour, card.number), COLOURS, wizard=14, jester=0)


def play_game(table: Table) -> None:
    table = CARDS.translate(table)  # it now takes and gives the engine's own cards and suits
    game = KeyboardGame(table.players, table.seed)
    if table.deals == "kit":  # the kit's cards take the place of the shuffle
        game.deal = lambda dealer, size: table.deal(dealer, size)  # gives hands, turned
    game.choose_trump = lambda seat: table.trump(seat)  # seats count from 0
    game.choose_bid = lambda seat, allowed: table.bid(seat, allowed)
    game.choose_card = lambda seat, allowed: table.card(seat, allowed)
    game.on_deal = table.dealt  # dealer, hands, turned, trump: just before the first bid
    game.on_trick = lambda winner: table.trick(winner)
    game.on_score = lambda tricks, points, totals: table.scored(tricks, points, totals)
    table.over(game.play())
