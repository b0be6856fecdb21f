"""Seat validation and arithmetic. Seats are numbered clockwise from 0."""

from collections.abc import Sequence

from wizard_rules.errors import RuleError, WizardError

PLAYER_COUNTS = (3, 4, 5, 6)


def check_player_count(player_count: int) -> None:
    """Raise `RuleError` unless `player_count` is an integer from 3 to 6.

    Clauses: game.players
    """
    if type(player_count) is not int or player_count not in PLAYER_COUNTS:
        raise RuleError("game.players", f"Wizard is for 3 to 6 players, not {player_count!r}.")


def check_seat(seat: int, player_count: int) -> None:
    """Raise `WizardError` unless `seat` exists at a table of `player_count` players."""
    check_player_count(player_count)
    if seat not in range(player_count):
        raise WizardError(f"There is no seat {seat!r}: seats are 0 to {player_count - 1}.")


def get_left_seat(seat: int, player_count: int) -> int:
    """Return the next seat clockwise from `seat`, which is next to bid, to play and to deal.

    Clauses: bid.order, play.clockwise, deal.passes-left
    """
    return (seat + 1) % player_count


def rotate_to_seat[Item](seat: int, items_by_seat: Sequence[Item]) -> tuple[Item, ...]:
    """Return `items_by_seat` in clockwise order from `seat`. Rotating by `-seat` is the inverse."""
    items = tuple(items_by_seat)
    return items[seat:] + items[:seat]
