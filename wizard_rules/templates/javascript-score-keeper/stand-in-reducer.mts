// A score keeper that stands in for yours. Delete it once the adapter imports your own.

type Round = { bids: number[]; tricks: number[] };
type Game = { playerCount: number; rounds: Round[] };
type Action = ({ type: "add" } & Round) | ({ type: "edit"; index: number } & Round) | { type: "undo" };

export const newGame = (playerCount: number): Game => ({ playerCount, rounds: [] });

// Returns `game` unchanged if `action` is invalid.
export function reducer(game: Game, action: Action): Game {
  if (action.type === "undo") return { ...game, rounds: game.rounds.slice(0, -1) };
  const round = { bids: action.bids, tricks: action.tricks };
  if (action.type === "edit") {
    return isValidRound(round, action.index + 1) ? { ...game, rounds: game.rounds.with(action.index, round) } : game;
  }
  return !isOver(game) && isValidRound(round, handSize(game)) ? { ...game, rounds: [...game.rounds, round] } : game;
}

export const handSize = (game: Game) => game.rounds.length + 1;
export const dealer = (game: Game) => game.rounds.length % game.playerCount;
export const isOver = (game: Game) => handSize(game) * game.playerCount > 60;

export function totals(game: Game): number[] {
  const getTotal = (seat: number) => sum(game.rounds.map(({ bids, tricks }) => scoreBid(bids[seat], tricks[seat])));
  return Array.from({ length: game.playerCount }, (_, seat) => getTotal(seat));
}

export function leaders(game: Game): number[] {
  const totalsBySeat = totals(game);
  const bestTotal = Math.max(...totalsBySeat);
  return [...totalsBySeat.keys()].filter((seat) => totalsBySeat[seat] === bestTotal);
}

function scoreBid(bid: number, won: number): number {
  return bid === won ? 20 + 10 * won : -10 * Math.abs(bid - won);
}

function isValidRound({ bids, tricks }: Round, size: number): boolean {
  return [...bids, ...tricks].every((count) => count >= 0 && count <= size) && sum(tricks) === size;
}

function sum(values: number[]): number {
  return values.reduce((subtotal, value) => subtotal + value, 0);
}
