"""Properties that hold in both classic and Jarvis, under every option."""

from collections import Counter

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import (
    ANY_BID,
    EXACT_BID,
    OFF_BY_ONE_BID,
    games,
    rounds,
    tricks,
)
from conformance.support.terms import (
    compute_jarvis_state,
    find_suit_led,
    has_to_follow,
    select_playable,
)
from wizard_rules import WIZARD


@clause("play.held-card")
@given(rounds())
def test_cards_are_conserved_each_seat_plays_just_the_cards_it_was_dealt(engine, drawn):
    for round in engine.rounds(drawn, probes="other-cards"):
        for hand, played_cards in zip(round.hands, round.played, strict=True):
            assert Counter(played_cards) == Counter(hand)


@clause("play.follow-suit", "jarvis.follow")
@given(rounds(sizes=[2, 3, 4]) | games())
def test_exactly_the_cards_that_follow_suit_may_be_played(engine, drawn):
    for turn in engine.turns(drawn):
        if turn.rules.base == "classic":
            legal_cards = select_playable(turn, find_suit_led(turn.trick))
        elif (state := compute_jarvis_state(turn)).is_change_pending:
            legal_cards = turn.hand
        elif state.suit == "wizard":
            is_wizard_forced = turn.rules.wizard_forced == "yes" and WIZARD in turn.hand
            legal_cards = turn.special_cards if is_wizard_forced else turn.hand
        else:
            legal_cards = select_playable(turn, state.suit) if has_to_follow(turn) else turn.hand
        assert turn.allows_exactly(legal_cards)


@clause("score.exact", "score.missed")
@given(rounds(bids=[EXACT_BID, OFF_BY_ONE_BID, ANY_BID]))
def test_scoring_is_the_same_in_every_variant_in_play_and_when_asked(engine, drawn):
    for score in engine.scores(drawn):
        bid_error = abs(score.bid - score.credits)
        assert score.points == (-10 * bid_error if bid_error else 20 + 10 * score.bid)


@clause("deck.rank-order", unless="house.trump house.legal_cards wizard-trump=any")
@given(tricks())
def test_renaming_the_suits_changes_nothing(engine, drawn):
    for round, renamed in engine.round_pairs(drawn, drawn.with_suits_renamed()):
        if not drawn.own_deals and (round.size > 1 or round.has_reported("credits")):
            assert renamed.summarize_play() == round.summarize_play()


@clause("score.credits", unless="house.first_player wizard-trump=any")
@given(tricks())
def test_a_round_goes_the_same_way_whoever_deals(engine, drawn):
    for round, reseeded in engine.round_pairs(drawn, drawn.with_another_seed()):
        has_other_dealer = reseeded.dealer != round.dealer
        if not drawn.own_deals and has_other_dealer and round.has_reported("credits"):
            assert reseeded.summarize_play() == round.summarize_play()
