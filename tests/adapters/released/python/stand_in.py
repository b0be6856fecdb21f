"""A stand-in for your engine: it runs its own loop and calls its players. Delete it when done."""

import random
from typing import NamedTuple

COLOURS = ("green", "yellow", "red", "blue")


class Card(NamedTuple):
    colour: str | None
    number: int


Hands = list[list[Card]]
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
    """Played at the keyboard, unless the `choose_` and `on_` methods are replaced."""

    def __init__(self, players: int, seed: int | None = None) -> None:
        self.players = players
        self.random = random.Random(seed)
        self.dealer = self.random.randrange(players)
        self.totals = [0] * players

    def play(self) -> list[int]:
        """Play every round, and return the winners."""
        for size in range(1, len(DECK) // self.players + 1):
            self.play_round(size)
        return [seat for seat, total in enumerate(self.totals) if total == max(self.totals)]

    def play_round(self, size: int) -> None:
        self.size = size
        hands, turned = self.deal(self.dealer, size)
        trump = turned.colour if turned else None
        if turned == WIZARD:
            trump = self.choose_trump(self.dealer)
        self.on_deal(self.dealer, hands, turned, trump)

        leader = (self.dealer + 1) % self.players
        bids = {seat: self.choose_bid(seat, range(size + 1)) for seat in self.seats_from(leader)}
        tricks = [0] * self.players
        for _ in range(size):
            seats = self.seats_from(leader)
            trick: list[Card] = []
            for seat in seats:
                trick.append(self.choose_card(seat, playable(hands[seat], trick)))
                hands[seat].remove(trick[-1])
            leader = seats[winning_position(trick, trump)]
            tricks[leader] += 1
            self.on_trick(leader)

        points = [score(bids[seat], tricks[seat]) for seat in range(self.players)]
        self.totals = [total + more for total, more in zip(self.totals, points, strict=True)]
        self.on_score(tricks, points, self.totals)
        self.dealer = (self.dealer + 1) % self.players

    def deal(self, dealer: int, size: int) -> tuple[Hands, Card | None]:
        deck = list(DECK)
        self.random.shuffle(deck)
        hands = [[deck.pop(0) for _ in range(size)] for _ in range(self.players)]
        return hands, deck[0] if deck else None

    def seats_from(self, first: int) -> list[int]:
        return [(first + step) % self.players for step in range(self.players)]

    def choose_trump(self, seat: int) -> str:
        return input(f"Player {seat + 1}, trump colour? ")

    def choose_bid(self, seat: int, allowed: range) -> int:
        return int(input(f"Player {seat + 1}, bid? "))

    def choose_card(self, seat: int, allowed: list[Card]) -> Card:
        return allowed[int(input(f"Player {seat + 1}, position of your card in {allowed}? "))]

    def on_deal(self, dealer: int, hands: Hands, turned: Card | None, trump: str | None) -> None:
        print(f"Player {dealer + 1} deals. Trump: {trump}")

    def on_trick(self, winner: int) -> None:
        print(f"Player {winner + 1} takes the trick")

    def on_score(self, tricks: list[int], points: list[int], totals: list[int]) -> None:
        print(f"Totals: {totals}")
