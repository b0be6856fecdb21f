"""Round scores and game winners, as specified in spec/scoring.md."""

from collections.abc import Sequence
from operator import add


def score(bid: int, credits: int) -> int:
    """Return the points for a round in which a seat bid `bid` and earned `credits`.

    An exact bid gains 20 points plus 10 per credit. Any other bid loses 10 points per credit of
    difference.

    Clauses: score.exact, score.missed
    """
    if bid == credits:
        return 20 + 10 * credits
    return -10 * abs(bid - credits)


def select_score_clause(bid: float, credits: float) -> str:
    """Return the id of the clause that determines the points for `bid` and `credits`."""
    return "score.exact" if bid == credits else "score.missed"


def add_by_seat(subtotals: Sequence[int], increments: Sequence[int]) -> tuple[int, ...]:
    """Return the element-wise sum of `subtotals` and `increments`, both indexed by seat.

    This adds a trick's credits to the round's credits, or a round's points to the totals.

    Clauses: score.credits, score.totals
    """
    return tuple(map(add, subtotals, increments, strict=True))


def winners(totals: Sequence[int]) -> tuple[int, ...]:
    """Return the seats that have the highest value in `totals`.

    Clauses: game.winner, game.tie
    """
    highest_total = max(totals)
    return tuple(seat for seat, total in enumerate(totals) if total == highest_total)
