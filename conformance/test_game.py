"""The game: spec/game.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import ANY_BID, EXACT_BID, OFF_BY_ONE_BID, games, rounds, tricks
from conformance.support.terms import list_scheduled_sizes


@clause("game.players")
@given(tricks())
def test_each_player_has_a_hand_of_their_own(engine, drawn):
    for request in engine.requests(drawn):
        if not request.has_protocol_error:
            assert set(request.hands_dealt) == {request.players}


@clause("game.stages")
@given(rounds())
def test_a_round_is_dealt_then_bid_then_played_out_then_scored(engine, drawn):
    for round in engine.rounds(drawn):
        # A seat's only legal card may be played without asking, so no card need be asked for.
        assert round.stages in (["dealt", "bid", "card", "scored"], ["dealt", "bid", "scored"])
        assert [len(cards) for cards in round.played] == [round.size] * round.players


@clause("game.in-turn")
@given(rounds(sizes=[1, 2]))
def test_a_move_by_another_seat_or_of_another_kind_is_refused(engine, drawn):
    for stray in engine.strays(drawn):
        if stray.sent != stray.asked:
            assert stray.next == "refused"


@clause("game.schedule")
@given(games())
def test_the_hands_grow_as_the_schedule_says(engine, drawn):
    for game in engine.games(drawn):
        schedule = list_scheduled_sizes(game.rules, game.players)
        for size, expected_size in zip(game.sizes, schedule, strict=False):
            assert size == expected_size


@clause("game.end", only="rounds=all")
@given(games())
def test_the_game_ends_with_the_first_round_that_uses_all_sixty_cards(engine, drawn):
    for game in engine.games(drawn):
        *earlier_card_counts, last_card_count = [len(cards) for cards in game.cards_dealt]
        assert last_card_count == 60
        assert 60 not in earlier_card_counts


@clause("game.end", unless="rounds=all")
@given(games())
def test_as_an_option_the_game_ends_after_so_many_rounds_if_the_cards_last(engine, drawn):
    for game in engine.games(drawn):
        *earlier_card_counts, last_card_count = [len(cards) for cards in game.cards_dealt]
        round_count, round_limit = len(game.sizes), int(game.rules.rounds)
        assert round_count == round_limit or (round_count < round_limit and last_card_count == 60)
        assert 60 not in earlier_card_counts


@clause("game.winner")
@given(games(bids=[ANY_BID, ANY_BID, ANY_BID, EXACT_BID]))
def test_the_highest_total_wins_even_below_zero(engine, drawn):
    for game in engine.games(drawn):
        if game.totals and game.totals.count(max(game.totals)) == 1:
            assert set(game.winners) == {game.totals.index(max(game.totals))}


@clause("game.tie")
@given(games(bids=[OFF_BY_ONE_BID, OFF_BY_ONE_BID, ANY_BID]))
def test_a_tie_is_won_by_at_least_one_of_the_tied_and_nobody_else(engine, drawn):
    for game in engine.games(drawn):
        if game.totals and game.totals.count(max(game.totals)) > 1:
            max_total = max(game.totals)
            tied_seats = {seat for seat, total in enumerate(game.totals) if total == max_total}
            assert game.winners
            assert set(game.winners) <= tied_seats
