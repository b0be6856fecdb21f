"""A score keeper with one method per decision, written without the package's rules."""

from types import SimpleNamespace

from wizard_rules import kit
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.transport.local import LocalEngine

CATALOGUE = {}
"""The classes of the score keeper faults, by class name."""
ALL_FIELDS = "totals points size dealer first_bidder over winners"
ALL_CAPABILITIES = "refuse edit undo reload"


class Keeper:
    """A conforming score keeper. A subclass that passes `clause` is a fault, added to `CATALOGUE`.

    `max_entry_count` is the number of entries that the failing case must shrink to. `option` is
    the option that permits exactly the faulty behavior, so the kit must suggest it.
    """

    player_counts = (3, 4, 5, 6)

    def __init_subclass__(cls, clause=None, max_entry_count=1, option=None):
        if clause:
            cls.clause, cls.max_entry_count, cls.option = clause, max_entry_count, option
            assert CATALOGUE.setdefault(cls.__name__, cls) is cls, "duplicate fault name"

    def __init__(self, player_count):
        self.player_count, self.rounds = player_count, []

    def score_bid(self, bid, won):
        return 20 + 10 * won if bid == won else -10 * abs(bid - won)

    def score_round(self, bids, tricks):
        return list(map(self.score_bid, bids, tricks, strict=True))

    def add_points(self, total, points):
        return total + points

    def get_totals(self):
        totals = [0] * self.player_count
        for bids, tricks in self.rounds:
            totals = list(map(self.add_points, totals, self.score_round(bids, tricks), strict=True))
        return totals

    def get_round_count(self):
        return 60 // self.player_count

    def get_hand_size(self, round_index):
        return round_index + 1

    def get_dealer(self):
        return (len(self.rounds) + 1) % self.player_count

    def get_first_bidder(self):
        return (self.get_dealer() + 1) % self.player_count

    def is_over(self):
        return len(self.rounds) >= self.get_round_count()

    def find_winners(self, totals):
        return [seat for seat, total in enumerate(totals) if total == max(totals)]

    def are_bids_valid(self, hand_size, bids):
        return all(0 <= bid <= hand_size for bid in bids)

    def are_tricks_valid(self, hand_size, tricks):
        return min(tricks) >= 0 and sum(tricks) == hand_size

    def validate_round(self, round_index, bids, tricks):
        hand_size = self.get_hand_size(round_index)
        if not (self.are_bids_valid(hand_size, bids) and self.are_tricks_valid(hand_size, tricks)):
            raise ValueError("invalid round")

    def add_round(self, bids, tricks):
        if self.is_over():
            raise ValueError("the game is over")
        self.validate_round(len(self.rounds), bids, tricks)
        self.rounds.append((bids, tricks))

    def edit_round(self, round_index, bids, tricks):
        self.validate_round(round_index, bids, tricks)
        self.rounds[round_index] = (bids, tricks)

    def undo_round(self):
        self.rounds.pop()

    def reload_game(self):
        self.rounds = [(list(bids), list(tricks)) for bids, tricks in self.rounds]

    def get_state(self):
        totals, is_over = self.get_totals(), self.is_over()
        return {
            "totals": totals,
            "points": self.score_round(*self.rounds[-1]) if self.rounds else None,
            "size": self.get_hand_size(len(self.rounds)),
            "dealer": self.get_dealer(),
            "first_bidder": self.get_first_bidder(),
            "over": is_over,
            "winners": self.find_winners(totals) if is_over else [],
        }


def build_adapter(keeper_class, fields=ALL_FIELDS, capabilities=ALL_CAPABILITIES, rules="classic"):
    """Return an adapter of `keeper_class` that reports `fields` and declares `capabilities`."""

    def score_sheet(players, entries):
        keeper = keeper_class(players)
        return kit.drive_sheet(
            entries,
            state=lambda: {
                name: value for name, value in keeper.get_state().items() if name in fields.split()
            },
            add_round=keeper.add_round,
            edit_round=keeper.edit_round if "edit" in capabilities else None,
            undo_round=keeper.undo_round if "undo" in capabilities else None,
            refusals=ValueError if "refuse" in capabilities else (),
            interludes={"reload": keeper.reload_game},
        )

    return SimpleNamespace(
        NAME=keeper_class.__name__,
        RULES=[rules],
        PLAYERS=keeper_class.player_counts,
        CAN=[name for name in capabilities.split() if name != "reload"],
        INTERLUDES=["reload"] * ("reload" in capabilities),
        score_sheet=score_sheet,
    )


def check_adapter(adapter, settings=None, **fields):
    """Check `adapter` in this process, at quick effort unless `fields` or `settings` differ."""
    settings = settings or kit.Settings(**{"effort": "quick"} | fields)
    return kit.check(LocalEngine(adapter), settings, onlooker=EventHandler(should_localize=False))


def list_clauses(findings):
    return sorted(finding.clause for finding in findings)
