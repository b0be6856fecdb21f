"""Generates the `score_sheet` requests for a score keeper."""

from collections.abc import Container, Iterator, Sequence
from random import Random

from attrs import frozen

from wizard_rules.kit.generation.sheet_rounds import (
    CORRUPTIONS,
    Corruption,
    draw_round,
    extend_sheet,
    steer_totals,
)
from wizard_rules.kit.model.sheet_states import apply_entry
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    UndoEntry,
)
from wizard_rules.rules.bidding import is_bid_limit_leader_only
from wizard_rules.rules.sheets import Sheet, truncate_sheet

_POINT_UNIT = 10
"""Every standard total is a multiple of this."""
_UNREACHABLE_TOTAL = 10**6
"""A target that steers a seat to its best bid in every round, or to its worst if negated."""
_MAX_ATTEMPT_COUNT = 10
"""Draws of a game with one outcome, or of an edit that changes a total. Most need only one."""
_SHORT_SHEET_ROUND_COUNTS = (1, 2, 3)
"""The lengths of the sheets that come first, so that a common fault has a small case."""
_LEADER_LIMIT_GAME_COUNT = 4
"""Games for a limit on a leading dealer. If each sheet has a random dealer, few sheets test it."""
_CORRECTION_SHEET_COUNT = 4
"""Sheets with corrections or interludes, for each player count and each kind of entry."""


@frozen
class SheetOutcome:
    """The result towards which the rounds of a complete game are steered."""

    winners: Sequence[int]
    best_sign: int
    """The sign of the highest total: -1, 0 or 1."""
    is_identical: bool = False
    """Whether the winners have the same bid and credits in every round."""
    has_close_runners_up: bool = False
    """Whether all other seats tie directly below the winners."""


def iter_sheet_outcomes(player_count: int, rng: Random) -> Iterator[SheetOutcome]:
    """Yield each seat as the only winner, and each sign of the best total with and without ties."""
    seats = range(player_count)
    for seat in seats:
        yield SheetOutcome([seat], 1, has_close_runners_up=seat % 2 == 1)
    for best_sign in (-1, 0):
        yield SheetOutcome(rng.sample(seats, 1), best_sign)
    yield SheetOutcome(rng.sample(seats, 2), 1)
    yield SheetOutcome(seats, 0)
    # Some seat must win the trick of the first round, so not all seats can be identical.
    tie_signs = [(2, 1), (2, -1), (3, 1), (player_count - 1, 1)]
    for winner_count, best_sign in dict.fromkeys(tie_signs):
        if 1 < winner_count < player_count:
            yield SheetOutcome(rng.sample(seats, winner_count), best_sign, is_identical=True)


def _list_round_entries(sheet: Sheet) -> list[SheetEntry]:
    return [RoundEntry(result.bids, result.credits) for result in sheet.results]


