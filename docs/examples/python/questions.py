"""Single questions. It runs beside the files of `wizard-rules init python`."""

import stand_in
from adapter import CARDS


# --8<-- [start:questions]
def trick_winner(cards, trump):
    return stand_in.winning_position([*map(CARDS.card, cards)], CARDS.suit(trump))


def legal_cards(hand, trick):
    return CARDS.names(stand_in.playable([*map(CARDS.card, hand)], [*map(CARDS.card, trick)]))


def score(bid, credits):
    return stand_in.score(bid, credits)
    # --8<-- [end:questions]
