"""An engine with a common fault: the first ordinary card gives the suit, even after a Wizard."""

from wizard_rules.kit.adapter.reference import Reference


class Engine(Reference):
    def legal_moves(self, game):
        if game.round.stage != "card" or game.trick[:1] != ("Wizard",):
            return game.moves
        suit = next((card.suit for card in game.trick if card.suit), None)
        holds_it = suit and any(card.suit == suit for card in game.moves)
        return [card for card in game.moves if card.suit in (suit, None) or not holds_it]


NAME, CAN = "example", ["kit_deals"]
play_round = Engine().play_round
