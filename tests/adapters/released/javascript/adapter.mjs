// Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes.
import { serve } from "./wizard-kit.mjs";
// A CommonJS engine's exports are the default import. For an ES module: import { Game } from "...".
import engine from "./stand-in.cjs"; // import your engine in its place

// The kit's names for the engine's colours and cards, and back. 1 to 13 are 2 to A.
const SUITS = { green: "C", yellow: "D", red: "H", blue: "S" };
const SPECIAL = { 0: "Jester", 14: "Wizard" };
const name = (card) => card && (SPECIAL[card.number] ?? "23456789TJQKA"[card.number - 1] + SUITS[card.colour]);
const CARDS = new Map(engine.newDeck().map((card) => [name(card), card]));
const colour = (suit) => Object.keys(SUITS).find((key) => SUITS[key] === suit);

async function playGame(table) {
  const game = new engine.Game(table.players, table.seed, {
    // The table answers at once, so these suit an engine that awaits them and one that does not.
    chooseTrump: (seat) => colour(table.trump(seat)), // seats count from 0
    chooseBid: (seat, allowed) => table.bid(seat, allowed),
    chooseCard: (seat, allowed) => CARDS.get(table.card(seat, allowed.map(name))),
    // Once trump is settled, before the first bid.
    onDeal: (dealer, hands, turned, trump) =>
      table.dealt(dealer, hands.map((hand) => hand.map(name)), name(turned), SUITS[trump] ?? null),
    onTrick: (winner) => table.trick({ winner }),
    onScore: (credits, points, totals) => table.scored({ credits, points, totals }),
  });
  if (table.deals === "kit") {
    // The kit's cards take the place of the shuffle.
    game.deal = (dealer, size) => {
      const { hands, turned } = table.deal(dealer, size);
      return { hands: hands.map((hand) => hand.map((n) => CARDS.get(n))), turned: CARDS.get(turned) ?? null };
    };
  }
  table.over(await game.play()); // the request ends when this function does, so await the engine
}

// `wizard-rules rules` lists the house rules.
serve({ name: "stand-in (not your engine)", rules: ["classic"], can: ["own_deals", "kit_deals"], playGame });
