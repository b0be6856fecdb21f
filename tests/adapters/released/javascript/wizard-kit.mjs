// The engine's side of the Wizard conformance protocol, version 1. Copy this file beside your adapter;
// it needs no editing, and nothing but Node.
//
//   import { serve } from "./wizard-kit.mjs";
//   serve({ name: "mine", score: (q) => myScore(q.bid, q.credits) });
//
// Input and output block, so a question to the kit is a plain function call. That suits a synchronous
// engine, and an asynchronous one can await the result.

import { Console } from "node:console";
import { readSync, writeSync } from "node:fs";
import { Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { setImmediate } from "node:timers";
import { inspect } from "node:util";

const PROTOCOL = 1;
const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;

// Each request's name in the protocol, and the adapter's function for it.
const PLAYS = { play_game: "playGame", play_round: "playRound" };
const QUESTIONS = {
  trick_winner: "trickWinner",
  trick_credits: "trickCredits",
  legal_cards: "legalCards",
  score: "score",
};

/**
 * Answers the kit's requests, and ends the process when its input ends.
 *
 * Give any of the functions, each synchronous or not: the kit is told which there are. One that throws
 * or rejects fails only its own request. A Set may stand wherever the protocol has a list.
 *
 * @param {object} adapter
 * @param {string} adapter.name
 * @param {string[]} [adapter.rules] The rule sets played. By default, `classic`.
 * @param {number[]} [adapter.players] The player counts. By default, 3 to 6.
 * @param {string[]} [adapter.can] Any of `own_deals` (the default), `kit_deals` and `refuse`.
 * @param {(table: Table) => any} [adapter.playGame] Plays a whole game before it returns or resolves.
 * @param {(table: Table) => any} [adapter.playRound] The same for one round of `table.size` cards.
 * @param {Function} [adapter.trickWinner] From `{rules, cards, trump, turned}`, the winning position.
 * @param {Function} [adapter.trickCredits] From `{rules, cards, turned}`, the credits by position.
 * @param {Function} [adapter.legalCards] From `{rules, players, hand, trick, trump, turned}`, the cards.
 * @param {Function} [adapter.score] From `{rules, bid, credits}`, the points.
 */
export async function serve(adapter) {
  logToStderr();
  // If the engine dies, what it had said until then shows the kit where.
  process.on("exit", flush);
  for (;;) {
    const line = readLine();
    try {
      send(await respond(adapter, JSON.parse(line)));
    } catch (error) {
      send({ type: "error", message: typeof error === "string" ? error : inspect(error) });
    }
  }
}

async function respond(adapter, { type, ...fields }) {
  if (type === "hello") return hello(adapter);
  if (handles(adapter, QUESTIONS, type)) {
    return { type: "answer", value: await unlessStuck(adapter[QUESTIONS[type]](fields)) };
  }
  if (handles(adapter, PLAYS, type)) {
    const request = { open: true };
    try {
      await unlessStuck(adapter[PLAYS[type]](openTable(fields, request)));
    } finally {
      request.open = false;
    }
    return { type: "done" };
  }
  return { type: "error", message: `unknown request: ${type}` };
}

// An engine that swallows an error can leave its promise pending with nothing more to run. Node would
// exit there, so fail the one request instead.
function unlessStuck(result) {
  if (typeof result?.then !== "function") return result;
  let giveUp;
  const stuck = new Promise((_, reject) => {
    // Node goes on, and would say so again, only if this leaves its event loop something to do.
    giveUp = () => setImmediate(reject, "the engine stopped with its promise still pending");
  });
  process.once("beforeExit", giveUp);
  return Promise.race([result, stuck]).finally(() => process.off("beforeExit", giveUp));
}

function handles(adapter, requests, type) {
  return Object.hasOwn(requests, type) && typeof adapter[requests[type]] === "function";
}

function hello(adapter) {
  const { name, rules = ["classic"], players = [3, 4, 5, 6], can = ["own_deals"] } = adapter;
  const requests = { ...PLAYS, ...QUESTIONS };
  const handled = Object.keys(requests).filter((type) => handles(adapter, requests, type));
  return { type: "hello", protocol: PROTOCOL, name, rules, players, can: new Set([...handled, ...can]) };
}

/**
 * The request's fields, and one function for each message. Leave out what the engine does not have.
 * @typedef {ReturnType<typeof openTable>} Table
 */
function openTable({ rules, players, deals, seed, size }, request) {
  function tell(message) {
    // A late message would be taken as part of the next request.
    if (!request.open) throw new Error(`table.${message.type}() after the request ended: is an await missing?`);
    send(message);
  }
  function ask(message) {
    tell(message);
    const line = readLine();
    const reply = JSON.parse(line);
    if (reply?.type !== "answer") throw new Error(`expected an answer to ${message.type}, got ${line}`);
    return reply.value;
  }
  return {
    rules,
    players,
    /** `"kit"` if every round's cards must come from `deal`, else `"engine"`. */
    deals,
    seed,
    /** The hand size, in `playRound` only. */
    size,
    /** Returns `{hands, turned}`. */
    deal: (dealer, size) => ask({ type: "deal", dealer, size }),
    /** Returns a suit. */
    trump: (seat) => ask({ type: "trump", seat }),
    /** Once a round, after trump is settled. `turned` and `trump` are null for none. */
    dealt: (dealer, hands, turned, trump) => tell({ type: "dealt", dealer, hands, turned, trump }),
    /** Returns a number. */
    bid: (seat, offered, sees) => ask({ type: "bid", seat, offered, sees }),
    /** Returns a card. */
    card: (seat, offered, sees) => ask({ type: "card", seat, offered, sees }),
    /** Rejects the last answer. Ask the same question next. */
    refused: (reason) => tell({ type: "refused", reason }),
    /** After a trick: the winner's seat, or its credits by seat. */
    trick: ({ winner, credits }) => tell({ type: "trick", winner, credits }),
    /** Ends a round. The lists are by seat. */
    scored: ({ credits, points, totals } = {}) => tell({ type: "scored", credits, points, totals }),
    /** After a game's last round: the winners' seats. */
    over: (winners) => tell({ type: "over", winners }),
  };
}

// Transport

const chunk = Buffer.alloc(1 << 16);
const decoder = new StringDecoder("utf8");
let input = "";
let output = "";

// Written out as text at once, so the engine is free to change what it passed.
function send(message) {
  output += JSON.stringify(message, (_, value) => (value instanceof Set ? [...value] : value)) + "\n";
}

function flush() {
  const bytes = Buffer.from(output);
  output = "";
  writeAll(STDOUT, bytes);
}

function readLine() {
  for (;;) {
    const end = input.indexOf("\n");
    if (end < 0) {
      readMore();
      continue;
    }
    const line = input.slice(0, end);
    input = input.slice(end + 1);
    if (line.trim()) return line;
  }
}

function readMore() {
  // Flushing only here lets a whole batch of questions share one write.
  flush();
  const count = whenReady(() => readSync(STDIN, chunk));
  if (count > 0) input += decoder.write(chunk.subarray(0, count));
  else if (input) input += "\n";
  else process.exit(0); // Merely returning would wait for the engine's timers.
}

function writeAll(fd, bytes) {
  for (let done = 0; done < bytes.length; ) {
    const count = whenReady(() => writeSync(fd, bytes, done));
    if (count === 0) return;
    done += count;
  }
}

const sleeper = new Int32Array(new SharedArrayBuffer(4));

// Returns the bytes that `transfer` moved, or 0 if the other end is closed. Node makes a pipe non-blocking
// as soon as any code touches its stream, such as process.stdin, so this may have to poll.
function whenReady(transfer) {
  for (let milliseconds = 0.01; ; milliseconds = Math.min(milliseconds * 1.5, 10)) {
    try {
      return transfer();
    } catch (error) {
      if (error.code === "EOF" || error.code === "EPIPE") return 0;
      if (error.code !== "EAGAIN" && error.code !== "EINTR") throw error;
      Atomics.wait(sleeper, 0, 0, milliseconds);
    }
  }
}

// Keeps the engine's printing out of the messages. Node's own streams will not do even for standard
// error: they queue what a full pipe cannot take, and the event loop may never get a turn to send it.
function logToStderr() {
  const log = new Writable({
    write(bytes, _encoding, done) {
      writeAll(STDERR, bytes);
      done();
    },
  });
  for (const name of ["stdout", "stderr"]) {
    Object.defineProperty(process, name, { configurable: true, get: () => log });
  }
  globalThis.console = new Console(log);
}
