"""The engine protocol: spec/protocol.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import SPECIAL_CARDS, rounds, tricks
from wizard_rules import JESTER


@clause("protocol.message")
@given(rounds())
def test_every_message_is_well_formed(engine, drawn):
    for request in engine.requests(drawn):
        assert "protocol.message" not in request.breaches


@clause("protocol.sequence")
@given(rounds())
def test_messages_come_in_the_stated_order(engine, drawn):
    for request in engine.requests(drawn):
        assert "protocol.sequence" not in request.breaches


@clause("protocol.crash")
@given(rounds() | tricks(cards=SPECIAL_CARDS) | tricks(cards=(JESTER,)) | rounds(turned=None))
def test_the_engine_finishes_even_the_oddest_round(engine, drawn):
    for request in engine.requests(drawn):
        assert "protocol.crash" not in request.breaches


@clause("protocol.timeout")
@given(rounds())
def test_every_message_comes_in_time(engine, drawn):
    for request in engine.requests(drawn):
        assert "protocol.timeout" not in request.breaches


@clause("protocol.kit-deal")
@given(tricks())
def test_the_engine_deals_exactly_the_cards_that_it_is_given(engine, drawn):
    for round in engine.rounds(drawn):
        if not drawn.own_deals:
            assert round.kit_deal, "it did not ask for its cards"
            hands, turned = round.kit_deal
            assert list(map(sorted, round.hands)) == list(map(sorted, hands))
            assert round.turned == turned


@clause("protocol.refusal", unless="wizard-trump=any")
@given(rounds(sizes=[2]))
def test_after_a_refusal_the_question_comes_again_and_the_round_goes_on_unchanged(engine, drawn):
    for baseline, refused in engine.round_pairs(drawn, drawn, probes="bids own-cards other-cards"):
        if refused.has_refusals:
            for first_question, *later_questions in refused.repeated_questions:
                assert later_questions == [first_question] * len(later_questions)
            if not drawn.own_deals and refused.dealer == baseline.dealer:
                assert refused.bids == baseline.bids
                assert refused.played == baseline.played
                assert refused.seats_by_trick == baseline.seats_by_trick
                assert (refused.credits, refused.totals) == (baseline.credits, baseline.totals)


@clause("protocol.interlude")
@given(rounds(sizes=[2]))
def test_a_round_with_interludes_goes_just_as_it_does_without(engine, drawn):
    for baseline, interrupted in engine.interlude_pairs(drawn):
        if not drawn.own_deals and interrupted.dealer == baseline.dealer:
            assert interrupted.bids == baseline.bids
            assert interrupted.played == baseline.played
            assert interrupted.seats_by_trick == baseline.seats_by_trick
            assert (interrupted.credits, interrupted.totals) == (baseline.credits, baseline.totals)
