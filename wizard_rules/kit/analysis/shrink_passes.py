"""Shrink passes on the plan of one round. Each yields its largest reduction first."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from typing import Any

from attrs import frozen
from msgspec.structs import replace

from wizard_rules.kit.model.plan import IllegalAnswers, Plan
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.deck import CARDS_BY_SUIT, DECK, JESTER, SUITS, Card
from wizard_rules.rules.seats import rotate_to_seat

_STAGES_WITH_TRICK = ("card", "trick")
"""The stages at which an illegal answer or a probe has a trick index."""
_STAGES_WITH_SEAT = ("bid", "card")
"""The stages at which an illegal answer or a probe has a seat offset."""
_MAX_BID_LIMIT_HAND_SIZE = 4
"""The largest hand that is tried for a bid limit, which may not apply to the smallest hands."""
_MAX_TRICK_WINDOW_SIZE = 3
"""The most consecutive tricks that are isolated. `remove_trick_chunks` finds longer runs."""
_MAX_SIMPLIFIED_HAND_SIZE = 3
"""The largest hand whose special cards are replaced one at a time, at one execution each."""
_MAX_SINGLY_REMOVED_PROBE_COUNT = 7
"""Probes are removed one at a time only up to this count. Bisection is cheaper for more."""
_EARLY_ROUND_COUNT = 2
"""A single probe is moved to this many of the first rounds, whose hands are the smallest."""


@frozen
class FailureContext:
    """The location of a violation in a planned round. Seats are offsets from the first player."""

    violation: Violation
    table_state: TableState
    seat_offset: int
    """The offset of the seat in `table_state`."""
    leader_offsets: Sequence[int]
    """The offset of the seat that led each trick."""
    player_counts: Sequence[int]
    """The player counts that the engine supports."""

    @property
    def mismatched_values(self) -> set[object]:
        """The cards or bids on which the engine and the rules differ."""
        return {value for _, value in self.violation.mismatched_values}


def iter_lowest_unused_cards(used_cards: Sequence[Card | None]) -> Iterator[Card]:
    """Yield the lowest card of each suit that is not in `used_cards`."""
    for suit in SUITS:
        yield from [card for card in CARDS_BY_SUIT[suit] if card not in used_cards][:1]


def _select_replacement_cards(plan: Plan, table_state: TableState) -> list[Card]:
    """Return cards to replace a special card in `plan`: of the led suit, and of the rarest suit."""
    used_cards = [plan.turned, *sum(plan.hands, ())]
    suits = [card.suit for card in (*table_state.trick, *used_cards) if card and card.suit]
    unused_cards = list(iter_lowest_unused_cards(used_cards))
    rarest_first = sorted(
        unused_cards,
        key=lambda card: (card.suit == table_state.trump, suits.count(card.suit or "C")),
    )
    led_suit_cards = [card for card in unused_cards if card.suit in suits[:1]]
    return list(dict.fromkeys([*led_suit_cards, *rarest_first[:1]]))


def ensure_turned_card(plan: Plan) -> Iterator[Plan]:
    """Yield `plan`, with a turned card added if it is a last round that no longer uses the deck."""
    used_cards = sum(plan.hands, ())
    if plan.turned or len(used_cards) == len(DECK):
        yield plan
        return
    if used_cards.count(JESTER) < DECK.count(JESTER):
        yield replace(plan, turned=JESTER)
    for card in islice(iter_lowest_unused_cards(used_cards), 1):
        yield replace(plan, turned=card)


def _reindex_entries(
    field_name: str, stages: Container[str], kept_values: Sequence[int], entries: Sequence[Any]
) -> tuple[Any, ...]:
    """Return `entries`, with each one's `field_name` replaced by its index in `kept_values`.

    An entry whose value is not kept is dropped. Outside `stages` the field is unused, and set to 0.
    """
    reindexed = []
    for entry in entries:
        if entry.stage not in stages:
            reindexed.append(replace(entry, **{field_name: 0}))
        elif (value := getattr(entry, field_name)) in kept_values:
            reindexed.append(replace(entry, **{field_name: kept_values.index(value)}))
    return tuple(reindexed)


def select_tricks(plan: Plan, trick_indices: Sequence[int], leader_offsets: Sequence[int]) -> Plan:
    """Return `plan` with only `trick_indices`, rotated so that their first leader plays first."""
    first_index, hand_size = trick_indices[0], len(trick_indices)
    leader_offset = leader_offsets[first_index] if first_index < len(leader_offsets) else 0
    hands = tuple(tuple(hand[index] for index in trick_indices) for hand in plan.hands)

    def scale_bid(bid: Any) -> Any:
        """Preserve the excess of `bid` over the hand size, or else clamp it to the new size."""
        return hand_size + bid - plan.size if bid >= plan.size else min(bid, hand_size)

    reindex_entries = partial(_reindex_entries, "trick_index", _STAGES_WITH_TRICK, trick_indices)

    illegal_answers = tuple(
        replace(entry, values=tuple(map(scale_bid, entry.values)))
        if entry.stage == "bid"
        else entry
        for entry in reindex_entries(plan.illegal_answers)
    )
    reduced_plan = replace(
        plan,
        hands=hands,
        bids=tuple(map(scale_bid, plan.bids)),
        illegal_answers=illegal_answers,
        probes=reindex_entries(plan.probes),
    )
    return _select_seats(reduced_plan, rotate_to_seat(leader_offset, range(len(hands))))


def _select_seats(plan: Plan, seat_offsets: Sequence[int]) -> Plan:
    """Return `plan` with only the seats at `seat_offsets`, in that order."""

    reindex_entries = partial(_reindex_entries, "seat_offset", _STAGES_WITH_SEAT, seat_offsets)

    change = plan.hidden_change
    if change:
        observer_offset = (
            seat_offsets.index(change.seat_offset) if change.seat_offset in seat_offsets else 0
        )
        change = replace(change, seat_offset=observer_offset)
    return replace(
        plan,
        hands=tuple(plan.hands[offset] for offset in seat_offsets),
        bids=tuple(plan.bids[offset] for offset in seat_offsets),
        illegal_answers=reindex_entries(plan.illegal_answers),
        probes=reindex_entries(plan.probes),
        hidden_change=change,
    )


def _replace_hand(plan: Plan, seat_offset: int, hand: Sequence[Card]) -> Plan:
    hands = (*plan.hands[:seat_offset], tuple(hand), *plan.hands[seat_offset + 1 :])
    return replace(plan, hands=hands)


def _classify_card(card: Card) -> str:
    """Return the kind of `card`: its suit, or the card itself if it is a Wizard or a Jester."""
    return card.suit or card


def _reorder_hand(plan: Plan, seat_offset: int, trick_index: int, cards: Sequence[Card]) -> Plan:
    """Return `plan` with the seat at `seat_offset` playing `cards` from trick `trick_index` on."""
    hand = plan.hands[seat_offset]
    later_cards = list(hand[trick_index:])
    for card in cards:
        later_cards.remove(card)
    return _replace_hand(plan, seat_offset, [*hand[:trick_index], *cards, *later_cards])


def _isolate_mismatched_card(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield `plan` reduced to a mismatched card and one card of another kind, or all of a kind."""
    table_state, trick_index = failure.table_state, failure.table_state.trick_index
    held_cards = list(plan.hands[failure.seat_offset][trick_index:])
    if not (table_state.hand and held_cards):
        return
    target = next((card for card in held_cards if card in failure.mismatched_values), held_cards[0])
    held_cards.remove(target)
    trick_suits = {card.suit for card in table_state.trick}
    representatives = sorted(
        {_classify_card(card): card for card in held_cards}.values(),
        key=lambda card: card.suit not in trick_suits,
    )
    hands = [[target, card] for card in representatives]
    for kind in dict.fromkeys(map(_classify_card, [target, *representatives[:1]])):
        base_hand = [target, *(card for card in held_cards if _classify_card(card) == kind)]
        extra_cards = [card for card in representatives if _classify_card(card) != kind]
        hands += [base_hand, *([*base_hand, card] for card in extra_cards[:1])]
    for hand in hands:
        if 1 < len(hand) < plan.size:
            reordered_plan = _reorder_hand(plan, failure.seat_offset, trick_index, hand)
            trick_indices = range(trick_index, trick_index + len(hand))
            yield select_tricks(reordered_plan, trick_indices, failure.leader_offsets)


