"""A score keeper that stands in for yours. Delete it once the adapter imports your own."""


class ScorePad:
    def __init__(self, player_count: int) -> None:
        self.player_count = player_count
        self.points_by_round: list[list[int]] = []

    @property
    def cards(self) -> int:
        """The hand size of the next round."""
        return len(self.points_by_round) + 1

    @property
    def over(self) -> bool:
        return self.cards * self.player_count > 60

    @property
    def totals(self) -> list[int]:
        seats = range(self.player_count)
        return [sum(points[seat] for points in self.points_by_round) for seat in seats]

    @property
    def leaders(self) -> list[int]:
        totals = self.totals
        return [seat for seat, total in enumerate(totals) if total == max(totals)]

    def add_round(self, bids: list[int], tricks: list[int]) -> None:
        if self.over:
            raise ValueError("The game is over.")
        self.points_by_round.append(score_round(self.cards, bids, tricks))

    def edit_round(self, index: int, bids: list[int], tricks: list[int]) -> None:
        self.points_by_round[index] = score_round(index + 1, bids, tricks)

    def undo_round(self) -> None:
        self.points_by_round.pop()


def score_round(hand_size: int, bids: list[int], tricks: list[int]) -> list[int]:
    """Return the points by seat, or raise `ValueError` if `bids` or `tricks` are impossible."""
    if not all(0 <= count <= hand_size for count in bids + tricks) or sum(tricks) != hand_size:
        raise ValueError(f"These numbers do not fit hand size {hand_size}.")
    return [
        20 + 10 * won if bid == won else -10 * abs(bid - won)
        for bid, won in zip(bids, tricks, strict=True)
    ]
