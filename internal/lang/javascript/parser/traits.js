// Finds, in the syntax of a definition, what bears on how far its results can be trusted.
"use strict";

const { childrenOf } = require("./instrument.js");

const TRUNCATIONS = new Set(["floor", "ceil", "trunc"]);
/** Members of Math that give whole numbers exactly when they are given such. */
const WHOLE_MATH = new Set([...TRUNCATIONS, "round", "abs", "sign", "min", "max", "imul", "clz32", "pow"]);
const FRACTIONAL_NAMES = new Set(["parseFloat", "toFixed", "toPrecision", "EPSILON"]);
const LOCAL_TIME = /^([gs]et(FullYear|Month|Date|Day|Hours|Minutes)|getTimezoneOffset|to(Locale)?(Date|Time)String)$/;

/** @param {any} node @returns {any} */
const bare = (node) => (node?.type === "ParenthesizedExpression" ? bare(node.expression) : node);

/** @param {any} node */
function importsPackage(node) {
  const specifier = node.source?.value ?? (node.callee?.name === "require" ? node.arguments[0]?.value : undefined);
  return typeof specifier === "string" && !/^(\.|node:)/.test(specifier);
}

/** @param {any} node @param {(node: any) => boolean} test @returns {boolean} */
const hasAny = (node, test) => test(node) || childrenOf(node).some((child) => hasAny(child, test));

/** Reports whether an operation can take safe integers past 2^53. @param {any} node */
const grows = (node) => node.type !== "UnaryExpression" && /^(\+|-|\*\*?)=?$/.test(node.operator) && hasAny(node, (part) => part.type === "Identifier");

/** Reports whether code may round, though all that it is given is whole. A division can bring a rounded sum back among the safe integers. @param {any} node */
const hasFractions = (node) => makesFractions(node) || hasAny(node, grows) && hasAny(node, (part) => /^\/=?$/.test(part.operator));

/** @param {any} node @param {boolean} [isTruncated] @returns {boolean} */
function makesFractions(node, isTruncated = false) {
  const divides = /^\/=?$/.test(node.operator) && !isTruncated && !Number.isInteger(Math.log2(Number(node.right.value))); // halving is exact
  const isReal = node.object?.name === "Math" ? !WHOLE_MATH.has(node.property.name) : FRACTIONAL_NAMES.has(node.name);
  if (divides || isReal || importsPackage(node) || typeof node.value === "number" && !Number.isInteger(node.value)) {
    return true;
  }
  const truncates = node.callee?.object?.name === "Math" && TRUNCATIONS.has(node.callee.property.name) || /^(\||~|>>>?)$/.test(node.operator);
  return childrenOf(node).some((child) => makesFractions(bare(child), truncates));
}

/** Reports whether a call passes a collection's items as arguments. @param {any} call @param {string[]} rests parameters, which were arguments already */
function spreads(call, rests) {
  const isSpread = (/** @type {any} */ item) => item?.type === "SpreadElement";
  const passed = call.callee.property?.name === "apply" ? call.arguments.slice(-1) : call.arguments.filter(isSpread).map((/** @type {any} */ each) => each.argument);
  return passed.some((/** @type {any} */ items) => !rests.includes(items.name) && (items.type !== "ArrayExpression" || items.elements.some(isSpread)));
}

/** @param {any} node */
const makesObject = (node) => /^(Array|Object|New)Expression$/.test(node?.type) || node?.callee?.name === "Array" || node?.callee?.property?.name === "fill";

/** Gives, by kind, the first call whose faults a search cannot see. @param {any} node @param {Record<string, any>} [found] @param {string[]} [rests] */
function findCaveats(node, found = {}, rests = ["arguments"]) {
  if (node.callee) {
    const method = node.callee.property?.name;
    if (spreads(node, rests)) {
      found.spread ??= node;
    }
    if (LOCAL_TIME.test(method) || node.callee.name === "Date" && node.arguments.length > 1) {
      found.localTime ??= node;
    }
    if (method === "fill" && makesObject(node.arguments[0])) {
      found.sharing ??= node;
    }
  }
  const rest = node.params?.at(-1)?.argument?.name;
  childrenOf(node).forEach((child) => findCaveats(child, found, rest ? [...rests, rest] : rests));
  return found;
}

/** Gathers the names that code reads from objects. @param {any} node @param {Set<string>} [keys] @param {boolean} [isCalled] */
function findKeys(node, keys = new Set(), isCalled = false) {
  const isData = node.type === "MemberExpression" && !isCalled && !/^([A-Z]|module$|exports$)/.test(node.object.name ?? "");
  const taken = node.type === "ObjectPattern" ? node.properties.map((/** @type {any} */ each) => !each.computed && each.key?.name) : [];
  const named = isData ? [node.computed ? node.property.value : node.property.name] : node.operator === "in" ? [node.left.value] : taken;
  named.filter((/** @type {unknown} */ key) => typeof key === "string").forEach((/** @type {string} */ key) => keys.add(key));
  childrenOf(node).forEach((child) => findKeys(child, keys, child === node.callee));
  return keys;
}

module.exports = { findCaveats, findKeys, hasFractions };
