"""Derives from a scenario the ones with less earlier play, or with other earlier play."""

from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.shrink_passes import select_tricks
from wizard_rules.kit.generation.requests import build_play_request
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.dealing import deal_from, shuffled_deck
from wizard_rules.rules.deck import JESTER, SPECIAL_CARD_COPY_COUNT

_MAX_CHUNK_COUNT = 8
"""The finest division of a sequence whose chunks are removed. Each try restarts the engine."""


def iter_subsequences[Item](items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """Yield shorter versions of `items`: none, the last one, and each without one chunk."""
    yield from (tuple(items[len(items) - count :]) for count in (0, 1) if count < len(items))
    chunk_count = 2
    while chunk_count <= _MAX_CHUNK_COUNT and len(items) > chunk_count // 2:
        chunk_size = -(-len(items) // chunk_count)
        for start in range(0, len(items), chunk_size):
            yield (*items[:start], *items[start + chunk_size :])
        chunk_count *= 2


def remove_earlier_requests(scenario: Scenario) -> Iterator[Scenario]:
    """Yield `scenario` with fewer requests in its history."""
    return (replace(scenario, history=history) for history in iter_subsequences(scenario.history))


def remove_earlier_plans(scenario: Scenario) -> Iterator[Scenario]:
    """Yield `scenario` with default deals in place of some of the rounds before its last."""
    for plans in iter_subsequences(scenario.plans[:-1]):
        yield replace(scenario, plans=(*plans, *scenario.plans[-1:]))


def simplify_earlier_requests(
    capabilities: Container[str], scenario: Scenario
) -> Iterator[Scenario]:
    """Yield `scenario` with one simpler request in its history."""
    history = scenario.history
    for index, entry in enumerate(history):
        for simpler in _iter_simpler_requests(entry, capabilities):
            yield replace(scenario, history=(*history[:index], simpler, *history[index + 1 :]))


def _iter_simpler_requests(entry: Scenario, capabilities: Container[str]) -> Iterator[Scenario]:
    request, plans = entry.request, entry.plans
    if not isinstance(request, m.PlayGame):
        return
    if request.deals == "engine" and "kit_deals" in capabilities:
        yield Scenario(replace(request, deals="kit"), plans)
    if type(request) is m.PlayGame:
        yield from (Scenario(request, subset) for subset in iter_subsequences(plans))
        if len(plans) <= 1 and "play_round" in capabilities:
            yield Scenario(_build_round_request(request, plans[0].size if plans else 1), plans)
    elif plans and request.deals == "kit":
        for trick_indices in filter(None, iter_subsequences(range(plans[0].size))):
            plan = select_tricks(plans[0], trick_indices, ())
            if plan.turned:
                yield Scenario(_build_round_request(request, plan.size), (plan,))
    if any(plan.illegal_answers for plan in plans):
        yield Scenario(request, tuple(replace(plan, illegal_answers=()) for plan in plans))


def _build_round_request(request: m.PlayGame, hand_size: int, seed_offset: int = 0) -> m.PlayGame:
    seed, deal_source = (request.seed or 0) + seed_offset, request.deals or "engine"
    round_request = build_play_request(request.rules, request.players, deal_source, seed, hand_size)
    return replace(round_request, show=request.show)


def vary_earlier_rounds(
    scenario: Scenario, rules: RuleSet, capabilities: Container[str]
) -> Iterator[Scenario]:
    """Yield the last round of the game `scenario` alone, and then after two other sets of rounds.

    The seeds of a single round vary, so that one may give it the game's dealer.
    """
    request, plan = scenario.request, scenario.plans[-1]
    assert isinstance(request, m.PlayGame)
    if "play_round" in capabilities:
        for seed_offset in range(request.players):
            yield Scenario(_build_round_request(request, plan.size, seed_offset), (plan,))
    hand_sizes = rules.hand_sizes(request.players)
    earlier_sizes = hand_sizes[: hand_sizes.index(plan.size)] if plan.size in hand_sizes else ()
    for bid in (0, 1):
        earlier_plans = [_plan_other_round(request.players, size, bid) for size in earlier_sizes]
        yield Scenario(request, (*earlier_plans, plan))


def _plan_other_round(player_count: int, hand_size: int, bid: int) -> Plan:
    """Return a round in which each seat bids `bid`. With bids of 1, it has no trump if possible."""
    deal = deal_from(shuffled_deck(1 + bid, hand_size), player_count, 0, hand_size)
    has_free_jester = sum(deal.hands, ()).count(JESTER) < SPECIAL_CARD_COPY_COUNT
    turned = JESTER if bid and has_free_jester else deal.turned
    return Plan(deal.hands, turned, "S", (bid,) * player_count)
