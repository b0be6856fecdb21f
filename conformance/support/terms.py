"""Reimplements the specification's terms, so that no property calls a rule function."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from attrs import Factory, define
from msgspec.structs import replace

from conformance.support.observations import ObservedTrick, ObservedTurn
from conformance.support.sheet_execution import ObservedEntry
from wizard_rules import JESTER, WIZARD, Card, RuleSet
from wizard_rules.kit.protocol.sheet_entries import SheetState

RANKS = "23456789TJQKA"
DECK_CARD_COUNTS = Counter(
    [rank + suit for rank in RANKS for suit in "CDHS"] + ["Wizard", "Jester"] * 4
)
TOURNAMENT_HAND_SIZES = {
    3: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20],
    4: [1, 3, 5, 7, 9, 11, 12, 13, 14, 15],
    5: [2, 4, 5, 6, 7, 8, 9, 10, 11, 12],
    6: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
}


def get_rank(card: Card) -> int:
    """Return the index in `RANKS` of the rank of the ordinary `card`."""
    return RANKS.index(card[0])


def find_highest(suit: str | None, cards: Iterable[Card]) -> Card | None:
    """Return the highest card of `suit` in `cards`, or None."""
    return max((card for card in cards if suit and card.suit == suit), key=get_rank, default=None)


def has_only_ordinary(cards: Iterable[Card | None]) -> bool:
    """Return whether every element of `cards` is an ordinary card."""
    return all(card and card.suit for card in cards)


def find_first_non_jester(cards: Iterable[Card]) -> Card | None:
    """Return the first of `cards` that is not a Jester, or None."""
    return next((card for card in cards if card is not JESTER), None)


def find_suit_led(cards: Iterable[Card]) -> str | None:
    """Return the suit led in the classic trick `cards`. A led Wizard sets no suit."""
    lead = find_first_non_jester(cards)
    return lead.suit if lead else None


def select_playable(turn: ObservedTurn, suit: str | None) -> set[Card]:
    """Return the cards that may be played in `turn` by a player who must follow `suit`."""
    suit_cards = turn.filter_hand(suit)
    return suit_cards | turn.special_cards if suit_cards else set(turn.hand)


def find_suit_changers(cards: Iterable[Card]) -> list[Card]:
    """Return the non-Jesters that directly follow a Jester in the Jarvis trick `cards`."""
    return [card for previous, card in pairwise(cards) if previous is JESTER and card is not JESTER]


@define
class JarvisState:
    """The state of a Jarvis trick."""

    suit: str | None = None
    """One of the four suits, `wizard`, or None if the trick has no suit yet."""
    is_change_pending: bool = False
    live_cards: list[Card] = Factory(list)

    @property
    def high_card(self) -> Card | None:
        return find_highest(self.suit, self.live_cards)


def compute_jarvis_state(observation: ObservedTurn | ObservedTrick) -> JarvisState:
    """Return the state of the trick in `observation`, after the cards that have been played."""
    rules, turned, state = observation.rules, observation.turned, JarvisState()
    if turned is None:
        state.is_change_pending = rules.last_round == "as-jester"
    elif turned is WIZARD:
        state.suit = "wizard" if rules.turned_wizard == "wizards-only" else None
    else:
        state.suit, state.is_change_pending = turned.suit, turned is JESTER

    for card in observation.trick if isinstance(observation, ObservedTurn) else observation.cards:
        if card is JESTER:
            state.is_change_pending = True
        elif state.is_change_pending:
            state.suit, state.is_change_pending = card.suit or "wizard", False
        elif card is not WIZARD:
            state.suit = state.suit or card.suit
            state.live_cards.append(card)
    return state


def has_to_follow(turn: ObservedTurn) -> bool:
    """Return whether the Jarvis option `follow` requires the player in `turn` to follow suit."""
    return turn.rules.follow == "everyone" or (
        turn.rules.follow == "after-first" and turn.trick != ()
    )


def list_scheduled_sizes(rules: RuleSet, player_count: int) -> list[int]:
    """Return the hand size of each round of a game of `player_count` players under `rules`."""
    sizes = list(range(1, 60 // player_count + 1))
    if rules.schedule != "standard":
        is_quick = rules.schedule == "quick"
        sizes = sorted(sizes[::-2]) if is_quick else TOURNAMENT_HAND_SIZES[player_count]
    return sizes if rules.rounds == "all" else sizes[: int(rules.rounds)]


def is_trick_count_possible(entry: ObservedEntry) -> bool:
    """Return whether a round can give the credits of the round or edit `entry`."""
    missing_count = (entry.hand_size or 0) - sum(entry.credits)
    return min(entry.credits) >= 0 and (
        entry.rules.base == "jarvis"
        or missing_count == 0
        or (missing_count == 1 and entry.rules.bomb == "yes")
    )


def find_highest_typed_bid(entry: ObservedEntry) -> int:
    """Return the highest bid that any turned card allows in the round of `entry`."""
    size = entry.hand_size or 0
    if entry.rules.base == "classic" or size * entry.players == 60:
        return size
    extra_by_option = {"reachable": min(size, 3), "hand-size": 0, "double": size}
    return size + extra_by_option[entry.rules.highest_bid_]


def select_lasting_state(entry: ObservedEntry, state: SheetState) -> SheetState:
    """Return `state` without `refused`, and without the fields that mean nothing after `entry`."""
    has_points = entry.rounds and state.points and None not in state.points
    state = replace(state, refused=False, points=state.points if has_points else None)
    if not entry.is_last_round_entered:
        return replace(state, winners=None)
    winners = state.winners and tuple(sorted(state.winners, key=str))
    return replace(state, winners=winners, size=None, dealer=None, first_bidder=None)
