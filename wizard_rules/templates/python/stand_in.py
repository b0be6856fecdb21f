"""A stand-in for your engine: one game of Wizard, in three shapes. Delete it when done."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

COLOURS = ("green", "yellow", "red", "blue")


class Card(NamedTuple):
    colour: str | None
    number: int


Hands = list[list[Card]]
WIZARD, JESTER = Card(None, 14), Card(None, 0)
DECK = [Card(colour, n) for colour in COLOURS for n in range(1, 14)] + [WIZARD, JESTER] * 4


def find_led_colour(trick: list[Card]) -> str | None:
    return next((card.colour for card in trick if card != JESTER), None)


def playable(hand: list[Card], trick: list[Card]) -> list[Card]:
    led = find_led_colour(trick)
    if led and any(card.colour == led for card in hand):
        return [card for card in hand if card.colour in (led, None)]
    return list(hand)


def winning_position(trick: list[Card], trump: str | None) -> int:
    led = find_led_colour(trick)

    def rank_card(card: Card) -> tuple[int, ...]:
        return card == WIZARD, card != JESTER, card.colour == trump, card.colour == led, card.number

    return trick.index(max(trick, key=rank_card))


def score(bid: int, tricks: int) -> int:
    return 20 + 10 * tricks if bid == tricks else -10 * abs(bid - tricks)


class Game:
    """A game that advances by one action on each call of `step`.

    `phase` is "deal", "trump", "bid", "card" or "over", and `seat` is the one to act.
    """

    def __init__(self, players: int, seed: int | None = None, size: int = 1) -> None:
        self.players, self.size, self.phase = players, size, "deal"
        self.random = random.Random(seed)
        self.dealer = self.random.randrange(players)
        self.totals = [0] * players

    def deal(self, dealer: int, size: int) -> tuple[Hands, Card | None]:
        deck = list(DECK)
        self.random.shuffle(deck)
        hands = [[deck.pop(0) for _ in range(size)] for _ in range(self.players)]
        return hands, deck[0] if deck else None

    def start_round(self) -> None:
        self.hands, self.turned = self.deal(self.dealer, self.size)
        self.trump = self.turned.colour if self.turned else None
        self.bids: dict[int, int] = {}
        self.trick: list[Card] = []
        self.tricks = [0] * self.players
        if self.turned == WIZARD:
            self.phase, self.seat = "trump", self.dealer
        else:
            self.start_bidding()

    def start_bidding(self) -> None:
        self.phase, self.seat = "bid", (self.dealer + 1) % self.players
        self.on_deal(self.dealer, self.hands, self.turned, self.trump)

    def legal_actions(self) -> list[Any]:
        """Return the legal colours, bids or cards, depending on `phase`."""
        if self.phase == "card":
            return playable(self.hands[self.seat], self.trick)
        return list(COLOURS if self.phase == "trump" else range(self.size + 1))

    def step(self, action: Any) -> None:
        if action not in self.legal_actions():
            raise ValueError(f"{action} is not allowed")
        seat, self.seat = self.seat, (self.seat + 1) % self.players
        if self.phase == "trump":
            self.trump = action
            self.start_bidding()
        elif self.phase == "bid":
            self.bids[seat] = action
            self.phase = "card" if seat == self.dealer else "bid"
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
        self.on_trick(self.seat)
        if not any(self.hands):
            self.end_round()

    def end_round(self) -> None:
        points = [score(self.bids[seat], self.tricks[seat]) for seat in range(self.players)]
        self.totals = [total + more for total, more in zip(self.totals, points, strict=True)]
        self.on_score(self.tricks, points, self.totals)
        self.dealer, self.size = (self.dealer + 1) % self.players, self.size + 1
        self.phase = "deal" if self.size * self.players <= len(DECK) else "over"

    def winners(self) -> list[int]:
        return [seat for seat, total in enumerate(self.totals) if total == max(self.totals)]

    def on_deal(self, dealer: int, hands: Hands, turned: Card | None, trump: str | None) -> None:
        """Trump is settled, and the bidding begins."""

    def on_trick(self, winner: int) -> None:
        """A trick is over."""

    def on_score(self, tricks: list[int], points: list[int], totals: list[int]) -> None:
        """A round is over."""


class KeyboardGame(Game):
    """A game that runs its own loop and calls the `choose_` methods."""

    def play(self) -> list[int]:
        """Play every round, and return the winners."""
        while self.phase != "over":
            self.play_round()
        return self.winners()

    def play_round(self) -> None:
        self.start_round()
        if self.phase == "trump":
            self.step(self.choose_trump(self.seat))
        while self.phase == "bid":
            self.step(self.choose_bid(self.seat, self.legal_actions()))
        while self.phase == "card":
            self.step(self.choose_card(self.seat, self.legal_actions()))

    def choose_trump(self, seat: int) -> str:
        return input(f"Player {seat + 1}, trump colour? ")

    def choose_bid(self, seat: int, allowed: list[int]) -> int:
        return int(input(f"Player {seat + 1}, bid? "))

    def choose_card(self, seat: int, allowed: list[Card]) -> Card:
        return allowed[int(input(f"Player {seat + 1}, position of your card in {allowed}? "))]


class Server(Game):
    """A server that accepts a `move` from any client and calls `send` with each seat's view."""

    def __init__(self, players: int, seed: int, send: Callable[[int, object], None]) -> None:
        super().__init__(players, seed)
        self.send = send

    def start_round(self) -> None:
        super().start_round()
        self.broadcast()

    def move(self, seat: int, kind: str, value: Any) -> None:
        if kind != self.phase or seat != self.seat:
            raise ValueError("it is not your turn")
        self.step(value)
        self.broadcast()

    def rejoin(self, seat: int) -> None:
        self.send_view(seat)

    def broadcast(self) -> None:
        for seat in range(self.players):
            self.send_view(seat)

    def send_view(self, seat: int) -> None:
        self.send(seat, {"hand": self.hands[seat], "bids": self.bids, "trick": self.trick})
