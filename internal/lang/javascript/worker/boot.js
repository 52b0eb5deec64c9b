// Starts a worker. Its other files run in a realm of their own, so code that patches built-ins cannot break them.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

// A context's globals are slow to look up, so each file gets them as parameters.
const BUILT_INS = ["Array", "BigInt", "Map", "Math", "Number", "Object", "Promise", "Reflect", "Set", "String", "Symbol"];

const context = vm.createContext();
const builtIns = vm.runInContext(`[${BUILT_INS}]`, context);

/** The realm of the code under test, as it was before that ran. */
const realm = {
  global: globalThis,
  process,
  newArray: () => [],
  newObject: () => ({}),
  ...{ Buffer, Date, Error, Function, JSON, Map, Object, Promise, Set, URL, URLSearchParams, Uint8Array, setImmediate, setTimeout, clearTimeout },
};

/** @type {Map<string, {exports: object}>} */
const loaded = new Map([["./realm.js", { exports: realm }]]);

/** @param {string} name */
function load(name) {
  if (name.startsWith("node:")) {
    return require(name);
  }
  let module = loaded.get(name);
  if (!module) {
    const filename = path.join(__dirname, name);
    loaded.set(name, (module = { exports: {} }));
    const run = vm.compileFunction(fs.readFileSync(filename, "utf8"), ["require", "module", ...BUILT_INS], { filename, parsingContext: context });
    run(load, module, ...builtIns);
  }
  return module.exports;
}

load("./serve.js");
