"""Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes."""

from stand_in import JESTER, WIZARD, Card, Game  # import your engine in its place

from wizard_rules.kit import Table

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the house rules
CAN = ["own_deals", "kit_deals"]

# The kit's names for the engine's colours and cards, and back. 1 to 13 are 2 to A.
SUITS = {"green": "C", "yellow": "D", "red": "H", "blue": "S"}
NAMES = {Card(c, n): r + SUITS[c] for c in SUITS for n, r in enumerate("23456789TJQKA", 1)}
NAMES |= SUITS | {WIZARD: "Wizard", JESTER: "Jester", None: None}
OURS = {name: ours for ours, name in NAMES.items()}


def names(cards: list[Card]) -> list[str]:
    return [NAMES[card] for card in cards]


def play_game(table: Table) -> None:
    game = Game(table.players, table.seed)
    while game.phase != "over":
        if table.deals == "kit":  # the kit's cards take the place of the shuffle
            hands, turned = table.deal(game.dealer, game.size)
            game.start_round([[OURS[name] for name in hand] for hand in hands], OURS[turned])
        else:
            game.shuffle_and_start_round()
        if game.phase == "trump":  # `dealt` comes once trump is settled, before the first bid
            game.step(OURS[table.trump(game.seat)])  # seats count from 0
        table.dealt(game.dealer, map(names, game.hands), NAMES[game.turned], NAMES[game.trump])
        while game.phase == "bid":
            game.step(table.bid(game.seat, game.legal_actions()))
        while game.phase == "play":
            game.step(OURS[table.card(game.seat, names(game.legal_actions()))])
        table.scored(credits=game.tricks, totals=game.totals)
    table.over(game.winners())
