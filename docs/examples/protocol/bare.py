"""The protocol with no help. It runs beside the stand-in of `wizard-rules init python`."""

import json
import sys

from stand_in import JESTER, WIZARD, Card, Game

SUITS = {"green": "C", "yellow": "D", "red": "H", "blue": "S"}
NAMES = {Card(c, n): r + SUITS[c] for c in SUITS for n, r in enumerate("23456789TJQKA", 1)}
NAMES |= SUITS | {WIZARD: "Wizard", JESTER: "Jester", None: None}
VALUES = {name: value for value, name in NAMES.items()}


def get_names(cards):
    return [NAMES[card] for card in cards]


def send_message(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def request_value(kind, **fields):
    send_message(kind, **fields)
    return json.loads(sys.stdin.readline())["value"]


def play_round(request):
    game = Game(request["players"], request["seed"], request["size"])
    if request["deals"] == "kit":
        deal = request_value("deal", dealer=game.dealer, size=game.size)
        hands = [[VALUES[name] for name in hand] for hand in deal["hands"]]
        game.deal = lambda dealer, size: (hands, VALUES[deal["turned"]])
    game.start_round()
    if game.phase == "trump":
        game.step(VALUES[request_value("trump", seat=game.seat)])
    hands = [get_names(hand) for hand in game.hands]
    send_message("dealt", dealer=game.dealer, hands=hands, turned=NAMES[game.turned])
    while game.phase == "bid":
        game.step(request_value("bid", seat=game.seat, offered=game.legal_actions()))
    while game.phase == "card":
        offered = get_names(game.legal_actions())
        game.step(VALUES[request_value("card", seat=game.seat, offered=offered)])
    send_message("scored", credits=game.tricks, totals=game.totals)


for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "hello":
        can = ["play_round", "own_deals", "kit_deals"]
        players = [3, 4, 5, 6]
        send_message("hello", protocol=1, name="bare", rules=["classic"], players=players, can=can)
    elif request["type"] == "play_round":
        play_round(request)
        send_message("done")
    else:
        send_message("error", message="unknown request")
