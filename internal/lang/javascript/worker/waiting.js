// Waits for a call's promise, and for what the call left behind.
"use strict";

const { createHook } = require("node:async_hooks");
const realm = require("./realm.js");
const { die } = require("./channel.js");
const { summary } = require("./failures.js");
const { fuel } = require("./meter.js");

const { process } = realm;
const { then } = Promise.prototype;
const MAX_LINGERING_MS = 1000;
const MAX_LATE_TIMERS = 20; // an interval never ends

/** What a promise gives that nothing is left to settle. */
const NEVER = Symbol("never");

const state = {
  /** Whether anything has been put off since this was last cleared. */
  isStirred: false,
  /** Runs the next timer without waiting for it, and reports whether there was one. */
  skipAhead: () => false,
  giveUp: () => {},
  /** Has skipAhead tried soon, if a call is being waited for. @type {() => unknown} */
  hurry: () => {},
};

const nextTurn = () => new Promise((resolve) => realm.setImmediate(resolve));

function install() {
  createHook({ init: () => void (state.isStirred = true) }).enable();
  process.on("beforeExit", () => realm.setImmediate(state.giveUp));
  const end = (/** @type {string} */ event, /** @type {string} */ what) =>
    process.on(event, (thrown) => {
      if (fuel[0] < 0) {
        state.giveUp();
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
 * @returns {Promise<{value: unknown} | typeof NEVER>}
 */
function settled(promise) {
  return new Promise((resolve, reject) => {
    let isOver = false;
    const over = (/** @type {Function} */ finish) => (/** @type {unknown} */ value) => {
      isOver = true;
      finish(value);
    };
    state.giveUp = () => over(resolve)(NEVER);
    then.call(Promise.resolve(promise), over((/** @type {unknown} */ value) => resolve({ value })), over(reject));
    const hurry = () => void (!isOver && (fuel[0] < 0 ? state.giveUp() : state.skipAhead()) && realm.setImmediate(hurry));
    state.hurry = () => realm.setImmediate(hurry);
    state.hurry();
  });
}

/** Lets what a call left behind run, so that a late throw is that call's. @param {boolean} isPatient whether to wait for real timers */
async function aftermath(isPatient) {
  await nextTurn();
  for (let left = MAX_LATE_TIMERS; left > 0 && fuel[0] >= 0 && state.skipAhead(); left--) {
    await nextTurn();
  }
  if (isPatient) {
    await new Promise((resolve) => {
      state.giveUp = () => resolve(undefined);
      realm.setTimeout(resolve, MAX_LINGERING_MS).unref();
    });
  }
}

module.exports = { NEVER, aftermath, install, settled, state };