@frozen
class SheetGenerator:
    """Generates the entries of sheets that start from `empty_sheet`."""

    empty_sheet: Sheet
    capabilities: Container[str]
    interludes: Sequence[str]
    rng: Random

    def iter_entry_lists(self) -> Iterator[list[SheetEntry]]:
        """Yield the entries of short sheets, complete games, and each declared kind of entry."""
        for round_count in _SHORT_SHEET_ROUND_COUNTS:
            yield _list_round_entries(self._draw_sheet(round_count))
        games = [
            self._draw_game(outcome)
            for outcome in iter_sheet_outcomes(self.empty_sheet.player_count, self.rng)
        ]
        games.append(self._draw_sheet(len(self.empty_sheet.hand_sizes)))  # the widest totals
        for index, game in enumerate(games):
            yield _list_round_entries(game) + self._draw_ending(game, index)
        yield from self._iter_corrected_sheets()
        if "refuse" in self.capabilities:
            rules = self.empty_sheet.rules
            if rules.bid_limit != "none":
                for _ in range(_LEADER_LIMIT_GAME_COUNT if is_bid_limit_leader_only(rules) else 1):
                    yield from self._iter_bid_limit_sheets()
            for corruption in CORRUPTIONS:
                for is_edit in (False, True)[: 1 + ("edit" in self.capabilities)]:
                    yield self._draw_illegal_entries(corruption, is_edit, round_count=1)
                    yield self._draw_illegal_entries(corruption, is_edit, self._draw_round_count())

    def _draw_round_count(self) -> int:
        """Return a random number of rounds, which is at least 2 if the game has that many."""
        round_count = len(self.empty_sheet.hand_sizes)
        return self.rng.randint(min(2, round_count), round_count)

    def _draw_sheet(self, round_count: int) -> Sheet:
        return extend_sheet(self.empty_sheet, round_count, self.rng)

    def _draw_game(self, outcome: SheetOutcome) -> Sheet:
        """Return a complete game that has `outcome`, or else the last attempt at one."""
        rng, empty_sheet = self.rng, self.empty_sheet
        round_count = len(empty_sheet.hand_sizes)
        identical_seats = outcome.winners if outcome.is_identical else ()
        for _ in range(_MAX_ATTEMPT_COUNT):
            # One unit for each round is within reach, however the tricks fall.
            best_total = outcome.best_sign * _POINT_UNIT * rng.randint(1, (round_count + 1) // 2)
            max_margin = 1 if outcome.has_close_runners_up else round_count
            target_totals = [
                best_total
                - _POINT_UNIT * rng.randint(1, max_margin) * (seat not in outcome.winners)
                for seat in range(empty_sheet.player_count)
            ]
            game = extend_sheet(empty_sheet, round_count, rng, identical_seats)
            game = steer_totals(game, target_totals, rng, identical_seats)
            best_sign = (max(game.totals) > 0) - (max(game.totals) < 0)
            if best_sign == outcome.best_sign and set(game.winners) == set(outcome.winners):
                break
        return game

    def _draw_edit(self, sheet: Sheet, round_index: int) -> list[SheetEntry]:
        """Return a legal edit of the round at `round_index` that changes the totals, if found."""
        for _ in range(_MAX_ATTEMPT_COUNT):
            if entry := draw_round(truncate_sheet(sheet, round_index), self.rng):
                edit = EditEntry(round_index, entry.bids, entry.credits)
                if apply_entry(sheet, edit).after.totals != sheet.totals:
                    return [edit]
        return []

    def _draw_ending(self, game: Sheet, index: int) -> list[SheetEntry]:
        """Return the entries to make after the end of `game`, in turn by `index` of the game."""
        if not game.is_over:
            return []
        last_result, endings = game.results[-1], list[list[SheetEntry]]()
        if "edit" in self.capabilities:
            endings.append(self._draw_edit(game, self.rng.randrange(len(game.results))))
            endings.append(self._draw_edit(game, len(game.results) - 1))
        if "undo" in self.capabilities:
            entry = draw_round(truncate_sheet(game, len(game.results) - 1), self.rng)
            endings.append([UndoEntry(), *filter(None, [entry])])
        if "refuse" in self.capabilities:
            # The tricks fit the last hand size, or the one that an endless game would reach.
            surplus_credits = (last_result.credits[0] + 1, *last_result.credits[1:])
            zero_bids = (0,) * game.player_count
            endings.append(
                [RoundEntry(zero_bids, last_result.credits), RoundEntry(zero_bids, surplus_credits)]
            )
        if self.interludes:
            endings.append([InterludeEntry(self.rng.choice(self.interludes))])
        return endings[index % len(endings)] if endings else []

    def _iter_corrected_sheets(self) -> Iterator[list[SheetEntry]]:
        """Yield sheets with each declared correction or interlude alone, and then with all."""
        actions: list[str | InterludeEntry] = [
            *(name for name in ("edit", "undo") if name in self.capabilities),
            *map(InterludeEntry, self.interludes),
        ]
        action_lists = [[action] for action in actions] + [actions] * (len(actions) > 1)
        for chosen_actions in action_lists:
            yield self._draw_corrected_entries(chosen_actions, round_count=2)
            for _ in range(_CORRECTION_SHEET_COUNT - 1):
                yield self._draw_corrected_entries(chosen_actions, self._draw_round_count())

    def _draw_corrected_entries(
        self, actions: Sequence[str | InterludeEntry], round_count: int
    ) -> list[SheetEntry]:
        """Return `round_count` round entries, each followed by up to two of `actions`."""
        rng, sheet, entries = self.rng, self.empty_sheet, list[SheetEntry]()
        for round_number in range(1, round_count + 1):
            entry = draw_round(sheet, rng)
            chosen_actions = rng.choices(
                actions, k=rng.choice((1, 2) if round_number == round_count else (0, 0, 1, 2))
            )
            for action in [*filter(None, [entry]), *chosen_actions]:
                for new_entry in self._resolve_action(sheet, action):
                    entries.append(new_entry)
                    sheet = apply_entry(sheet, new_entry).after
        return [*entries, *filter(None, [draw_round(sheet, rng)])]

    def _resolve_action(self, sheet: Sheet, action: str | SheetEntry) -> list[SheetEntry]:
        """Return the entries that carry out `action` on `sheet`, which are none if it cannot."""
        if not isinstance(action, str):
            return [action]
        if not sheet.results:
            return []
        if action == "undo":
            return [UndoEntry()]
        last_index = len(sheet.results) - 1
        round_index = self.rng.choice((0, last_index, self.rng.randint(0, last_index)))
        return self._draw_edit(sheet, round_index)

    def _iter_bid_limit_sheets(self) -> Iterator[list[SheetEntry]]:
        """Yield each prefix of a game, followed by bids that add up to the hand size.

        One seat leads throughout, so it is the dealer in some round, and it bids 0 or every trick.
        """
        player_count = self.empty_sheet.player_count
        leader, other_seat = self.rng.sample(range(player_count), 2)
        target_totals = [
            _UNREACHABLE_TOTAL * (1 if seat == leader else -1) for seat in range(player_count)
        ]
        game = self._draw_sheet(len(self.empty_sheet.hand_sizes))
        game = steer_totals(game, target_totals, self.rng)
        entries = _list_round_entries(game)
        for round_index, result in enumerate(game.results):
            for bidder in (leader, other_seat):
                hand_size = game.hand_sizes[round_index]
                bids = tuple(hand_size * (seat == bidder) for seat in range(player_count))
                yield [*entries[:round_index], RoundEntry(bids, result.credits)]

    def _draw_illegal_entries(
        self, corruption: Corruption, is_edit: bool, round_count: int
    ) -> list[SheetEntry]:
        """Return `round_count` rounds, with variants from `corruption` for one of them.

        The variants edit an earlier round if `is_edit`, and otherwise precede the last round.
        """
        sheet = self._draw_sheet(round_count)
        if not sheet.results:
            return []
        entries = _list_round_entries(sheet)
        round_index = self.rng.randrange(len(entries)) if is_edit else len(entries) - 1
        earlier_sheet, result = truncate_sheet(sheet, round_index), sheet.results[round_index]
        variants = list(corruption(earlier_sheet, RoundEntry(result.bids, result.credits)))
        self.rng.shuffle(variants)
        if is_edit:
            edits = [EditEntry(round_index, variant.bids, variant.credits) for variant in variants]
            return [*entries, *edits, *filter(None, [draw_round(sheet, self.rng)])]
        for index, variant in enumerate(variants):
            if not apply_entry(earlier_sheet, variant).error:  # it takes the last round's place
                return [*entries[:-1], *variants[: index + 1]]
        return [*entries[:-1], *variants, entries[-1]]
