"""Collects the records and score sheets that the HTML page shows, with or without a finding."""

from attrs import Factory, define, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.model.sheet_cells import CheckedGame
from wizard_rules.kit.protocol.messages import Record

MAX_RECORD_COUNT = 100
"""The maximum number of records on one page, which bounds the size of the page."""
MAX_MESSAGE_COUNT = 25_000
"""About 25 complete three-player games, and more than the longest record that is read."""


@frozen
class PlaylistItem:
    """One record, with its rule set and the file and line at which it starts."""

    file: str
    line: int
    rules: RuleSet
    record: Record


@define
class Playlist:
    """The first records of a run, up to the limits of one page, and a count of the others."""

    items: list[PlaylistItem] = Factory(list)
    omitted_count: int = 0
    sheet_games: list[tuple[str, CheckedGame]] = Factory(list)
    """The games of score sheets, each with the name of its file."""
    omitted_sheet_game_count: int = 0
    _message_count: int = 0

    def add_sheet_game(self, file_name: str, game: CheckedGame, has_listed_finding: bool) -> None:
        """Append `game`, or count it as omitted if the page is full and no finding refers to it."""
        if has_listed_finding or len(self.sheet_games) < MAX_RECORD_COUNT:
            self.sheet_games.append((file_name, game))
        else:
            self.omitted_sheet_game_count += 1

    def add(self, item: PlaylistItem) -> None:
        """Append `item`, or count it as omitted if a limit has been reached."""
        self._message_count += len(item.record)
        if len(self.items) < MAX_RECORD_COUNT and self._message_count <= MAX_MESSAGE_COUNT:
            self.items.append(item)
        else:
            self.omitted_count += 1
