// Finds, in a stack trace, the place in the user's own source.
"use strict";

/**
 * One frozen file.
 * @typedef {object} Unit
 * @property {string} name in the snapshot
 * @property {string} path that the code sees
 * @property {"module" | "commonjs" | "json"} format
 * @property {string} code
 * @property {string} map from the code to the source, if they differ
 * @property {boolean} typed
 * @property {boolean} instrumented which keeps lines, and moves columns
 * @property {Record<string, number>} links the position of the unit that each specifier means
 */

/** @type {Map<string, Unit>} */
const units = new Map();

/** Returns the innermost frame in a frozen file, and the code from there to the end of its line. @param {string} stack */
function frameOf(stack) {
  for (const text of stack.split("\n")) {
    const [, path, line, column] = /^\s+at (?:async )?(?:[^/]*\()?(\/.*):(\d+):(\d+)\)?$/.exec(text) ?? /^(\/.*):(\d+)()$/.exec(text) ?? [];
    const unit = units.get(path);
    if (unit) {
      const code = unit.code.split("\n", Number(line)).pop() ?? "";
      return { unit, line: Number(line), column: Number(column), rest: code.slice(Math.max(Number(column) - 1, 0)) };
    }
  }
  return undefined;
}

/** Returns a name, a line, and a column in UTF-16 units that is 0 if unknown. @param {string} stack */
function placeOf(stack) {
  const frame = frameOf(stack);
  if (!frame) {
    return null;
  }
  const { unit, line } = frame;
  const column = unit.instrumented ? 0 : frame.column;
  if (unit.map === "") {
    return [unit.name, line, column];
  }
  const { SourceMap } = require("node:module");
  const entry = /** @type {any} */ (new SourceMap(require("./realm.js").JSON.parse(unit.map)).findEntry(line - 1, column ? column - 1 : 1 << 20));
  return entry.originalLine === undefined ? null : [unit.name, entry.originalLine + 1, column && entry.originalColumn + 1];
}

module.exports = { frameOf, placeOf, units };
