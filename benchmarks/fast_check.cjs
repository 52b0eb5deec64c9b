// Compares candidate.js with canonical.js in the working directory, as a user of fast-check would.
//
// It prints "searching", and then "found: ARGUMENTS" for each difference, the shrunk one last.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const fc = require("fast-check");

const REFERENCE_MS = 100;
const CANDIDATE_MS = 1000;
const SHRINKING_MS = 1000;
const REL_TOL = 1e-9;
const ABS_TOL = 1e-6;

/** @typedef {[form: string, ...parts: Type[]]} Type */
/** @type {{name: string, types: Type[], small: boolean, seed: number, seconds: number}} */
const options = JSON.parse(process.argv[2]);

/**
 * @param {Type} type
 * @returns {import("fast-check").Arbitrary<unknown>}
 */
function arbitrary([form, ...types]) {
  const parts = types.map(arbitrary);
  const { small } = options;
  return {
    int: () => (small ? fc.integer({ min: -100, max: 100 }) : fc.oneof(fc.integer(), fc.maxSafeInteger())),
    float: () => (small ? fc.integer({ min: -10000, max: 10000 }).map((n) => n / 100) : fc.double()),
    str: () => (small ? fc.string() : fc.oneof(fc.string({ size: "medium" }), fc.string({ unit: "binary" }))),
    bool: () => fc.boolean(),
    None: () => fc.constant(null),
    list: () => fc.array(parts[0]),
    union: () => fc.oneof(...parts),
  }[form]();
}

/**
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
function agree(a, b) {
  if (typeof a === "number" && typeof b === "number") {
    const allowed = Math.max(ABS_TOL, REL_TOL * Math.max(Math.abs(a), Math.abs(b)));
    return a === b || Object.is(a, b) || (Number.isFinite(a - b) && Math.abs(a - b) <= allowed);
  }
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && [...a].every((item, i) => agree(item, b[i]));
  return require("node:util").isDeepStrictEqual(a, b);
}

// Only vm can stop a loop that never yields.
const pending = new vm.Script("pendingCall()");

/**
 * Returns nothing if the call throws or overruns.
 * @param {Function} callee
 * @param {unknown[]} values
 * @param {number} timeout
 * @returns {{result: unknown} | undefined}
 */
function call(callee, values, timeout) {
  const copies = structuredClone(values);
  Object.assign(globalThis, { pendingCall: () => callee(...copies) });
  try {
    return { result: pending.runInThisContext({ timeout }) };
  } catch {
    return undefined;
  }
}

console.log = () => {};
const [reference, candidate] = ["canonical.js", "candidate.js"].map((file) => require(path.resolve(file))[options.name]);
fs.writeSync(1, "searching\n");
let deadline = Date.now() + 1000 * options.seconds;
let isFound = false;

const matchesTheReference = fc.property(fc.tuple(...options.types.map(arbitrary)), (values) => {
  if (Date.now() > deadline) process.exit(1);
  const want = call(reference, values, REFERENCE_MS);
  if (!want) return true; // outside the domain; fast-check gives up after too many skips
  const got = call(candidate, values, CANDIDATE_MS);
  if (got && agree(got.result, want.result)) return true;
  if (!isFound) [isFound, deadline] = [true, Date.now() + SHRINKING_MS];
  fs.writeSync(1, `found: ${fc.stringify(values)}\n`);
  return false;
});
fc.check(matchesTheReference, { seed: options.seed, numRuns: Number.MAX_SAFE_INTEGER });
