def legal_cards(hand, trick, trump, usual):
    """A player who cannot follow suit must play a trump if they hold one."""
    led = next((card.suit for card in trick if card != "Jester"), None)
    suits = {card.suit for card in hand}
    if led and led not in suits and trump and trump in suits:
        return [card for card in hand if card.suit in (trump, None)]
    return usual()
