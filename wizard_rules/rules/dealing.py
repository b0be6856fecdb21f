"""Hand sizes, shuffling and dealing, as specified in spec/dealing.md."""

from collections.abc import Sequence
from hashlib import shake_128
from struct import unpack

from attrs import frozen

from wizard_rules.errors import RuleError
from wizard_rules.rules.deck import DECK, DECK_COPY_COUNTS, Card, Hand, find_excess_cards
from wizard_rules.rules.options import OptionValues
from wizard_rules.rules.seats import check_player_count

_TOURNAMENT_HAND_SIZES: dict[int, tuple[int, ...]] = {
    3: (2, 4, 6, 8, 10, 12, 14, 16, 18, 20),
    4: (1, 3, 5, 7, 9, 11, 12, 13, 14, 15),
    5: (2, 4, 5, 6, 7, 8, 9, 10, 11, 12),
    6: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
}
"""The hand size of each round of the tournament schedule, by player count."""


@frozen
class Deal:
    """The dealer, the hands and the turned card of one round."""

    dealer: int
    """The dealer's seat."""
    hands: tuple[Hand, ...]
    """The cards dealt to each seat, indexed by seat."""
    turned: Card | None
    """The turned card, or None when the hands use the entire deck."""


def calculate_max_hand_size(player_count: int) -> int:
    """Return the hand size at which `player_count` hands use the entire deck (the last round).

    Clauses: game.end
    """
    return len(DECK) // player_count


def hand_sizes(rules: OptionValues, player_count: int) -> tuple[int, ...]:
    """Return the hand size of each round, in order, for `player_count` players under `rules`.

    Clauses: game.schedule, game.end
    """
    if rules.schedule == "tournament":
        sizes = _TOURNAMENT_HAND_SIZES[player_count]
    else:
        step = 2 if rules.schedule == "quick" else 1
        sizes = tuple(reversed(range(calculate_max_hand_size(player_count), 0, -step)))
    return sizes if rules.rounds == "all" else sizes[: int(rules.rounds)]


def shuffled_deck(seed: int, round_number: int, count: int = len(DECK)) -> list[Card]:
    """Return the 60 cards in a shuffled order that depends only on `seed` and `round_number`.

    The order is the same on every machine. If `count` is given, return only the top `count` cards.

    Clauses: deal.shuffle
    """
    # Each card consumes 4 bytes of the digest, read as a little-endian unsigned integer.
    random_values = unpack(
        f"<{count}I", shake_128(b"%d %d" % (seed, round_number)).digest(4 * count)
    )
    remaining_cards = list(DECK)
    return [
        remaining_cards.pop(random_value % len(remaining_cards))
        for random_value in random_values
        if remaining_cards
    ]


def deal_from(deck: Sequence[Card], player_count: int, dealer: int, hand_size: int) -> Deal:
    """Deal `hand_size` cards of `deck` to each seat, and turn the next card if one remains.

    Clauses: deal.equal-hands, deal.turn-card
    """
    dealt_count = player_count * hand_size
    hands = tuple(
        [
            tuple(deck[start_index : start_index + hand_size])
            for start_index in range(0, dealt_count, hand_size)
        ]
    )
    return Deal(dealer, hands, deck[dealt_count] if dealt_count < len(deck) else None)


def check_deal(deal: Deal) -> None:
    """Raise `RuleError` unless `deal` can be dealt from a single deck.

    Clauses: deck.cards, deal.turned-aside
    """
    player_count = len(deal.hands)
    check_player_count(player_count)
    if deal.dealer not in range(player_count):
        raise RuleError("deal.passes-left", f"There is no seat {deal.dealer} to deal.")
    cards_per_hand = list(map(len, deal.hands))
    if not 0 < min(cards_per_hand) == max(cards_per_hand):
        raise RuleError("deal.equal-hands", f"The hands hold {cards_per_hand} cards.")
    dealt_cards = sum(deal.hands, ())
    for card in find_excess_cards(dealt_cards):
        message = (
            f"{dealt_cards.count(card)} of {card} are dealt; the deck has {DECK_COPY_COUNTS[card]}."
        )
        raise RuleError("deck.cards", message)
    if deal.turned is None:
        if sum(cards_per_hand) < len(DECK):
            raise RuleError("deal.turn-card", "Cards are left over, but none is turned.")
    elif dealt_cards.count(deal.turned) == DECK_COPY_COUNTS[deal.turned]:
        raise RuleError("deal.turned-aside", f"The turned {deal.turned} is also in a hand.")
