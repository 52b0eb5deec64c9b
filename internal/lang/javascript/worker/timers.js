// Timers that take no time: they fire in order, and the clocks jump. A refusal is confirmed with real ones.
"use strict";

const promises = require("node:timers/promises");
const { promisify } = require("node:util");
const realm = require("./realm.js");
const { spend } = require("./meter.js");

const TIMER_STEPS = 400;

/** @type {Map<number, Timer>} */
const pending = new Map();
let isSkipping = false;
let skipped = 0;
let lastId = 2 ** 40; // past those of real timers
let onStart = () => {};

class Timer {
  /** @param {Function} run @param {any} delay @param {unknown[]} values @param {boolean} repeats */
  constructor(run, delay, values, repeats) {
    this.id = ++lastId;
    this.fire = () => {
      repeats ? this.refresh() : this.close();
      Reflect.apply(run, this, values);
    };
    this.delay = delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1;
    this.isHeld = true;
    this.due = 0;
    /** What stands for it once time is real again. @type {any} */
    this.real = undefined;
    this.refresh();
  }

  refresh() {
    spend(TIMER_STEPS);
    this.close();
    this.due = skipped + this.delay;
    pending.set(this.id, this);
    isSkipping ? onStart() : this.becomeReal();
    return this;
  }

  becomeReal() {
    this.real ??= realm.setTimeout(this.fire, this.due - skipped);
  }

  ref() {
    return Object.assign(this, { isHeld: true });
  }

  unref() {
    return Object.assign(this, { isHeld: false });
  }

  hasRef() {
    return this.isHeld;
  }

  close() {
    pending.delete(this.id);
    this.real = realm.clearTimeout(this.real);
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

/** Fires the next timer without waiting for it, and reports whether there was one. */
function skipAhead() {
  const all = isSkipping ? [...pending.values()] : [];
  if (!all.some((timer) => timer.isHeld)) {
    return false;
  }
  const next = all.reduce((soonest, timer) => (timer.due < soonest.due ? timer : soonest));
  skipped = Math.max(skipped, next.due);
  realm.setImmediate(() => pending.has(next.id) && next.fire());
  return true;
}

/** @param {any} clock */
function advance(clock) {
  const now = clock.now.bind(clock);
  Object.defineProperty(clock, "now", { value: () => now() + skipped, writable: true, configurable: true });
}

/** @param {() => void} whenStarted is told of each timer that will have to be skipped to */
function install(whenStarted) {
  const starter = (/** @type {Function} */ real, /** @type {boolean} */ repeats) => (/** @type {any} */ run, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...values) =>
    isSkipping && typeof run === "function" ? new Timer(run, delay, values, repeats) : real(run, delay, ...values);
  const clear = (/** @type {any} */ timer) => void (timer instanceof Timer || pending.has(timer) ? pending.get(Number(timer))?.close() : realm.clearTimeout(timer));
  const wait = promises.setTimeout;
  const sleep = (/** @type {any} */ delay, /** @type {unknown} */ value, /** @type {any} */ options) =>
    options || !isSkipping ? wait(delay, value, options) : new realm.Promise((resolve) => new Timer(resolve, delay, [value], false));
  Object.assign(realm.global, {
    setTimeout: Object.assign(starter(realm.setTimeout, false), { [promisify.custom]: sleep }), clearTimeout: clear,
    setInterval: starter(realm.global.setInterval, true), clearInterval: clear,
  });
  Object.assign(promises, { setTimeout: sleep });
  advance(realm.Date);
  advance(realm.global.performance);
  onStart = whenStarted;
}

/** Drops the timers that the last call left. @param {boolean} skips whether those of the next take no time */
function begin(skips) {
  if (pending.size > 0) {
    pending.forEach((timer) => timer.close());
  }
  isSkipping = skips;
  skipped = 0;
}

/** A timer must not win a race with work that takes real time. */
function stopSkipping() {
  if (isSkipping) {
    isSkipping = false;
    pending.forEach((timer) => timer.becomeReal());
  }
}

module.exports = { begin, install, skipAhead, stopSkipping };
