def legal_cards(hand, trick, usual):
    """Once any Wizard is down, nobody has to follow."""
    return hand if "Wizard" in trick else usual()
