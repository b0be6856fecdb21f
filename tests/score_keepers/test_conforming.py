"""A correct score keeper gets no finding, and its verdict depends on what it reports."""

from random import SystemRandom

import pytest

from tests.score_keepers.keeper import ALL_FIELDS, Keeper, build_adapter, check_adapter
from wizard_rules.kit.adapter.reference import Reference
from wizard_rules.kit.adapter.reference_score_keeper import ReferenceScoreKeeper
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS

CORE_FIELDS = "totals size over winners"


class TwoToTwelvePlayers(Keeper):
    player_counts = SHEET_PLAYER_COUNTS


class FailsOnAnIllegalEntry(Keeper):
    def validate_round(self, round_index, bids, tricks):
        assert self.are_bids_valid(round_index + 1, bids)
        assert self.are_tricks_valid(round_index + 1, tricks)


class RandomFirstDealer(Keeper):
    def __init__(self, player_count):
        super().__init__(player_count)
        self.first_dealer = SystemRandom().randrange(player_count)

    def get_dealer(self):
        return (self.first_dealer + len(self.rounds)) % self.player_count


class MostExactBidsBreakATie(Keeper):
    def find_winners(self, totals):
        seats = range(self.player_count)
        exact_counts = [sum(bids[seat] == won[seat] for bids, won in self.rounds) for seat in seats]
        return super().find_winners(list(zip(totals, exact_counts, strict=True)))


class FinishedGameIsClosed(Keeper):
    def edit_round(self, round_index, bids, tricks):
        if not self.is_over():
            super().edit_round(round_index, bids, tricks)

    def undo_round(self):
        if not self.is_over():
            super().undo_round()


class LeadingDealerIsLimited(RandomFirstDealer):
    def validate_round(self, round_index, bids, tricks):
        super().validate_round(round_index, bids, tricks)
        earlier = Keeper(self.player_count)
        earlier.rounds = self.rounds[:round_index]
        dealer = (self.first_dealer + round_index) % self.player_count
        if earlier.find_winners(earlier.get_totals()) == [dealer] and sum(bids) == round_index + 1:
            raise ValueError("the leader may not make the bids add up")


@pytest.mark.parametrize(
    ("keeper_class", "fields", "capabilities"),
    [
        (TwoToTwelvePlayers, ALL_FIELDS, "refuse edit undo reload"),
        (FailsOnAnIllegalEntry, CORE_FIELDS, ""),
        (FailsOnAnIllegalEntry, f"{CORE_FIELDS} first_bidder", "edit undo"),
        (Keeper, "totals size winners", "refuse"),
        (RandomFirstDealer, ALL_FIELDS, "undo reload"),
        (MostExactBidsBreakATie, CORE_FIELDS, "edit"),
        (FinishedGameIsClosed, ALL_FIELDS, "edit undo"),
    ],
)
def test_correct_score_keeper_passes(keeper_class, fields, capabilities):
    report = check_adapter(build_adapter(keeper_class, fields, capabilities))
    assert (report.verdict, report.scope) == ("pass", "score-keeper")
    assert report.players == list(keeper_class.player_counts)
    assert (report.clauses["sheet.trick-count"] == "passed") == ("refuse" in capabilities)
    assert (report.clauses["deal.passes-left"] == "passed") == ("first_bidder" in fields)
    assert "play.follow-suit" not in report.clauses


@pytest.mark.parametrize("fields", [ALL_FIELDS, CORE_FIELDS])
def test_leader_limit_passes_with_and_without_a_reported_dealer(fields):
    adapter = build_adapter(LeadingDealerIsLimited, fields, rules="classic,bid-limit=leader")
    adapter.PLAYERS = [6]
    report = check_adapter(adapter)
    assert (report.verdict, report.clauses["bid.total"]) == ("pass", "passed")


def test_declared_leader_limit_that_is_not_applied_fails():
    adapter = build_adapter(Keeper, rules="classic,bid-limit=leader")
    adapter.PLAYERS = [6]
    assert [finding.clause for finding in check_adapter(adapter).findings] == ["bid.total"]


@pytest.mark.parametrize(
    "rules", ["jarvis", "classic,schedule=tournament", "classic,bomb=yes,bid-limit=canadian"]
)
def test_reference_score_keeper_passes(rules):
    adapter = ReferenceScoreKeeper()
    adapter.RULES, adapter.PLAYERS = [rules], [6, 7]
    assert check_adapter(adapter).verdict == "pass"


@pytest.mark.parametrize(
    ("fields", "expected_gaps"),
    [
        ("totals size over", ["game.winner", "game.tie"]),
        ("totals over winners", ["game.schedule"]),
        ("totals size winners", ["game.end"]),
    ],
)
def test_unreported_field_gives_a_partial_verdict(fields, expected_gaps):
    report = check_adapter(build_adapter(Keeper, fields, ""))
    assert (report.verdict, list(report.gaps)) == ("partial", expected_gaps)


def test_engine_that_also_keeps_score_has_both_checked():
    class EngineWithScorePad(Reference):
        RULES, PLAYERS, CAN = ("classic",), (6,), ("own_deals", "kit_deals", "edit")
        INTERLUDES = ()
        score_sheet = ReferenceScoreKeeper.score_sheet

    report = check_adapter(EngineWithScorePad())
    assert (report.findings, report.scope) == ([], "engine")
    assert report.clauses["sheet.edit"] == report.clauses["play.follow-suit"] == "passed"
