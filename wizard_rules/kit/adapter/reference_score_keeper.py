"""The reference score keeper: an adapter around the rule functions of a sheet."""

from collections.abc import Sequence

import msgspec

from wizard_rules import parse_rules
from wizard_rules.kit.adapter.table import JsonObject
from wizard_rules.kit.model.sheet_states import list_expected_states
from wizard_rules.kit.protocol.sheet_entries import SheetEntry, SheetState
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS, new_sheet
from wizard_rules.variants.house import HouseRules


class ReferenceScoreKeeper:
    """An adapter that keeps score by the reference rules, under any rule set and house rules."""

    NAME = "wizard-rules"
    RULES: Sequence[str] = ("classic", "jarvis")
    PLAYERS: Sequence[int] = SHEET_PLAYER_COUNTS
    CAN: Sequence[str] = ("refuse", "edit", "undo")
    INTERLUDES: Sequence[str] = ("reload",)

    def __init__(self, house_rules: HouseRules | None = None) -> None:
        self.house_rules = house_rules

    def score_sheet(self, rules: str, players: int, entries: list[JsonObject]) -> list[SheetState]:
        sheet = new_sheet(parse_rules(rules, self.house_rules), players, first_dealer=players - 1)
        return list_expected_states(sheet, msgspec.convert(entries, list[SheetEntry]))
