// Timers that take no time, for the search alone: they fire in order, and the clocks jump. A refusal is confirmed with real ones.
"use strict";

const { promisify } = require("node:util");
const realm = require("./realm.js");
const { spend } = require("./meter.js");
const { state } = require("./waiting.js");

const TIMER_STEPS = 400;

/** @type {Map<number, Timer>} */
const pending = new Map();
let skipped = 0;
let lastId = 0;

class Timer {
  /** @param {Function} run @param {any} delay @param {unknown[]} values @param {boolean} repeats */
  constructor(run, delay, values, repeats) {
    this.id = ++lastId;
    this.run = () => Reflect.apply(run, this, values);
    this.delay = delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1;
    this.repeats = repeats;
    this.isHeld = true;
    this.due = 0;
    this.refresh();
  }

  refresh() {
    spend(TIMER_STEPS);
    this.due = skipped + this.delay;
    pending.delete(this.id);
    pending.set(this.id, this);
    state.isStirred = true;
    state.hurry();
    return this;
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
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

function skipAhead() {
  const all = [...pending.values()];
  if (!all.some((timer) => timer.isHeld)) {
    return false;
  }
  const next = all.reduce((soonest, timer) => (timer.due < soonest.due ? timer : soonest));
  skipped = Math.max(skipped, next.due);
  next.close();
  realm.setImmediate(() => {
    if (next.repeats) {
      next.refresh();
    }
    next.run();
  });
  return true;
}

/** @param {any} clock */
function advance(clock) {
  const now = clock.now.bind(clock);
  clock.now = () => now() + skipped;
}

function install() {
  const starter = (/** @type {boolean} */ repeats) => (/** @type {any} */ run, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...values) =>
    typeof run === "function" ? new Timer(run, delay, values, repeats) : realm.setTimeout(run);
  const clear = (/** @type {any} */ timer) => void (timer instanceof Timer || typeof timer === "number" ? pending.delete(Number(timer)) : realm.clearTimeout(timer));
  const promises = require("node:timers/promises");
  const wait = promises.setTimeout;
  const sleep = (/** @type {any} */ delay, /** @type {unknown} */ value, /** @type {any} */ options) =>
    options ? wait(delay, value, options) : new realm.Promise((resolve) => new Timer(resolve, delay, [value], false));
  const fakes = { setTimeout: Object.assign(starter(false), { [promisify.custom]: sleep }), setInterval: starter(true), clearTimeout: clear, clearInterval: clear };
  Object.assign(realm.global, fakes);
  Object.assign(promises, { setTimeout: sleep });
  advance(realm.Date);
  advance(realm.global.performance);
  state.skipAhead = skipAhead;
}

/** Drops the timers that a call left. */
function forget() {
  pending.clear();
}

module.exports = { forget, install };
