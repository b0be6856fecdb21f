// The engine's side of the Wizard conformance protocol, version 1. Copy this file beside your adapter;
// it needs no editing, and nothing but Node.
//
//   import { serve } from "./wizard-kit.mjs";
//   serve({ name: "mine", score: (q) => myScore(q.bid, q.credits) });
//
// Input and output block, so a question to the kit is a plain function call. That suits a synchronous
// engine, and an asynchronous one can await the result.

import { Console } from "node:console";
import { readFileSync, readSync, writeSync } from "node:fs";
import Module from "node:module";
import { Readable, Stream, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { setImmediate } from "node:timers";
import { fileURLToPath } from "node:url";
import { inspect, types } from "node:util";

const PROTOCOL = 1;
const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;
const INJECTED_TYPE = Symbol("tags a stray or an interlude, so that it cannot be confused with an engine's card");
const ABORT_ERROR = new Error("the kit aborted the request");
const SENT_TYPES = Symbol("the message types sent since the last `scored`");

// The name of the adapter's callback for every request type of the protocol.
const PLAY_CALLBACKS = { play_game: "playGame", play_round: "playRound" };
const QUESTION_CALLBACKS = {
  trick_winner: "trickWinner",
  trick_credits: "trickCredits",
  legal_cards: "legalCards",
  score: "score",
  score_sheet: "scoreSheet",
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
 * @param {string[]} [adapter.can] Any of `own_deals` (the default), `kit_deals`, `refuse`, `strays`,
 *   `blocking_pauses` and `shows`. For a score keeper, any of `refuse`, `edit` and `undo`.
 * @param {string[]} [adapter.interludes] The names of things that must leave the game as it was.
 * @param {boolean} [adapter.traces] False if the engine runs in another process, where its lines cannot be traced.
 * @param {Cards} [adapter.cards] With this, findings also give the engine's own names.
 * @param {(table: Table) => any} [adapter.playGame] Plays a whole game before it returns or resolves.
 * @param {(table: Table) => any} [adapter.playRound] The same for one round of `table.size` cards.
 * @param {Function} [adapter.trickWinner] From `{rules, cards, trump, turned}`, the winning position.
 * @param {Function} [adapter.trickCredits] From `{rules, cards, turned}`, the credits by position.
 * @param {Function} [adapter.legalCards] From `{rules, players, hand, trick, trump, turned}`, the cards.
 * @param {Function} [adapter.score] From `{rules, bid, credits}`, the points.
 * @param {Function} [adapter.scoreSheet] From `{rules, players, entries}`, what `driveSheet` returns.
 */
export async function serve(adapter) {
  for (;;) {
    const line = readLine();
    try {
      send(await handleRequest(adapter, JSON.parse(line)));
    } catch (error) {
      const message = typeof error === "string" ? error : inspect(error);
      send({ type: "error", message, not_implemented: error?.name === "NotImplementedError" || undefined });
    }
  }
}

/** Throw this, or any error of this name, from a single question that is not written yet. It is no crash. */
export class NotImplementedError extends Error {
  name = "NotImplementedError";
}

async function handleRequest(adapter, { type, ...fields }) {
  if (type === "hello") return buildHello(adapter);
  if (hasCallback(adapter, QUESTION_CALLBACKS, type)) {
    return { type: "answer", value: await rejectIfStalled(adapter[QUESTION_CALLBACKS[type]](fields)) };
  }
  if (hasCallback(adapter, PLAY_CALLBACKS, type)) {
    const request = { isOpen: true, sentTypes: new Set() };
    try {
      await rejectIfStalled(adapter[PLAY_CALLBACKS[type]](openTable(fields, request)));
    } catch (error) {
      if (!request.isAborted) throw error;
    } finally {
      request.isOpen = false;
    }
    if (request.viewError) throw request.viewError; // the engine caught the error, as servers do on send
    return { type: "done" };
  }
  return { type: "error", message: `unknown request: ${type}` };
}

let pendingIdleCount = 0; // the number of unresolved `idle` calls

// Returns `result`, wrapped to reject if the event loop empties while it is pending. An engine that swallows an
// error can cause that state, in which Node would exit. Rejecting fails only the current request.
function rejectIfStalled(result) {
  if (typeof result?.then !== "function") return result;
  let onBeforeExit;
  const stallPromise = new Promise((_, reject) => {
    // Node continues, and can emit `beforeExit` again, only if this handler schedules work on the event loop.
    onBeforeExit = () => pendingIdleCount || setImmediate(reject, "the engine stopped with its promise still pending");
  });
  process.on("beforeExit", onBeforeExit);
  return Promise.race([result, stallPromise]).finally(() => process.off("beforeExit", onBeforeExit));
}

function hasCallback(adapter, callbackNames, type) {
  return Object.hasOwn(callbackNames, type) && typeof adapter[callbackNames[type]] === "function";
}

function buildHello(adapter) {
  const { name, rules = ["classic"], players = [3, 4, 5, 6], can = ["own_deals"], traces = true } = adapter;
  const callbackNames = { ...PLAY_CALLBACKS, ...QUESTION_CALLBACKS };
  const supportedTypes = Object.keys(callbackNames).filter((type) => hasCallback(adapter, callbackNames, type));
  const optionalFields = { interludes: adapter.interludes, names: adapter.cards?.inOwnWords?.() };
  return { type: "hello", protocol: PROTOCOL, traces, name, rules, players, can: new Set([...supportedTypes, ...can, "abort"]), ...optionalFields };
}

/**
 * The request's fields, and one function for each message. Leave out what the engine does not have.
 * With `strays` or interludes, a question may return the kit's `move` or `interlude`: `drive` handles those.
 * @typedef {ReturnType<typeof openTable>} Table
 */
function openTable({ rules, players, deals, seed, size, show = false }, request) {
  function sendMessage(message) {
    // The kit would attribute a late message to the next request.
    if (!request.isOpen) throw new Error(`table.${message.type}() after the request ended: is an await missing?`);
    send(message);
    if (message.type === "scored") request.sentTypes.clear();
    else request.sentTypes.add(message.type);
  }
  function requestAnswer(message) {
    // The request fails now, since the kit may abort it before its end.
    if (request.viewError && !request.isAborted) {
      request.isAborted = true;
      throw ABORT_ERROR;
    }
    sendMessage(message);
    const line = readLine();
    const reply = JSON.parse(line);
    if (reply?.type === "move" || reply?.type === "interlude") return { ...reply, [INJECTED_TYPE]: reply.type };
    if ((request.isAborted = reply?.type === "abort")) throw ABORT_ERROR;
    if (reply?.type !== "answer") throw new Error(`expected an answer to ${message.type}, got ${line}`);
    return reply.value;
  }
  function sendView(seat, view) {
    let value;
    try {
      value = encodeView(view ?? null);
    } catch (error) {
      request.viewError ??= error;
      throw error;
    }
    sendMessage({ type: "shown", seat, value });
  }
  return {
    rules,
    players,
    /** `"kit"` if every round's cards must come from `deal`, else `"engine"`. */
    deals,
    seed,
    /** The hand size, in `playRound` only. */
    size,
    /** Whether the kit wants to hear, through `shown`, what each seat is given. */
    show,
    [SENT_TYPES]: request.sentTypes,
    /** Returns `{hands, turned}`. */
    deal: (dealer, size) => requestAnswer({ type: "deal", dealer, size }),
    /** Returns a suit. */
    trump: (seat) => requestAnswer({ type: "trump", seat }),
    /** Once a round, after trump is settled. `turned` and `trump` are null for none. */
    dealt: (dealer, hands, turned, trump) => sendMessage({ type: "dealt", dealer, hands, turned, trump }),
    /** Returns a number. */
    bid: (seat, offered, sees) => requestAnswer({ type: "bid", seat, offered, sees }),
    /** Returns a card. */
    card: (seat, offered, sees) => requestAnswer({ type: "card", seat, offered, sees }),
    /** The engine waits with no move due. Returns null. */
    pause: () => requestAnswer({ type: "pause" }),
    /** A `"trump"`, `"bid"` or `"card"` that the engine chose itself for that seat. */
    moved: (seat, kind, value) => sendMessage({ type: "moved", seat, kind, value }),
    /** Anything that the engine gives to that seat's player. */
    shown: (seat, value) => void (show && sendView(seat, value)),
    /** Rejects the last answer. Ask the same question next. */
    refused: (reason) => sendMessage({ type: "refused", reason }),
    /** After a trick: the winner's seat, or its credits by seat. */
    trick: ({ winner, credits }) => sendMessage({ type: "trick", winner, credits }),
    /** Ends a round. The lists are by seat. */
    scored: ({ credits, points, totals } = {}) => sendMessage({ type: "scored", credits, points, totals }),
    /** After a game's last round: the winners' seats. */
    over: (winners) => sendMessage({ type: "over", winners }),
  };
}

// Views

const MAX_DEPTH = 100; // limits recursion, so that a deep view fails with a clear error
const MAX_ITEM_COUNT = 500_000; // an item takes at least two bytes, so more do not fit in a message
const OPAQUE_TYPES = [Stream, EventTarget, Promise, WeakMap, WeakSet, WeakRef];

// Converts `view` to JSON data that is equal only for equal contents. A type that JSON lacks is written with a tag,
// which is a key in angle brackets: {"<float>": "NaN"}. A Map's key that is not a string is its JSON in angle
// brackets, and a string key that starts with "<" gets a second one.
function encodeView(view) {
  const [ancestors, path] = [[], []];
  let itemCount = 0;

  function encodeValue(value) {
    if (++itemCount > MAX_ITEM_COUNT) throw new Error(`the view has more than ${MAX_ITEM_COUNT} items`);
    const type = typeof value;
    if (type === "string" || type === "boolean" || value === null) return value;
    if (type === "number") return Number.isFinite(value) ? value : { "<float>": `${value}` };
    if (type === "function") return { "<function>": value.name };
    if (type !== "object") return { [`<${type}>`]: String(value) };
    if (ancestors.includes(value)) return { "<cycle>": ancestors.length - ancestors.indexOf(value) };
    if (ancestors.push(value) > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    const encoded = encodeObject(value);
    ancestors.pop();
    return encoded;
  }

  function encodeObject(object) {
    const serialized = typeof object.toJSON === "function" ? object.toJSON() : object;
    if (serialized !== object) return encodeValue(serialized);
    if (Array.isArray(object)) return encodeItems(object);
    const prototype = Object.getPrototypeOf(object);
    if (prototype === Object.prototype || prototype === null) return encodeProperties(object, Object.keys(object), {});
    if (object instanceof Map) return encodeMap(object);
    const className = object.constructor?.name ?? "";
    if (OPAQUE_TYPES.some((type) => object instanceof type)) throw new Error(`a ${className} has no data to compare`);
    if (types.isBoxedPrimitive(object)) return encodeValue(object.valueOf());
    if (object instanceof RegExp) return { "<RegExp>": `${object}` };
    if (types.isAnyArrayBuffer(object)) return { "<bytes>": Buffer.from(object).toString("hex") };
    if (object instanceof DataView) {
      return { "<bytes>": Buffer.from(object.buffer, object.byteOffset, object.byteLength).toString("hex") };
    }
    if (object instanceof Set || types.isTypedArray(object)) return encodeItems(object);
    const getters = object instanceof Error ? ["message"] : findPrivateGetters(prototype);
    const names = [...Object.keys(object), ...(getters ?? [])];
    if (names.length) return encodeProperties(object, names, { "<class>": className });
    if (object[Symbol.iterator]) return encodeItems(object);
    if (getters) throw new Error(`a ${className} has only private fields: give it getters or toJSON`);
    return { "<class>": className };
  }

  function encodeItems(items) {
    const encoded = [];
    for (const item of items) {
      path.push(encoded.length);
      encoded.push(encodeValue(item));
      path.pop();
    }
    return encoded;
  }

  function encodeProperties(object, names, encoded) {
    for (const name of names) {
      path.push(name);
      encoded[escapeKey(name)] = encodeValue(object[name]);
      path.pop();
    }
    return encoded;
  }

  function encodeMap(map) {
    const encoded = {};
    let index = 0;
    for (const [key, item] of map) {
      path.push("(key)");
      let name = typeof key === "string" ? escapeKey(key) : `<${JSON.stringify(encodeValue(key))}>`;
      if (Object.hasOwn(encoded, name)) name = `<#${index}>${name}`; // distinct objects with equal contents
      path[path.length - 1] = name;
      encoded[name] = encodeValue(item);
      path.pop();
      index++;
    }
    return encoded;
  }

  try {
    return encodeValue(view);
  } catch (error) {
    const segments = path.map((segment) => (typeof segment === "number" ? `[${segment}]` : `.${segment}`));
    const failure = new TypeError(`table.shown cannot encode value${segments.join("")}: ${error?.message ?? error}`);
    Error.captureStackTrace(failure, encodeView);
    throw failure;
  }
}

// Assigning to "__proto__" would set the prototype and lose the entry.
const escapeKey = (key) => (key[0] === "<" || key === "__proto__" ? `<${key}` : key);

const gettersByPrototype = new WeakMap();

// Returns the getter names of `prototype` if its class has #private fields, which the getters expose. Otherwise null.
function findPrivateGetters(prototype) {
  if (prototype === null || prototype === Object.prototype) return null;
  if (!gettersByPrototype.has(prototype)) {
    const inherited = findPrivateGetters(Object.getPrototypeOf(prototype));
    const properties = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    const getters = properties.filter(([, property]) => property.get).map(([name]) => name);
    const hasPrivateFields = inherited || `${prototype.constructor}`.includes("this.#");
    gettersByPrototype.set(prototype, hasPrivateFields ? [...(inherited ?? []), ...getters] : null);
  }
  return gettersByPrototype.get(prototype);
}

// Engines that take moves

/**
 * Asks the kit for each turn until there is none, and hands the moves over. Each function may be async.
 *
 * A move is refused if it throws one of `refusals`, returns false, or leaves `state()` as it was.
 *
 * @param {Table} table
 * @param {object} engine
 * @param {Function} engine.turn `{kind, seat, offered?, sees?}`, or nothing at the end. `kind` is `"trump"`,
 *   `"bid"` or `"card"`, or `"pause"` where no move is due.
 * @param {(seat: number, kind: string, value: any) => any} engine.move
 * @param {Function[]} [engine.refusals] Classes of error.
 * @param {Function} [engine.state] Anything that changes when a move is taken.
 * @param {Function} [engine.resume] Ends a pause.
 * @param {Function} [engine.settle] Waits for events that come later, as `idle` does.
 * @param {Function} [engine.dealt] The arguments of `table.dealt`, asked for before each round's first bid.
 * @param {Object<string, (seat: number) => any>} [engine.interludes]
 */
export async function drive(table, { turn, move, refusals = [], state, resume, settle, dealt, interludes = {} }) {
  const sentTypes = table[SENT_TYPES];
  const takeSnapshot = async () => state && toJson(await state());

  async function submitMove({ seat, kind, value }) {
    const stateBefore = await takeSnapshot();
    let isRefused, reason;
    sentTypes.delete("refused");
    try {
      isRefused = (await move(seat, kind, value)) === false;
    } catch (error) {
      if (!isRefusal(error, refusals)) throw error;
      [isRefused, reason] = [true, error.message];
    }
    await settle?.();
    if ((isRefused || (state && (await takeSnapshot()) === stateBefore)) && !sentTypes.has("refused")) table.refused(reason);
  }

  async function runAction(action, description, seat) {
    if (!action) throw new Error(`drive was given no ${description}`);
    await action(seat);
    await settle?.();
  }

  await settle?.();
  for (let currentTurn; (currentTurn = await turn()); ) {
    const { kind, seat, offered, sees } = currentTurn;
    if (!["trump", "bid", "card", "pause"].includes(kind)) {
      throw new Error(`A turn's kind is trump, bid, card or pause, not ${inspect(kind)}`);
    }
    if (dealt && kind === "bid" && !sentTypes.has("dealt")) table.dealt(...(await dealt()));
    const reply = table[kind](seat, offered, sees);
    if (reply?.[INJECTED_TYPE] === "interlude") await runAction(interludes[reply.name], `interlude '${reply.name}'`, reply.seat);
    else if (reply?.[INJECTED_TYPE] === "move") await submitMove(reply);
    else if (kind === "pause") await runAction(resume, "`resume`, to end the pause");
    else await submitMove({ seat, kind, value: reply });
  }
}

function isRefusal(error, refusals) {
  // These classes indicate a bug in the engine. They extend Error, so `instanceof` could match them as refusals.
  const isCrash = [TypeError, ReferenceError, RangeError, SyntaxError].includes(error?.constructor);
  return isCrash ? refusals.includes(error.constructor) : refusals.some((errorClass) => error instanceof errorClass);
}

/**
 * Makes each entry in a score keeper, and returns its state at the start and after each entry. Each function may be async.
 *
 * An entry is refused if its function throws one of `refusals`, returns false, or leaves `state()` as it was.
 *
 * @param {object[]} entries
 * @param {object} keeper
 * @param {Function} keeper.state `{totals, points?, size?, dealer?, firstBidder?, over?, winners?}`.
 * @param {(bids: number[], tricks: number[]) => any} keeper.addRound
 * @param {(index: number, bids: number[], tricks: number[]) => any} [keeper.editRound] `index` counts from 0.
 * @param {Function} [keeper.undoRound] Removes the last round.
 * @param {Function[]} [keeper.refusals] Classes of error.
 * @param {Object<string, () => any>} [keeper.interludes]
 */
export async function driveSheet(entries, { state, addRound, editRound, undoRound, refusals = [], interludes = {} }) {
  // A snapshot is JSON text, because the score keeper may change its arrays in place.
  async function takeSnapshot() {
    const { firstBidder, ...fields } = await state();
    return toJson({ first_bidder: firstBidder, ...fields });
  }

  function makeEntry({ kind, name, round, bids, credits }) {
    const [description, callback, ...callbackArguments] = {
      round: ["`addRound`", addRound, bids, credits],
      edit: ["`editRound`", editRound, round, bids, credits],
      undo: ["`undoRound`", undoRound],
      interlude: [`interlude '${name}'`, interludes[name]],
    }[kind];
    if (!callback) throw new TypeError(`driveSheet was given no ${description}`);
    return callback(...callbackArguments);
  }

  let snapshot = await takeSnapshot();
  const states = [JSON.parse(snapshot)];
  for (const entry of entries) {
    const [previousSnapshot, canBeRefused] = [snapshot, entry.kind !== "interlude"];
    let isRefused;
    try {
      isRefused = (await makeEntry(entry)) === false;
    } catch (error) {
      if (!(canBeRefused && isRefusal(error, refusals))) throw error;
      isRefused = true;
    }
    snapshot = await takeSnapshot();
    isRefused = canBeRefused && (isRefused || snapshot === previousSnapshot);
    states.push({ ...JSON.parse(snapshot), ...(isRefused && { refused: true }) });
  }
  return states;
}

/** Resolves when Node has nothing left to run: no timer, promise or input is on its way. */
export function idle() {
  pendingIdleCount++;
  return new Promise((resolve) => process.once("beforeExit", () => setImmediate(() => resolve(void pendingIdleCount--))));
}

// Names

const SUIT_LETTERS = [..."CDHS"];
const RANK_LETTERS = [..."23456789TJQKA"];
const sortByContents = (cards) => [...cards].sort((card, other) => toJson(card).localeCompare(toJson(other)));

/** The kit's names for an engine's cards and suits. */
export class Cards {
  #describe;
  #engineNames;
  #copiesByName = new Map();

  /**
   * @param {Iterable} deck The engine's cards.
   * @param {(card: any) => [any, any]} describe A card's suit and rank.
   * @param {any[]} suits The engine's own for C, D, H and S.
   * @param {object} words `wizard` and `jester` are those cards' ranks, `ranks` the engine's own for 2 to A
   *   (1 to 13 by default), and `noSuit` what it has for "no trump".
   */
  constructor(deck, describe, suits, { wizard, jester, ranks = RANK_LETTERS.map((_, index) => index + 1), noSuit = null }) {
    if (new Set(suits).size !== 4 || new Set(ranks).size !== 13) {
      throw new Error(`Cards takes 4 different suits and 13 ranks, not ${inspect(suits)} and ${inspect(ranks)}`);
    }
    this.#describe = describe;
    this.#engineNames = { suits: [...suits], ranks: [...ranks], wizard, jester, noSuit };
    for (const card of sortByContents(deck)) {
      this.#copiesByName.set(this.name(card), [...(this.#copiesByName.get(this.name(card)) ?? []), card]);
    }
  }

  /** The kit's name for a card. One that has none is sent as it is, for the kit to report. */
  name = (card) => {
    if (card == null) return card;
    const [suit, rank] = this.#describe(card);
    const { suits, ranks, wizard, jester } = this.#engineNames;
    if (rank === wizard || rank === jester) return rank === wizard ? "Wizard" : "Jester";
    const isOrdinary = suits.includes(suit) && ranks.includes(rank);
    return isOrdinary ? RANK_LETTERS[ranks.indexOf(rank)] + this.letter(suit) : `${suit} ${rank}`;
  };

  names = (cards) => cards && Array.from(cards, this.name);

  /** The engine's card of that name: the copy in `among` if there is one. */
  card = (name, among) => {
    if (name === null) return null;
    if (!this.#copiesByName.has(name)) throw new Error(`The deck given to Cards has no ${name}: check its suits and ranks`);
    return Array.from(among ?? []).find((card) => this.name(card) === name) ?? this.#copiesByName.get(name)[0];
  };

  /** Removes the card of that name from a hand or deck, and returns it. */
  take = (name, pile) => {
    const index = this.names(pile).indexOf(name);
    if (index < 0) throw new Error(`There is no ${name} left among the engine's ${pile.length} cards`);
    return pile.splice(index, 1)[0];
  };

  /** The kit's letter for a suit, or null for no trump. */
  letter = (suit) => {
    const { suits, noSuit } = this.#engineNames;
    return suit == null || suit === noSuit ? null : (SUIT_LETTERS[suits.indexOf(suit)] ?? `${suit}`);
  };

  /** The engine's suit for a letter. An illegal one stays as it is, for it to refuse. */
  suit = (letter) => (letter === null ? this.#engineNames.noSuit : (this.#engineNames.suits[SUIT_LETTERS.indexOf(letter)] ?? letter));

  /** The engine's names for the suits and ordinary cards, by the kit's. */
  inOwnWords() {
    const formatCard = (card) => (typeof card === "string" ? card : this.#describe(card).join(" "));
    const cards = [...this.#copiesByName].filter(([name]) => name.length === 2).map(([name, [card]]) => [name, formatCard(card)]);
    return Object.fromEntries([...SUIT_LETTERS.map((letter) => [letter, `${this.suit(letter)}`]), ...cards]);
  }

  /**
   * A table that takes and gives the engine's own cards and suits, and can `stack` a deck.
   * For an engine that tells its Wizards apart, `hand(seat)` gives the cards to pick from.
   */
  translate(table, hand) {
    const { name, names, letter } = this;
    const translateHands = (hands) => hands && Array.from(hands, names);
    const translateView = (sees) => sees && { ...sees, hands: translateHands(sees.hands) };
    const translateReply = (seat, kind, reply, offered) => {
      if (reply?.[INJECTED_TYPE] === "move") return { ...reply, value: translateReply(reply.seat, reply.kind, reply.value) };
      if (typeof reply !== "string") return reply;
      return kind === "card" ? this.card(reply, hand ? hand(seat) : offered) : this.suit(reply);
    };
    // Copies of a card are dealt in a fixed order, so that the same deal gives every seat the same copies.
    const dealFromPile = (pile, dealer, size) => {
      const { hands, turned } = table.deal(dealer, size);
      const takeCard = (name) => this.take(name, pile);
      return { hands: hands.map((cards) => cards.map(takeCard)), turned: turned && takeCard(turned) };
    };
    return {
      ...table,
      deal: (dealer, size) => dealFromPile(this.#buildCompleteDeck(), dealer, size),
      /**
       * If the kit deals, reorders the engine's deck so that it deals the kit's cards. The engine serves seat
       * `first` first, a whole hand at a time unless `oneByOne`, and then turns a card. It draws from the front
       * of the array, unless `fromEnd`.
       */
      stack(deck, dealer, size, { first = 0, oneByOne = false, fromEnd = false } = {}) {
        if (table.deals !== "kit") return;
        const remainingCards = sortByContents(deck);
        const { hands, turned } = dealFromPile(remainingCards, dealer, size);
        const handsInDealOrder = hands.map((_, seatOffset) => hands[(first + seatOffset) % hands.length]);
        const dealtCards = oneByOne ? handsInDealOrder[0].flatMap((_, index) => handsInDealOrder.map((cards) => cards[index])) : handsInDealOrder.flat();
        deck.splice(0, deck.length, ...dealtCards, ...(turned === null ? [] : [turned]), ...remainingCards);
        if (fromEnd) deck.reverse();
      },
      trump: (seat) => translateReply(seat, "trump", table.trump(seat)),
      dealt: (dealer, hands, turned, trump) =>
        table.dealt(dealer, translateHands(hands), name(turned), trump === undefined ? trump : letter(trump)),
      bid: (seat, offered, sees) => translateReply(seat, "bid", table.bid(seat, offered, translateView(sees))),
      card: (seat, offered, sees) => translateReply(seat, "card", table.card(seat, names(offered), translateView(sees)), offered),
      pause: () => translateReply(null, "pause", table.pause()),
      moved: (seat, kind, value) => table.moved(seat, kind, { card: name, trump: letter }[kind]?.(value) ?? value),
    };
  }

  // Returns a deck with four Wizards and four Jesters. The constructor's `deck` may have only one of either.
  #buildCompleteDeck() {
    const repeatCopies = (copies) => [0, 1, 2, 3].map((index) => copies[index % copies.length]);
    return [...this.#copiesByName].flatMap(([name, copies]) => (name.length === 2 ? copies : repeatCopies(copies)));
  }
}

// Package stubs

// The stub can be called, constructed, extended and destructured. Converting it to a primitive or to JSON throws.
const packageStub = new Proxy(function () {}, {
  get(target, key) {
    if (key === Symbol.toPrimitive || key === "toJSON") throw new Error("The engine uses a package that is left out");
    return key === "then" ? undefined : key === "prototype" ? target.prototype : packageStub;
  },
  // esbuild, which tsx uses, compiles an import to a copy of a module's own properties on the module's prototype.
  getPrototypeOf: () => packageStubPrototype,
  apply: () => packageStub,
  construct: (_target, _arguments, newTarget) => (newTarget === packageStub ? packageStub : Object.create(newTarget.prototype)),
});

const packageStubPrototype = new Proxy({}, { get: (_target, key) => packageStub[key] });

/** Lets these packages and their subpaths be imported without being there. Then `await import` the engine. */
export function doWithout(...packages) {
  const isStubbed = (specifier) => packages.some((name) => `${specifier}/`.startsWith(`${name}/`));
  const originalLoad = Module._load;
  globalThis.absentPackage = packageStub;
  Module._load = (specifier, ...rest) => (isStubbed(specifier) ? packageStub : originalLoad(specifier, ...rest));
  Module.registerHooks({
    resolve(specifier, context, nextResolve) {
      if (!isStubbed(specifier)) return nextResolve(specifier, context);
      // A module must list its exports, so this one exports every identifier in the importing file.
      const importerSource = readFileSync(new URL(context.parentURL), "utf8");
      const exportNames = new Set(["default", ...importerSource.match(/[A-Za-z_$][\w$]*/g)]);
      const source = `const stub = globalThis.absentPackage; export { stub as ${[...exportNames].join(", stub as ")} };`;
      return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
    },
  });
}

// Tracing: after a finding, the kit starts another engine process to rank source locations.

const HELPER_URLS = [import.meta.url, new URL("wizard-control.mjs", import.meta.url).href];
const collectExecutedLines = process.env.WIZARD_RULES_TRACE ? startTracing() : null;

// Starts coverage, and returns a function that collects the lines executed since its last call, by file and function.
function startTracing() {
  const require = Module.createRequire(import.meta.url);
  const [session, statementsByScriptId] = [new (require("node:inspector").Session)(), new Map()];
  const adapter = require.resolve(process.argv[1]);
  function postCommand(method, parameters) {
    let reply; // a same-thread session calls back synchronously
    session.post(method, parameters, (_, result) => (reply = result));
    return reply;
  }
  session.connect();
  postCommand("Debugger.enable");
  postCommand("Debugger.setSkipAllPauses", { skip: true });
  postCommand("Profiler.enable");
  postCommand("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

  // Returns the location of every statement of the script `scriptId` in its original source, which may be TypeScript,
  // and the number of statements that start before each offset.
  function indexStatements({ scriptId, url }) {
    const { scriptSource } = postCommand("Debugger.getScriptSource", { scriptId });
    const [sourceMap, locations] = [Module.findSourceMap(url), []];
    const statementCountBefore = new Uint32Array(scriptSource.length + 1);
    let offset = 0;
    for (const [lineIndex, text] of scriptSource.split("\n").entries()) {
      const isComment = /^\s*(\/\/|\/?\*)/.test(text);
      for (const match of isComment ? [] : text.matchAll(/(^|[;{}]|=>)\s*(?=[^\s;{}])/g)) {
        const columnIndex = match.index + match[0].length;
        const { originalSource: file = url, originalLine = lineIndex } = sourceMap?.findEntry(lineIndex, columnIndex) ?? {};
        locations.push([file.startsWith("file:") ? fileURLToPath(file) : file, originalLine + 1]);
        statementCountBefore[offset + columnIndex + 1] = 1;
      }
      offset += text.length + 1;
    }
    for (let index = 1; index < statementCountBefore.length; index++) {
      statementCountBefore[index] += statementCountBefore[index - 1];
    }
    return { locations, statementCountBefore, functionNames: locations.map(() => "<module>") };
  }

  return () => {
    const lines = {};
    for (const script of postCommand("Profiler.takePreciseCoverage").result) {
      if (!/^(file:|\/|\w:)/.test(script.url) || HELPER_URLS.includes(script.url)) continue;
      if (!statementsByScriptId.has(script.scriptId)) statementsByScriptId.set(script.scriptId, indexStatements(script));
      const { locations, statementCountBefore, functionNames } = statementsByScriptId.get(script.scriptId);
      const executionCounts = new Uint32Array(locations.length);
      const toStatementSpan = (range) => [statementCountBefore[range.startOffset], statementCountBefore[range.endOffset]];
      // Outer ranges come first. An anonymous function is attributed to its enclosing function.
      for (const { functionName, ranges } of script.functions) {
        if (functionName) functionNames.fill(functionName, ...toStatementSpan(ranges[0]));
        for (const range of ranges) executionCounts.fill(range.count, ...toStatementSpan(range));
      }
      locations.forEach(([file, line], index) => {
        if (executionCounts[index]) ((lines[file] ??= Object.create(null))[functionNames[index]] ??= []).push(line);
      });
    }
    return { lines, adapter };
  };
}

// Transport

const READ_BUFFER_BYTES = 1 << 16; // the default capacity of a Linux pipe
const readBuffer = Buffer.alloc(READ_BUFFER_BYTES);
const decoder = new StringDecoder("utf8");
let pendingInput = "";

// Writes `message` unbuffered, so that a slow step or a hang is not attributed to the previous step.
function send(message) {
  if (collectExecutedLines) writeAll(STDOUT, Buffer.from(JSON.stringify({ type: "ran", ...collectExecutedLines() }) + "\n"));
  writeAll(STDOUT, Buffer.from(toJson(message) + "\n"));
}

// JSON.stringify would write a Set or a Map as {}, which would omit its contents.
function toJson(value) {
  return JSON.stringify(value, (_, member) => (member instanceof Set || member instanceof Map ? [...member] : member));
}

function readLine() {
  for (;;) {
    const newlineIndex = pendingInput.indexOf("\n");
    if (newlineIndex < 0) {
      readChunk();
      continue;
    }
    const line = pendingInput.slice(0, newlineIndex);
    pendingInput = pendingInput.slice(newlineIndex + 1);
    if (line.trim()) return line;
  }
}

function readChunk() {
  const byteCount = retryUntilReady(() => readSync(STDIN, readBuffer));
  if (byteCount > 0) pendingInput += decoder.write(readBuffer.subarray(0, byteCount));
  else if (pendingInput) pendingInput += "\n";
  else process.exit(0); // Merely returning would wait for the engine's timers.
}

function writeAll(fileDescriptor, bytes) {
  for (let writtenCount = 0; writtenCount < bytes.length; ) {
    const byteCount = retryUntilReady(() => writeSync(fileDescriptor, bytes, writtenCount));
    if (byteCount === 0) return;
    writtenCount += byteCount;
  }
}

const sleepBuffer = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
// Exponential backoff: a prompt reply has low latency, and a long wait uses little CPU time.
const MIN_POLL_MILLISECONDS = 0.01;
const MAX_POLL_MILLISECONDS = 10;
const POLL_BACKOFF_FACTOR = 1.5;

// Returns the byte count of `transfer`, or 0 if the other end is closed. Node makes a pipe non-blocking
// as soon as any code touches its stream, such as process.stdin, so this may have to poll.
function retryUntilReady(transfer) {
  let delayMilliseconds = MIN_POLL_MILLISECONDS;
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (error.code === "EOF" || error.code === "EPIPE") return 0;
      if (error.code !== "EAGAIN" && error.code !== "EINTR") throw error;
      Atomics.wait(sleepBuffer, 0, 0, delayMilliseconds);
      delayMilliseconds = Math.min(delayMilliseconds * POLL_BACKOFF_FACTOR, MAX_POLL_MILLISECONDS);
    }
  }
}

// Separates the engine's standard I/O from the protocol messages. Node's own streams are unsuitable even for
// standard error: they queue output when the pipe is full, and the event loop may never run to flush the queue.
function redirectStandardStreams() {
  const logStream = new Writable({
    write(bytes, _encoding, callback) {
      writeAll(STDERR, bytes);
      callback();
    },
  });
  // An engine that was imported before this file may already hold the real streams.
  for (const stream of process._getActiveHandles?.() ?? []) {
    if (stream.fd === STDIN) {
      stream.pause();
      stream._handle?.readStop();
      Object.assign(stream, { resume: () => stream, read: () => null });
    } else if (stream.fd === STDOUT) {
      if (stream.bytesWritten) writeAll(STDOUT, Buffer.from("\n")); // a prompt has no line ending
      stream.write = logStream.write.bind(logStream);
    }
  }
  // The replacement stdin never ends, because a console program exits when its readline interface closes.
  const stdin = Object.assign(new Readable({ read() {} }), { ref: () => stdin, unref: () => stdin });
  for (const [name, stream] of Object.entries({ stdin, stdout: logStream, stderr: logStream })) {
    Object.defineProperty(process, name, { configurable: true, enumerable: true, get: () => stream });
  }
  Module.syncBuiltinESMExports(); // for `import { stdin } from "node:process"`
  globalThis.console = new Console(logStream);
}

redirectStandardStreams(); // on import, since an engine may open readline before `serve` is called
