// A stand-in for your server: Wizard over WebSocket. It refuses by silence. Delete it when done.

const { WebSocketServer } = require("ws");
const { Game } = require("./stand-in.cjs");

const ANIMATION_MILLISECONDS = 1500;
const rooms = new Map();

class Room {
  sockets = [];
  isAnimating = false;

  constructor(players) {
    this.game = new Game(players, Math.random(), {
      onDeal() {},
      onTrick: (winner) => this.broadcast({ type: "trick", winner }),
      onScore: (tricks, points, totals) => this.broadcast({ type: "score", tricks, points, totals }),
    });
  }

  join(seat, socket) {
    this.sockets[seat] = socket;
    if (this.game.hands) this.sendState(seat); // a player has come back
    else if (this.game.seats.every((other) => this.sockets[other])) this.proceed();
  }

  move(seat, kind, value) {
    const { game } = this;
    if (this.isAnimating || kind !== game.phase || seat !== game.seat) return;
    const isRequested = (option) => (kind === "card" ? option.colour === value?.colour && option.number === value?.number : option === value);
    const option = game.allowed().find(isRequested);
    if (option === undefined) return;
    game.step(option);
    this.isAnimating = kind === "card" && game.trick.length === 0;
    if (this.isAnimating) setTimeout(() => this.proceed(), ANIMATION_MILLISECONDS);
    else this.proceed();
  }

  proceed() {
    const { game } = this;
    this.isAnimating = false;
    if (game.phase === "deal") game.startRound();
    if (game.phase === "over") this.broadcast({ type: "over", winners: game.winners() });
    else for (const seat of game.seats) this.sendState(seat);
  }

  sendState(seat) {
    const { game } = this;
    const phase = this.isAnimating ? "pause" : game.phase;
    const allowed = seat === game.seat && !this.isAnimating ? game.allowed() : undefined;
    const { dealer, turned, trump, bids, trick } = game;
    this.send(seat, { type: "state", phase, turn: game.seat, allowed, hand: game.hands[seat], dealer, turned, trump, bids, trick });
  }

  broadcast(message) {
    for (const seat of this.game.seats) this.send(seat, message);
  }

  send(seat, message) {
    this.sockets[seat]?.send(JSON.stringify(message));
  }
}

function handleConnection(socket) {
  let room, roomId, seat;
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    if (message.type !== "join") return room?.move(seat, message.type, message.value);
    ({ room: roomId, seat } = message);
    if (!rooms.has(roomId)) rooms.set(roomId, new Room(message.players));
    room = rooms.get(roomId);
    room.join(seat, socket);
  });
  socket.on("close", () => {
    if (room?.sockets[seat] === socket) room.sockets[seat] = undefined;
    if (!room?.sockets.some(Boolean)) rooms.delete(roomId);
  });
}

new WebSocketServer({ host: "127.0.0.1", port: process.env.PORT }).on("connection", handleConnection);
