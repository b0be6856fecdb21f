"""A classic engine and its adapter. Each flag in the file `flags` changes one behaviour."""

import os
import random
import time
from pathlib import Path

from wizard_rules import DECK
from wizard_rules import score as calculate_standard_points

FLAGS = Path(__file__).with_name("flags").read_text().split()
RULES = ["classic", *["classic,bids=hidden"] * ("two-rule-sets" in FLAGS)]
CAN = [deal_mode for deal_mode in ("own_deals", "kit_deals") if f"no-{deal_mode}" not in FLAGS]
CAN += ["refuses"] * ("misspelt" in FLAGS)
PLAYERS = next(([*map(int, flag[8:])] for flag in FLAGS if flag.startswith("players=")), [3])
NAME = "smäll ♠"
QUICK_EFFORT_MAX_GAME_COUNT = 14
"""An upper bound on the games of a quick check, so that `rare-winner` needs more effort."""


def get_suit(card):
    return card[1] if card and len(card) == 2 else None


def filter_playable_cards(hand, trick):
    led_suit = get_suit(next((card for card in trick if card != "Jester"), None))
    must_follow = led_suit and led_suit in map(get_suit, hand)
    return [card for card in hand if not must_follow or get_suit(card) in (led_suit, None)]


def calculate_strength(card, trick, trump):
    if not get_suit(card):
        return 100 if card == "Wizard" else 0
    led_suit = next(filter(None, map(get_suit, trick)))
    return {led_suit: 20, trump: 40}.get(card[1], 1) + "23456789TJQKA".index(card[0])


def calculate_points(bid, tricks_won):
    if "any-scoring" in FLAGS:
        return tricks_won
    if "no-bonus-for-zero" in FLAGS and bid == tricks_won == 0:
        return 0
    if "no-bonus" in FLAGS and bid == tricks_won:
        return 10 * tricks_won
    return calculate_standard_points(bid, tricks_won) + (
        "wrong-bonus" in FLAGS and bid == tricks_won
    )


def simulate_round(table, rng, hand_size):
    player_count, dealer = table.players, hand_size % table.players
    if table.deals == "kit":
        hands, turned = table.deal(dealer, hand_size)
    else:
        deck = [*map(str, rng.sample(DECK, 60)), None]
        hands, turned = (
            [deck[seat : hand_size * player_count : player_count] for seat in range(player_count)],
            deck[hand_size * player_count],
        )
    if "always-hearts" in FLAGS:
        turned = None
    trump = table.trump(dealer) if turned == "Wizard" else get_suit(turned)
    trump = "H" if "always-hearts" in FLAGS else trump
    table.dealt(dealer, hands, turned, trump)
    hands, tricks_won, bids, leader = (
        [*map(list, hands)],
        [0] * player_count,
        [0] * player_count,
        (dealer + 1) % player_count,
    )
    build_offer = (lambda _: None) if "no-offered" in FLAGS else list
    for seat in [(leader + seat_offset) % player_count for seat_offset in range(player_count)]:
        bids[seat] = table.bid(seat, build_offer(range(hand_size + 1)))
    for _ in range(hand_size):
        trick = []
        for seat in [(leader + seat_offset) % player_count for seat_offset in range(player_count)]:
            playable_cards = (
                hands[seat]
                if "no-following" in FLAGS
                else filter_playable_cards(hands[seat], trick)
            )
            trick.append(table.card(seat, build_offer(playable_cards)))
            hands[seat].remove(trick[-1])
            if {"crash-at-once", f"crash-with-{player_count}", f"crash-under-{table.rules}"} & {
                *FLAGS
            }:
                raise RuntimeError("on the first card")
        winner_index = max(
            range(player_count), key=lambda index: calculate_strength(trick[index], trick, trump)
        )
        leader = (leader + winner_index) % player_count
        tricks_won[leader] += 1
    if (
        "crash-in-last-round" if hand_size * player_count == 60 else f"crash-in-round-{hand_size}"
    ) in FLAGS:
        raise RuntimeError("at the end of a round")
    return tricks_won, list(map(calculate_points, bids, tricks_won, strict=False))


def play_game(table):
    if "hang" in FLAGS:
        Path("pid.tmp").write_text(str(os.getpid()))
        Path("pid.tmp").rename("pid")
        time.sleep(600)
    rng, totals = random.Random(table.seed), [0] * table.players
    round_count = table.players - 1 if "short" in FLAGS else 60 // table.players
    round_count = next((int(flag[7:]) for flag in FLAGS if flag.startswith("rounds=")), round_count)
    for hand_size in range(1, round_count + 1):
        tricks_won, round_points = simulate_round(table, rng, hand_size)
        totals = [total + points for total, points in zip(totals, round_points, strict=True)]
        totals = [max(0, total) for total in totals] if "floor" in FLAGS else totals
        table.scored(tricks_won, totals=totals)
    winners = [seat for seat, total in enumerate(totals) if total == max(totals)]
    play_game.call_count = getattr(play_game, "call_count", 0) + 1
    if "rare-winner" in FLAGS and play_game.call_count > QUICK_EFFORT_MAX_GAME_COUNT:
        winners = [totals.index(min(totals))]
    if "no-over" not in FLAGS:
        table.over(winners)


if "legal_cards" in FLAGS:
    legal_cards = filter_playable_cards
