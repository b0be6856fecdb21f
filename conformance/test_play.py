"""Playing a card: spec/play.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import ORDINARY_CARDS, SPECIAL_CARDS, rounds
from conformance.support.terms import (
    compute_jarvis_state,
    find_first_non_jester,
    find_suit_led,
    has_only_ordinary,
    select_playable,
)
from wizard_rules import JESTER, SUITS, WIZARD


@clause("play.first-lead")
@given(rounds())
def test_the_player_on_the_dealers_left_leads_the_first_trick(engine, drawn):
    for round in engine.rounds(drawn):
        assert round.seats_by_trick[0][0] == round.get_left_seat(round.dealer)


@clause("play.clockwise")
@given(rounds())
def test_after_the_lead_each_other_player_plays_once_clockwise(engine, drawn):
    for round in engine.rounds(drawn):
        for seats in round.seats_by_trick:
            assert seats == round.list_seats_from(seats[0])


@clause("play.winner-leads")
@given(rounds(sizes=[2, 2, 2, 3]) | rounds(sizes=[2], opening=[JESTER] * 3))
def test_whoever_wins_a_trick_leads_the_next(engine, drawn):
    for round in engine.rounds(drawn):
        if round.credits_by_trick and round.size > 1:
            for credits, next_trick in zip(
                round.credits_by_trick, round.seats_by_trick[1:], strict=False
            ):
                assert credits[next_trick[0]] == 1


@clause("play.held-card")
@given(rounds())
def test_only_a_card_that_is_held_may_be_played(engine, drawn):
    for turn in engine.turns(drawn, probes="other-cards"):
        assert turn.allowed <= set(turn.hand)


@clause("play.any-lead")
@given(rounds())
def test_the_leader_may_play_any_card(engine, drawn):
    for turn in engine.turns(drawn):
        if not turn.trick:
            assert turn.allows_exactly(turn.hand)


@clause("play.follow-suit")
@given(rounds(opening=[ORDINARY_CARDS], sizes=[2, 3, 4]))
def test_whoever_holds_the_suit_led_plays_it_or_a_wizard_or_a_jester(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.trick and (suit_cards := turn.filter_hand(turn.trick[0].suit)):
            assert turn.allows_exactly(suit_cards | turn.special_cards)


@clause("play.suit-led")
@given(rounds(cards=ORDINARY_CARDS, sizes=[2]))
def test_the_lead_gives_the_suit_whatever_is_played_after_it(engine, drawn):
    for turn in engine.turns(drawn):
        if has_only_ordinary(turn.trick) and len({card.suit for card in turn.trick}) > 1:
            assert turn.allows_exactly(select_playable(turn, turn.trick[0].suit))


@clause("play.void")
@given(rounds(opening=[ORDINARY_CARDS], sizes=[2, 2, 2, 3]))
def test_a_player_without_the_suit_to_follow_may_play_any_card(engine, drawn):
    for turn in engine.turns(drawn):
        is_jarvis = turn.rules.base == "jarvis"
        suit = compute_jarvis_state(turn).suit if is_jarvis else find_suit_led(turn.trick)
        if suit in SUITS and not turn.filter_hand(suit):
            assert turn.allows_exactly(turn.hand)


@clause("play.special-any-time")
@given(rounds() | rounds(opening=[WIZARD] * 3, sizes=[2]) | rounds(opening=[JESTER] * 3, sizes=[2]))
def test_a_wizard_or_a_jester_may_always_be_played(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.special_cards:
            assert not turn.special_cards & turn.forbidden


@clause("play.no-suit")
@given(rounds(sizes=[2, 2, 2, 3]))
def test_holding_a_wizard_or_a_jester_stops_no_other_card(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.special_cards and not turn.filter_hand(find_suit_led(turn.trick)):
            assert turn.allows_exactly(turn.hand)


@clause("play.jester-led")
@given(rounds(opening=[JESTER, ORDINARY_CARDS], sizes=[2, 2, 2, 3]))
def test_after_a_led_jester_the_next_card_is_free_and_gives_the_suit(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.trick == (JESTER,):
            assert turn.allows_exactly(turn.hand)
        elif turn.trick[:1] == (JESTER,) and turn.trick[1] in ORDINARY_CARDS:
            assert turn.allows_exactly(select_playable(turn, turn.trick[1].suit))


@clause("play.wizard-led")
@given(rounds(opening=[WIZARD], sizes=[2, 2, 2, 3]))
def test_after_a_led_wizard_any_card_may_be_played(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.trick[:1] == (WIZARD,):
            assert turn.allows_exactly(turn.hand)


@clause("play.jesters-led")
@given(
    rounds(opening=[JESTER, SPECIAL_CARDS], sizes=[2], player_counts=[4, 5, 6])
    | rounds(opening=[JESTER, JESTER, JESTER, SPECIAL_CARDS], sizes=[2], player_counts=[6])
)
def test_the_first_card_after_the_opening_jesters_acts_as_the_lead(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.trick[:2] in [(JESTER, JESTER), (JESTER, WIZARD)]:
            lead = find_first_non_jester(turn.trick)
            if lead in ORDINARY_CARDS:
                assert turn.allows_exactly(select_playable(turn, lead.suit))
            else:
                assert turn.allows_exactly(turn.hand)


@clause("play.wizard-later")
@given(rounds(opening=[ORDINARY_CARDS, WIZARD], sizes=[2, 2, 2, 3]))
def test_a_wizard_in_mid_trick_does_not_lift_the_duty_to_follow(engine, drawn):
    for turn in engine.turns(drawn):
        if WIZARD in turn.trick and (suit_cards := turn.filter_hand(find_suit_led(turn.trick))):
            assert turn.allows_exactly(suit_cards | turn.special_cards)
