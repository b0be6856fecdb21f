// The deck, and dealing from it. A card is a string: "2C" to "AS", "Wizard" or "Jester".

import { createHash } from "node:crypto";

export const WIZARD = "Wizard";
export const JESTER = "Jester";
export const SUITS = ["C", "D", "H", "S"];
const RANKS = [..."23456789TJQKA"];

export const DECK = SUITS.flatMap((suit) => [...RANKS.map((rank) => rank + suit), WIZARD, JESTER]);

export const isSpecial = (card) => card === WIZARD || card === JESTER;
export const rankOf = (card) => RANKS.indexOf(card[0]);

/** Null for a special card, and for no card at all. */
export const suitOf = (card) => (card && !isSpecial(card) ? card[1] : null);

/** Returns a function that draws a whole number below its argument. Math.random takes no seed. */
export function seededRandom(seed) {
  let draws = 0;
  return (bound) => createHash("sha256").update(`${seed}:${draws++}`).digest().readUIntBE(0, 6) % bound;
}

export function shuffleAndDeal(players, size, random) {
  const deck = [...DECK];
  const draw = () => deck.splice(random(deck.length), 1)[0];
  const hands = Array.from({ length: players }, () => Array.from({ length: size }, draw));
  return { hands, turned: deck.length > 0 ? draw() : null };
}
