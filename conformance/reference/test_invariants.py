"""Properties of the reference rules' own functions, under every valid combination of options."""

from collections import Counter
from itertools import pairwise

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import wizard_rules as wizard
from conformance.support.properties import DETERMINISTIC_SETTINGS
from wizard_rules import JESTER, WIZARD, Deal, RuleError, apply, legal_moves, strategies, view
from wizard_rules.rules.ruleset import iter_neighbor_rule_sets
from wizard_rules.rules.sheets import enter_round, new_sheet

CLASSIC = wizard.parse_rules("classic")


@DETERMINISTIC_SETTINGS
@given(strategies.rounds())
def test_each_move_takes_at_most_one_card_from_the_hand_of_the_seat_to_move(history):
    for before, after in pairwise(history):
        for seat, (old_hand, new_hand) in enumerate(zip(before.hands, after.hands, strict=True)):
            removed_cards = Counter(old_hand) - Counter(new_hand)
            assert (
                len(old_hand) - len(new_hand)
                == removed_cards.total()
                == (seat == before.seat and before.round.stage == "card")
            )
            assert (
                not removed_cards
                or not after.trick
                or after.trick == (*before.trick, *removed_cards)
            )
    assert not any(history[-1].hands)


@pytest.mark.parametrize("rules", wizard.standard_rule_sets(), ids=str)
@settings(DETERMINISTIC_SETTINGS, max_examples=3)
@given(data=st.data())
def test_the_sheet_of_a_game_has_that_games_totals_and_winners(rules, data):
    first_state, *_, final_state = data.draw(strategies.games(rules))
    sheet = new_sheet(rules, len(first_state.hands), first_state.round.dealer)
    for result in final_state.results:
        sheet = enter_round(sheet, result.bids, result.credits)
    assert (sheet.totals, sheet.winners) == (final_state.totals, wizard.winners(final_state.totals))


@settings(DETERMINISTIC_SETTINGS, max_examples=30)
@given(strategies.games())
def test_every_game_ends_with_its_rounds_added_up(history):
    final_state, player_count = history[-1], len(history[0].hands)
    first_states = {len(game.results): game for game in reversed(history[:-1])}
    round_states = [
        first_states[round_index].round for round_index in range(len(final_state.results))
    ]
    assert not legal_moves(final_state)
    assert [round_state.size for round_state in round_states] == list(
        wizard.hand_sizes(final_state.round.rules, player_count)
    )
    assert [round_state.dealer for round_state in round_states] == [
        (index - 1) % player_count for index in range(len(round_states))
    ]
    assert list(final_state.totals) == [
        sum(points)
        for points in zip(*(result.points for result in final_state.results), strict=True)
    ]
    for round_index, game in first_states.items():
        deck = wizard.shuffled_deck(game.round.pad.seed, round_index)
        assert game.hands == wizard.deal_from(deck, player_count, 0, game.round.size).hands


@DETERMINISTIC_SETTINGS
@given(
    strategies.positions(),
    st.one_of(strategies.cards(), st.integers(-1, 24), st.sampled_from("CDHSX")),
)
def test_a_move_is_refused_with_a_clause_unless_it_is_listed(game, move):
    if move in legal_moves(game):
        assert apply(game, move) != game
    else:
        with pytest.raises(RuleError, match=r"\[[a-z]+\.[a-z-]+\]$"):
            apply(game, move)


@DETERMINISTIC_SETTINGS
@given(st.data(), strategies.rule_sets("jarvis"))
def test_classic_and_jarvis_agree_on_ordinary_cards_in_the_last_round(data, jarvis):
    jarvis = evolve(
        jarvis,
        last_round="led-suit",
        follow=data.draw(st.sampled_from(["everyone", "after-first"])),
    )
    trick = data.draw(strategies.tricks(without=[WIZARD, JESTER] * 4))
    hand = data.draw(strategies.hands(without=trick))
    partial_trick = trick[: data.draw(st.integers(0, 2))]
    assert wizard.trick_credits(jarvis, trick, None, None) == wizard.trick_credits(
        CLASSIC, trick, None, None
    )
    assert wizard.legal_cards(jarvis, hand, partial_trick) == wizard.legal_cards(
        CLASSIC, hand, partial_trick
    )


