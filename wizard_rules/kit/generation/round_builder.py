"""Builds a round trick by trick, dealing each card only when a seat needs it."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from wizard_rules import RuleSet
from wizard_rules.kit.generation.trick_targets import build_round_context
from wizard_rules.rules.deck import (
    CARDS_BY_SUIT,
    DECK_COPY_COUNTS,
    JESTER,
    SUITS,
    WIZARD,
    Card,
    Hand,
    Suit,
    Trick,
)
from wizard_rules.rules.play import WIZARD_SUIT, select_playable_cards
from wizard_rules.rules.scoring import add_by_seat
from wizard_rules.rules.seats import rotate_to_seat

Candidates = Iterable[Card]
"""The acceptable cards for one position in a trick, in order of preference."""
_FOLLOW_PROBABILITY = 0.7
"""The probability that a filler card is taken from the suit to follow, if possible."""
_KEY_SUIT_THRESHOLD = 0.9
"""Above this random value, a filler card after the lead is taken from the key suit."""
_FULL_DECK_RANDOM_SCALE = 0.8
"""Scales the random value when all cards are dealt, since voids can make that deal infeasible."""
_SUIT_INDEX_SCALE = 4000
"""Derives a suit index from the low digits of the random value, which saves a second draw."""
_SPECIAL_FILLER_PROBABILITY = 0.02
"""The probability that a filler card is a Wizard or a Jester, which are equally likely."""


class RoundBuilder:
    """A round under construction. Seats are offsets from the first player; `hands` may be empty."""

    def __init__(
        self,
        rules: RuleSet,
        hand_size: int,
        turned: Card | None,
        trump: Suit | None,
        hands: Sequence[Hand],
        rng: Random,
    ) -> None:
        self.rules, self.turned, self.trump, self.rng = rules, turned, trump, rng
        self.player_count, self.remaining_trick_count = len(hands), hand_size
        self.round_context = build_round_context(rules, self.player_count, turned, trump)
        self.held_cards = list(hands)
        self.undealt_counts = [hand_size - len(hand) for hand in hands]
        self.stock_counts = dict(DECK_COPY_COUNTS)
        """The number of copies of each card that have not been dealt."""
        for card in filter(None, (turned, *sum(hands, ()))):
            self.stock_counts[card] -= 1
        self.void_suits: list[set[str]] = [set() for _ in hands]
        self.played_cards: list[list[Card]] = [[] for _ in hands]
        self.leader, self.credits = 0, (0,) * self.player_count
        self.unplayed_special_counts = {
            card: DECK_COPY_COUNTS[card] - (card is turned) for card in (WIZARD, JESTER)
        }
        self.reserved_special_counts: dict[int, tuple[int, int]] = {}
        """The Wizards and Jesters that a trick needs, by `remaining_trick_count` at that trick."""
        self.unplayed_by_suit = {
            suit: sorted(CARDS_BY_SUIT[suit], key=lambda _: rng.random()) for suit in SUITS
        }
        """The unplayed cards of each suit, in random order."""
        self.is_consistent = True
        """False once a seat had to be dealt a suit in which it had already shown a void."""

    def get_seat(self, position: int) -> int:
        """Return the seat that plays at `position` in the current trick."""
        return (self.leader + position) % self.player_count

    def count_available_specials(self) -> tuple[int, int]:
        """Return the numbers of unplayed Wizards and Jesters that no later trick has reserved."""
        wizard_count, jester_count = self.unplayed_special_counts.values()
        for remaining_count, reserved_counts in self.reserved_special_counts.items():
            if remaining_count < self.remaining_trick_count:
                wizard_count -= reserved_counts[0]
                jester_count -= reserved_counts[1]
        return max(wizard_count, 0), max(jester_count, 0)

    def _can_deal(self, seat: int, card: Card, trick: Trick) -> bool:
        """Return whether `card` is still in the stock after `trick`, and may be dealt to `seat`."""
        return (
            self.stock_counts[card] > 0
            and (card.suit or (card is WIZARD and WIZARD_SUIT)) not in self.void_suits[seat]
            and self.stock_counts[card] > trick.count(card)
        )

    def pick_card(self, trick: Trick, candidates: Candidates) -> Card | None:
        """Return the first of `candidates` that the next seat can legally play to `trick`."""
        seat = (self.leader + len(trick)) % self.player_count
        suit, hand = self.rules.suit_to_follow(trick, self.turned), self.held_cards[seat]
        legal_cards = select_playable_cards(hand, suit)
        undealt_count = self.undealt_counts[seat]
        for card in candidates:
            if card in legal_cards:
                return card
            if (
                undealt_count
                and self._can_deal(seat, card, trick)
                and (not hand or card in select_playable_cards((*hand, card), suit))
            ):
                return card
        return None

    def extend_trick(
        self, trick: Trick, candidate_lists: Iterable[Candidates | Callable[[Trick], Candidates]]
    ) -> Trick | None:
        """Return `trick` with one card from each of `candidate_lists`, or None if one has none.

        A callable entry receives the preceding cards and returns the candidates.
        """
        for candidates in candidate_lists:
            card = self.pick_card(trick, candidates(trick) if callable(candidates) else candidates)
            if card is None:
                return None
            trick += (card,)
        return trick

    def ensure_held(self, seat: int, candidates: Candidates, trick: Trick = ()) -> bool:
        """Ensure that `seat` holds one of `candidates`, dealing one if needed; return success."""
        for card in candidates:
            if card in self.held_cards[seat]:
                return True
            if self.undealt_counts[seat] and self._can_deal(seat, card, trick):
                self.deal_card(seat, card)
                return True
        return False

    def deal_card(self, seat: int, card: Card) -> None:
        """Move `card` from the stock to the hand of `seat`."""
        self.held_cards[seat] += (card,)
        self.undealt_counts[seat] -= 1
        self.stock_counts[card] -= 1

    def iter_ordinary_cards(self, trick: Trick) -> Iterable[Card]:
        """Yield the ordinary cards for `trick`, usually starting with the suit to follow."""
        suit, random_value = self.rules.suit_to_follow(trick, self.turned), self.rng.random()
        if self.turned is None:
            random_value *= _FULL_DECK_RANDOM_SCALE
        if suit in SUITS and random_value < _FOLLOW_PROBABILITY:
            yield from self.unplayed_by_suit[suit]
        elif trick and self.round_context.key_suit and random_value > _KEY_SUIT_THRESHOLD:
            yield from self.unplayed_by_suit[self.round_context.key_suit]
        first_suit_index = int(random_value * _SUIT_INDEX_SCALE) % 4
        for fallback_suit in SUITS[first_suit_index:] + SUITS[:first_suit_index]:
            yield from self.unplayed_by_suit[fallback_suit]

    def iter_any_cards(self, trick: Trick) -> Iterable[Card]:
        """Yield all unplayed cards as candidates for `trick`, usually with special cards last."""
        random_value = self.rng.random()
        if random_value < _SPECIAL_FILLER_PROBABILITY:
            yield WIZARD if random_value < _SPECIAL_FILLER_PROBABILITY / 2 else JESTER
        yield from self.iter_ordinary_cards(trick)
        yield from (JESTER, WIZARD)

    def complete_trick(self, trick: Trick) -> Trick:
        """Return `trick` completed with arbitrary cards that the remaining seats can play."""
        while len(trick) < self.player_count:
            card = self.pick_card(trick, self.iter_any_cards(trick))
            if card is None:
                self.is_consistent = False
                newly_dealt = [
                    played_card
                    for index, played_card in enumerate(trick)
                    if played_card not in self.held_cards[self.get_seat(index)]
                ]
                card = next(
                    card
                    for card, count in self.stock_counts.items()
                    if count > newly_dealt.count(card)
                )
            trick += (card,)
        return trick

    def calculate_credits(self, trick: Trick) -> tuple[int, ...]:
        """Return the credits that each position earns in `trick`."""
        return self.rules.trick_credits(trick, self.trump, self.turned)

    def play_trick(self, trick: Trick) -> None:
        """Play `trick`, and update the hands, the voids, the credits and the leader."""
        for position, card in enumerate(trick):
            seat = self.get_seat(position)
            hand = self.held_cards[seat]
            if card in hand:
                index = hand.index(card)
                self.held_cards[seat] = hand[:index] + hand[index + 1 :]
            else:
                self.undealt_counts[seat] -= 1
                self.stock_counts[card] -= 1
            if card.suit:
                self.unplayed_by_suit[card.suit].remove(card)
                if self.undealt_counts[seat]:
                    suit = self.rules.suit_to_follow(trick[:position], self.turned)
                    if suit and suit != card.suit:
                        self.void_suits[seat].add(suit)
            else:
                self.unplayed_special_counts[card] -= 1
            self.played_cards[seat].append(card)
        credits = rotate_to_seat(-self.leader, self.calculate_credits(trick))
        self.credits = add_by_seat(self.credits, credits)
        self.leader = self.rules.next_leader(self.leader, credits)
        self.remaining_trick_count -= 1
