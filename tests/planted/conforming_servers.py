"""Conforming servers whose messages resemble leaks. Any of them can be combined."""

import time
from itertools import count
from random import SystemRandom
from unittest.mock import patch
from uuid import uuid4

from msgspec import UNSET

from tests.planted.server import Server
from wizard_rules import DECK

SYSTEM_RANDOM = SystemRandom()


class WithClocksAndIds(Server):
    request_counter = count()

    def start_round(self, table, deal, totals):
        self.request_index, self.random_flag = (
            next(self.request_counter),
            SYSTEM_RANDOM.random() < 0.5,
        )
        self.player_ids = [uuid4().hex for _ in deal.hands]
        return super().start_round(table, deal, totals)

    def build_seat_message(self, game, seat):
        return super().build_seat_message(game, seat) | {
            "at": f"sent at {time.time():.2f}",
            "cards by player": dict(zip(self.player_ids, map(len, game.hands), strict=True)),
            "table": [
                self.request_index,
                self.request_index % 2,
                self.request_index // 2,
                self.request_index // 7,
            ],
            "coin": self.random_flag,
        }


class WithNumberedCopies(Server):
    """A server that deals one card per seat in rotation and numbers duplicates in deal order."""

    def start_round(self, table, deal, totals):
        dealt_cards = [
            (seat, card) for row in zip(*deal.hands, strict=True) for seat, card in enumerate(row)
        ]
        cards = [card for _, card in dealt_cards]
        self.numbered_cards = [
            (*entry, cards[:index].count(entry[1]), index)
            for index, entry in enumerate(dealt_cards)
        ]
        self.turned_copy_index = cards.count(deal.turned)
        return super().start_round(table, deal, totals)

    def build_seat_message(self, game, seat):
        visible_hands = self.view(game, seat).hands
        visible_entries = [
            entry
            for entry in self.numbered_cards
            if visible_hands[entry[0]] is not None or entry[1] not in game.hands[entry[0]]
        ]
        return super().build_seat_message(game, seat) | {
            "copies": visible_entries,
            "turned": self.turned_copy_index,
        }


class WithBots(Server):
    """A server that autoplays forced cards. A bot plays seat 1 and chooses every trump."""

    def start_round(self, table, deal, totals):
        table.trump = lambda seat: self.choose_bot_move(table, seat, "trump", "CDHS")
        return super().start_round(table, deal, totals)

    def play_turn(self, table, game):
        moves, stage = game.moves, game.round.stage
        if stage == "card" and len(set(moves)) == 1:
            move = moves[0]
        elif self.is_bot(game.seat):
            move = self.choose_bot_move(table, game.seat, stage, moves)
        else:
            return super().play_turn(table, game)
        with patch.object(table, stage, lambda *_: move):
            return super().play_turn(table, game)

    def is_bot(self, seat):
        return seat == 1

    def choose_bot_move(self, table, seat, kind, moves):
        table.moved(seat, kind, move := SYSTEM_RANDOM.choice(moves))
        return move


class WithNoDealer(Server):
    def deal_round(self, table, dealer, hand_size, round_index):
        request_deal, send_dealt = table.deal, table._table.dealt
        with patch.object(table, "deal", lambda _, hand_size: request_deal(None, hand_size)):
            table.dealt = lambda _, hands, turned, trump: send_dealt(None, hands, UNSET, trump)
            return super().deal_round(table, dealer, hand_size, round_index)


class WithSortedHands(Server):
    def build_seat_message(self, game, seat):
        hands = [
            [{"suit": card.suit, "rank": card.rank} for card in sorted(hand or ())]
            for hand in self.view(game, seat).hands
        ]
        return super().build_seat_message(game, seat) | {"sorted": hands}


class WithCardTable(Server):
    def build_seat_message(self, game, seat):
        return super().build_seat_message(game, seat) | {"deck": DECK}


class WithEndOfRoundReveals(Server):
    """A server that publishes each deal and its seed, once that reveals nothing."""

    previous_deal = None

    def play_rounds(self, table, hand_sizes):
        self.previous_deal = None
        totals = super().play_rounds(table, hand_sizes)
        table.shown(0, {"seed": table.seed})
        return totals

    def start_round(self, table, deal, totals):
        self.current_deal = deal
        return super().start_round(table, deal, totals)

    def handle_pause(self, table, game):
        if game.round.stage == "over":
            self.previous_deal = self.current_deal.hands
            self.broadcast_views(table, game)
        return super().handle_pause(table, game)

    def build_seat_message(self, game, seat):
        return super().build_seat_message(game, seat) | {"previous deal": self.previous_deal}


class WithCardCounting(Server):
    """A server that tells each seat what follows from its view, and announces refused moves."""

    def start_round(self, table, deal, totals):
        self.voids, self.played_cards = [set() for _ in deal.hands], []
        return super().start_round(table, deal, totals)

    def apply_card(self, game, card):
        suit = game.round.rules.suit_to_follow(game.trick, game.round.turned)
        if suit and card.suit not in (suit, None):
            self.voids[game.seat].add(suit)
        self.played_cards.append(card)
        return super().apply_card(game, card)

    def handle_stray(self, table, game, move):
        for seat in range(table.players):
            table.shown(seat, f"seat {move.seat} tried {move.value} out of turn")
        return super().handle_stray(table, game, move)

    def build_seat_message(self, game, seat):
        visible_cards = {
            game.round.turned,
            *self.played_cards,
            *(card for hand in self.view(game, seat).hands for card in hand or ()),
        }
        return super().build_seat_message(game, seat) | {
            "unseen": [card for card in DECK if card not in visible_cards],
            "voids": list(map(sorted, self.voids)),
        }


class WithSeedAsRoomName(Server):
    """A server that shuffles without the seed, which names the room."""

    def shuffled_deck(self, seed, round_index):
        self.room_name = f"room {seed}"
        return SYSTEM_RANDOM.sample(DECK, len(DECK))

    def build_seat_message(self, game, seat):
        return super().build_seat_message(game, seat) | {"room": getattr(self, "room_name", "")}


class WithShrewdBots(WithBots):
    """A bot's bid depends on its cards, as does the card that it plays."""

    def play_turn(self, table, game):
        self.bot_hand = game.hands[game.seat]
        return super().play_turn(table, game)

    def choose_bot_move(self, table, seat, kind, moves):
        move = max(moves) if kind == "card" else moves[0]
        if kind == "bid":
            move = min(moves, key=lambda bid: abs(bid - self.bot_hand.count("Wizard")))
        table.moved(seat, kind, move)
        return move


VIEW_FEATURES = (
    WithClocksAndIds,
    WithNumberedCopies,
    WithSortedHands,
    WithCardTable,
    WithEndOfRoundReveals,
    WithCardCounting,
    WithSeedAsRoomName,
)


def combine_features(*servers):
    """Return a server class that has the behavior of each of `servers`."""
    return type("Combined", servers or (Server,), {})


class WithEveryViewFeature(*VIEW_FEATURES):
    pass
