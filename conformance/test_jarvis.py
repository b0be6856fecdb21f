"""The Jarvis variant: spec/jarvis.md."""

from itertools import pairwise

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import (
    ANY_CARD,
    NO_JESTER,
    NO_WIZARD,
    ORDINARY_CARDS,
    SPECIAL_CARDS,
    rounds,
    tricks,
)
from conformance.support.terms import (
    compute_jarvis_state,
    find_highest,
    find_suit_changers,
    get_rank,
    has_only_ordinary,
    has_to_follow,
    select_playable,
)
from wizard_rules import JESTER, SUITS, WIZARD


@clause("jarvis.no-trump")
@given(tricks())
def test_there_is_no_trump_and_nobody_chooses_one(engine, drawn):
    for round in engine.rounds(drawn):
        assert round.trumps == {None}
        assert not round.choosers


@clause("jarvis.first-player")
@given(rounds())
def test_the_player_on_the_dealers_right_plays_first_in_every_trick(engine, drawn):
    for round in engine.rounds(drawn):
        for seats in round.seats_by_trick:
            assert seats[0] == round.get_right_seat(round.dealer)


@clause("jarvis.first-bidder", unless="bids=hidden bids=delayed house.first_player")
@given(tricks())
def test_bidding_starts_on_the_dealers_left_or_as_an_option_with_the_first_player(engine, drawn):
    for round in engine.rounds(drawn):
        if round.rules.first_bidder == "first-player":
            first_bidder = round.get_right_seat(round.dealer)
        else:
            first_bidder = round.get_left_seat(round.dealer)
        assert round.bidders == round.list_seats_from(first_bidder)


@clause("jarvis.bid-range")
@given(rounds() | rounds(turned=WIZARD, sizes=range(1, 6)))
def test_a_bid_goes_up_to_the_hand_size_and_beyond_it_under_a_turned_wizard(engine, drawn):
    for bid in engine.bids(drawn):
        extra_by_option = {"reachable": min(bid.size, 3), "hand-size": 0, "double": bid.size}
        extra_credits = extra_by_option[bid.rules.highest_bid_] if bid.turned is WIZARD else 0
        max_bid = bid.size + extra_credits
        assert bid.allows_exactly(range(max_bid + 1))


@clause("jarvis.credits")
@given(tricks())
def test_beside_its_wizards_a_trick_earns_at_most_one_credit_for_one_card(engine, drawn):
    for trick in engine.tricks(drawn):
        card_credits = zip(trick.cards, trick.credits, strict=True)
        non_wizards = [
            (card, credits) for card, credits in card_credits if credits and card is not WIZARD
        ]
        assert [credits for _, credits in non_wizards] in ([], [1])
        assert (JESTER, 1) not in non_wizards or set(trick.cards) == {JESTER}


@clause("jarvis.turned-suit", unless="house.trick_credits")
@given(tricks(turned=ORDINARY_CARDS, cards=ORDINARY_CARDS))
def test_every_trick_starts_in_the_turned_suit_whatever_is_played_first(engine, drawn):
    for trick in engine.tricks(drawn):
        highest_card = trick.turned and find_highest(trick.turned.suit, trick.cards)
        if highest_card and has_only_ordinary(trick.cards):
            assert trick.credited_ordinary_cards == [highest_card]


@clause("jarvis.follow")
@given(rounds(turned=ORDINARY_CARDS, sizes=[2, 3]))
def test_whoever_holds_the_tricks_suit_follows_it_unless_an_option_spares_them(engine, drawn):
    for turn in engine.turns(drawn):
        state = compute_jarvis_state(turn)
        if not state.is_change_pending and (suit_cards := turn.filter_hand(state.suit)):
            legal_cards = suit_cards | turn.special_cards if has_to_follow(turn) else turn.hand
            assert turn.allows_exactly(legal_cards)


@clause("jarvis.highest")
@given(tricks(turned=ORDINARY_CARDS, cards=NO_WIZARD))
def test_the_highest_live_card_of_the_final_suit_earns(engine, drawn):
    for trick in engine.tricks(drawn):
        state = compute_jarvis_state(trick)
        competing_cards = [card for card in state.live_cards if card.suit == state.suit]
        if competing_cards and WIZARD not in trick.cards:
            assert trick.credited_ordinary_cards == [max(competing_cards, key=get_rank)]


