// Connects a server to wizard-rules through its socket. Pass on only what the server itself sends.
import { Cards, serve } from "./wizard-kit.mjs";
import { driveSocket, startServer } from "./wizard-socket.mjs";
import engine from "./stand-in.cjs"; // only for its deck

// Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
const describe = (card) => [card.colour, card.number];
const cards = new Cards(engine.newDeck(), describe, engine.COLOURS, { wizard: 14, jester: 0 });

// Start your server in its place. It gets its port in PORT. The other transport is "socket.io".
const server = await startServer({ command: ["node", "stand-in-server.cjs"], transport: "websocket" });

function join(client) {
  client.send({ type: "join", room: client.game.id, players: client.game.players, seat: client.seat });
}

function move(client, kind, value) {
  client.send({ type: kind, value }); // kind is "trump", "bid" or "card"
}

// Called for each message that each seat receives. Seats count from 0.
function read({ game, seat }, message) {
  if (message.type === "state") {
    game.hands[seat] = message.hand;
    Object.assign(game, { dealer: message.dealer, turned: message.turned, trump: message.trump });
    game.turn(message.phase, message.turn, message.allowed);
  }
  if (message.type === "trick") game.trick({ winner: message.winner });
  if (message.type === "score") game.scored({ credits: message.tricks, points: message.points, totals: message.totals });
  if (message.type === "over") game.over(message.winners);
}

serve({
  name: "stand-in (not your engine)",
  rules: ["classic"], // `wizard-rules rules` lists the options
  can: ["own_deals", "refuse", "strays", "shows"],
  interludes: ["rejoin"],
  traces: false, // the server's code runs in another process
  cards,
  playGame: (table) => driveSocket(table, server, { cards, join, rejoin: join, move, read }),
});
