// Connects the engine to the kit: node adapter.mjs [RULE_SET ...]
// It only passes values on. An adapter that worked one out would hide the engine's faults.

import { serve } from "../../../wizard_rules/templates/javascript/wizard-kit.mjs";
import { Game, parseRules, score } from "./engine.mjs";
import { legalCards, trickCredits, trickWinner } from "./tricks.mjs";

function newGame(table) {
  return new Game({
    rules: parseRules(table.rules),
    players: table.players,
    seed: table.seed,
    deal: table.deals === "kit" ? table.deal : undefined,
    ui: {
      chooseTrump: table.trump,
      chooseBid: table.bid,
      chooseCard: table.card,
      onIllegal: table.refused,
      onDeal: ({ dealer, hands, turned, trump }) => table.dealt(dealer, hands, turned, trump),
      onTrick: ({ winner, credits }) => table.trick(winner === undefined ? { credits } : { winner }),
      onScore: table.scored,
    },
  });
}

const roundOf = (q) => ({ rules: parseRules(q.rules), turned: q.turned, trump: q.trump });
const ruleSets = process.argv.slice(2);

serve({
  name: "javascript-example",
  rules: ruleSets.length > 0 ? ruleSets : ["classic", "jarvis"],
  can: ["own_deals", "kit_deals", "refuse"],
  playGame: (table) => table.over(newGame(table).play()),
  playRound: (table) => newGame(table).playRound(table.size),
  trickWinner: (q) => trickWinner(roundOf(q), q.cards),
  trickCredits: (q) => trickCredits(roundOf(q), q.cards),
  legalCards: (q) => legalCards(roundOf(q), q.hand, q.trick),
  score: (q) => score(q.bid, q.credits),
});
