from hypothesis import given

from wizard_rules import strategies, trick_winner


def my_winner(cards):  # your engine's
    return cards.index("Wizard")


@given(strategies.tricks().filter(lambda trick: "Wizard" in trick))
def test_my_engine_gives_the_trick_to_the_first_wizard(trick):
    assert my_winner(trick) == trick_winner(trick, trump=None)
