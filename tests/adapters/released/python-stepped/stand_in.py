"""A stand-in for your engine: it moves on by one action at each `step`. Delete it when done."""

import random
from typing import Any, NamedTuple

COLOURS = ("green", "yellow", "red", "blue")


class Card(NamedTuple):
    colour: str | None
    number: int


WIZARD, JESTER = Card(None, 14), Card(None, 0)
DECK = [Card(colour, n) for colour in COLOURS for n in range(1, 14)] + [WIZARD, JESTER] * 4


def colour_led(trick: list[Card]) -> str | None:
    return next((card.colour for card in trick if card != JESTER), None)


def playable(hand: list[Card], trick: list[Card]) -> list[Card]:
    led = colour_led(trick)
    if led and any(card.colour == led for card in hand):
        return [card for card in hand if card.colour in (led, None)]
    return list(hand)


def winning_position(trick: list[Card], trump: str | None) -> int:
    led = colour_led(trick)

    def strength(card: Card) -> tuple[int, ...]:
        return card == WIZARD, card != JESTER, card.colour == trump, card.colour == led, card.number

    return trick.index(max(trick, key=strength))


def score(bid: int, tricks: int) -> int:
    return 20 + 10 * tricks if bid == tricks else -10 * abs(bid - tricks)


class Game:
    """`phase` is "deal", "trump", "bid", "play" or "over", and `seat` is the one to act."""

    def __init__(self, players: int, seed: int | None = None, size: int = 1) -> None:
        self.players, self.size, self.phase = players, size, "deal"
        self.random = random.Random(seed)
        self.dealer = self.random.randrange(players)
        self.totals = [0] * players

    def shuffle_and_start_round(self) -> None:
        deck = self.random.sample(DECK, len(DECK))
        hands = [[deck.pop() for _ in range(self.size)] for _ in range(self.players)]
        self.start_round(hands, deck.pop() if deck else None)

    def start_round(self, hands: list[list[Card]], turned: Card | None) -> None:
        self.hands, self.turned, self.trump = hands, turned, turned.colour if turned else None
        self.bids: dict[int, int] = {}
        self.trick: list[Card] = []
        self.tricks = [0] * self.players
        if turned == WIZARD:
            self.phase, self.seat = "trump", self.dealer
        else:
            self.phase, self.seat = "bid", (self.dealer + 1) % self.players

    def legal_actions(self) -> list[Any]:
        """Colours, bids or cards, according to the phase."""
        if self.phase == "play":
            return playable(self.hands[self.seat], self.trick)
        return list(COLOURS if self.phase == "trump" else range(self.size + 1))

    def step(self, action: Any) -> None:
        if action not in self.legal_actions():
            raise ValueError(f"{action} is not allowed")
        seat, self.seat = self.seat, (self.seat + 1) % self.players
        if self.phase == "trump":
            self.trump, self.phase = action, "bid"
        elif self.phase == "bid":
            self.bids[seat] = action
            self.phase = "play" if seat == self.dealer else "bid"
        else:
            self.hands[seat].remove(action)
            self.trick.append(action)
            if len(self.trick) == self.players:
                self.end_trick()

    def end_trick(self) -> None:
        # The turn has come round to the leader again.
        self.seat = (self.seat + winning_position(self.trick, self.trump)) % self.players
        self.tricks[self.seat] += 1
        self.trick = []
        if not any(self.hands):
            for seat, bid in self.bids.items():
                self.totals[seat] += score(bid, self.tricks[seat])
            self.dealer, self.size = (self.dealer + 1) % self.players, self.size + 1
            self.phase = "deal" if self.size * self.players <= len(DECK) else "over"

    def winners(self) -> list[int]:
        return [seat for seat, total in enumerate(self.totals) if total == max(self.totals)]
