"""Score keepers: spec/sheets.md, and the clauses of other chapters that need no cards."""

from hypothesis import given
from msgspec.structs import replace

from conformance.support.properties import clause
from conformance.support.sheet_strategies import (
    EDIT,
    INTERLUDE,
    MISTYPED_EDIT,
    MISTYPED_ROUND,
    ROUND,
    UNDO,
    played_sheets,
    sheets,
)
from conformance.support.strategies import ANY_BID, EXACT_BID, OFF_BY_ONE_BID
from conformance.support.terms import (
    find_highest_typed_bid,
    is_trick_count_possible,
    list_scheduled_sizes,
    select_lasting_state,
)

KEEPER = "score-keeper"
COMPLETE_GAMES = sheets(is_complete=True)
MISTYPED_SHEETS = sheets([ROUND, MISTYPED_ROUND, MISTYPED_ROUND, MISTYPED_EDIT])


@clause("score.exact", scope=KEEPER)
@given(sheets(bids=[EXACT_BID]) | COMPLETE_GAMES)
def test_an_exact_bid_on_a_sheet_gains_twenty_and_ten_a_credit(engine, drawn):
    for entry in engine.entries(drawn):
        for seat, (bid, credits) in enumerate(zip(entry.bids, entry.credits, strict=True)):
            if entry.is_accepted_round and bid == credits:
                assert entry.gains[seat] == 20 + 10 * credits


@clause("score.missed", scope=KEEPER)
@given(sheets(bids=[ANY_BID]) | COMPLETE_GAMES)
def test_a_missed_bid_on_a_sheet_loses_ten_for_each_credit_that_it_is_off(engine, drawn):
    for entry in engine.entries(drawn):
        for seat, (bid, credits) in enumerate(zip(entry.bids, entry.credits, strict=True)):
            if entry.is_accepted_round and bid != credits:
                assert entry.gains[seat] == -10 * abs(bid - credits)


