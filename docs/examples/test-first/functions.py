def score(bid, credits):
    return 20 + 10 * bid if bid == credits else -10 * abs(bid - credits)


def trick_winner(cards, trump):
    if "Wizard" in cards:
        return cards.index("Wizard")
    raise NotImplementedError


def legal_cards(hand, trick):
    raise NotImplementedError
