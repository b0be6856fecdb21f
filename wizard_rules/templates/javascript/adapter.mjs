// Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes.
import { Cards, serve } from "./wizard-kit.mjs";
// A CommonJS engine's exports are the default import. For an ES module: import { Game } from "...".
import engine from "./stand-in.cjs"; // import your engine in its place

// Its deck, a card's suit and rank (1 to 13 are 2 to A), and its suits for C, D, H and S.
const describe = (card) => [card.colour, card.number];
const cards = new Cards(engine.newDeck(), describe, engine.COLOURS, { wizard: 14, jester: 0 });

async function playGame(table) {
  table = cards.translate(table); // it now takes and gives the engine's own cards and suits
  const game = new engine.Game(table.players, table.seed, {
    // The table answers at once, so these suit an engine that awaits them and one that does not.
    chooseTrump: (seat) => table.trump(seat), // seats count from 0
    chooseBid: (seat, allowed) => table.bid(seat, allowed),
    chooseCard: (seat, allowed) => table.card(seat, allowed),
    onDeal: (dealer, hands, turned, trump) => table.dealt(dealer, hands, turned, trump), // before any bid
    onTrick: (winner) => table.trick({ winner }),
    onScore: (credits, points, totals) => table.scored({ credits, points, totals }),
  });
  // The kit's cards, as { hands, turned }, take the place of the shuffle.
  if (table.deals === "kit") game.deal = (dealer, size) => table.deal(dealer, size);
  table.over(await game.play()); // the request ends when this function does, so await the engine
}

const rules = ["classic"]; // `wizard-rules rules` lists the options
serve({ name: "stand-in (not your engine)", rules, can: ["own_deals", "kit_deals"], cards, playGame });