@clause("jarvis.empty-trick")
@given(tricks(turned=ORDINARY_CARDS, cards=NO_WIZARD))
def test_with_no_live_card_of_the_final_suit_only_an_option_lets_a_card_earn(engine, drawn):
    for trick in engine.tricks(drawn):
        state = compute_jarvis_state(trick)
        is_empty = state.live_cards and state.suit in SUITS and not state.high_card
        if is_empty and WIZARD not in trick.cards:
            expected_by_option = {
                "nobody": [],
                "led-suit": [find_highest(state.live_cards[0].suit, state.live_cards)],
                "highest": [max(state.live_cards, key=get_rank)],
            }
            assert trick.credited_ordinary_cards == expected_by_option[trick.rules.empty_trick]


@clause("jarvis.jester-changes", unless="house.legal_cards")
@given(rounds(including=[JESTER], sizes=[2, 3]))
def test_the_card_after_a_jester_is_free_and_its_suit_is_then_followed(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.trick[-1:] == (JESTER,):
            assert turn.allows_exactly(turn.hand)
        elif (
            turn.trick[-2:-1] == (JESTER,)
            and turn.trick[-1] in ORDINARY_CARDS
            and has_to_follow(turn)
        ):
            assert turn.allows_exactly(select_playable(turn, turn.trick[-1].suit))


@clause("jarvis.jester-changes", unless="house.trick_credits")
@given(tricks(turned=ORDINARY_CARDS, including=[JESTER], cards=ORDINARY_CARDS))
def test_the_card_after_a_jester_gives_the_suit_that_earns(engine, drawn):
    for trick in engine.tricks(drawn):
        special_cards = [card for card in trick.cards if card in SPECIAL_CARDS]
        if special_cards == [JESTER] and trick.cards[-1] is not JESTER:
            new_suit = trick.cards[trick.cards.index(JESTER) + 1].suit
            if highest_card := find_highest(new_suit, compute_jarvis_state(trick).live_cards):
                assert trick.credited_ordinary_cards == [highest_card]


@clause("jarvis.negation")
@given(tricks(including=[JESTER], cards=NO_WIZARD))
def test_an_ordinary_card_straight_after_a_jester_never_earns(engine, drawn):
    for trick in engine.tricks(drawn):
        for previous_card, card in pairwise(trick.cards):
            if previous_card is JESTER and card in ORDINARY_CARDS:
                assert card not in trick.credited_ordinary_cards


@clause("jarvis.jesters", unless="house.trick_credits")
@given(tricks(including=[JESTER, JESTER], cards=ORDINARY_CARDS, player_counts=[4, 5, 6]))
def test_every_jester_acts_so_the_last_change_gives_the_suit(engine, drawn):
    for trick in engine.tricks(drawn):
        suit_changers = find_suit_changers(trick.cards)
        if trick.cards.count(JESTER) > 1 and suit_changers and WIZARD not in trick.cards:
            live_cards = compute_jarvis_state(trick).live_cards
            if highest_card := find_highest(suit_changers[-1].suit, live_cards):
                assert trick.credited_ordinary_cards == [highest_card]
            elif trick.rules.empty_trick == "nobody":
                assert trick.credited_ordinary_cards == []


@clause("jarvis.last-jester")
@given(tricks(turned=ORDINARY_CARDS, including=[JESTER], cards=ORDINARY_CARDS))
def test_a_jester_that_ends_the_trick_leaves_its_suit_as_it_was(engine, drawn):
    for trick in engine.tricks(drawn):
        *earlier_cards, last_card = trick.cards
        highest_card = trick.turned and find_highest(trick.turned.suit, earlier_cards)
        if highest_card and has_only_ordinary(earlier_cards) and last_card is JESTER:
            assert trick.credited_ordinary_cards == [highest_card]


@clause("jarvis.only-jesters")
@given(tricks(opening=[JESTER] * 4, player_counts=[3, 4]))
def test_of_nothing_but_jesters_the_first_earns_unless_a_jester_was_turned(engine, drawn):
    for trick in engine.tricks(drawn):
        if set(trick.cards) == {JESTER} and trick.turned:
            first_credits, *other_credits = trick.credits
            should_earn = trick.turned is not JESTER and trick.rules.only_jesters == "first"
            assert first_credits == (1 if should_earn else 0)
            assert not any(other_credits)


@clause("jarvis.wizard-credit")
@given(tricks(turned=NO_WIZARD, including=[WIZARD]))
def test_the_first_wizard_earns_one_and_is_never_negated(engine, drawn):
    for trick in engine.tricks(drawn):
        if WIZARD in trick.cards and trick.turned is not WIZARD:
            assert trick.wizard_credits[0] == 1


@clause("jarvis.wizard-beside")
@given(tricks(turned=ORDINARY_CARDS, including=[WIZARD], cards=NO_JESTER))
def test_the_high_card_earns_beside_a_wizard_unless_the_wizard_takes_the_trick(engine, drawn):
    for trick in engine.tricks(drawn):
        if WIZARD in trick.cards and (highest_card := compute_jarvis_state(trick).high_card):
            expected_cards = [] if trick.rules.wizard == "takes" else [highest_card]
            assert trick.credited_ordinary_cards == expected_cards


@clause("jarvis.later-wizards", only="later-wizards=nothing")
@given(tricks(including=[WIZARD, WIZARD]))
def test_a_wizard_after_the_first_earns_nothing(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.cards.count(WIZARD) > 1:
            assert not any(trick.wizard_credits[1:])


@clause("jarvis.later-wizards", only="later-wizards=earn")
@given(tricks(including=[WIZARD, WIZARD]))
def test_as_an_option_each_wizard_earns_up_to_one_that_follows_a_jester(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.cards.count(WIZARD) > 1 and trick.turned not in (WIZARD, None):
            expected_credits = 1
            card_pairs = pairwise([trick.turned, *trick.cards])
            for position, (previous_card, card) in enumerate(card_pairs):
                if card is WIZARD:
                    assert trick.credits[position] == expected_credits
                    expected_credits = 0 if previous_card is JESTER else expected_credits


@clause("jarvis.wizard-suit", unless="house.trick_credits")
@given(tricks(turned=ORDINARY_CARDS, opening=[ANY_CARD, JESTER, WIZARD]))
def test_a_wizard_after_the_last_jester_leaves_no_ordinary_card_to_earn(engine, drawn):
    for trick in engine.tricks(drawn):
        suit_changers = find_suit_changers(trick.cards)
        if suit_changers[-1:] == [WIZARD]:
            assert trick.credited_ordinary_cards == []


@clause("jarvis.wizard-forced")
@given(rounds(turned=WIZARD, sizes=[2]) | rounds(opening=[JESTER, WIZARD], sizes=[2]))
def test_in_the_suit_wizard_any_card_may_be_played_unless_wizards_are_forced(engine, drawn):
    for turn in engine.turns(drawn):
        state = compute_jarvis_state(turn)
        if state.suit == "wizard" and not state.is_change_pending and WIZARD in turn.hand:
            is_wizard_forced = turn.rules.wizard_forced == "yes"
            assert turn.allows_exactly(turn.special_cards if is_wizard_forced else turn.hand)


@clause("jarvis.jester-turned", unless="house.trick_credits")
@given(tricks(turned=JESTER, cards=ORDINARY_CARDS))
def test_under_a_turned_jester_the_first_card_gives_the_suit_and_cannot_earn(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.turned is JESTER and has_only_ordinary(trick.cards):
            first_card, *other_cards = trick.cards
            assert first_card not in trick.credited_ordinary_cards
            if highest_card := find_highest(first_card.suit, other_cards):
                assert trick.credited_ordinary_cards == [highest_card]


@clause("jarvis.wizard-turned", unless="house.trick_credits")
@given(rounds(turned=WIZARD, cards=ORDINARY_CARDS, sizes=[1, 2]))
def test_under_a_turned_wizard_ordinary_cards_have_no_suit_to_earn_in(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.turned is WIZARD and has_only_ordinary(trick.cards):
            if trick.rules.turned_wizard == "led-suit":
                highest_card = find_highest(trick.cards[0].suit, trick.cards)
                assert trick.credited_ordinary_cards == [highest_card]
            else:
                assert trick.credited_ordinary_cards == []


@clause("jarvis.wizard-double")
@given(tricks(turned=WIZARD, including=[WIZARD]))
def test_under_a_turned_wizard_the_first_wizard_earns_two(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.turned is WIZARD and WIZARD in trick.cards:
            assert trick.wizard_credits[0] == 2


@clause("jarvis.last-round", unless="house.trick_credits")
@given(rounds(turned=None, opening=[ORDINARY_CARDS]))
def test_with_no_card_to_turn_the_first_ordinary_card_gives_the_suit(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.turned is None and has_only_ordinary(trick.cards):
            is_first_negated = trick.rules.last_round == "as-jester"
            live_cards = trick.cards[1:] if is_first_negated else trick.cards
            if highest_card := find_highest(trick.cards[0].suit, live_cards):
                assert trick.credited_ordinary_cards == [highest_card]
