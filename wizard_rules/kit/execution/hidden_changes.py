"""Changes only the information in a planned round that is hidden from one seat."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from wizard_rules.kit.model.plan import HiddenChange, Plan
from wizard_rules.rules.deck import JESTER, ORDINARY_CARDS, RANKS, SUITS, WIZARD, Card

_Swaps = dict[tuple[int, Card], Card]
"""Maps a seat offset and a card in that seat's hand to the replacement card."""
_RANK_STRIDE = 5
"""Orders the replacement cards so that their ranks vary. It is coprime with the number of ranks."""


def apply_hidden_change(
    plan: Plan, change: HiddenChange, hidden_offsets: Sequence[int]
) -> Plan | None:
    """Return `plan` with `change` applied, or None if nothing can be changed.

    `hidden_offsets` are the seat offsets of the hands that the observing seat must not see. Each
    replacement keeps the original card's index in the dealing order, so that an engine that numbers
    its cards while dealing gives all other cards the same numbers.
    """
    if change.kind == "bid":
        bids = [int(bid == 0) for bid in plan.bids]
        bids[change.seat_offset] = plan.bids[change.seat_offset]
        return replace(plan, bids=tuple(bids))
    swaps = _choose_swaps(plan, change.kind, hidden_offsets)

    def apply_swaps(hands: Sequence[Sequence[Card]]) -> tuple[tuple[Card, ...], ...]:
        return tuple(
            tuple(swaps.get((seat_offset, card), card) for card in hand)
            for seat_offset, hand in enumerate(hands)
        )

    if list(map(set, apply_swaps(plan.hands))) == list(map(set, plan.hands)):
        return None
    return replace(plan, hands=apply_swaps(plan.hands), dealing_order=apply_swaps(plan.dealt_hands))


def _choose_swaps(plan: Plan, kind: str, hidden_offsets: Sequence[int]) -> _Swaps:
    """Return the card replacements for a change of `kind` in the hands at `hidden_offsets`."""
    dealt_cards = [plan.turned, *sum(plan.hands, ())]
    undealt_cards = [card for card in ORDINARY_CARDS if card not in dealt_cards]
    held_cards = [
        (seat_offset, card)
        for seat_offset in hidden_offsets
        for card in plan.hands[seat_offset]
        if card.suit
    ]
    if kind == "hand":
        return _assign_replacements(
            held_cards,
            sorted(undealt_cards, key=lambda card: (card.rank * _RANK_STRIDE) % len(RANKS)),
        )
    last_cards = list(dict(held_cards).items())
    # Preserving the suits keeps every earlier card legal.
    if kind == "card" and not undealt_cards:
        return _exchange_latest_pair(plan, held_cards)
    if kind == "card":
        swaps: _Swaps = {}
        for suit in SUITS:
            suit_cards = [
                (seat_offset, card) for seat_offset, card in last_cards if card.suit == suit
            ]
            swaps |= _assign_replacements(
                suit_cards, [card for card in undealt_cards if card.suit == suit]
            )
        return swaps
    if kind == "suit":
        return _change_last_suits(held_cards, undealt_cards)
    # Copies may be numbered in order, so a special card moves only if no other copy is visible.
    for special_card in (WIZARD, JESTER):
        holder_offsets = [
            seat_offset for seat_offset in hidden_offsets if special_card in plan.hands[seat_offset]
        ]
        if special_card not in dealt_cards and last_cards:
            return {last_cards[0]: special_card}
        if dealt_cards.count(special_card) == len(holder_offsets) <= len(undealt_cards):
            return {
                (seat_offset, special_card): card
                for seat_offset, card in zip(holder_offsets, undealt_cards, strict=False)
            }
    return {}


def _change_last_suits(held_cards: list[tuple[int, Card]], undealt_cards: list[Card]) -> _Swaps:
    """Replace the last of each seat's `held_cards` by one of `undealt_cards` in another suit.

    The suit that the seat plays latest is preferred, since that keeps the most cards legal.
    """
    swaps: _Swaps = {}
    for seat_offset, last_card in dict(held_cards).items():
        suits = [*SUITS, *(card.suit for offset, card in held_cards if offset == seat_offset)]
        replacements = (
            card
            for suit in reversed(suits)
            for card in undealt_cards
            if card.suit == suit != last_card.suit and card not in swaps.values()
        )
        if replacement := next(replacements, None):
            swaps[seat_offset, last_card] = replacement
    return swaps


def _exchange_latest_pair(plan: Plan, held_cards: list[tuple[int, Card]]) -> _Swaps:
    """Exchange the two `held_cards` of one suit, in different hands, that `plan` plays latest."""
    pairs = [
        (first, second)
        for first, second in combinations(held_cards, 2)
        if first[0] != second[0] and first[1].suit == second[1].suit
    ]
    if not pairs:
        return {}
    first, second = max(
        pairs, key=lambda pair: min(plan.hands[offset].index(card) for offset, card in pair)
    )
    return {first: second[1], second: first[1]}


def _assign_replacements(held_cards: list[tuple[int, Card]], undealt_cards: list[Card]) -> _Swaps:
    """Map `held_cards` to `undealt_cards`, and then to cards of another hand when those run out."""
    first_hand_count = sum(seat_offset == held_cards[0][0] for seat_offset, _ in held_cards)
    cards = [card for _, card in held_cards]
    return dict(
        zip(
            held_cards,
            [*undealt_cards, *cards[first_hand_count:], *cards[:first_hand_count]],
            strict=False,
        )
    )
