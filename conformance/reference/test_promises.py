"""Tests the guarantees of the reference rules' API to the programs that use it."""

from functools import reduce

import pytest
from hypothesis import given

import wizard_rules as wizard
from conformance.support.properties import DETERMINISTIC_SETTINGS
from wizard_rules import Deal, RuleError, apply, legal_moves, new_game, new_round, strategies
from wizard_rules.rules.scoring import select_score_clause
from wizard_rules.rules.steps import play_card, set_seat_to_move

HANDS = (("2C", "2D"), ("3C", "3D"), ("4C", "Wizard"))
COMPLETE_ROUND_MOVES = [1, 1, 0, "2C", "3C", "4C", "Wizard", "2D", "3D"]


def play_moves(moves, dealer=2, hands=HANDS, turned="7H", totals=None):
    """Return the state of a classic round with the given deal, after applying `moves`."""
    return reduce(apply, moves, new_round("classic", Deal(dealer, hands, turned), totals))


def test_a_seed_gives_the_same_cards_everywhere_and_in_every_round():
    assert new_game() == new_game("classic", players=4, seed=0)
    assert new_game().hands == (("3S",), ("AS",), ("5C",), ("9H",))
    game = new_game(seed=5)
    while len(game.results) < 2:
        game = apply(game, legal_moves(game)[0])
    assert game.hands == wizard.deal_from(wizard.shuffled_deck(5, 2), 4, 0, 3).hands


def test_a_finished_round_has_its_result_and_no_moves():
    game, points = play_moves(COMPLETE_ROUND_MOVES), (-10, -10, -20)
    assert game.results == (wizard.Result((1, 1, 0), (0, 0, 2), points, points),)
    assert not legal_moves(game)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"moves": [True]}, "Seat 0 cannot choose True: the rules allow 0 1 2. [bid.range]"),
        ({"moves": [0.5]}, "Seat 0 cannot choose 0.5: the rules allow 0 1 2. [bid.range]"),
        (
            {"moves": [0, 0, 0, []]},
            "Seat 0 cannot choose []: the rules allow 2C 2D. [play.held-card]",
        ),
        (
            {"moves": [0, 0, 0, "2C", "3D"]},
            "Seat 1 cannot choose '3D': the rules allow 3C. [play.follow-suit]",
        ),
        (
            {"moves": [*COMPLETE_ROUND_MOVES, 0]},
            "Seat 2 cannot choose 0: the game is over. [game.end]",
        ),
        ({"hands": HANDS[:2]}, "Wizard is for 3 to 6 players, not 2. [game.players]"),
        ({"dealer": 3}, "There is no seat 3 to deal. [deal.passes-left]"),
        ({"hands": ((), (), ())}, "The hands hold [0, 0, 0] cards. [deal.equal-hands]"),
        ({"hands": (("2C",),) * 3}, "3 of 2C are dealt; the deck has 1. [deck.cards]"),
        ({"turned": None}, "Cards are left over, but none is turned. [deal.turn-card]"),
        ({"turned": "2C"}, "The turned 2C is also in a hand. [deal.turned-aside]"),
        ({"totals": [10, 20]}, "3 seats cannot have totals (10, 20). [score.totals]"),
    ],
)
def test_an_illegal_move_or_impossible_deal_is_explained_with_its_clause(arguments, message):
    with pytest.raises(RuleError) as exception_info:
        play_moves(**{"moves": []} | arguments)
    assert str(exception_info.value) == message


@DETERMINISTIC_SETTINGS
@given(strategies.rounds())
def test_the_suit_to_follow_is_the_one_that_the_legal_cards_keep_to(history):
    for game in (game for game in history if game.round.stage == "card"):
        suit = wizard.suit_to_follow(game.round.rules, game.trick, game.round.turned)
        hand = game.hands[game.seat]
        has_suit = any(suit == (card.suit or card.lower()) for card in hand)
        expected_cards = [card for card in hand if not has_suit or card.suit in (suit, None)]
        assert list(legal_moves(game)) == expected_cards


def test_a_referee_can_give_the_turn_to_another_seat():
    game = set_seat_to_move(play_moves([0, 0, 0, "2D"]), 2)
    assert (game.seat, legal_moves(game)) == (2, HANDS[2])


def test_a_referee_can_leave_a_whole_trick_on_the_table():
    game = play_card(play_moves([0, 0, 0, "2C", "3C"]), wizard.Card("4C"))
    assert (game.trick, legal_moves(game)) == (("2C", "3C", "4C"), ())


def test_a_referee_is_told_what_decides_a_score_and_a_jarvis_trick():
    assert (select_score_clause(2, 2), select_score_clause(2, 1)) == ("score.exact", "score.missed")
    jarvis, trick = wizard.parse_rules("jarvis"), wizard.parse_cards("5S 9H")
    assert jarvis.trick_suit(trick, wizard.Card("7D")) == "D"
    assert jarvis.trick_suit(trick, None) == "S"
    assert jarvis.contenders(trick, wizard.JESTER) == ["9H"]
    assert jarvis.contenders(trick, None) == ["5S", "9H"]
