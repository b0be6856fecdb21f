// Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes.
import { Cards, drive, serve } from "./wizard-kit.mjs";
// A CommonJS engine's exports are the default import. For an ES module: import { Game } from "...".
import engine from "./stand-in.cjs"; // import your engine in its place

// Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
const describe = (card) => [card.colour, card.number];
const cards = new Cards(engine.newDeck(), describe, engine.COLOURS, { wizard: 14, jester: 0 });

async function playGame(table) {
  table = cards.translate(table, (seat) => game.hands[seat]); // it now takes and gives the engine's own cards
  const game = new engine.Server(table.players, table.seed, {
    send: (seat, view) => table.shown(seat, view), // all that a client is sent
    onDeal: (dealer, hands, turned, trump) => table.dealt(dealer, hands, turned, trump), // before any bid
    onTrick: (winner) => table.trick({ winner }),
    onScore: (credits, points, totals) => table.scored({ credits, points, totals }),
  });
  // The kit's cards, as { hands, turned }, take the place of the shuffle.
  if (table.deals === "kit") game.deal = (dealer, size) => table.deal(dealer, size);
  game.startRound();
  await drive(table, {
    turn() {
      if (game.phase === "deal") return { kind: "pause" };
      if (game.phase !== "over") return { kind: game.phase, seat: game.seat, offered: game.allowed() };
    },
    move: (seat, kind, value) => game.move(seat, kind, value), // seats count from 0
    state: () => game.version, // this engine refuses by silence
    resume: () => game.startRound(), // ends a pause
    interludes: { rejoin: (seat) => game.rejoin(seat) },
  });
  table.over(game.winners());
}

serve({
  name: "stand-in (not your engine)",
  rules: ["classic"], // `wizard-rules rules` lists the options
  can: ["own_deals", "kit_deals", "refuse", "strays", "shows"],
  interludes: ["rejoin"], // what must leave the game as it was
  cards,
  playGame,
});
