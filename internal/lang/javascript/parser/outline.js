// Says what a file defines at its top level, and instruments it.
"use strict";

const { SourceMap } = require("node:module");
const { Instrumenter, childrenOf } = require("./instrument.js");
const { findCaveats, findKeys, hasFractions } = require("./traits.js");

const MAX_CONSTANTS = 400;
/** What `replace` does not take literally in its second argument. */
const REPLACEMENTS = ["$$", "$&", "$1"];

/** @param {any} node @returns {number | bigint | undefined} */
function numberOf(node) {
  if (node.type === "Literal") {
    return typeof node.value === "number" || typeof node.value === "bigint" ? node.value : undefined;
  } else if (node.type === "ParenthesizedExpression") {
    return numberOf(node.expression);
  } else if (node.type === "UnaryExpression" && node.operator === "-") {
    const operand = numberOf(node.argument);
    return operand === undefined ? undefined : -operand;
  } else if (node.type !== "BinaryExpression") {
    return undefined;
  }
  const right = Number(numberOf(node.right));
  const left = Number.isNaN(right) ? NaN : Number(numberOf(node.left));
  const folded = { "+": left + right, "-": left - right, "*": left * right, "**": left ** right, "<<": left * 2 ** right }[/** @type {string} */ (node.operator)];
  return Number.isFinite(folded) ? folded : undefined;
}

/** Gathers literals, each after a letter for its kind, and names. @param {any} node @param {Set<string>} constants @param {Set<string>} uses */
function gather(node, constants, uses) {
  const number = numberOf(node);
  if (number !== undefined) {
    constants.add("n" + number);
  } else if (node.regex) {
    constants.add("r" + node.regex.pattern);
  } else if (node.type === "Literal" && typeof node.value === "string") {
    constants.add("s" + node.value);
  } else if (node.type === "TemplateElement") {
    constants.add("s" + (node.value.cooked ?? ""));
  } else if (node.type === "Property" && !node.computed && node.key.name) {
    constants.add("s" + node.key.name);
  } else if (/^replace(All)?$/.test(node.callee?.property?.name) && !/^Literal$|Function/.test(node.arguments[1]?.type)) {
    REPLACEMENTS.forEach((pattern) => constants.add("s" + pattern));
  } else if (node.type === "Identifier") {
    uses.add(node.name);
  }
  const isMessage = node.type === "ThrowStatement" || node.directive || node.source || node.callee?.name === "require" || node.callee?.object?.name === "console";
  const isTypeTest = node.type === "BinaryExpression" && node.left.operator === "typeof";
  childrenOf(node).forEach((child) => gather(child, isMessage || isTypeTest ? new Set() : constants, uses));
}

/** @param {any} node */
const isExports = (node) => node.name === "exports" || node.object?.name === "module" && node.property.name === "exports";

/** Returns the parts of a top-level statement, with the names that each gives. @param {any} node @returns {{node: any, names: string[], isBinding?: boolean}[]} */
function definitionsOf(node) {
  const members = (/** @type {any} */ value) =>
    value.type === "ObjectExpression"
      ? value.properties.map((/** @type {any} */ member) => ({ node: member, names: [String(member.key?.name ?? member.key?.value ?? "")] }))
      : [{ node: value, names: ["default", ...(value.id ? [value.id.name] : [])], isBinding: value.type === "FunctionDeclaration" }];
  const { left, right } = node.expression?.type === "AssignmentExpression" ? node.expression : /** @type {any} */ ({});
  if (node.type === "ExportDefaultDeclaration") {
    return members(node.declaration);
  } else if (node.type === "ExportNamedDeclaration") {
    return node.declaration ? definitionsOf(node.declaration) : node.specifiers.map((/** @type {any} */ each) => ({ node: each, names: [each.exported.name ?? each.exported.value] }));
  } else if (node.type === "VariableDeclaration") {
    return node.declarations.map((/** @type {any} */ each) => ({ node: each, names: each.id.name ? [each.id.name] : [], isBinding: Boolean(each.id.name) }));
  } else if (node.id) {
    return [{ node, names: [node.id.name], isBinding: true }];
  } else if (left && isExports(left)) {
    return members(right);
  }
  return [{ node, names: left?.object && isExports(left.object) ? [String(left.property.name ?? left.property.value)] : [] }];
}

/** @param {any} node @returns {number} */
function arityOf(node) {
  const inner = node.init ?? node.value ?? node.expression?.right;
  if (!node.params) {
    return inner?.type ? arityOf(inner) : 0;
  }
  const optional = node.params.findIndex((/** @type {any} */ { type }) => type === "AssignmentPattern" || type === "RestElement");
  return optional < 0 ? node.params.length : optional;
}

/** @param {any} parser @param {any} file @param {boolean} isEntry @param {{next: number}} counter of sites */
function outline(parser, file, isEntry, counter) {
  const isModule = file.format === "module";
  const tree = parser.parse(file.code, {
    ecmaVersion: "latest", sourceType: isModule ? "module" : "script", allowReturnOutsideFunction: !isModule, allowHashBang: true, locations: true, preserveParens: true,
  });
  const map = file.map ? new SourceMap(JSON.parse(file.map)) : undefined;
  /** The line of the user's source. @param {{line: number, column: number}} place */
  const lineOf = ({ line, column }) => (map ? (/** @type {any} */ (map.findEntry(line - 1, column)).originalLine ?? -1) + 1 : line);
  const instrumenter = new Instrumenter(lineOf, isEntry, counter, file.marked ?? []);
  const code = instrumenter.rewrite(tree, file.code);
  parser.parse(code, { ecmaVersion: "latest", sourceType: isModule ? "module" : "script", allowReturnOutsideFunction: !isModule, allowHashBang: true });
  const definitions = tree.body.flatMap(definitionsOf).map((/** @type {any} */ { node, names, isBinding }) => {
    const [constants, uses] = [new Set(), new Set()];
    gather(node, constants, uses);
    const branches = instrumenter.branches.filter(({ at }) => node.start <= at && at <= node.end).map(({ id, line }) => [id, line]);
    const caveats = Object.entries(findCaveats(node)).map(([kind, call]) => [kind, lineOf((call.callee.property ?? call).loc.start)]);
    const traits = { hasFractions: hasFractions(node), keys: [...findKeys(node)], caveats: Object.fromEntries(caveats) };
    return { names, isBinding, arity: arityOf(node), line: lineOf(node.loc.start), constants: [...constants].slice(0, MAX_CONSTANTS), uses: [...uses], branches, ...traits };
  });
  return { code, definitions, statements: [...instrumenter.statements].sort((a, b) => a - b), marks: instrumenter.marks };
}

module.exports = { outline };
