"""Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes."""

from stand_in import JESTER, WIZARD, Card, Game, Hands  # import your engine in its place

from wizard_rules.kit import Table

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the house rules
CAN = ["own_deals", "kit_deals"]

# The kit's names for the engine's colours and cards, and back. 1 to 13 are 2 to A.
SUITS = {"green": "C", "yellow": "D", "red": "H", "blue": "S"}
NAMES = {Card(c, n): r + SUITS[c] for c in SUITS for n, r in enumerate("23456789TJQKA", 1)}
NAMES |= SUITS | {WIZARD: "Wizard", JESTER: "Jester", None: None}
OURS = {name: ours for ours, name in NAMES.items()}


def connect(table: Table, game: Game) -> None:
    def deal(dealer: int, size: int) -> tuple[Hands, Card | None]:
        hands, turned = table.deal(dealer, size)
        return [[OURS[name] for name in hand] for hand in hands], OURS[turned]

    def dealt(dealer: int, hands: Hands, turned: Card | None, trump: str | None) -> None:
        table.dealt(dealer, [[NAMES[c] for c in h] for h in hands], NAMES[turned], NAMES[trump])

    if table.deals == "kit":  # the kit's cards take the place of the shuffle
        game.deal = deal
    game.choose_trump = lambda seat: OURS[table.trump(seat)]  # seats count from 0
    game.choose_bid = lambda seat, allowed: table.bid(seat, allowed)
    game.choose_card = lambda seat, allowed: OURS[table.card(seat, [NAMES[c] for c in allowed])]
    game.on_deal = dealt  # once trump is settled, before the first bid
    game.on_trick = lambda winner: table.trick(winner)
    game.on_score = lambda tricks, points, totals: table.scored(tricks, points, totals)


def play_game(table: Table) -> None:
    game = Game(table.players, table.seed)
    connect(table, game)
    table.over(game.play())
