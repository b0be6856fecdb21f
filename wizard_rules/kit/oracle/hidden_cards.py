"""What one seat knows about a deal, and the probability of what it does not know.

A set of cards is an integer with one bit for each of the deck's 60 cards. The probabilities are
exact if the shuffle is uniform and the kit chooses its moves without regard to rank. Once play has
begun, following suit reveals suits, so they are conditional on each hand's count of each suit.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import comb, prod
from operator import or_

from attrs import frozen

from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import DECK, JESTER, SUITS, WIZARD, Card, Hand
from wizard_rules.rules.views import select_visible_hands

CardSet = int
ALL_CARDS: CardSet = 2 ** len(DECK) - 1
_COPIES_BY_CARD: dict[object, CardSet] = {
    card: sum(1 << index for index, other in enumerate(DECK) if other is card) for card in Card
}


def build_card_set(cards: Iterable[Card | None]) -> CardSet:
    """Return the set of every copy of `cards`."""
    return reduce(or_, (_COPIES_BY_CARD[card] for card in cards if card), 0)


_SUIT_SETS = (
    *(build_card_set(card for card in Card if card.suit == suit) for suit in SUITS),
    _COPIES_BY_CARD[WIZARD],
    _COPIES_BY_CARD[JESTER],
)


def build_hand_sets(hands: Sequence[Hand]) -> list[CardSet]:
    """Return a set for each of `hands`, with a separate bit for each copy of a card."""
    undealt_cards, hand_sets = ALL_CARDS, []
    for hand in hands:
        previous_undealt_cards = undealt_cards
        for card in hand:
            copies = _COPIES_BY_CARD[card] & undealt_cards
            undealt_cards ^= copies & -copies
        hand_sets.append(previous_undealt_cards ^ undealt_cards)
    return hand_sets


@frozen
class Observation:
    """A `shown` message, with what its recipient may know by the next question."""

    message_index: int
    seat: int
    is_before_round: bool
    """Whether it precedes the round's first statement, and so may describe the previous round."""
    unseen_cards: CardSet
    """The cards of which no copy is visible. A seat may tell a copy from the others."""
    has_play_begun: bool


def calculate_hit_probability(
    cards: CardSet, holding: CardSet, unknown_cards: CardSet, has_play_begun: bool, margin: int
) -> float:
    """Return the probability that `holding` has any of `cards`, given all but `unknown_cards`.

    `margin` is the number of unknown cards that the seat sees although the kit does not. The result
    is then an upper bound.
    """

    def calculate_miss_probability(pool: CardSet) -> float:
        held_count = (pool & holding).bit_count()
        pool_size = max(pool.bit_count() - margin, held_count)
        other_count = max(pool_size - (pool & cards).bit_count(), 0)
        return comb(other_count, held_count) / comb(pool_size, held_count)

    strata = _SUIT_SETS if has_play_begun else (ALL_CARDS,)
    return 1 - prod(
        calculate_miss_probability(stratum & unknown_cards) for stratum in strata if stratum & cards
    )


def iter_observations(
    record: m.Record, log: RoundLog, message_indices: range
) -> Iterator[Observation]:
    """Yield the `shown` messages at `message_indices` of `record` that precede a move of `log`.

    Stop where public moves may depend on hidden cards in an unknown way: at a move that the engine
    chose, and at the first card under house rules or an unknown turned card. A clairvoyant round
    stops there too.
    """
    played_by_question, played_cards = dict[int, CardSet](), 0
    for turn in log.card_turns:
        played_by_question |= dict.fromkeys(map(id, turn.questions), played_cards)
        played_cards |= build_card_set([turn.value])
    visible_hands = [select_visible_hands(log.game, seat) for seat in range(log.players)]
    visible_cards = [
        build_card_set([log.turned])
        | build_card_set(
            card
            for hand, visible_hand in zip(log.dealt.hands, hands, strict=True)
            if visible_hand is not None
            for card in hand
        )
        for hands in visible_hands
    ]
    is_play_excluded = (
        log.game.round.rules.variant.house_rules
        or not log.is_turned_card_known
        or visible_hands[0][0] is None
    )
    pending_messages: list[tuple[int, m.Shown]] = []
    public_cards = 0
    for index in message_indices:
        message = record[index]
        if type(message) is m.Shown:
            pending_messages.append((index, message))
        elif type(message) is m.Moved or (type(message) is m.AskCard and is_play_excluded):
            return
        elif isinstance(message, m.AskTrump | m.AskBid | m.AskCard):
            public_cards |= played_by_question.get(id(message), 0)
            for shown_index, shown in pending_messages:
                yield Observation(
                    shown_index,
                    shown.seat,
                    shown_index < log.start_index,
                    ALL_CARDS & ~(public_cards | visible_cards[shown.seat]),
                    bool(public_cards),
                )
            pending_messages.clear()
        # A server may announce a card that it refused.
        if type(message) is m.AskCard or (type(message) is m.SeatMove and message.kind == "card"):
            public_cards |= _COPIES_BY_CARD.get(message.value, 0)
