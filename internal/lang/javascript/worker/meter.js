// Counts the steps of a call, and gathers the hints that instrumented code drops. parser/instrument.js writes the calls.
"use strict";

const { types } = require("node:util");

const UNLIMITED = 2 ** 60;
const MAX_COMPARISONS = 96;
const PASSES_KEPT = 3; // of each comparison in a loop, besides the last
const MEMBERS_KEPT = 6;
const MAX_HINT = 1n << 2000n;

/** Ends a call that has used its allowance. A call may swallow it, so the fuel is what counts. */
const OVERRUN = Object.freeze(Object.create(null));

const fuel = new Float64Array([UNLIMITED]);
const hints = { reached: /** @type {number[]} */ ([]), ran: /** @type {number[]} */ ([]), returned: 0 };
let seen = new Uint8Array(0);
let seenLines = new Uint8Array(0);
let isTracing = false;
/** @type {Map<number, unknown>} */
const leftSides = new Map();
/** @type {Map<number, number>} */
const passes = new Map();
/** @type {Map<number, unknown[]>} */
const comparisons = new Map();

/** @param {number} steps */
function spend(steps) {
  if ((fuel[0] -= steps) < 0) {
    throw OVERRUN;
  }
}

/** @param {unknown} value */
function isSmall(value) {
  return typeof value === "number" || typeof value === "string" && value.length <= 100 || typeof value === "bigint" && -MAX_HINT < value && value < MAX_HINT;
}

/** @param {number} site @param {unknown} left @param {unknown} right */
function note(site, left, right, isModulo = false) {
  if (isSmall(left) && isSmall(right) && comparisons.size < MAX_COMPARISONS) {
    const pass = Math.min(passes.get(site) ?? 0, PASSES_KEPT);
    passes.set(site, pass + 1);
    comparisons.set(site * 4 + pass, [site, pass, isModulo, left, right]);
  }
}

/** The work of copying or searching a value. @param {any} value */
function sizeOf(value) {
  return typeof value === "string" ? value.length / 16 : Array.isArray(value) ? value.length / 4 : 0;
}

/** What instrumented code calls. Each that takes a value gives it back. */
const probes = Object.freeze({
  /** @param {number} id */
  branch(id) {
    if (seen[id] === 0) {
      seen[id] = 1;
      hints.reached.push(id);
    }
    if (--fuel[0] < 0) {
      throw OVERRUN;
    }
  },
  /** @param {number} line */
  line(line) {
    if (seenLines[line] === 0) {
      seenLines[line] = 1;
      hints.ran.push(line);
    }
  },
  /** @param {number} line @param {unknown} value */
  result(line, value) {
    hints.returned = line;
    return value;
  },
  /** @param {number} site @param {unknown} value */
  left(site, value) {
    if (isTracing) {
      leftSides.set(site, value);
    }
    return value;
  },
  /** @param {number} site @param {number} leftSite @param {unknown} value */
  right(site, leftSite, value) {
    if (isTracing) {
      note(site, leftSides.get(leftSite), value);
    }
    return value;
  },
  /** @param {number} site @param {unknown} value */
  modulus(site, value) {
    if (isTracing && (typeof value === "bigint" || Number.isSafeInteger(value))) {
      note(site, 0, value, true);
    }
    return value;
  },
  /** @param {number} site @param {unknown} value */
  truth(site, value) {
    if (isTracing && (typeof value === "number" || typeof value === "bigint")) {
      note(site, value, 0);
    }
    return value;
  },
  /** An item is looked for in what `left` was given. @param {number} site @param {unknown} item */
  member(site, item) {
    if (isTracing) {
      const holder = /** @type {any} */ (leftSides.get(site));
      const keys = types.isSet(holder) ? Set.prototype.keys.call(holder) : types.isMap(holder) ? Map.prototype.keys.call(holder) : undefined;
      const members = keys ?? (Array.isArray(holder) && !types.isProxy(holder) ? Array.prototype.values.call(holder) : [holder].values());
      for (let left = MEMBERS_KEPT, next; left > 0 && !(next = members.next()).done; left--) {
        note(site, item, next.value);
      }
    }
    return item;
  },
  /** The engine is about to make so many items. More than it can hold is an error, which costs nothing. @param {unknown} count @param {number} most @param {number} cost of each */
  bulk(most, cost, count) {
    if (typeof count === "number" && count > 0 && count <= most) {
      spend(count * cost);
    }
    return count;
  },
  /** The engine is about to go through a value. @param {unknown} value */
  whole(value) {
    spend(sizeOf(value));
    return value;
  },
  /** A bigint is about to be raised or shifted by so much. @param {unknown} exponent */
  power(exponent) {
    if (typeof exponent === "bigint" && exponent > 64n) {
      spend(Math.min(Number(exponent), UNLIMITED / 2));
    }
    return exponent;
  },
});

/** @param {number} sites @param {number} lastLine */
function reset(sites, lastLine) {
  if (seen.length !== sites) {
    seen = new Uint8Array(sites);
  }
  seenLines = new Uint8Array(lastLine + 1);
  hints.ran = [];
}

/** Has the branches of a call that does not count reported again by the next that runs them. */
function forgetReached() {
  hints.reached.forEach((id) => (seen[id] = 0));
}

function startTracing() {
  isTracing = true;
}

function stopTracing() {
  const trace = [...comparisons.values()];
  isTracing = false;
  [leftSides, passes, comparisons].forEach((table) => table.clear());
  return trace;
}

module.exports = { OVERRUN, UNLIMITED, forgetReached, fuel, hints, probes, reset, spend, startTracing, stopTracing };
