// What may be played to a trick, and what it earns. A trick is its cards in the order of play.
// `round` is {rules, turned, trump}, with null for no turned card or no trump.

import { JESTER, WIZARD, isSpecial, rankOf, suitOf } from "./cards.mjs";

export function legalCards(round, hand, trick) {
  const suit = round.rules.jarvis ? jarvisSuitToFollow(round, trick) : suitLed(trick);
  // In Jarvis the suit can be WIZARD, which only a Wizard follows.
  const follows = (card) => (suitOf(card) ?? card) === suit;
  return hand.some(follows) ? hand.filter((card) => follows(card) || isSpecial(card)) : [...hand];
}

const ofSuit = (cards, suit) => cards.filter((card) => suit && suitOf(card) === suit);

/** The earlier of equals, or undefined if there are no cards. */
const highest = (cards) => cards.toSorted((a, b) => rankOf(b) - rankOf(a))[0];

// Classic

/** Jesters pass the lead on, and a Wizard that leads gives no suit. */
const suitLed = (trick) => suitOf(trick.find((card) => card !== JESTER));

/** The position of the winning card. */
export function trickWinner({ trump }, trick) {
  const best =
    trick.find((card) => card === WIZARD) ??
    highest(ofSuit(trick, trump)) ??
    highest(ofSuit(trick, suitLed(trick))) ??
    JESTER;
  return trick.indexOf(best);
}

// Jarvis

function actsAsTurned({ rules, turned }) {
  return turned === null && rules["last-round"] === "as-jester" ? JESTER : turned;
}

/** Follows the trick's suit through its changes, and notes which cards may earn. */
function readTrick(round, trick) {
  const turned = actsAsTurned(round);
  let suit = turned === WIZARD && round.rules["turned-wizard"] !== "led-suit" ? WIZARD : suitOf(turned);
  let pending = turned === JESTER;
  let wizardsEarn = true;
  const laterWizardsEarn = round.rules["later-wizards"] === "earn" && turned !== WIZARD;
  const live = [];
  const earningWizards = [];

  trick.forEach((card, position) => {
    if (card === WIZARD) {
      if (wizardsEarn) earningWizards.push(position);
      wizardsEarn &&= laterWizardsEarn && !pending;
      if (pending) suit = WIZARD;
    } else if (card !== JESTER) {
      if (pending || suit === null) suit = suitOf(card);
      if (!pending) live.push(card); // Otherwise it is negated.
    }
    pending = card === JESTER;
  });
  return { suit, pending, live, earningWizards };
}

function jarvisSuitToFollow(round, trick) {
  const { suit, pending } = readTrick(round, trick);
  const { follow, "wizard-forced": wizardForced } = round.rules;
  if (pending) return null;
  if (suit === WIZARD) return wizardForced === "yes" ? WIZARD : null;
  const spared = follow === "nobody" || (follow === "after-first" && trick.length === 0);
  return spared ? null : suit;
}

/** The ordinary card that earns, if any does. */
function highCard(rules, { suit, live, earningWizards }) {
  if (suit === WIZARD || (rules.wizard === "takes" && earningWizards.length > 0)) return undefined;
  const inSuit = ofSuit(live, suit);
  if (inSuit.length > 0) return highest(inSuit);
  if (rules["empty-trick"] === "led-suit") return highest(ofSuit(live, suitOf(live[0])));
  if (rules["empty-trick"] === "highest") return highest(live);
  return undefined;
}

/** The credits by position. */
export function trickCredits(round, trick) {
  const turned = actsAsTurned(round);
  const reading = readTrick(round, trick);
  const high = highCard(round.rules, reading);
  const credits = trick.map((card) => (card === high ? 1 : 0));
  for (const position of reading.earningWizards) credits[position] = turned === WIZARD ? 2 : 1;
  const firstJesterEarns = turned !== JESTER && round.rules["only-jesters"] !== "nobody";
  if (firstJesterEarns && trick.every((card) => card === JESTER)) credits[0] = 1;
  return credits;
}
