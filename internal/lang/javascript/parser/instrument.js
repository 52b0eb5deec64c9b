// Puts calls of worker/meter.js's probes into a file. It only inserts text, and never a line break.
"use strict";

const COMPARISONS = new Set(["==", "!=", "===", "!==", "<", "<=", ">", ">="]);
const SEARCHES = new Set(["includes", "indexOf", "lastIndexOf", "startsWith", "endsWith", "has", "get"]);
const PASSES = new Set(["concat", "slice", "splice", "join", "split", "reverse", "sort", "fill", "shift", "unshift", "flat", "replace", "replaceAll", "includes", "indexOf"]);
const FILLERS = new Set(["repeat", "padStart", "padEnd"]);
const MAX_STRING = 2 ** 29;
const MAX_ARRAY = 2 ** 32 - 1;

/** @param {any} node @returns {any[]} */
function childrenOf(node) {
  const children = Object.values(node).flat().filter((child) => typeof child?.type === "string");
  return [...new Set(children)].sort((a, b) => a.start - b.start);
}

/** @param {any} node */
const isFunction = (node) => /^(Arrow)?Function(Declaration|Expression)$/.test(node.type);

/** @param {any} node */
const isLoop = (node) => /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type);

/** @param {any} node */
const isRunnable = (node) => /Statement$|^VariableDeclaration$/.test(node.type) && !node.directive && node.type !== "BlockStatement" && node.type !== "EmptyStatement";

class Instrumenter {
  /**
   * @param {(place: {line: number, column: number}) => number} lineOf
   * @param {boolean} isEntry whether its lines are reported
   * @param {{next: number}} counter of sites
   * @param {number[]} marked lines that need branches of their own
   */
  constructor(lineOf, isEntry, counter, marked) {
    this.lineOf = lineOf;
    this.isEntry = isEntry;
    this.counter = counter;
    this.marked = marked;
    /** What goes before and after each node, the outermost first. @type {Map<any, [string, string][]>} */
    this.wraps = new Map();
    /** What goes at the start of each block. @type {Map<any, string>} */
    this.openings = new Map();
    /** @type {{at: number, text: string}[]} */
    this.insertions = [];
    /** @type {{id: number, line: number, at: number}[]} */
    this.branches = [];
    /** @type {Set<number>} */
    this.statements = new Set();
    /** @type {Record<number, number>} */
    this.marks = {};
    /** The nodes that a mark can stand before, outer ones first. @type {{node: any, mark: (probe: string) => void}[]} */
    this.markable = [];
  }

  /** @param {any} tree @param {string} code */
  rewrite(tree, code) {
    this.plan(tree, { depth: 0, isInChain: false });
    this.marked.forEach((line) => this.mark(line));
    this.emit(tree);
    let copied = 0;
    const parts = this.insertions.sort((a, b) => a.at - b.at).map(({ at, text }) => code.slice(copied, (copied = at)) + text);
    return parts.join("") + code.slice(copied);
  }

  /** @param {any} node @param {string} before @param {string} after */
  wrap(node, before, after) {
    this.wraps.set(node, [...(this.wraps.get(node) ?? []), [before, after]]);
  }

  /** Hands an expression's value through a probe. @param {any} node @param {string} probe @param {...number} constants */
  pass(node, probe, ...constants) {
    if (node && !/^(Super|SpreadElement|PrivateIdentifier)$/.test(node.type)) {
      this.wrap(node, ` __pm.${probe}(${constants.map((constant) => constant + ",").join("")}(`, "))");
    }
  }

  /** @param {any} node @param {boolean} [isListed] whether a report may say that it was never reached */
  branch(node, isListed = true) {
    const id = this.counter.next++;
    if (isListed) {
      this.branches.push({ id, line: this.lineOf((node.body?.[0] ?? node).loc.start), at: node.start });
    }
    return `__pm.branch(${id})`;
  }

  /** Makes a statement a branch. @param {any} node */
  enter(node) {
    if (node.type === "BlockStatement") {
      this.openings.set(node, this.branch(node) + ";");
    } else {
      this.wrap(node, `{${this.branch(node)};`, "}");
    }
  }

  /** @param {any} node @param {number} depth of functions */
  statement(node, depth) {
    const line = this.lineOf(node.loc.start);
    if (isRunnable(node) || depth === 0 && /^(Export|Class)/.test(node.type)) {
      this.markable.push({ node, mark: (probe) => this.wrap(node, probe + ";", "") });
    }
    if (isRunnable(node) && this.isEntry && depth > 0 && line > 0) {
      this.statements.add(line);
      this.wrap(node, `__pm.line(${line});`, "");
    }
  }

  /** @param {any} node @param {number} depth */
  planFunction({ body, ...node }, depth) {
    if (body.type === "BlockStatement") {
      this.enter(body);
      this.markable.push({ node, mark: (probe) => this.openings.set(body, `${this.openings.get(body)}${probe};`) });
      return;
    }
    const line = this.lineOf(body.loc.start);
    const isShown = this.isEntry && line > 0;
    this.wrap(body, `(${this.branch(body)},${isShown ? `__pm.line(${line}),` : ""}`, ")");
    this.markable.push({ node, mark: (probe) => this.wrap(body, `(${probe},`, ")") });
    if (isShown) {
      this.statements.add(line);
    }
    if (isShown && depth === 0) {
      this.pass(body, "result", line);
    }
  }

