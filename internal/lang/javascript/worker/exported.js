// Finds what a loaded file offers.
"use strict";

/**
 * @typedef {object} Offer
 * @property {string} name as a call spells it
 * @property {string} key under which it is exported
 * @property {Function} run
 * @property {unknown} self
 */

const realm = require("./realm.js");

const MAX_DEPTH = 3; // at which a table's functions are looked for

const sourceOf = Function.prototype.toString;

/** @param {any} prototype */
const hasMethods = (prototype) => Object(prototype) === prototype && Object.getPrototypeOf(prototype) !== null && Reflect.ownKeys(prototype).some((key) => key !== "constructor");

/** @param {Function} maker */
const isNative = (maker) => sourceOf.call(maker).endsWith("[native code] }");

/** @param {Function} maker */
const isClass = (maker) => /^class\b/.test(sourceOf.call(maker)) || hasMethods(maker.prototype) && !isNative(maker);

/** @param {unknown} value @returns {value is Function} */
const isFunction = (value) => typeof value === "function" && !isClass(value);

/** Reports whether a value has functions that no call is made to. An error's class is judged where it is thrown. @param {any} value @returns {boolean} */
function holdsCode(value, depth = MAX_DEPTH) {
  if (typeof value === "function") {
    const hasStatics = Object.getOwnPropertyNames(value).some((key) => typeof Object.getOwnPropertyDescriptor(value, key)?.value === "function");
    const base = Object.getPrototypeOf(value);
    return !isClass(value) || !(value.prototype instanceof realm.Error) && (hasStatics || hasMethods(value.prototype) || base !== realm.Function.prototype && holdsCode(base));
  } else if (Object(value) !== value || ArrayBuffer.isView(value)) {
    return false;
  }
  const prototype = Object.getPrototypeOf(value);
  const isInstance = hasMethods(prototype) && !(typeof prototype.constructor === "function" && isNative(prototype.constructor));
  return isInstance || depth > 0 && (value instanceof realm.Map ? [...value.values()] : Object.values(value)).some((part) => holdsCode(part, depth - 1));
}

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

/** Sorts the exports that are no functions into constants, each as a function that gives it, and the names of those that hold code. @param {any} exported */
function othersOf(exported) {
  const main = typeof exported === "function" ? exported : exported?.default;
  const isTable = (/** @type {any} */ holder) => typeof holder === "function" || Object(holder) === holder && !hasMethods(Object.getPrototypeOf(holder));
  const members = new Map([main, exported].filter(isTable).flatMap((holder) => Object.entries(holder)));
  members.delete("__esModule");
  members.delete("default");
  const whole = isTable(exported) ? main : exported;
  if (typeof whole === "function" || !isTable(whole)) {
    members.set(typeof whole === "function" && members.get(whole.name) === whole ? whole.name : "default", whole);
  }
  const others = [...members].filter(([, value]) => value !== undefined && !isFunction(value));
  const constants = others.filter(([name, value]) => name !== "default" && typeof value !== "function" && !holdsCode(value));
  return {
    constants: constants.map(([name, value]) => ({ name, key: name, run: () => value, self: undefined })),
    uncalled: others.filter(([, value]) => holdsCode(value)).map(([name]) => name),
  };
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

module.exports = { match, offersOf, othersOf };
