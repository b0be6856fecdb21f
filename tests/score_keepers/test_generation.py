"""The generated sheets reach the situations in which score keepers fail."""

from random import Random

import pytest

from wizard_rules import parse_rules
from wizard_rules.kit.generation.sheets import SheetGenerator
from wizard_rules.kit.model.sheet_states import iter_steps
from wizard_rules.kit.protocol.sheet_entries import EditEntry, RoundEntry, get_entry_kind
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS, new_sheet


def list_steps(rules_text, player_count, capabilities):
    sheet = new_sheet(parse_rules(rules_text), player_count, first_dealer=0)
    generator = SheetGenerator(sheet, capabilities, (), Random(player_count))
    return [step for entries in generator.iter_entry_lists() for step in iter_steps(sheet, entries)]


@pytest.mark.parametrize("player_count", SHEET_PLAYER_COUNTS)
def test_games_reach_every_outcome(player_count):
    games = [step.after for step in list_steps("classic", player_count, ()) if step.after.is_over]
    assert {(seat,) for seat in range(player_count)} <= {game.winners for game in games}
    tie_sizes = {2, min(3, player_count), player_count - 1, player_count}
    assert tie_sizes <= {len(game.winners) for game in games}
    assert any(max(game.totals) < 0 for game in games)
    assert any(max(game.totals) == 0 and len(game.winners) == 1 for game in games)


@pytest.mark.parametrize("rules_text", ["classic", "jarvis", "classic,bid-limit=leader"])
def test_every_entry_is_legal_without_refuse(rules_text):
    steps = list_steps(rules_text, 5, ("edit", "undo"))
    assert {get_entry_kind(step.entry) for step in steps} == {"round", "edit", "undo"}
    assert [step.error for step in steps if step.error] == []


def test_illegal_values_come_in_rounds_and_in_edits_of_early_rounds():
    steps = list_steps("classic,bid-limit=last-bidder", 4, ("refuse", "edit"))
    errors = {(type(step.entry), step.error.clause) for step in steps if step.error}
    assert errors == {
        (RoundEntry, "game.end"),
        *(
            (entry_type, clause)
            for entry_type in (RoundEntry, EditEntry)
            for clause in ("bid.range", "bid.total", "sheet.trick-count")
        ),
    }
    edits = [step for step in steps if isinstance(step.entry, EditEntry) and not step.error]
    assert any(step.entry.round_index == 0 and len(step.before.results) > 5 for step in edits)
