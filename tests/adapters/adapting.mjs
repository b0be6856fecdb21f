// It runs beside the files of `wizard-rules init javascript`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync, writeSync } from "node:fs";
import { Cards, doWithout } from "./wizard-kit.mjs";

const SUITS = ["green", "yellow", "red", "blue"];
const newDeck = () => SUITS.flatMap((colour) => [...Array(15).keys()].map((number) => ({ colour, number })));
const cards = new Cards(newDeck(), (card) => [card.colour, card.number], SUITS, { wizard: 14, jester: 0 });
const deal = () => ({ hands: [["2C", "Wizard"], ["Wizard", "AS"], ["TH", "3D"]], turned: "Wizard" });
const table = cards.translate({ deals: "kit", deal });

assert.deepEqual(["TH", null].map(cards.card), [{ colour: "red", number: 9 }, null]);
assert.equal(cards.name({ colour: "red", number: 15 }), "red 15");
assert.throws(() => cards.take("Wizard", []), /no Wizard left/);

const decks = [newDeck(), newDeck().reverse()];
for (const deck of decks) table.stack(deck, 0, 2, { first: 4, oneByOne: true, fromEnd: true });
assert.deepEqual(decks[0], decks[1]);
assert.equal(new Set(decks[0].map(JSON.stringify)).size, 60);
assert.equal(cards.names(decks[0].reverse().slice(0, 7)).join(" "), "Wizard TH 2C AS 3D Wizard Wizard");

// The types of the messages from an engine that waits for a bid of 1, and is sent 99 first.
function said(hooks) {
  writeFileSync("late.mjs", `
    import { drive, idle, serve } from "./wizard-kit.mjs";
    let bid;
    const later = (seat, kind, value) => void setTimeout(() => value === 1 && (bid = value), 5);
    serve({ playRound: (table) => drive(table, { turn: () => !bid && { kind: "bid", seat: 0 }, ${hooks} }) });`);
  const input = [{ type: "play_round" }, { type: "answer", value: 99 }, { type: "answer", value: 1 }];
  const { stdout } = spawnSync(process.execPath, ["late.mjs"], { input: input.map((m) => JSON.stringify(m)).join("\n") });
  return `${stdout}`.trim().split("\n").map((line) => JSON.parse(line).type).join(" ");
}
assert.equal(said("move: later, state: () => bid, settle: idle"), "bid refused bid done");
assert.equal(said("move(s, k, v) { if (v > 1) throw Error(); bid = v; }, refusals: [Error]"), "bid refused bid done");
assert.match(said("move: () => null.crash, refusals: [Error]"), /^bid error/);

writeFileSync("old.cjs", `module.exports = class extends require("heavy/net").Server { rule = 7; };`);
writeFileSync("new.mjs", `
  import heavy, { listen } from "heavy";
  export { default as Game } from "./old.cjs";
  listen(heavy.port).on("error");
  export const uses = () => heavy.random() + 1;`);
doWithout("heavy");
const { Game, uses } = await import("./new.mjs");
assert.equal(new Game().rule, 7);
assert.throws(uses, /left out/);
await assert.rejects(import("heavyweight"));
writeSync(1, "checked\n"); // wizard-kit.mjs redirects console.log to standard error
