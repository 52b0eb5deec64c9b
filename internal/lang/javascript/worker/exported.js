// Finds the functions that a loaded file offers.
"use strict";

/**
 * @typedef {object} Offer
 * @property {string} name as a call spells it
 * @property {string} key under which it is exported
 * @property {Function} run
 * @property {unknown} self
 */

const sourceOf = Function.prototype.toString;

/** @param {unknown} value @returns {value is Function} */
const isFunction = (value) => typeof value === "function" && !/^class\b/.test(sourceOf.call(value));

/** @param {string} name */
const folded = (name) => name.replaceAll("_", "").toLowerCase();

/** @param {any} holder @returns {Offer[]} */
function membersOf(holder) {
  const keys = Object(holder) === holder ? Object.keys(holder) : [];
  return keys.filter((key) => key !== "default" && isFunction(holder[key])).map((key) => ({ name: key, key, run: holder[key], self: holder }));
}

/**
 * @param {any} exported
 * @param {Record<string, () => unknown>} scope the top-level names that count although they are not exported
 * @param {boolean} isWholeScope whether they count beside the exports, and not only for want of any
 */
function offersOf(exported, scope, isWholeScope) {
  const main = typeof exported === "function" ? exported : exported?.default;
  const offers = membersOf(exported);
  if (isFunction(main)) {
    const alias = offers.find((offer) => offer.run === main)?.name ?? main.name;
    offers.push({ name: alias === "default" || alias === "exports" ? "" : alias.replace(/^bound /, ""), key: "default", run: main, self: undefined });
  } else if (typeof main === "object") {
    offers.push(...membersOf(main).filter(({ name }) => !offers.some((offer) => offer.name === name)));
  }
  for (const name of isWholeScope || offers.length === 0 ? Object.keys(scope) : []) {
    const run = scope[name]();
    if (isFunction(run) && !offers.some((offer) => offer.name === name)) {
      offers.push({ name, key: name, run, self: undefined });
    }
  }
  return offers;
}

/** Returns what stands for each of some names, by the rule of lang.Namesakes. @param {Offer[]} offers @param {string[]} names @param {string} mainName the spec's for its default export */
function match(offers, names, mainName) {
  /** @type {Map<string, Offer>} */
  const found = new Map();
  const main = offers.find((offer) => offer.key === "default");
  for (const name of names) {
    const alike = offers.filter((offer) => folded(offer.name) === folded(name));
    const offer = alike.find((each) => each.name === name) ?? (alike.every((each) => each.run === alike[0].run) ? alike[0] : undefined);
    const standsIn = name === mainName || name === "default" || main?.name === "" && new Set(names).size === 1;
    if (offer ?? (standsIn && main)) {
      found.set(name, offer ?? /** @type {Offer} */ (main));
    }
  }
  return found;
}

module.exports = { match, offersOf };