@clause("score.totals", scope=KEEPER)
@given(sheets() | COMPLETE_GAMES)
def test_a_sheets_totals_start_at_zero_and_gain_each_rounds_points(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.kind == "start":
            assert entry.state.totals == (0,) * entry.players
        elif entry.is_accepted_round and entry.has_reported("points"):
            for seat in range(entry.players):
                assert entry.state.totals[seat] == entry.previous.totals[seat] + entry.gains[seat]


@clause("deal.passes-left", scope=KEEPER)
@given(sheets() | COMPLETE_GAMES)
def test_a_sheets_dealer_passes_to_the_left(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_accepted_round and entry.has_next_round and entry.previous.dealer is not None:
            assert entry.state.dealer == (entry.previous.dealer + 1) % entry.players


@clause("bid.order", "jarvis.first-bidder", scope=KEEPER, unless="house.first_player")
@given(sheets())
def test_a_sheets_first_bidder_sits_beside_the_dealer(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.has_next_round and all(map(entry.has_reported, ["dealer", "first_bidder"])):
            offset = -1 if entry.rules.first_bidder == "first-player" else 1
            assert entry.state.first_bidder == (entry.state.dealer + offset) % entry.players


@clause("game.schedule", scope=KEEPER)
@given(sheets() | COMPLETE_GAMES)
def test_a_sheets_hand_sizes_follow_the_schedule(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.has_next_round and entry.has_reported("size"):
            sizes = list_scheduled_sizes(entry.rules, entry.players)
            assert entry.state.size == sizes[len(entry.rounds)]


@clause("game.end", scope=KEEPER)
@given(sheets([MISTYPED_ROUND], is_complete=True, player_counts=range(3, 7)))
def test_a_sheet_ends_with_its_last_round_and_takes_no_more(engine, drawn):
    for entry in engine.entries(drawn):
        round_count = len(list_scheduled_sizes(entry.rules, entry.players))
        if entry.kind == "round" and entry.round_index >= round_count:
            assert entry.state.refused
        elif entry.has_reported("over"):
            assert entry.state.over == (len(entry.rounds) == round_count)


@clause("sheet.players", scope=KEEPER, unless="house.hand_sizes")
@given(sheets(is_complete=True, player_counts=[2, *range(7, 13)]))
def test_two_to_twelve_players_play_until_the_deck_has_no_further_card_for_each(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.players not in range(3, 7) and entry.has_reported("over"):
            round_count = len(list_scheduled_sizes(entry.rules, entry.players))
            assert entry.state.over == (len(entry.rounds) == round_count)


@clause("game.winner", scope=KEEPER)
@given(sheets(is_complete=True, bids=[ANY_BID, ANY_BID, ANY_BID, EXACT_BID]))
def test_a_sheets_highest_total_wins_even_below_zero(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_last_round_entered and entry.has_reported("winners"):
            totals = entry.reported_totals
            if totals.count(max(totals)) == 1:
                assert set(entry.state.winners) == {totals.index(max(totals))}


@clause("game.tie", scope=KEEPER)
@given(sheets(is_complete=True, bids=[OFF_BY_ONE_BID, OFF_BY_ONE_BID, ANY_BID]))
def test_a_sheets_tie_is_won_by_at_least_one_of_the_tied_and_nobody_else(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_last_round_entered and entry.has_reported("winners"):
            totals = entry.reported_totals
            tied_seats = {seat for seat, total in enumerate(totals) if total == max(totals)}
            if len(tied_seats) > 1:
                assert entry.state.winners
                assert set(entry.state.winners) <= tied_seats


@clause("game.tie", scope=KEEPER)
@given(sheets(is_complete=True, bids=[EXACT_BID], has_idle_seats=True))
def test_no_tie_break_separates_seats_with_the_same_bids_and_credits(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_last_round_entered and entry.has_reported("winners"):
            totals = entry.reported_totals
            columns = [
                (totals[seat], [(round.bids[seat], round.credits[seat]) for round in entry.rounds])
                for seat in range(entry.players)
            ]
            for seat, column in enumerate(columns):
                if totals[seat] == max(totals) and (first_seat := columns.index(column)) != seat:
                    assert (seat in entry.state.winners) == (first_seat in entry.state.winners)


@clause(
    "score.totals",
    "game.winner",
    "game.tie",
    scope=KEEPER,
    unless="house.legal_bids",  # its bids may be illegal for the score keeper's dealer
)
@given(played_sheets())
def test_a_sheet_of_a_played_game_gives_that_games_totals_and_winners(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_last_round_entered:
            assert entry.state.totals == drawn.played_totals
            if entry.has_reported("winners"):
                assert entry.state.winners
                assert set(entry.state.winners) <= set(drawn.played_winners)


@clause("sheet.trick-count", scope=KEEPER)
@given(MISTYPED_SHEETS)
def test_a_round_or_an_edit_whose_tricks_do_not_add_up_is_refused(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.credits and entry.hand_size and not is_trick_count_possible(entry):
            assert entry.state.refused


@clause("bid.range", "jarvis.bid-range", scope=KEEPER)
@given(MISTYPED_SHEETS)
def test_a_round_or_an_edit_with_a_bid_out_of_range_is_refused(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.bids and entry.hand_size:
            bid_range = range(find_highest_typed_bid(entry) + 1)
            if not all(bid in bid_range for bid in entry.bids):
                assert entry.state.refused


@clause("bid.range", "jarvis.bid-range", scope=KEEPER)
@given(sheets())
def test_a_round_with_every_bid_in_range_is_accepted(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.kind == "round" and sum(entry.bids) != entry.hand_size:
            assert not entry.state.refused


@clause("bid.total", "bid.limit-from", scope=KEEPER, unless="house.highest_bid")
@given(sheets([ROUND, ROUND, MISTYPED_ROUND], bids=[EXACT_BID, EXACT_BID, OFF_BY_ONE_BID]))
def test_bids_that_add_up_to_the_hand_size_are_refused_only_under_a_limit(engine, drawn):
    for entry in engine.entries(drawn):
        is_valid = entry.bids and entry.hand_size and min(entry.bids) >= 0
        if is_valid and sum(entry.bids) == entry.hand_size and is_trick_count_possible(entry):
            limit, dealer, totals = (
                entry.rules.bid_limit,
                entry.previous.dealer,
                entry.previous.totals,
            )
            if limit == "none" or entry.hand_size < int(entry.rules.bid_limit_from):
                assert not entry.state.refused
            elif limit == "last-bidder":
                assert entry.state.refused
            elif dealer in range(entry.players):
                is_sole_leader = sum(total >= totals[int(dealer)] for total in totals) == 1
                is_exempt = limit == "canadian" and entry.bids[int(dealer)] == 0
                assert entry.state.refused == (is_sole_leader and not is_exempt)


@clause("sheet.edit", scope=KEEPER)
@given(sheets([ROUND, ROUND, EDIT, UNDO]) | sheets([ROUND, EDIT, UNDO], is_complete=True))
def test_a_corrected_sheet_has_the_state_of_one_that_was_entered_correctly(engine, drawn):
    for entry, reentered in engine.correction_pairs(drawn):
        # Each new game may have another first dealer.
        ignored = {"dealer": None, "first_bidder": None}
        assert not entry.state.refused or entry.is_last_round_entered
        assert replace(select_lasting_state(entry, entry.state), **ignored) == replace(
            select_lasting_state(entry, reentered.state), **ignored
        )


@clause("sheet.edit", scope=KEEPER)
@given(sheets([ROUND, ROUND, EDIT, UNDO]))
def test_a_correction_leaves_each_round_with_its_dealer(engine, drawn):
    dealers_by_round = {}
    for entry in engine.entries(drawn):
        if entry.is_accepted_round:
            dealers_by_round[entry.round_index] = entry.previous.dealer
        elif entry.kind == "undo" and entry.has_next_round and entry.has_reported("dealer"):
            assert entry.state.dealer == dealers_by_round[len(entry.rounds)]
        elif entry.kind == "edit" and entry.has_next_round and entry.has_reported("dealer"):
            assert entry.state.dealer == entry.previous.dealer


@clause("protocol.refusal", scope=KEEPER)
@given(MISTYPED_SHEETS)
def test_a_refused_entry_changes_nothing(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.is_refused:
            state, previous = entry.state, entry.previous
            assert select_lasting_state(entry, state) == select_lasting_state(entry, previous)


@clause("protocol.interlude", scope=KEEPER)
@given(sheets([ROUND, INTERLUDE, EDIT]) | sheets([INTERLUDE], is_complete=True))
def test_an_interlude_changes_nothing_on_a_sheet(engine, drawn):
    for entry in engine.entries(drawn):
        if entry.kind == "interlude":
            state, previous = entry.state, entry.previous
            assert select_lasting_state(entry, state) == select_lasting_state(entry, previous)
