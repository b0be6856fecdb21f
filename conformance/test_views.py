"""What a player sees: spec/views.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import rounds, tricks


@clause("view.private-hands")
@given(rounds(sizes=[2]))
def test_a_player_sees_their_own_hand_and_nobody_elses(engine, drawn):
    for view in engine.hand_views(drawn):
        if view.size > 1:
            assert view.shown == view.own_entries


@clause("view.first-round")
@given(rounds(sizes=[1]))
def test_a_one_card_round_is_seen_like_any_other_unless_it_is_clairvoyant(engine, drawn):
    for view in engine.hand_views(drawn):
        if view.size == 1:
            is_clairvoyant = view.rules.first_round == "clairvoyant"
            assert view.shown == (view.other_entries if is_clairvoyant else view.own_entries)


@clause("view.bids")
@given(tricks())
def test_others_bids_are_seen_at_once_unless_they_are_hidden_or_delayed(engine, drawn):
    for view in engine.bid_views(drawn):
        is_visible_by_option = {"open": True, "hidden": view.bidding_is_over, "delayed": False}
        expected_bids = view.all if is_visible_by_option[view.rules.bids] else view.own_entries
        assert view.shown == expected_bids


@clause("view.private-hands", "view.first-round")
@given(rounds(sizes=[1, 2]))
def test_what_a_player_is_given_does_not_depend_on_cards_that_they_may_not_see(engine, drawn):
    for paired_run in engine.paired_runs(drawn, hidden_kind="hand"):
        assert paired_run.differences == []


@clause("view.bids", unless="bids=open")
@given(rounds(sizes=[2]))
def test_what_a_player_is_given_does_not_depend_on_bids_that_are_still_hidden(engine, drawn):
    for paired_run in engine.paired_runs(drawn, hidden_kind="bid"):
        assert paired_run.differences == []
