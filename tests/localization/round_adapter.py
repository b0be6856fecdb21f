"""An adapter that plays one round on the template engine, calling the engine through `run`."""

from game.rules import COLOURS, DECK, Game

from wizard_rules.kit import Cards

CAN = ["kit_deals"]
CARDS = Cards(DECK, lambda card: (card.colour, card.number), COLOURS, wizard=14, jester=0)


def run(function, *arguments):
    return function(*arguments)


def play_round(table):
    table = CARDS.translate(table)
    game = Game(table.players, table.seed, table.size)
    game.deal, game.on_deal, game.on_trick = table.deal, table.dealt, table.trick
    game.on_score = table.scored
    game.start_round()
    while game.phase in ("trump", "bid", "card"):
        offered = () if game.phase == "trump" else (run(game.legal_actions),)
        run(game.step, getattr(table, game.phase)(game.seat, *offered))
