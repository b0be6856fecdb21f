"""Tests the deals that an engine generates for repetition and statistical bias.

Each test counts an event whose probability under a uniform shuffle is known, given the previous
deals. If X is the count and E the sum of those probabilities, then exp(tX - (e^t - 1)E) has a mean
of at most 1 for any t, so it exceeds 1/p with a probability of at most p. That bound holds for any
number of deals. The threshold divides a false positive probability of one in two million among all
the tests of a run.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import exp, log
from typing import NamedTuple

from wizard_rules.errors import RuleError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol.messages import Dealt, Record
from wizard_rules.rules.dealing import Deal, check_deal
from wizard_rules.rules.deck import DECK, ORDINARY_CARDS, Card
from wizard_rules.rules.notation import SUIT_NAMES

MIN_DEAL_COUNT = 20
"""The number of deals from which the shuffle counts as tested."""
_FALSE_POSITIVE_PROBABILITY = 5e-7
"""The upper bound on the probability that a run reports a uniform shuffle as biased."""
_TEST_FAMILY_COUNT = 3
"""The families of tests: pairs of cards or deals, groups of cards, and single cards."""
_CHERNOFF_PARAMETERS = (-8.0, -2.0, -1.0, -0.5, -0.25, -0.1, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
"""The values of t in the bound. Negative values detect deficits, and positive ones excesses."""
_MIN_FINGERPRINT_CARD_COUNT = 12
"""Two uniform deals of this many cards are equal with a probability below 10**-12."""
MIN_REPEAT_COUNT = 5
"""The number of requests with a repeated deal that proves a fault. A single repetition can be
a collision of two seeds in a random number generator with a small state."""
MAX_SMALL_ROUND_CARD_COUNT = 20
"""Rounds of up to this many cards are counted separately, so larger ones do not dilute a bias."""
_MAX_OVERLAP_DECK_FRACTION = 0.5
"""The largest dealt fraction of the deck at which recurring cards are counted. Above this
fraction, most cards recur under any shuffle."""
_NOT_DEALT = -1
"""The seat value of a card that is in no hand."""
_GROUPS_BY_CARD = {
    card: (f"{card}", SUIT_NAMES[card.suit], f"rank {card[0]}") if card.suit else (f"{card}s",)
    for card in Card
}
_GROUP_SIZES = Counter(group for card in DECK for group in _GROUPS_BY_CARD[card])


class _Event(NamedTuple):
    """A counted event, with the category of bias that it can detect."""

    category: str
    description: str


def _compute_fingerprint(dealt: Dealt) -> int | None:
    """Return a hash of the hands of `dealt` in any order, or None if chance could repeat them."""
    if sum(map(len, dealt.hands)) < _MIN_FINGERPRINT_CARD_COUNT:
        return None
    return hash(frozenset(tuple(sorted(hand, key=str)) for hand in dealt.hands))


def list_fingerprints(record: Record) -> list[int]:
    """Return the fingerprint of each deal in `record` that is large enough to have one."""
    deals = (message for message in record if isinstance(message, Dealt))
    return list(filter(None, map(_compute_fingerprint, deals)))


def find_first_deal(record: Record) -> Deal | None:
    """Return the first deal of `record`, or None if it is absent or impossible with one deck."""
    with suppress(RuleError, StopIteration):
        deal = next(message for message in record if isinstance(message, Dealt)).deal
        check_deal(deal)
        return deal
    return None


class ShuffleTest:
    """The statistical test of the deals of one rule set.

    The false positive probability is divided among `test_count` such tests.
    """

    def __init__(self, test_count: int) -> None:
        self._deal_count = 0
        self._has_invalid_deck = False
        self._test_count = test_count
        self._card_counts_by_destination: defaultdict[str, Counter[Card]] = defaultdict(Counter)
        """The number of times that each card reached each destination, such as a seat."""
        self._observed_counts: Counter[_Event] = Counter()
        self._expected_counts: defaultdict[_Event, float] = defaultdict(float)
        self._deal_fingerprints: set[int] = set()
        self.repeat_count = 0
        """The number of requests in which an earlier deal came again."""
        self.has_constant_seed = False
        """Whether the engine deals the same cards at every launch."""
        self._first_deal_by_player_count: dict[int, Deal] = {}
        self.example_record: Record = []

    @property
    def testable_deal_count(self) -> int:
        """The number of deals that can be tested for bias, or 0 if the engine's deck is invalid."""
        return 0 if self._has_invalid_deck else self._deal_count

    def add_record(self, record: Record) -> None:
        """Add the deals in `record`, which is the record of one request, to the counts."""
        previous_deal, has_repeated_deal = None, False
        for dealt in (message for message in record if isinstance(message, Dealt)):
            deal = dealt.deal
            try:
                check_deal(deal)
            except RuleError as error:  # The oracle reports invalid deals.
                self._has_invalid_deck |= error.clause == "deck.cards"
                continue
            self._deal_count += 1
            self.example_record = self.example_record or [record[0], dealt]
            if fingerprint := _compute_fingerprint(dealt):
                has_repeated_deal |= fingerprint in self._deal_fingerprints
                self._deal_fingerprints.add(fingerprint)
            self._count_destinations(deal)
            self._count_adjacent_cards(deal)
            if previous_deal:
                self._count_overlap(previous_deal, deal, "the round before")
            else:
                self._count_first_deal(deal)
                if earlier_deal := self._first_deal_by_player_count.get(len(deal.hands)):
                    self._count_overlap(earlier_deal, deal, "the request before")
                self._first_deal_by_player_count[len(deal.hands)] = deal
            previous_deal = deal
        self.repeat_count += has_repeated_deal

    def merge(self, other: ShuffleTest) -> None:
        """Add the counts of `other`, which covers different requests, to this test."""
        self._deal_count += other._deal_count
        self._has_invalid_deck |= other._has_invalid_deck
        self.repeat_count += other.repeat_count
        self.has_constant_seed |= other.has_constant_seed
        self.example_record = self.example_record or other.example_record
        for destination, card_counts in other._card_counts_by_destination.items():
            self._card_counts_by_destination[destination].update(card_counts)
        for event, expected_count in other._expected_counts.items():
            self._add_event_counts(event, other._observed_counts[event], expected_count)

    def _count_destinations(self, deal: Deal) -> None:
        """Count the cards of `deal` by seat, by offset from the dealer, and as dealt or turned."""
        player_count, dealt_cards = len(deal.hands), sum(deal.hands, ())
        for seat, hand in enumerate(deal.hands):
            self._card_counts_by_destination[f"dealt to seat {seat}"].update(hand)
            destination = (
                f"dealt to the seat {(seat - deal.dealer) % player_count} left of the dealer"
            )
            self._card_counts_by_destination[destination].update(hand)
        destination = (
            "dealt" if len(dealt_cards) > MAX_SMALL_ROUND_CARD_COUNT else "dealt in small rounds"
        )
        self._card_counts_by_destination[destination].update(dealt_cards)
        if deal.turned:
            self._card_counts_by_destination["turned"][deal.turned] += 1

    def _count_first_deal(self, deal: Deal) -> None:
        """Count the cards of a request's first `deal` by seat, if the deal is small.

        Most of these deals have one size, so no other deal dilutes a bias at one index of the deck.
        """
        if sum(map(len, deal.hands)) <= MAX_SMALL_ROUND_CARD_COUNT:
            for seat, hand in enumerate(deal.hands):
                destination = f"dealt to seat {seat} of {len(deal.hands)} in a first round"
                self._card_counts_by_destination[destination].update(hand)

    def _count_adjacent_cards(self, deal: Deal) -> None:
        """Count the seat offsets in `deal` between cards that are adjacent in a sorted deck."""
        player_count, hand_size = len(deal.hands), len(deal.hands[0])
        seat_by_card = {card: seat for seat, hand in enumerate(deal.hands) for card in hand}
        free_slot_counts = [hand_size] * player_count
        remaining_card_count = len(DECK)
        previous_seat = _NOT_DEALT
        observed_counts, expected_counts = [0] * player_count, [0.0] * player_count
        for card in ORDINARY_CARDS:
            seat = seat_by_card.get(card, _NOT_DEALT)
            if previous_seat != _NOT_DEALT:
                for seat_offset in range(player_count):
                    expected_counts[seat_offset] += (
                        free_slot_counts[(previous_seat + seat_offset) % player_count]
                        / remaining_card_count
                    )
                if seat != _NOT_DEALT:
                    observed_counts[(seat - previous_seat) % player_count] += 1
            if seat != _NOT_DEALT:
                free_slot_counts[seat] -= 1
            remaining_card_count, previous_seat = remaining_card_count - 1, seat
        for seat_offset in range(player_count):
            description = (
                f"with {player_count} players, "
                f"a card goes {seat_offset} seats on from the next lower one"
            )
            self._add_event_counts(
                _Event("order of the deck", description),
                observed_counts[seat_offset],
                expected_counts[seat_offset],
            )

    def _count_overlap(self, earlier_deal: Deal, deal: Deal, earlier_label: str) -> None:
        """Count the cards of `earlier_deal` that recur in `deal`, by seat offset.

        `earlier_label` identifies `earlier_deal` in the descriptions of the events.
        """
        player_count, hand_fraction = len(deal.hands), len(deal.hands[0]) / len(DECK)
        earlier_hands = [{card for card in hand if card.suit} for hand in earlier_deal.hands]
        earlier_card_count = sum(map(len, earlier_hands))
        observed_counts = [
            sum(
                len(hand.intersection(deal.hands[(seat + seat_offset) % player_count]))
                for seat, hand in enumerate(earlier_hands)
            )
            for seat_offset in range(player_count)
        ]

        def count_event(description: str, observed_count: int, expected_count: float) -> None:
            self._add_event_counts(
                _Event("earlier deals", description), observed_count, expected_count
            )

        for seat_offset in range(player_count):
            description = (
                f"with {player_count} players, "
                f"a card goes {seat_offset} seats on from its seat in {earlier_label}"
            )
            count_event(
                description, observed_counts[seat_offset], earlier_card_count * hand_fraction
            )
        if player_count * hand_fraction <= _MAX_OVERLAP_DECK_FRACTION:
            count_event(
                f"a card of {earlier_label} is dealt again",
                sum(observed_counts),
                earlier_card_count * hand_fraction * player_count,
            )
        if earlier_deal.turned and earlier_deal.turned.suit and deal.turned:
            is_turned_again = deal.turned is earlier_deal.turned
            count_event(
                f"the card turned in {earlier_label} is turned again",
                is_turned_again,
                1 / len(DECK),
            )

    def _add_event_counts(self, event: _Event, observed_count: int, expected_count: float) -> None:
        """Add `observed_count` and `expected_count` to the totals of `event`."""
        self._observed_counts[event] += observed_count
        self._expected_counts[event] += expected_count

    def _iter_test_families(self) -> Iterable[Sequence[tuple[_Event, int, float]]]:
        """Yield each family of tests as a list of (event, observed count, expected count).

        The families receive equal shares of the false positive probability.
        """
        yield [
            (event, self._observed_counts[event], expected_count)
            for event, expected_count in self._expected_counts.items()
        ]
        group_tests = []
        for destination, card_counts in self._card_counts_by_destination.items():
            counts_by_group: Counter[str] = Counter()
            for card, card_count in card_counts.items():
                counts_by_group.update(dict.fromkeys(_GROUPS_BY_CARD[card], card_count))
            expected_per_card = card_counts.total() / len(DECK)
            category = "turned card" if destination == "turned" else "dealt cards"
            group_tests += [
                (
                    _Event(category, f"{group}: {destination}"),
                    counts_by_group[group],
                    group_size * expected_per_card,
                    group_size,
                )
                for group, group_size in _GROUP_SIZES.items()
            ]
        yield [test[:3] for test in group_tests if test[3] > 1]
        yield [test[:3] for test in group_tests if test[3] == 1]

    def find_violation(self) -> Violation | None:
        """Return the violation for repeated deals, the largest bias or a constant seed, if any."""
        if self.repeat_count >= MIN_REPEAT_COUNT:
            return Violation(("deal.shuffle",), mm.RepeatedDeals(self.repeat_count))
        max_excess, most_significant_test = 0.0, None
        for tests in self._iter_test_families() if self.testable_deal_count else ():
            threshold = log(
                max(len(tests), 1)
                * _TEST_FAMILY_COUNT
                * len(_CHERNOFF_PARAMETERS)
                * self._test_count
                / _FALSE_POSITIVE_PROBABILITY
            )
            for event, observed_count, expected_count in tests:
                excess = (
                    max(
                        parameter * observed_count - (exp(parameter) - 1) * expected_count
                        for parameter in _CHERNOFF_PARAMETERS
                    )
                    - threshold
                )
                if excess > max_excess:
                    max_excess = excess
                    most_significant_test = (event, observed_count, expected_count)
        if most_significant_test is None:
            return (
                Violation(("deal.shuffle",), mm.ConstantSeed()) if self.has_constant_seed else None
            )
        (category, description), observed_count, expected_count = most_significant_test
        return Violation(
            ("deal.shuffle",),
            mm.ShuffleBias(
                category, description, self.testable_deal_count, expected_count, observed_count
            ),
        )
