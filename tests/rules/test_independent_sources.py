"""Test the rules against independent implementations and their test cases."""

import json
from random import Random

import pytest

import wizard_rules as wizard
from tests.support import SHARED_DIRECTORY, requires_shared_data
from wizard_rules.rules.deck import RANKS

OPENSPIEL_CARDS = [wizard.Card(rank + suit) for rank in RANKS for suit in "CDSH"]


@requires_shared_data
def test_the_rules_agree_with_the_cases_in_public_engines_own_tests():
    classic = wizard.parse_rules("classic")
    cases = [
        json.loads(line)
        for line in (SHARED_DIRECTORY / "outside-cases.jsonl").read_text().splitlines()
    ]
    assert cases
    for case in cases:
        cards, hand, trick = (
            tuple(map(wizard.Card, case.get(name, ()))) for name in ("cards", "hand", "trick")
        )
        legal_cards = wizard.legal_cards(classic, hand, trick)
        match case["op"]:
            case "trick_winner":
                assert wizard.trick_winner(cards, case["trump"]) == case["expect"], case
            case "legal_cards":
                assert set(legal_cards) == set(case["expect"]), case
            case "is_legal":
                assert (case["card"] in legal_cards) == case["expect"], case
            case operation:
                assert (operation, wizard.score(case["bid"], case["won"])) == (
                    "score",
                    case["expect"],
                )


@pytest.mark.parametrize("player_count", [3, 4, 5, 6])
def test_without_special_cards_the_rules_agree_with_openspiels_oh_hell(player_count):
    pyspiel = pytest.importorskip("pyspiel", reason="needs OpenSpiel")
    rng = Random(player_count)
    for hand_size in [*range(1, 51 // player_count + 1)] * 40:
        options = {
            "players": player_count,
            "num_tricks_fixed": hand_size,
            "off_bid_penalty": True,
            "points_per_trick": 10,
        }
        state = pyspiel.load_game("oh_hell", options).new_initial_state()
        dealer, deck = (
            rng.randrange(player_count),
            rng.sample(range(52), player_count * hand_size + 1),
        )
        for action in (hand_size, dealer, *deck):
            state.apply_action(action)
        *dealt_cards, turned = (OPENSPIEL_CARDS[action] for action in deck)
        hands = tuple(tuple(dealt_cards[seat::player_count]) for seat in range(player_count))
        game = wizard.new_round("classic,bid-limit=last-bidder", wizard.Deal(dealer, hands, turned))
        while not state.is_terminal():
            moves = {
                action: OPENSPIEL_CARDS[action] if action < 52 else action - 52
                for action in state.legal_actions()
            }
            assert (game.seat, set(wizard.legal_moves(game))) == (
                state.current_player(),
                set(moves.values()),
            )
            action = rng.choice(list(moves))
            state.apply_action(action)
            game = wizard.apply(game, moves[action])
        # The bonus for an exact bid is 10 in Oh Hell and 20 in Wizard.
        assert list(game.totals) == [points + 10 * (points > 0) for points in state.returns()]
