"""Test the public functions of `wizard_rules`."""

import copy
import pickle
from inspect import isclass, isroutine
from itertools import product
from random import Random

import attrs
import pytest

import wizard_rules as wizard
from wizard_rules import Card, Deal, WizardError, apply, legal_moves, new_game, new_round
from wizard_rules.rules.options import CARD_PLAY_OPTIONS

DEAL = Deal(2, (("2C", "2D"), ("3C", "3D"), ("4C", "Wizard")), "7H")


def play_moves(*moves, rules="classic"):
    game = new_round(rules, DEAL)
    for move in moves:
        game = apply(game, move)
    return game


def test_a_position_is_frozen_hashable_and_copyable():
    game = play_moves(0, 0, 0, "2C")
    for instance in (game, game.round):
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            instance.size = 3
        assert instance == attrs.evolve(instance)
    assert {game: 1}[pickle.loads(pickle.dumps(game))] == 1
    assert copy.deepcopy(game).trick[0] is Card("2C")


def test_a_card_cannot_be_changed():
    with pytest.raises(AttributeError):
        Card("2H").rank = 99
    with pytest.raises(AttributeError):
        del Card("2H").suit
    assert (Card("2H").rank, Card("2H").suit) == (2, "H")


def test_cards_are_ordered_by_rank_between_the_jester_and_the_wizard():
    ascending_cards = wizard.parse_cards("Jester 2C 2S 9C TH KH AH Wizard")
    for (left_index, left_card), (right_index, right_card) in product(
        enumerate(ascending_cards), repeat=2
    ):
        assert (
            left_card < right_card,
            left_card <= right_card,
            left_card > right_card,
            left_card >= right_card,
        ) == (
            left_index < right_index,
            left_index <= right_index,
            left_index > right_index,
            left_index >= right_index,
        )
    assert Card("AH") > "KH"


def test_a_changed_position_has_updated_legal_moves():
    game = play_moves(0, 0, 0)
    changed_game = attrs.evolve(game, hands=(wizard.parse_cards("AS KS"), *game.hands[1:]))
    assert legal_moves(changed_game) == ("AS", "KS")
    assert apply(changed_game, "AS").trick == ("AS",)


def test_rule_sets_cards_and_suits_may_be_given_as_text():
    assert wizard.legal_cards("classic", ["2c", "2D"], "N 3♣") == ("2C",)
    assert wizard.trick_winner(["AH", "2S", "KH"], "spades") == 1
    assert wizard.trick_credits("jarvis", "W 5H 9H", None, "7h") == (1, 0, 1)
    assert wizard.suit_to_follow("jarvis", [], "7h") == "H"
    assert wizard.trump_options("classic", "w") == wizard.SUITS
    assert wizard.legal_bids("jarvis", 1, "w", [None] * 3, [0] * 3, 0) == (0, 1, 2)
    assert apply(play_moves(0, 0, 0, "2c", "3C"), "w").credits == (0, 0, 1)
    turned_wizard = new_round("classic", attrs.evolve(DEAL, turned="Wizard"))
    assert apply(turned_wizard, "hearts").round.trump == "H"


@pytest.mark.parametrize(
    ("call", "expected_text"),
    [
        (lambda: wizard.view(play_moves(), -1), "no seat -1: seats are 0 to 2"),
        (lambda: wizard.view(play_moves(), 3), "no seat 3"),
        (lambda: wizard.trick_winner("2C 3C 4C", "trumps"), "'trumps' is not a suit"),
        (lambda: wizard.trick_winner([], None), "no card"),
        (lambda: wizard.trick_winner([1, 2, 3], None), "'1' is not a card"),
        (lambda: wizard.legal_cards(["2C"], ["3C"], []), "a rule set such as 'classic'"),
        (lambda: wizard.first_player("classic", 4, 4), "no seat 4"),
        (lambda: wizard.first_bidder("classic", 0, 7), "3 to 6 players"),
        (lambda: wizard.next_leader("classic", 0, [0, 0, 0]), "trick.one-winner"),
        (lambda: wizard.deal_from(wizard.DECK, 4, 0, 16), "60 cards cannot give 4 hands of 16"),
        (lambda: wizard.score(-1, 0), "A bid is a whole number"),
        (lambda: wizard.score(1, "1"), "credits is a whole number"),
        (lambda: wizard.legal_bids("classic", 1, None, [None] * 3, [0], 0), "1 totals"),
    ],
)
def test_an_invalid_argument_is_named_in_the_error(call, expected_text):
    with pytest.raises(WizardError, match=expected_text):
        call()


def test_every_public_function_and_class_has_a_docstring():
    public_members = [getattr(wizard, name) for name in wizard.__all__]
    assert [
        member
        for member in public_members
        if (isclass(member) or isroutine(member)) and not member.__doc__
    ] == []


def test_a_deal_with_an_unknown_card_is_rejected():
    with pytest.raises(WizardError, match="'1C' is not a card"):
        new_round("classic", Deal(0, (("1C",), ("2C",), ("3C",)), "7H"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("10h", "TH"),
        ("t♥", "TH"),
        ("A♠️", "AS"),
        ("w", "Wizard"),
        ("Z", "Wizard"),
        ("n", "Jester"),
        ("J", "Jester"),
        (" jester ", "Jester"),
        ("js", "JS"),
    ],
)
def test_a_card_is_parsed_from_common_notations(text, name):
    assert wizard.parse_card(text) is Card(name)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("clasic", "classic or jarvis"),
        ("classic,bidlimit=none", "bid-limit, bid-limit-from, bids"),
        ("classic,bid-limit=dealer", "none, last-bidder, canadian"),
        ("classic,bid-limit", "none, last-bidder, canadian"),
        ("classic,bid-limit-from=0", "1, 2, 3"),
        ("classic,follow=nobody", "for jarvis only"),
        ("jarvis,bid-limit=last-bidder", "for classic only"),
        ("classic,bid-limit=canadian,bids=hidden", "bids=open or bid-limit=none"),
        ("classic,bids=open,bids=hidden", "set twice"),
    ],
)
def test_an_invalid_rule_set_is_rejected_with_the_choices(text, choices):
    with pytest.raises(WizardError, match=choices):
        wizard.parse_rules(text)


def test_a_rule_set_has_one_canonical_text():
    assert (
        str(wizard.parse_rules(" Jarvis , wizard=TAKES,bids=open, follow = nobody"))
        == "jarvis,follow=nobody,wizard=takes"
    )


def test_the_standard_rule_sets_change_every_option():
    rule_sets = wizard.standard_rule_sets()
    assert len(set(rule_sets)) == 33
    assert {option for rules in rule_sets for option in rules.changed} == set(CARD_PLAY_OPTIONS)


def test_no_cards_are_played_under_an_option_for_sheets():
    with pytest.raises(wizard.WizardError, match="bomb=yes is for score sheets and score keepers"):
        wizard.new_game("classic,bomb=yes")


def test_under_the_defaults_38_percent_of_jarvis_tricks_earn_nothing():
    """Verify the percentage that spec/jarvis.md states."""
    empty_trick_count = trick_count = 0
    choose_move = Random(0).choice
    for seed in range(400):
        game = new_game("jarvis", 4, seed)
        while moves := legal_moves(game):
            move = choose_move(moves)
            if len(game.trick) == 3:
                trick_count += 1
                empty_trick_count += not any(
                    wizard.trick_credits(
                        game.round.rules, (*game.trick, move), None, game.round.turned
                    )
                )
            game = apply(game, move)
    assert 0.37 < empty_trick_count / trick_count < 0.39
