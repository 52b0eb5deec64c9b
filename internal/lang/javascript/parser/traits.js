// Finds, in the syntax of a definition, what bears on how far its results can be trusted.
"use strict";

const { childrenOf } = require("./instrument.js");

const TRUNCATIONS = new Set(["floor", "ceil", "trunc"]);
/** Members of Math that give whole numbers exactly when they are given such. */
const WHOLE_MATH = new Set([...TRUNCATIONS, "round", "abs", "sign", "min", "max", "imul", "clz32", "pow"]);
const FRACTIONAL_NAMES = new Set(["parseFloat", "toFixed", "toPrecision", "EPSILON"]);

/** @param {any} node @returns {any} */
const bare = (node) => (node?.type === "ParenthesizedExpression" ? bare(node.expression) : node);

/** @param {any} node */
function importsPackage(node) {
  const specifier = node.source?.value ?? (node.callee?.name === "require" ? node.arguments[0]?.value : undefined);
  return typeof specifier === "string" && !/^(\.|node:)/.test(specifier);
}

/** Reports whether code may round a fraction, though all that it is given is whole. @param {any} node @param {boolean} [isTruncated] @returns {boolean} */
function hasFractions(node, isTruncated = false) {
  const divides = /^\/=?$/.test(node.operator) && !isTruncated && !Number.isInteger(Math.log2(Number(node.right.value))); // halving is exact
  const isReal = node.object?.name === "Math" ? !WHOLE_MATH.has(node.property.name) : FRACTIONAL_NAMES.has(node.name);
  if (divides || isReal || importsPackage(node) || typeof node.value === "number" && !Number.isInteger(node.value)) {
    return true;
  }
  const truncates = node.callee?.object?.name === "Math" && TRUNCATIONS.has(node.callee.property.name) || /^(\||~|>>>?)$/.test(node.operator);
  return childrenOf(node).some((child) => hasFractions(bare(child), truncates));
}

/** Returns the first call that passes a collection's items as arguments. @param {any} node @param {string[]} [rests] parameters, which were arguments already @returns {any} */
function findSpread(node, rests = []) {
  const rest = node.params?.at(-1)?.argument?.name;
  const spread = node.callee?.property?.name === "apply" ? node.arguments.slice(-1) : (node.arguments ?? []).map((/** @type {any} */ each) => each.type === "SpreadElement" && each.argument);
  const mayBeLong = (/** @type {any} */ items) =>
    items && !["arguments", ...rests].includes(items.name) && (items.type !== "ArrayExpression" || items.elements.some((/** @type {any} */ item) => item?.type === "SpreadElement"));
  return spread.some(mayBeLong) ? node : childrenOf(node).reduce((found, child) => found ?? findSpread(child, rest ? [...rests, rest] : rests), undefined);
}

module.exports = { findSpread, hasFractions };
