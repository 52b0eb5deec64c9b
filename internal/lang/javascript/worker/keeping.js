// Holds on to results as a caller might, to see whether a later call changes them. lang/memory.go has the protocol.
"use strict";

const { encodeResult } = require("./results.js");
const { Writer } = require("./wire.js");

const MAX_BYTES = 4 << 20;

/** @type {{call: number, value: unknown, was: Uint8Array}[]} */
let kept = [];
let calls = 0;

/** Counts a call, and holds on to its result if it has one that can be read again. @param {unknown} value @param {InstanceType<typeof Writer>} encoded */
function keep(value, encoded) {
  if (typeof value === "object" && value !== null) {
    kept.push({ call: calls, value, was: encoded.copy() });
  }
  calls++;
}

/** Tells of the first kept result that no longer reads as it did. */
function recall() {
  const [all, now] = [kept, new Writer()];
  [kept, calls, now.limit] = [[], 0, MAX_BYTES];
  for (const { call, value, was } of all) {
    try {
      encodeResult(now, value);
    } catch {
      continue;
    }
    if (now.length !== was.length || was.some((byte, at) => byte !== now.bytes[at])) {
      return { call, was, now: now.copy() };
    }
  }
  return {};
}

module.exports = { keep, recall };
