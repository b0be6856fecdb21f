// A stand-in for your engine: CommonJS, with a loop that awaits its players. Delete it when done.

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

class Game {
  /** `ui` has chooseTrump, chooseBid and chooseCard, and hears onDeal, onTrick and onScore. */
  constructor(players, seed, ui) {
    let draws = 0; // Math.random takes no seed
    this.random = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
    this.seats = range(players);
    this.ui = ui;
    this.dealer = 0;
    this.totals = this.seats.map(() => 0);
  }

  /** Plays every round, and resolves to the winners. */
  async play() {
    for (let size = 1; size * this.seats.length <= 60; size++) await this.playRound(size);
    return this.seats.filter((seat) => this.totals[seat] === Math.max(...this.totals));
  }

  async playRound(size) {
    const { seats, ui, dealer } = this;
    const from = (first) => seats.map((step) => (first + step) % seats.length);
    const { hands, turned } = this.deal(dealer, size);
    const trump = turned?.number === WIZARD ? await ui.chooseTrump(dealer) : (turned?.colour ?? null);
    ui.onDeal(dealer, hands, turned, trump);

    let leader = (dealer + 1) % seats.length;
    const bids = [];
    for (const seat of from(leader)) bids[seat] = await ui.chooseBid(seat, range(size + 1));
    const tricks = seats.map(() => 0);
    while (hands[leader].length > 0) {
      const trick = [];
      for (const seat of from(leader)) {
        const card = await ui.chooseCard(seat, playable(hands[seat], trick));
        const held = hands[seat].findIndex((c) => c.colour === card.colour && c.number === card.number);
        trick.push(...hands[seat].splice(held, 1));
      }
      leader = from(leader)[winningPosition(trick, trump)];
      tricks[leader]++;
      ui.onTrick(leader);
    }

    const points = seats.map((seat) => score(bids[seat], tricks[seat]));
    this.totals = seats.map((seat) => this.totals[seat] + points[seat]);
    ui.onScore(tricks, points, this.totals);
    this.dealer = (dealer + 1) % seats.length;
  }

  deal(dealer, size) {
    const deck = newDeck();
    const draw = () => deck.splice(Math.floor(this.random() * deck.length), 1)[0] ?? null;
    return { hands: this.seats.map(() => range(size).map(draw)), turned: draw() };
  }
}

module.exports = { Game, newDeck };