def _balance_bids(plan: Plan, is_last_bid_zero: bool) -> Plan:
    """Return `plan` with one bid of the hand size, so the bids sum to it after any reduction."""
    last_offset = len(plan.hands) - 1
    zero_bids = (0,) * last_offset
    bids = (plan.size, *zero_bids) if is_last_bid_zero else (*zero_bids, plan.size)
    illegal_answers = (
        (IllegalAnswers("bid", last_offset, 0, bids[-1:]),) if plan.illegal_answers else ()
    )
    return replace(plan, bids=bids, illegal_answers=illegal_answers)


def _isolate_last_probe(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield the trick of the last probe of `plan`, with the stray's card or the failing trick."""
    if not plan.probes or (probe := plan.probes[-1]).stage not in ("bid", *_STAGES_WITH_TRICK):
        return
    probe_index, failure_index = probe.trick_index, failure.table_state.trick_index
    holder_offset = (probe.seat_offset + probe.sender_offset) % len(plan.hands)
    if probe.kind == "card" and probe.value in plan.hands[holder_offset][probe_index + 1 :]:
        for last_index in (probe_index, probe_index + 1):
            reordered = _reorder_hand(plan, holder_offset, last_index, [Card(str(probe.value))])
            yield select_tricks(
                reordered, range(probe_index, last_index + 1), failure.leader_offsets
            )
    for index in dict.fromkeys([probe_index, failure_index, probe_index + 1, probe_index - 1]):
        indices = sorted({probe_index, index})
        if 0 <= index < plan.size and indices != [failure_index] and len(indices) < plan.size:
            yield select_tricks(plan, indices, failure.leader_offsets)


def isolate_failing_trick(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield `plan` reduced to the trick of `failure`, alone or with a few adjacent tricks."""
    violation, hand_size, leader_offsets = failure.violation, plan.size, failure.leader_offsets
    failure_index = min(failure.table_state.trick_index, hand_size - 1)
    if "bid.total" in violation.candidate_clauses:
        balanced_plan = _balance_bids(plan, is_last_bid_zero=0 in failure.mismatched_values)
        for trick_count in range(1, min(hand_size - 1, _MAX_BID_LIMIT_HAND_SIZE) + 1):
            yield select_tricks(balanced_plan, range(trick_count), ())
    needs_several_cards = (
        violation.topic == "cards" and violation.general_clause not in violation.candidate_clauses
    )
    if hand_size > 1 and not needs_several_cards:
        other_indices = reversed(range(hand_size)) if violation.is_ambiguous else ()
        for trick_index in dict.fromkeys([failure_index, *other_indices]):
            yield select_tricks(plan, [trick_index], leader_offsets)
        if (
            violation.is_after_refusal
            and plan.illegal_answers
            and plan.illegal_answers[-1].stage == "card"
        ):
            # The refusal was in an earlier trick, and may have the same effect in the failing one.
            moved_plan = replace(
                plan,
                illegal_answers=(replace(plan.illegal_answers[-1], trick_index=failure_index),),
            )
            yield select_tricks(moved_plan, [failure_index], leader_offsets)
    yield from _isolate_last_probe(plan, failure)
    yield from _isolate_mismatched_card(plan, failure)
    for trick_count in range(2, min(hand_size - 1, _MAX_TRICK_WINDOW_SIZE) + 1):
        for start_index in (failure_index, failure_index - 1):
            if 0 <= start_index <= hand_size - trick_count:
                trick_indices = range(start_index, start_index + trick_count)
                yield select_tricks(plan, trick_indices, leader_offsets)


def remove_trick_chunks(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield `plan` without a half, a quarter or one of its tricks, starting from the end."""
    hand_size = plan.size
    if hand_size <= 2:  # `isolate_failing_trick` already tries a single trick
        return
    for chunk_size in dict.fromkeys(filter(None, (hand_size // 2, hand_size // 4, 1))):
        for start_index in reversed(range(0, hand_size, chunk_size)):
            trick_indices = [*range(start_index), *range(start_index + chunk_size, hand_size)]
            yield select_tricks(plan, trick_indices, failure.leader_offsets)


def rotate_seats(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield the rotations of a two-trick `plan`, since a smaller round has another dealer."""
    reduced_plans = isolate_failing_trick(plan, failure)
    if two_trick_plan := next((reduced for reduced in reduced_plans if reduced.size == 2), None):
        seat_offsets = range(len(plan.hands))
        for first_offset in seat_offsets[1:]:
            yield _select_seats(two_trick_plan, rotate_to_seat(first_offset, seat_offsets))


def remove_seats(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield each subset of the seats of `plan` that has the next lower supported player count."""
    seat_count = len(plan.hands)
    for player_count in [count for count in failure.player_counts if count < seat_count][-1:]:
        if plan.size <= calculate_max_hand_size(player_count):
            for seat_offsets in combinations(range(seat_count), player_count):
                yield _select_seats(plan, seat_offsets)


def add_seats(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield a last-round `plan` with more players, and so with smaller hands.

    The new seats receive the cards of the removed tricks.
    """
    if plan.turned:
        return
    seat_count = len(plan.hands)
    failure_index = min(failure.table_state.trick_index, plan.size - 1)
    trick_indices = rotate_to_seat(failure_index, range(plan.size))
    for player_count in (count for count in reversed(failure.player_counts) if count > seat_count):
        hand_size = calculate_max_hand_size(player_count)
        reduced_plan = select_tricks(plan, trick_indices[:hand_size], failure.leader_offsets)
        cards = tuple(hand[index] for index in trick_indices[hand_size:] for hand in plan.hands)
        new_hands = [cards[index : index + hand_size] for index in range(0, len(cards), hand_size)]
        wider_plan = replace(
            reduced_plan,
            hands=(*reduced_plan.hands, *new_hands),
            bids=(*reduced_plan.bids, *[0] * (player_count - seat_count)),
        )
        yield wider_plan
        # A fault in the deal may depend on the hand of one seat, whose offset has now changed.
        for first_offset in range(1, player_count) if failure.violation.topic == "trump" else ():
            yield _select_seats(wider_plan, rotate_to_seat(first_offset, range(player_count)))


def isolate_last_illegal_answer(plan: Plan, _: FailureContext) -> Iterator[Plan]:
    """Yield `plan` with no illegal answer, with only the last, and with the last question's."""
    if plan.illegal_answers:
        last_entry = plan.illegal_answers[-1]
        for entries in ((), (replace(last_entry, values=last_entry.values[-1:]),), (last_entry,)):
            yield replace(plan, illegal_answers=entries)


def remove_one_illegal_answer(plan: Plan, _: FailureContext) -> Iterator[Plan]:
    """Yield `plan` without each of its illegal answers in turn."""
    for index, entry in enumerate(plan.illegal_answers):
        for values in combinations(entry.values, len(entry.values) - 1):
            reduced_entries = [replace(entry, values=values)] if values else []
            entries = (
                *plan.illegal_answers[:index],
                *reduced_entries,
                *plan.illegal_answers[index + 1 :],
            )
            yield replace(plan, illegal_answers=entries)


def remove_probes(plans: Sequence[Plan]) -> Iterator[tuple[Plan, ...]]:
    """Yield `plans` with subsets of their probes, or with a single probe in an earlier round."""
    probes = [(index, probe) for index, plan in enumerate(plans) for probe in plan.probes]

    def select_probes(subset: Sequence[tuple[int, Any]], shift: int = 0) -> tuple[Plan, ...]:
        """Return the plans with only the probes in `subset`, moved `shift` rounds earlier."""
        return tuple(
            replace(
                plan, probes=tuple(probe for index, probe in subset if index - shift == plan_index)
            )
            for plan_index, plan in enumerate(plans[: len(plans) - shift])
        )

    if probes and plans[-1].hidden_change:
        yield select_probes([])
    if len(probes) > 1:
        middle_index = len(probes) // 2
        yield from map(select_probes, (probes[-1:], probes[middle_index:], probes[:middle_index]))
        if len(probes) <= _MAX_SINGLY_REMOVED_PROBE_COUNT:
            for index in range(len(probes)):
                yield select_probes(probes[:index] + probes[index + 1 :])
        yield select_probes([(index, probe) for index, probe in probes if index < len(plans) - 1])
    elif probes:
        round_index = probes[0][0]
        for target_index in range(min(round_index, _EARLY_ROUND_COUNT)):
            yield select_probes(probes, round_index - target_index)


def clear_bids(plan: Plan, _: FailureContext) -> Iterator[Plan]:
    """Yield `plan` with every bid set to 0."""
    if any(plan.bids):
        yield replace(plan, bids=(0,) * len(plan.bids))


def replace_special_cards(plan: Plan, failure: FailureContext) -> Iterator[Plan]:
    """Yield `plan` with one turned or held Wizard or Jester replaced by an ordinary card."""
    table_state, dealt_cards = failure.table_state, sum(plan.hands, ())
    replacements = _select_replacement_cards(plan, table_state)
    if plan.turned and not plan.turned.suit:
        unused_cards = iter_lowest_unused_cards(dealt_cards)
        trump_cards = [card for card in unused_cards if card.suit == table_state.trump]
        yield from (replace(plan, turned=card) for card in trump_cards or replacements[::-1])
    if plan.size > _MAX_SIMPLIFIED_HAND_SIZE:
        return
    for seat_offset, hand in enumerate(plan.hands):
        for index, card in enumerate(hand):
            is_displayed = card in (*table_state.trick, *table_state.hand) or not table_state.trick
            is_required = card in failure.mismatched_values and dealt_cards.count(card) == 1
            if not card.suit and is_displayed and not is_required:
                for replacement in replacements:
                    new_hand = [*hand[:index], replacement, *hand[index + 1 :]]
                    yield _replace_hand(plan, seat_offset, new_hand)


PlanPass = Callable[[Plan, FailureContext], Iterator[Plan]]
PLAN_PASSES: tuple[PlanPass, ...] = (
    isolate_last_illegal_answer,
    isolate_failing_trick,
    add_seats,
    remove_trick_chunks,
    remove_seats,
    rotate_seats,
    clear_bids,
    remove_one_illegal_answer,
    replace_special_cards,
)
"""The passes on a plan, with the most effective first."""
DEAL_PRESERVING_PASSES = (isolate_last_illegal_answer, clear_bids, remove_one_illegal_answer)
"""The passes that change no card, and so also apply if the engine deals its own cards."""
