// Seeded random numbers and fake timers for an engine in this process. This file needs no editing.
// `seedRandom` needs only Node. `controlTimers` needs the package @sinonjs/fake-timers.

import crypto from "node:crypto";
import { createRequire, syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { getCallSites, promisify } from "node:util";

const UINT32_RANGE = 2 ** 32;
const RANDOM_BLOCK_BYTES = 1024; // one hash covers a few shuffles
const nativeGetRandomValues = crypto.webcrypto.getRandomValues.bind(crypto.webcrypto);

/** Returns a function like `Math.random` whose sequence depends only on `seed`, a number or a string. */
export function createRandom(seed) {
  let [block, blockIndex, offset] = [null, 0, RANDOM_BLOCK_BYTES];
  return () => {
    if (offset === RANDOM_BLOCK_BYTES) {
      block = crypto.createHash("shake128", { outputLength: RANDOM_BLOCK_BYTES }).update(`${seed} ${blockIndex++}`).digest();
      offset = 0;
    }
    offset += 8;
    return block.readUIntBE(offset - 8, 6) / 2 ** 48;
  };
}

let activeRandom = Math.random;
let areGeneratorsReplaced = false;

/**
 * Makes the sequences of `Math.random`, `crypto.randomInt` and `getRandomValues` depend only on `seed`.
 * Random bytes and UUIDs stay random, because ids must be unique when a seed is used again.
 */
export function seedRandom(seed) {
  activeRandom = createRandom(seed);
  if (areGeneratorsReplaced) return;
  areGeneratorsReplaced = true;
  Math.random = () => activeRandom();
  crypto.randomInt = (...args) => {
    const callback = typeof args.at(-1) === "function" && args.pop();
    const [min, max] = args.length === 1 ? [0, ...args] : args;
    const value = min + Math.floor(activeRandom() * (max - min));
    return callback ? process.nextTick(callback, undefined, value) : value;
  };
  crypto.webcrypto.getRandomValues = (array) => {
    if (!(array instanceof Uint32Array)) return nativeGetRandomValues(array);
    array.set(array.map(() => activeRandom() * UINT32_RANGE));
    return array;
  };
  syncBuiltinESMExports();
}

const EPOCH_MILLISECONDS = Date.UTC(2026, 0);
const START_TIME_RANGE_MILLISECONDS = 30 * 24 * 60 * 60 * 1000; // so wide that two seeds rarely give the same time

/**
 * Replaces `setTimeout`, `setInterval` and `Date`, and returns their `Clock`. No timer fires until the clock is advanced.
 *
 * @param {object} [options]
 * @param {boolean} [options.isDeferred] Leaves all timers real until `clock.start()`.
 * @param {RegExp} [options.realTimerFiles] Matches the files whose timers always stay real.
 */
export function controlTimers({ isDeferred = false, realTimerFiles } = {}) {
  const clock = new Clock(realTimerFiles);
  if (!isDeferred) clock.start();
  return clock;
}

class Clock {
  #fakeClock;
  /** The id of the latest fake timer. Ids increase. */
  lastTimerId = 0;
  /** The pending real timers. */
  realTimers = new Set();

  constructor(realTimerFiles) {
    const isRealCaller = () => realTimerFiles?.test(getCallSites(3, { sourceMap: false }).at(-1).scriptName);
    for (const [setName, clearName] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
      const { [setName]: setRealTimer, [clearName]: clearRealTimer } = timers;
      globalThis[setName] = timers[setName] = (...args) => {
        if (this.#fakeClock && !isRealCaller()) {
          const timer = this.#fakeClock[setName](...args);
          this.lastTimerId = Number(timer);
          return timer;
        }
        const timer = setRealTimer(...args);
        if (this.#fakeClock) timer.unref();
        else this.realTimers.add(timer);
        return timer;
      };
      globalThis[clearName] = timers[clearName] = (timer) => {
        if (this.#fakeClock?.timers?.has(Number(timer))) this.#fakeClock[clearName](timer);
        else clearRealTimer(timer);
      };
    }
    timerPromises.setTimeout = setTimeout[promisify.custom] = (delay, value, { signal } = {}) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const timer = setTimeout(resolve, delay, value);
        signal?.addEventListener("abort", () => (clearTimeout(timer), reject(signal.reason)), { once: true });
      });
    syncBuiltinESMExports();
  }

  /** Makes new timers and `Date` fake. */
  start() {
    this.#fakeClock = createRequire(import.meta.url)("@sinonjs/fake-timers").createClock(Date.now());
    globalThis.Date = this.#fakeClock.Date;
  }

  /** Sets `Date` to a time that depends only on `seed`, because some engines seed their shuffle from it. */
  seedDate(seed) {
    const offset = Math.floor(createRandom(`date ${seed}`)() * START_TIME_RANGE_MILLISECONDS);
    this.#fakeClock.setSystemTime(EPOCH_MILLISECONDS + offset);
  }

  /** Prepares for a new game: discards the pending timers, and seeds `Date` with `seed`. */
  reset(seed) {
    this.#fakeClock.reset();
    this.seedDate(seed);
  }

  /** Advances to the earliest timer and fires it. Returns the milliseconds advanced, or null if no timer is pending. */
  fireNext() {
    const { now } = this.#fakeClock;
    return this.#fakeClock.countTimers() ? this.#fakeClock.next() - now : null;
  }

  /**
   * Fires the earliest one-shot timer that is newer than `afterId` and due within `maxDelay` milliseconds. The clock
   * does not advance, so no other timer comes closer to firing. Returns the timer's delay, or null if there is none.
   */
  fireEarly(afterId, maxDelay) {
    const { now, timers: timersById } = this.#fakeClock;
    const isEligible = ({ id, type, callAt }) => id > afterId && type === "Timeout" && callAt - now <= maxDelay;
    const [timer] = [...(timersById?.values() ?? [])].filter(isEligible).sort((a, b) => a.callAt - b.callAt);
    if (!timer) return null;
    this.#fakeClock.clearTimeout(timer.id);
    timer.func(...(timer.args ?? []));
    return timer.callAt - now;
  }

  /** Fires timers in order until `promise` settles or none is pending, and returns the promise's result. */
  async fireUntil(promise) {
    let isSettled = false;
    Promise.allSettled([promise]).then(() => (isSettled = true));
    // While the engine waits for real input or output no timer may be pending, but it can start one later.
    const hasActiveRequest = () => process.getActiveResourcesInfo().some((type) => /Req|Immediate/.test(type));
    do await timerPromises.setImmediate();
    while (!isSettled && (hasActiveRequest() || this.fireNext() !== null));
    return promise;
  }
}
