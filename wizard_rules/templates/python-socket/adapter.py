"""Connects a server to wizard-rules through its socket. Pass on only what the server sends."""

import sys
from typing import Any

from stand_in import COLOURS, DECK  # only for its deck

from wizard_rules.kit import Cards, Client, Server, Table, drive_socket

NAME = "stand-in (not your engine)"
RULES = ["classic"]  # `wizard-rules rules` lists the options
CAN = ["own_deals", "refuse", "strays", "shows"]
INTERLUDES = ["rejoin"]
TRACES = False  # the server's code runs in another process
# Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
CARDS = Cards(DECK, lambda card: (card[0], card[1]), COLOURS, wizard=14, jester=0)

# Start your server in its place. It gets its port in PORT. The other transport is "socket.io".
SERVER = Server([sys.executable, "stand_in_server.py"], transport="websocket")


def join(client: Client) -> None:
    client.send({"room": client.game.id, "players": client.game.players, "seat": client.seat})


def move(client: Client, kind: str, value: Any) -> None:
    client.send({"type": kind, "value": value})  # kind is "trump", "bid" or "card"


def read(client: Client, message: Any) -> None:
    """Called for each message that each seat receives. Seats count from 0."""
    game = client.game
    match message["type"]:
        case "state":
            game.hands[client.seat], game.dealer = message["hand"], message["dealer"]
            game.turned, game.trump = message["turned"], message["trump"]
            game.turn(message["phase"], message["turn"], message["allowed"])
        case "trick":
            game.trick(message["winner"])
        case "score":
            game.scored(message["tricks"], message["points"], message["totals"])
        case "over":
            game.over(message["winners"])


def play_game(table: Table) -> None:
    drive_socket(table, SERVER, cards=CARDS, join=join, rejoin=join, move=move, read=read)
