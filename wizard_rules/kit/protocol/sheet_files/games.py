"""Groups the rows of a score sheet into rounds and games, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from attrs import Factory, define, frozen

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.sheet_files.columns import Columns, quote_cell
from wizard_rules.kit.protocol.sheet_files.rows import SheetRow, is_mark, is_unmarked, normalize_id
from wizard_rules.rules.sheets import SHEET_PLAYER_COUNTS

MAX_OPEN_GAME_COUNT = 100
"""The number of games whose rows may be interleaved, as those of a tournament's tables are."""
MAX_GAME_ROW_COUNT = 1_000
"""A standard game has at most 60 rows, and one that goes up and down again has 120."""


@frozen
class ParsedRound:
    """The rows of one round."""

    number: int
    """The round's number as the sheet gives it, or else counted from 1."""
    rows: tuple[SheetRow | None, ...]
    """The rows by seat. Only the last round of a game can lack one."""
    dealers: tuple[int | None, ...]
    """By seat, the dealer's seat according to that seat's row."""


@frozen
class ParsedGame:
    """The consecutive rounds of one game, from its first."""

    name: str
    """The game's id in the sheet, or else its number in the file."""
    line_number: int
    player_names: tuple[str, ...]
    rounds: tuple[ParsedRound, ...]


@define
class _OpenGame:
    """The rows that have been read of one game."""

    name: str
    rows: list[SheetRow] = Factory(list)

    @property
    def is_sorted_by_player(self) -> bool:
        return len(self.rows) > 1 and self.rows[1].player == self.rows[0].player

    @property
    def has_every_player(self) -> bool:
        """Whether the rows that have not been read cannot add a player."""
        return not self.is_sorted_by_player and len({row.player for row in self.rows}) < len(
            self.rows
        )

    def is_restarted_by(self, row: SheetRow) -> bool:
        """Return whether `row` returns to the first round, and so starts another game."""
        first_row, last_row = self.rows[0], self.rows[-1]
        if row.round is None or row.round != first_row.round or self.is_sorted_by_player:
            return False
        return last_row.round != row.round or (
            last_row is not first_row and row.player == first_row.player
        )


def iter_games(
    rows: Iterable[SheetRow], columns: Columns, on_error: Callable[[str], None]
) -> Iterator[ParsedGame]:
    """Yield the games of `rows`, each up to its first malformed round.

    `on_error` gets the message for each malformed round, and for an error that ends `rows`.
    """
    for open_game in _iter_open_games(rows, columns, on_error):
        rounds: list[ParsedRound] = []
        try:
            rounds += _iter_rounds(open_game.rows, columns)
        except WizardError as error:
            on_error(str(error))
        if rounds:
            player_names = tuple(row.display_name or row.player for row in rounds[0].rows if row)
            yield ParsedGame(
                open_game.name, open_game.rows[0].line_number, player_names, tuple(rounds)
            )


def _iter_open_games(
    rows: Iterable[SheetRow], columns: Columns, on_error: Callable[[str], None]
) -> Iterator[_OpenGame]:
    """Yield the rows of each game. An empty game or round cell repeats the one above it."""
    open_games: dict[str, _OpenGame] = {}
    game_numbers, game_id, round_number = count(1), "", None
    has_round_column = "round" in columns.indices_by_field
    try:
        for row in rows:
            game_id = row.game or game_id
            if row.round is None and has_round_column:
                if round_number is None:
                    raise _build_empty_cell_error(row, "round", columns)
                row = row._replace(round=round_number)
            round_number, key = row.round, game_id.casefold()
            if (game := open_games.get(key)) and game.is_restarted_by(row):
                yield open_games.pop(key)
                game = None
            if not game:
                if len(open_games) == MAX_OPEN_GAME_COUNT:
                    yield open_games.pop(next(iter(open_games)))
                game_number = next(game_numbers)
                game = open_games[key] = _OpenGame(game_id or str(game_number))
            if len(game.rows) == MAX_GAME_ROW_COUNT:
                raise WizardError(
                    f"line {row.line_number}: game {game.name} has over {MAX_GAME_ROW_COUNT:,} "
                    "rows. To name the column that separates games, add --column game=NAME"
                )
            game.rows.append(row)
    except WizardError as error:
        on_error(str(error))
        open_games = {key: game for key, game in open_games.items() if game.has_every_player}
    yield from open_games.values()


def _build_empty_cell_error(row: SheetRow, field: str, columns: Columns) -> WizardError:
    name = quote_cell(columns.get_name(field))
    return WizardError(f"line {row.line_number}: the column {name} is empty")


