import random

from wizard_rules import Deal, RuleError, apply, legal_moves, new_game, new_round, winners

game = new_game("classic", players=4, seed=1)
while moves := legal_moves(game):
    game = apply(game, random.choice(moves))
print(game.totals, winners(game.totals))

one_round = new_round("jarvis", Deal(dealer=2, hands=(("2H",), ("Jester",), ("AS",)), turned="7H"))
try:
    apply(one_round, 2)
except RuleError as error:
    print(error.clause)  # jarvis.bid-range
