// A stand-in for your engine: one game of Wizard in two shapes, as CommonJS. Delete it when done.

const { createHash } = require("node:crypto");

const COLOURS = ["green", "yellow", "red", "blue"];
const WIZARD = 14;
const JESTER = 0;

const range = (length) => Array.from({ length }, (_, index) => index);

function newDeck() {
  const special = (number) => number === WIZARD || number === JESTER;
  return COLOURS.flatMap((colour) => range(15).map((number) => ({ colour: special(number) ? null : colour, number })));
}

const colourLed = (trick) => trick.find((card) => card.number !== JESTER)?.colour;

function playable(hand, trick) {
  const led = colourLed(trick);
  const canFollow = led && hand.some((card) => card.colour === led);
  return hand.filter((card) => !canFollow || card.colour === led || card.colour === null);
}

function winningPosition(trick, trump) {
  const strengths = trick.map(({ colour, number }) => {
    if (colour === null) return number === WIZARD ? 100 : 0;
    return number + (colour === trump ? 40 : colour === colourLed(trick) ? 20 : 0);
  });
  return strengths.indexOf(Math.max(...strengths));
}

const score = (bid, tricks) => (bid === tricks ? 20 + 10 * tricks : -10 * Math.abs(bid - tricks));

/** `phase` is "deal", "trump", "bid", "card" or "over", and `seat` is the one to act. */
class Rules {
  /** `ui` receives the events onDeal, onTrick and onScore. */
  constructor(players, seed, ui) {
    let draws = 0; // Math.random takes no seed
    this.random = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
    this.seats = range(players);
    Object.assign(this, { ui, phase: "deal", dealer: 0, size: 1, totals: this.seats.map(() => 0) });
  }

  deal(dealer, size) {
    const deck = newDeck();
    const draw = () => deck.splice(Math.floor(this.random() * deck.length), 1)[0] ?? null;
    return { hands: this.seats.map(() => range(size).map(draw)), turned: draw() };
  }

  startRound() {
    const { hands, turned } = this.deal(this.dealer, this.size);
    Object.assign(this, { hands, turned, bids: [], trick: [], tricks: this.seats.map(() => 0) });
    if (turned?.number === WIZARD) Object.assign(this, { phase: "trump", seat: this.dealer });
    else this.startBidding(turned?.colour ?? null);
  }

  startBidding(trump) {
    Object.assign(this, { trump, phase: "bid", seat: this.after(this.dealer) });
    this.ui.onDeal(this.dealer, this.hands, this.turned, trump);
  }

  /** Returns the legal colours, bids or cards, depending on `phase`. */
  allowed() {
    if (this.phase === "card") return playable(this.hands[this.seat], this.trick);
    return this.phase === "trump" ? COLOURS : range(this.size + 1);
  }

  step(value) {
    const { seat, phase, hands } = this;
    this.seat = this.after(seat);
    if (phase === "trump") this.startBidding(value);
    else if (phase === "bid") {
      this.bids[seat] = value;
      if (seat === this.dealer) this.phase = "card";
    } else {
      this.trick.push(...hands[seat].splice(hands[seat].indexOf(value), 1));
      if (this.trick.length === this.seats.length) this.endTrick();
    }
  }

  endTrick() {
    this.seat = this.after(this.seat, winningPosition(this.trick, this.trump)); // from the leader
    this.tricks[this.seat]++;
    this.trick = [];
    this.ui.onTrick(this.seat);
    if (this.hands[this.seat].length === 0) this.endRound();
  }

  endRound() {
    const points = this.seats.map((seat) => score(this.bids[seat], this.tricks[seat]));
    this.totals = this.seats.map((seat) => this.totals[seat] + points[seat]);
    this.ui.onScore(this.tricks, points, this.totals);
    this.dealer = this.after(this.dealer);
    this.phase = ++this.size * this.seats.length <= 60 ? "deal" : "over";
  }

  after(seat, steps = 1) {
    return (seat + steps) % this.seats.length;
  }

  winners() {
    return this.seats.filter((seat) => this.totals[seat] === Math.max(...this.totals));
  }
}

/** A game that runs its own loop and awaits the `ui`'s chooseTrump, chooseBid and chooseCard. */
class Game extends Rules {
  /** Plays every round, and resolves to the winners. */
  async play() {
    const { ui } = this;
    while (this.phase !== "over") {
      this.startRound();
      if (this.phase === "trump") this.step(await ui.chooseTrump(this.seat));
      while (this.phase === "bid") this.step(await ui.chooseBid(this.seat, this.allowed()));
      while (this.phase === "card") this.step(await ui.chooseCard(this.seat, this.allowed()));
    }
    return this.winners();
  }
}

/** A server that accepts a `move` from any client, ignores an illegal one, and passes each view to `ui.send`. */
class Server extends Rules {
  version = 0;

  startRound() {
    super.startRound();
    this.broadcast();
  }

  async move(seat, kind, value) {
    if (kind !== this.phase || seat !== this.seat || !this.allowed().includes(value)) return;
    this.step(value);
    this.broadcast();
  }

  rejoin(seat) {
    this.sendView(seat);
  }

  broadcast() {
    this.version++;
    for (const seat of this.seats) this.sendView(seat);
  }

  sendView(seat) {
    this.ui.send(seat, { hand: this.hands[seat], bids: this.bids, trick: this.trick });
  }
}

module.exports = { COLOURS, Game, Server, newDeck };
