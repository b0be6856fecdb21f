"""Generates small variations of a finding's scenario, as failing and passing runs for ranking."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from random import Random

from msgspec.structs import replace

from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import EditEntry, RoundEntry
from wizard_rules.rules.deck import DECK, Card, Hand

_MAX_SCORE_OFFSET = 2
"""The largest change to the bid or the credits of a `score` request."""
_MAX_GROWABLE_HAND_SIZE = 3
"""A round with larger hands already has tricks that are neither its first nor its last."""
_MAX_EXTRA_CARD_COUNT = 2
"""The maximum number of cards that a variation adds to a hand."""
_SHEET_PREFIX_PROBABILITY = 0.3
"""The fraction of a sheet's variations that stop early, and so omit the code of the last entry."""
_SEED_LIMIT = 2**20
"""The exclusive upper bound of a variation's seed."""


def iter_scenario_variations(scenario: Scenario) -> Iterator[Scenario]:
    """Yield `scenario`, then an infinite and deterministic sequence of its variations."""
    rng, request = Random(0), scenario.request
    yield scenario
    while True:
        if isinstance(request, m.PlayGame):
            yield _vary_play(request, scenario.plans, rng)
        elif isinstance(request, m.ScoreSheet):
            yield Scenario(_vary_sheet(request, rng))
        elif isinstance(request, m.Score):
            bid, credits = (
                max(0, value + rng.randint(-_MAX_SCORE_OFFSET, _MAX_SCORE_OFFSET))
                for value in (request.bid, request.credits)
            )
            yield Scenario(replace(request, bid=bid, credits=credits))
        else:
            fields = ("hand", "trick") if isinstance(request, m.LegalCards) else ("cards",)
            groups = _swap_cards([getattr(request, field) for field in fields], request.turned, rng)
            yield Scenario(replace(request, **dict(zip(fields, groups, strict=True))))


def _vary_sheet(request: m.ScoreSheet, rng: Random) -> m.ScoreSheet:
    """Return a prefix of the entries of `request`, or all with their values rearranged by seat.

    Rearranging seats keeps the sums, so a legal entry stays legal.
    """
    entries = list(request.entries)
    if not entries or rng.random() < _SHEET_PREFIX_PROBABILITY:
        return replace(request, entries=tuple(entries[: rng.randint(0, len(entries))]))
    for index, entry in enumerate(entries):
        if isinstance(entry, RoundEntry | EditEntry):
            bids, credits = (
                tuple(rng.sample(values, len(values))) for values in (entry.bids, entry.credits)
            )
            entries[index] = replace(entry, bids=bids, credits=credits)
    return replace(request, entries=tuple(entries))


def _vary_play(request: m.PlayGame, plans: tuple[Plan, ...], rng: Random) -> Scenario:
    """Return a scenario with a new seed for `request` and a variation of each of `plans`.

    A small round may get larger hands. Otherwise the code that starts or ends a round would run
    next to every failure, and would be ranked too high.
    """
    extra_card_count = 0
    if isinstance(request, m.PlayRound) and request.size <= _MAX_GROWABLE_HAND_SIZE:
        extra_card_count = rng.randint(0, _MAX_EXTRA_CARD_COUNT)
        request = replace(request, size=request.size + extra_card_count)
    request = replace(request, seed=rng.randrange(_SEED_LIMIT))
    return Scenario(request, tuple(_vary_plan(plan, extra_card_count, rng) for plan in plans))


def _vary_plan(plan: Plan, extra_card_count: int, rng: Random) -> Plan:
    """Return `plan` with `extra_card_count` more cards per hand, swapped cards and varied bids."""
    unused_cards = _shuffle_unused_cards([plan.turned, *chain(*plan.hands)], rng)
    index = rng.choice((0, plan.size))
    extended_hands = [
        (*hand[:index], *(unused_cards.pop() for _ in range(extra_card_count)), *hand[index:])
        for hand in plan.hands
    ]
    *hands, turned = _swap_cards(
        [*extended_hands, (plan.turned,) if plan.turned else ()], None, rng
    )
    bids = tuple(rng.choice((bid, rng.randint(0, plan.size))) for bid in plan.bids)
    card_fields = {"hands": tuple(hands), "turned": next(iter(turned), None), "dealing_order": ()}
    return replace(plan, bids=bids, **card_fields)


def _shuffle_unused_cards(used_cards: list[Card | None], rng: Random) -> list[Card]:
    """Return the deck without `used_cards`, in random order."""
    unused_cards = list((Counter(DECK) - Counter(filter(None, used_cards))).elements())
    return rng.sample(unused_cards, len(unused_cards))


def _swap_cards(groups: list[Hand], excluded_card: Card | None, rng: Random) -> list[Hand]:
    """Return `groups` with random cards swapped among the groups or with the rest of the deck.

    `excluded_card` is removed from the deck first.
    """
    held_cards = list(chain(*groups))
    cards = held_cards + _shuffle_unused_cards([excluded_card, *held_cards], rng)
    for _ in range(rng.randint(1, len(held_cards))):
        held_index, other_index = rng.randrange(len(held_cards)), rng.randrange(len(cards))
        cards[held_index], cards[other_index] = cards[other_index], cards[held_index]
    card_iterator = iter(cards)
    return [tuple(next(card_iterator) for _ in group) for group in groups]
