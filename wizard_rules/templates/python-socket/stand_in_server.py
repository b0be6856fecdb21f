"""A stand-in for your server: Wizard over WebSocket. It refuses by silence. Delete it when done."""

import asyncio
import json
import os
from typing import Any

from stand_in import Game
from websockets.asyncio.server import ServerConnection, broadcast, serve

ANIMATION_SECONDS = 1.5


class Room(Game):
    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.sockets: dict[int, ServerConnection] = {}
        self.is_started = self.is_animating = False

    def join(self, seat: int, socket: ServerConnection) -> None:
        self.sockets[seat] = socket
        if self.is_started:  # a player has come back
            self.send_state(seat)
        elif len(self.sockets) == self.players:
            self.proceed()

    def move(self, seat: int, kind: str, value: Any) -> None:
        if self.is_animating or kind != self.phase or seat != self.seat:
            return
        options = self.legal_actions()
        value = tuple(value) if kind == "card" else value
        if value not in options:
            return
        self.step(options[options.index(value)])
        self.is_animating = kind == "card" and not self.trick
        if self.is_animating:
            asyncio.get_running_loop().call_later(ANIMATION_SECONDS, self.proceed)
        else:
            self.proceed()

    def proceed(self) -> None:
        self.is_started, self.is_animating = True, False
        if self.phase == "deal":
            self.start_round()
        if self.phase == "over":
            self.send_all({"type": "over", "winners": self.winners()})
        else:
            for seat in self.sockets:
                self.send_state(seat)

    def on_trick(self, winner: int) -> None:
        self.send_all({"type": "trick", "winner": winner})

    def on_score(self, tricks: list[int], points: list[int], totals: list[int]) -> None:
        self.send_all({"type": "score", "tricks": tricks, "points": points, "totals": totals})

    def send_state(self, seat: int) -> None:
        is_to_move = seat == self.seat and not self.is_animating
        state = {
            "type": "state",
            "phase": "pause" if self.is_animating else self.phase,
            "turn": self.seat,
            "allowed": self.legal_actions() if is_to_move else None,
            "hand": self.hands[seat],
            "dealer": self.dealer,
            "turned": self.turned,
            "trump": self.trump,
            "bids": self.bids,
            "trick": self.trick,
        }
        broadcast([self.sockets[seat]], json.dumps(state))

    def send_all(self, message: object) -> None:
        broadcast(self.sockets.values(), json.dumps(message))


rooms: dict[str, Room] = {}


async def handle_connection(socket: ServerConnection) -> None:
    request = json.loads(await socket.recv())
    room_id, seat = request["room"], request["seat"]
    if room_id not in rooms:
        rooms[room_id] = Room(request["players"])
    room = rooms[room_id]
    room.join(seat, socket)
    async for data in socket:
        message = json.loads(data)
        room.move(seat, message["type"], message["value"])
    del room.sockets[seat]
    if not room.sockets:
        del rooms[room_id]


async def main() -> None:
    async with serve(handle_connection, "127.0.0.1", int(os.environ["PORT"])) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
