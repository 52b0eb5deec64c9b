// Waits for a call's promise, and for what the call left behind.
"use strict";

const { createHook } = require("node:async_hooks");
const { types } = require("node:util");
const realm = require("./realm.js");
const { die } = require("./channel.js");
const { summary } = require("./failures.js");
const { fuel } = require("./meter.js");
const timers = require("./timers.js");

const { process } = realm;
const { then } = Promise.prototype;
const MAX_LATE_TIMERS = 20; // an interval never ends
const INSTANT = new Set(["PROMISE", "Immediate", "TickObject", "Microtask"]);

/** What a promise gives that nothing is left to settle. */
const NEVER = Symbol("never");

const state = {
  /** Whether anything has been put off since this was last cleared. */
  isStirred: false,
};
let giveUp = () => {};
let isWaiting = false;
let isHurrying = false;

const nextTurn = () => new Promise((resolve) => realm.setImmediate(resolve));

/** Goes from timer to timer while a call's promise is pending, with a turn of the event loop between them. */
function hurry() {
  if (isWaiting && !isHurrying) {
    isHurrying = true;
    realm.setImmediate(() => {
      isHurrying = false;
      if (isWaiting && fuel[0] < 0) {
        giveUp();
      } else if (isWaiting && timers.skipAhead()) {
        hurry();
      }
    });
  }
}

function install() {
  timers.install(() => {
    state.isStirred = true;
    hurry();
  });
  createHook({
    init(/** @type {number} */ _id, /** @type {string} */ type) {
      state.isStirred = true;
      if (!INSTANT.has(type)) {
        timers.stopSkipping();
      }
    },
  }).enable();
  process.on("beforeExit", () => realm.setImmediate(giveUp));
  const end = (/** @type {string} */ event, /** @type {string} */ what) =>
    process.on(event, (/** @type {unknown} */ thrown) => {
      if (fuel[0] < 0) {
        giveUp();
      } else if (process.listenerCount(event) === 1) {
        die(`${what} ended the process (${summary(thrown)})`);
      }
    });
  end("uncaughtException", "a throw that nothing could catch");
  end("unhandledRejection", "an unhandled rejection");
}

/**
 * Returns a promise's result in a box, or NEVER.
 * @param {unknown} promise
 * @param {(value: unknown) => void} [look] is given it just when a caller's await would be, before work that was left running goes on
 * @returns {Promise<{value: unknown} | typeof NEVER>}
 */
async function settled(promise, look) {
  let isOver = false;
  try {
    return await new Promise((resolve, reject) => {
      giveUp = () => resolve(NEVER);
      const take = (/** @type {unknown} */ value) => resolve({ value: isOver || !look ? value : look(value) });
      then.call(types.isPromise(promise) ? promise : Promise.resolve(promise), take, reject);
      isWaiting = true;
      hurry();
    });
  } finally {
    isWaiting = false;
    isOver = true;
  }
}

/** Lets what a call left behind run, so that a late throw is that call's. @param {number} patience in milliseconds, for real timers */
async function aftermath(patience) {
  await nextTurn();
  for (let left = MAX_LATE_TIMERS; left > 0 && fuel[0] >= 0 && timers.skipAhead(); left--) {
    await nextTurn();
  }
  if (patience > 0) {
    await new Promise((resolve) => {
      giveUp = () => resolve(undefined);
      realm.setTimeout(resolve, patience).unref();
    });
  }
}

module.exports = { NEVER, aftermath, install, settled, state };
