// A game of Wizard, classic or Jarvis, with every option. Seats count clockwise from 0.

import { DECK, SUITS, WIZARD, seededRandom, shuffleAndDeal, suitOf } from "./cards.mjs";
import { legalCards, trickCredits, trickWinner } from "./tricks.mjs";

const range = (length) => Array.from({ length }, (_, index) => index);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const add = (these, those) => these.map((number, index) => number + those[index]);

/** "jarvis,follow=nobody" gives {jarvis: true, follow: "nobody"}. An absent option has its default. */
export function parseRules(text) {
  const [base, ...options] = text.split(",");
  if (base !== "classic" && base !== "jarvis") throw new Error(`unknown base: ${base}`);
  return { jarvis: base === "jarvis", ...Object.fromEntries(options.map((option) => option.split("="))) };
}

export function score(bid, credits) {
  return bid === credits ? 20 + 10 * credits : -10 * Math.abs(bid - credits);
}

const TOURNAMENT = {
  3: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20],
  4: [1, 3, 5, 7, 9, 11, 12, 13, 14, 15],
  5: [2, 4, 5, 6, 7, 8, 9, 10, 11, 12],
  6: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
};

function handSizes({ schedule, rounds = "all" }, players) {
  return scheduled(schedule, players).slice(0, rounds === "all" ? undefined : Number(rounds));
}

function scheduled(schedule, players) {
  if (schedule === "tournament") return TOURNAMENT[players];
  const last = DECK.length / players;
  const sizes = range(last).map((index) => index + 1);
  // Every second round, counted from the last, since a game must end on the whole deck.
  return schedule === "quick" ? sizes.filter((size) => (last - size) % 2 === 0) : sizes;
}

/**
 * `ui` makes the players' choices (chooseTrump, chooseBid, chooseCard) and hears what happens (onIllegal,
 * onDeal, onTrick, onScore). `deal(dealer, size)`, if given, supplies {hands, turned} in place of a shuffle.
 */
export class Game {
  constructor({ rules, players, ui, seed = Math.random(), deal }) {
    if (![3, 4, 5, 6].includes(players)) throw new Error(`Wizard is for 3 to 6 players, not ${players}`);
    const random = seededRandom(seed);
    this.rules = rules;
    this.seats = range(players);
    this.ui = ui;
    this.deal = deal ?? ((_dealer, size) => shuffleAndDeal(players, size, random));
    this.dealer = random(players);
    this.totals = this.seats.map(() => 0);
  }

  /** Plays every round, and returns the winners' seats. */
  play() {
    for (const size of handSizes(this.rules, this.seats.length)) this.playRound(size);
    return this.leaders();
  }

  playRound(size) {
    const { rules, seats, ui, dealer } = this;
    const left = (dealer + 1) % seats.length;
    const right = seats.at(dealer - 1);

    const { hands, turned } = this.deal(dealer, size);
    const trump = this.settleTrump(turned);
    const round = { rules, size, hands, turned, trump, bids: seats.map(() => null) };
    ui.onDeal({ dealer, hands, turned, trump });

    for (const seat of this.clockwiseFrom(rules["first-bidder"] === "first-player" ? right : left)) {
      const legal = this.legalBids(round, seat);
      round.bids[seat] = this.insist(legal, () => ui.chooseBid(seat, legal, view(round, seat)));
    }

    let credits = seats.map(() => 0);
    let first = rules.jarvis ? right : left;
    for (let played = 0; played < size; played++) {
      const trick = this.playTrick(round, first);
      ui.onTrick(trick);
      credits = add(credits, trick.credits);
      first = trick.winner ?? first; // Jarvis has no winner, so its first player stays.
    }

    const points = seats.map((seat) => score(round.bids[seat], credits[seat]));
    this.totals = add(this.totals, points);
    ui.onScore({ credits, points, totals: this.totals });
    this.dealer = left;
  }

  settleTrump(turned) {
    if (this.rules.jarvis) return null;
    const asked = turned === WIZARD && (this.rules["wizard-trump"] ?? "dealer") === "dealer";
    return asked ? this.insist(SUITS, () => this.ui.chooseTrump(this.dealer)) : suitOf(turned);
  }

  legalBids({ rules, size, turned, bids }, seat) {
    // Under a turned Wizard, the three that are left earn double in Jarvis.
    const doubled = { reachable: Math.min(size, 3), "hand-size": 0, double: size };
    const extra = rules.jarvis && turned === WIZARD ? doubled[rules["highest-bid"] ?? "reachable"] : 0;
    const all = range(size + extra + 1);
    // Only classic has limits, and there the dealer bids last.
    if (seat !== this.dealer || size < Number(rules["bid-limit-from"] ?? 1)) return all;

    const evenBid = size - sum(bids.filter((bid) => bid !== null));
    const leadsAlone = this.leaders().every((leader) => leader === seat);
    const limit = rules["bid-limit"];
    const bindsLeader = limit === "leader" || (limit === "canadian" && evenBid !== 0);
    const bound = limit === "last-bidder" || (bindsLeader && leadsAlone);
    return bound ? all.filter((bid) => bid !== evenBid) : all;
  }

  /** Returns the trick's credits by seat and, in classic, the winner's seat. */
  playTrick(round, first) {
    const order = this.clockwiseFrom(first);
    const trick = [];
    for (const seat of order) {
      const hand = round.hands[seat];
      const legal = legalCards(round, hand, trick);
      const card = this.insist(legal, () => this.ui.chooseCard(seat, legal, view(round, seat)));
      hand.splice(hand.indexOf(card), 1); // One copy only: a hand may hold several Wizards.
      trick.push(card);
    }
    if (this.rules.jarvis) {
      const byPosition = trickCredits(round, trick);
      return { credits: this.seats.map((seat) => byPosition[order.indexOf(seat)]) };
    }
    const winner = order[trickWinner(round, trick)];
    return { winner, credits: this.seats.map((seat) => (seat === winner ? 1 : 0)) };
  }

  /** Asks until the choice is a legal one. */
  insist(legal, choose) {
    for (;;) {
      const choice = choose();
      if (legal.includes(choice)) return choice;
      this.ui.onIllegal(`${choice} is not one of ${legal.join(" ")}`);
    }
  }

  clockwiseFrom(first) {
    return [...this.seats.slice(first), ...this.seats.slice(0, first)];
  }

  leaders() {
    const best = Math.max(...this.totals);
    return this.seats.filter((seat) => this.totals[seat] === best);
  }
}

/** What `viewer` sees while choosing, with null for what is hidden. */
function view({ rules, size, hands, bids }, viewer) {
  const clairvoyant = size === 1 && rules["first-round"] === "clairvoyant";
  const seesHand = (seat) => (clairvoyant ? seat !== viewer : seat === viewer);
  // Delayed bids come out after the last trick, when nobody has a choice left.
  const secret = rules.bids === "delayed" || (rules.bids === "hidden" && bids.includes(null));
  return {
    hands: hands.map((hand, seat) => (seesHand(seat) ? [...hand] : null)),
    bids: bids.map((bid, seat) => (secret && seat !== viewer ? null : bid)),
  };
}