  /** @param {any} node @param {number} depth */
  planControl(node, depth) {
    const bodies = isLoop(node) ? [node.body] : node.type === "IfStatement" ? [node.consequent, node.alternate] : node.type === "CatchClause" ? [node.body] : [];
    if (node.type === "IfStatement" && !node.alternate) {
      this.wrap(node.consequent, "", `else{${this.branch(node, false)}}`);
    }
    for (const body of bodies.filter(Boolean)) {
      this.enter(body);
      this.statement(body, depth);
    }
    if (node.type === "SwitchStatement") {
      const site = this.counter.next++;
      this.pass(node.discriminant, "left", site);
      for (const { test, consequent } of node.cases) {
        this.pass(test, "right", this.counter.next++, site);
        if (consequent.length > 0) {
          this.wrap(consequent[0], this.branch(consequent[0]) + ";", "");
        }
      }
    }
    const listed = node.type === "SwitchCase" ? node.consequent : /^(Program|BlockStatement|StaticBlock)$/.test(node.type) ? node.body : [];
    listed.forEach((/** @type {any} */ each) => this.statement(each, depth));
    if (node.type === "ReturnStatement" && this.isEntry && depth === 1) {
      this.pass(node.argument, "result", this.lineOf(node.loc.start));
    }
    if (node.test && node.type !== "SwitchCase" && /^(Identifier|MemberExpression|BinaryExpression)$/.test(node.test.type) && !COMPARISONS.has(node.test.operator)) {
      this.pass(node.test, "truth", this.counter.next++);
    }
  }

  /** @param {any} node */
  planOperator(node) {
    const { type, operator, left, right } = node;
    if (type === "ConditionalExpression" || type === "LogicalExpression") {
      for (const arm of right ? [right] : [node.consequent, node.alternate]) {
        this.wrap(arm, `(${this.branch(arm, false)},`, ")");
      }
    } else if (type === "BinaryExpression" && COMPARISONS.has(operator) && left.operator !== "typeof") {
      const site = this.counter.next++;
      this.pass(left, "left", site);
      this.pass(right, "right", site, site);
    } else if (operator === "%" || operator === "%=") {
      this.pass(right, "modulus", this.counter.next++);
    } else if (/^(\*\*|<<)=?$/.test(operator) && right.type !== "Literal") {
      this.pass(right, "power");
    } else if (type === "SpreadElement") {
      this.pass(node.argument, "whole");
    }
  }

  /** Charges for the engine's own loops, and notes what is searched for. @param {any} node @param {boolean} isInChain which a probe would cut */
  planCall({ callee, arguments: [first] }, isInChain) {
    const method = callee.type === "MemberExpression" && !callee.computed ? callee.property.name : "";
    if (/Array$/.test(callee.name) || callee.object?.name === "Buffer" && /^alloc/.test(method)) {
      this.pass(first, "bulk", MAX_ARRAY, 1);
    } else if (FILLERS.has(method)) {
      this.pass(first, "bulk", MAX_STRING, 0.25);
    } else if (method === "from" && first?.type === "ObjectExpression") {
      this.pass(first.properties.find((/** @type {any} */ each) => each.key?.name === "length" && !each.shorthand)?.value, "bulk", MAX_ARRAY, 4);
    }
    if (isInChain || callee.object?.type === "Super") {
      return;
    }
    if (PASSES.has(method)) {
      this.pass(callee.object, "whole");
    }
    if (SEARCHES.has(method) && first) {
      const site = this.counter.next++;
      this.pass(callee.object, "left", site);
      this.pass(first, "member", site);
    }
  }

  /** @param {any} node @param {{depth: number, isInChain: boolean}} around */
  plan(node, { depth, isInChain }) {
    if (isFunction(node)) {
      this.planFunction(node, depth++);
    } else if (node.type === "CallExpression" || node.type === "NewExpression") {
      this.planCall(node, isInChain || node.type === "NewExpression");
    } else {
      this.planControl(node, depth);
      this.planOperator(node);
    }
    for (const child of childrenOf(node)) {
      this.plan(child, { depth, isInChain: node.type === "ChainExpression" || isInChain && (child === node.callee || child === node.object) });
    }
  }

  /** Gives a changed line a branch: before each statement that starts on it, or else before the innermost that holds it. @param {number} line */
  mark(line) {
    const starting = this.markable.filter(({ node }) => this.lineOf(node.loc.start) === line);
    const holding = this.markable.filter(({ node }) => this.lineOf(node.loc.start) < line && line <= this.lineOf(node.loc.end));
    for (const { mark } of starting.length > 0 ? starting : holding.sort((a, b) => a.node.start - b.node.start).slice(-1)) {
      this.marks[this.counter.next] = line;
      mark(`__pm.branch(${this.counter.next++})`);
    }
  }

  /** @param {any} node */
  emit(node) {
    const wraps = this.wraps.get(node) ?? [];
    wraps.forEach(([text]) => this.insertions.push({ at: node.start, text }));
    const opening = this.openings.get(node);
    if (opening) {
      const directive = node.body.filter((/** @type {any} */ each) => each.directive).pop();
      this.insertions.push({ at: directive?.end ?? node.start + 1, text: ";" + opening });
    }
    childrenOf(node).forEach((child) => this.emit(child));
    wraps.reverse().forEach(([, text]) => this.insertions.push({ at: node.end, text }));
  }
}

module.exports = { Instrumenter, childrenOf };
