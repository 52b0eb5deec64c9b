// Reads sources and runs none of them. One request comes as JSON, and the answer leaves as JSON.
"use strict";

const fs = require("node:fs");
const { outline } = require("./outline.js");

/** Node has a parser of its own, which knows all the syntax that it does. */
function findParser() {
  try {
    return require(String("internal/deps/acorn/acorn/dist/acorn"));
  } catch {
    return undefined;
  }
}

/** @param {any} side */
function outlines(side) {
  const parser = findParser();
  const counter = { next: side.firstSite };
  const found = side.files.map((/** @type {any} */ file, /** @type {number} */ index) => {
    try {
      return file.code ? outline(parser, file, index === 0, counter) : null;
    } catch {
      return null; // it runs without hints
    }
  });
  return { outlines: found, sites: counter.next };
}

const request = JSON.parse(fs.readFileSync(0, "utf8"));
const compiler = request.sides.some((/** @type {any} */ side) => side.typed) ? require("./compiler.js").load(request.compiler) : undefined;
const sides = request.sides.map((/** @type {any} */ side) => ({ ...outlines(side), ...(side.typed && compiler?.read(side)) }));
process.stdout.write(JSON.stringify({ sides, codeCache: compiler?.newCodeCache() }));