@DETERMINISTIC_SETTINGS
@given(st.data(), strategies.rule_sets("jarvis"), st.sampled_from(wizard.DECK[:52]))
def test_the_turned_suit_of_jarvis_earns_as_trump_would(data, jarvis, turned):
    trick = data.draw(strategies.tricks(without=[turned, *[WIZARD, JESTER] * 4]))
    if any(card.suit == turned.suit for card in trick) or jarvis.empty_trick == "led-suit":
        classic_credits = wizard.trick_credits(CLASSIC, trick, turned.suit, turned)
        assert wizard.trick_credits(jarvis, trick, None, turned) == classic_credits


@DETERMINISTIC_SETTINGS
@given(strategies.rule_sets(), strategies.deals(), st.integers(1, 5))
def test_a_round_goes_the_same_way_from_any_seat(rules, deal, seat_offset):
    def play_rotated(seat_offset):
        """Play `deal` rotated by `seat_offset`, and return the totals in the original order."""
        split_index = -seat_offset % len(deal.hands)
        rotated_deal = Deal(
            (deal.dealer + seat_offset) % len(deal.hands),
            deal.hands[split_index:] + deal.hands[:split_index],
            deal.turned,
        )
        game = wizard.new_round(rules, rotated_deal)
        while moves := legal_moves(game):
            game = apply(game, moves[len(moves) // 2])
        return game.totals[-split_index:] + game.totals[:-split_index]

    assert play_rotated(seat_offset) == play_rotated(0)


def evaluate_rule_functions(rules, history):
    """Return the results of each rule function of `rules` in the game states of `history`.

    `history` may have been played under a different rule set.
    """
    player_count, results = len(history[0].hands), {}
    results["hand_sizes"] = wizard.hand_sizes(rules, player_count)
    results["first_bidder"] = wizard.first_bidder(rules, 0, player_count)
    for game in history:
        round_state, hand = game.round, game.hands[game.seat]
        seat_view = view(evolve(game, round=evolve(round_state, rules=rules)), game.seat)
        state_results = {
            "hands_seen": seat_view.hands,
            "bids_seen": seat_view.bids,
            "trump_options": rules.trump_options(round_state.turned),
            "highest_bid": rules.highest_bid(round_state.size, round_state.turned),
        }
        if round_state.stage == "bid":
            state_results["legal_bids"] = rules.legal_bids(
                round_state.size,
                round_state.turned,
                round_state.bids,
                game.totals,
                round_state.dealer,
            )
        elif round_state.stage == "card":
            state_results["legal_cards"] = wizard.legal_cards(
                rules, hand, game.trick, round_state.turned
            )
            if len(game.trick) == player_count - 1:
                trick = (*game.trick, hand[0])
                state_results["trick_credits"] = rules.trick_credits(
                    trick, round_state.trump, round_state.turned
                )
        for function, value in state_results.items():
            results.setdefault(function, []).append(value)
    return results


@settings(DETERMINISTIC_SETTINGS, max_examples=25)
@given(strategies.rounds())
def test_an_option_changes_only_the_rules_that_its_row_names(history):
    round_state = history[0].round
    baseline_results = evaluate_rule_functions(round_state.rules, history)
    is_relevant_by_option = {
        "turned-wizard": round_state.turned is WIZARD,
        "last-round": round_state.turned is None,
        "first-round": round_state.size == 1,
    }
    for option, neighbor_rules in iter_neighbor_rule_sets(round_state.rules):
        changed_rules = {
            name
            for name, values in evaluate_rule_functions(neighbor_rules, history).items()
            if values != baseline_results[name]
        }
        assert changed_rules <= (
            set(option.affected_rules) if is_relevant_by_option.get(option.name, True) else set()
        )