def _assign_round_numbers(rows: Sequence[SheetRow]) -> Iterator[SheetRow]:
    """Yield `rows` with round numbers from 1, given that every round has the same player order."""
    players = [row.player for row in rows]
    player_count = (players[1:] + players[:1]).index(players[0]) + 1
    for index, row in enumerate(rows):
        round_index, seat = divmod(index, player_count)
        if row.player != players[seat]:
            raise WizardError(
                f"line {row.line_number}: expected the row of {quote_cell(rows[seat].display_name)}"
                ", since no column numbers the rounds. To name one, add --column round=NAME"
            )
        yield row._replace(round=round_index + 1)


def _iter_rounds(rows: Sequence[SheetRow], columns: Columns) -> Iterator[ParsedRound]:
    """Yield the rounds of the game `rows` in order, and raise `WizardError` at a malformed one."""
    rows_by_round: dict[int, list[SheetRow]] = {}
    for row in _assign_round_numbers(rows) if rows[0].round is None else rows:
        rows_by_round.setdefault(row.round or 0, []).append(row)
    numbers = sorted(rows_by_round)
    while len(numbers) > 1 and _is_unplayed(rows_by_round[numbers[-1]], columns):
        numbers.pop()
    first_rows = rows_by_round[numbers[0]]
    seats = {
        player: seat for seat, player in enumerate(dict.fromkeys(r.player for r in first_rows))
    }
    _validate_start(numbers[0], first_rows[0].line_number, len(seats))
    dealer_seats = {normalize_id(row.display_name): seats[row.player] for row in first_rows} | seats
    for expected_number, number in enumerate(numbers, numbers[0]):
        round_rows = rows_by_round[number]
        if number != expected_number:
            raise WizardError(
                f"line {round_rows[0].line_number}: round {expected_number} is missing before "
                f"round {number}"
            )
        rows_by_seat = _assign_seats(round_rows, seats)
        is_last = number == numbers[-1]
        if None in rows_by_seat and not is_last:
            name = quote_cell(first_rows[rows_by_seat.index(None)].display_name)
            raise WizardError(
                f"line {round_rows[0].line_number}: round {number} has no row for {name}"
            )
        _validate_cells(round_rows, columns, is_last)
        dealers = [row and _find_dealer(row, dealer_seats, columns) for row in rows_by_seat]
        yield ParsedRound(number, tuple(rows_by_seat), tuple(dealers))


def _is_unplayed(rows: Sequence[SheetRow], columns: Columns) -> bool:
    """Return whether `rows` are a prepared round, in which formulas score every blank row alike."""
    return (
        {"bid", "tricks"} <= columns.indices_by_field.keys()
        and all(row.bid is None and row.tricks is None for row in rows)
        and len({row.points for row in rows}) == 1
    )


def _validate_start(round_number: int, line_number: int, player_count: int) -> None:
    if round_number not in (0, 1):
        raise WizardError(
            f"line {line_number}: a game starts at round 0 or 1, and this one at {round_number}"
        )
    if player_count not in SHEET_PLAYER_COUNTS:
        raise WizardError(
            f"line {line_number}: a game has {min(SHEET_PLAYER_COUNTS)} to "
            f"{max(SHEET_PLAYER_COUNTS)} players, and the one that starts here has {player_count}"
        )


def _assign_seats(rows: Sequence[SheetRow], seats: dict[str, int]) -> list[SheetRow | None]:
    """Return the `rows` of one round by seat, with None for a seat that has no row."""
    rows_by_seat: list[SheetRow | None] = [None] * len(seats)
    for row in rows:
        if (seat := seats.get(row.player)) is None:
            raise WizardError(
                f"line {row.line_number}: {quote_cell(row.display_name)} is not a player of the "
                "game's first round"
            )
        if earlier_row := rows_by_seat[seat]:
            raise WizardError(
                f"line {row.line_number}: {quote_cell(row.display_name)} already has a row for "
                f"round {row.round}, on line {earlier_row.line_number}"
            )
        rows_by_seat[seat] = row
    return rows_by_seat


def _validate_cells(rows: Sequence[SheetRow], columns: Columns, is_last: bool) -> None:
    """Raise `WizardError` if one of `rows` lacks its bid or tricks, unless the round is unscored.

    An app may show the previous totals in a last round that has no tricks yet.
    """
    for field in ("bid", "tricks"):
        if field in columns.indices_by_field:
            for row in rows:
                if getattr(row, field) is None and (
                    not is_last
                    or row.points
                    or (row.total is not None and any(other.tricks is not None for other in rows))
                ):
                    raise _build_empty_cell_error(row, field, columns)


def _find_dealer(row: SheetRow, seats: dict[str, int], columns: Columns) -> int | None:
    """Return the seat that the dealer cell of `row` names, or the row's own if it is a mark."""
    if row.dealer in seats:
        return seats[row.dealer]
    if is_mark(row.dealer) or is_unmarked(row.dealer):
        return seats[row.player] if is_mark(row.dealer) else None
    raise WizardError(
        f"line {row.line_number}: the column {quote_cell(columns.get_name('dealer'))} must name a "
        f"player, not {quote_cell(row.dealer)}. To ignore the column, add --column dealer="
    )
