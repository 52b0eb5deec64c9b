// Describes what a call threw.
"use strict";

const realm = require("./realm.js");
const { frameOf, placeOf } = require("./places.js");

const MAX_MESSAGE = 500;
const MAX_CAUSES = 4;
const DENIALS = new Set(["EPERM", "EACCES", "EROFS", "ENOSYS", "ENETUNREACH", "EAI_AGAIN", "ENOTFOUND", "EAFNOSUPPORT"]);
const NOT_FOUND = new Set(["MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND"]);
const ENGINE_ERRORS = ["TypeError", "RangeError", "ReferenceError", "SyntaxError", "URIError"];

const BUILT_IN = new Map([...ENGINE_ERRORS, "Error", "EvalError", "AggregateError", "Object", "Array"].map((name) => [realm.global[name].prototype, "builtins." + name]));

/** @param {object} prototype */
function nameOf(prototype) {
  const maker = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return typeof maker === "function" && typeof maker.name === "string" ? maker.name : "";
}

/** Returns a value's own class and then its bases. @param {unknown} thrown @returns {string[]} */
function classesOf(thrown) {
  if (Object(thrown) !== thrown) {
    return ["builtins." + (thrown === null ? "null" : typeof thrown)];
  }
  const classes = [];
  for (let at = Object.getPrototypeOf(thrown); at !== null && at !== realm.Object.prototype && classes.length < 50; at = Object.getPrototypeOf(at)) {
    const name = BUILT_IN.get(at) ?? nameOf(at);
    // Node's own errors have a hidden class that passes for the built-in one.
    if (name !== "" && !(at.constructor?.prototype !== at && ENGINE_ERRORS.includes(name))) {
      classes.push(ENGINE_ERRORS.includes(name) ? name + " (not the built-in one)" : name);
    }
  }
  return classes.length > 0 ? classes : ["builtins.Object"];
}

/** Reads a property that may be a getter of the code's. @param {any} thrown @param {string} name */
function textOf(thrown, name) {
  try {
    const text = thrown[name];
    return typeof text === "string" ? text : "";
  } catch {
    return "";
  }
}

/** @param {unknown} thrown */
function messageOf(thrown) {
  const message = Object(thrown) === thrown ? textOf(thrown, "message") : String(thrown);
  return message.length > MAX_MESSAGE ? message.slice(0, MAX_MESSAGE) + "..." : message;
}

/** @param {unknown} thrown */
function summary(thrown) {
  return `${classesOf(thrown)[0].replace("builtins.", "")}: ${messageOf(thrown)}`;
}

/** Names the limit of the engine's that an error stands for, if any. @param {unknown} thrown */
function limitOf(thrown) {
  const message = textOf(thrown, "message");
  if (message.endsWith("Maximum call stack size exceeded")) {
    return "stack";
  }
  return /^(Invalid string length|Array buffer allocation failed|Maximum BigInt size exceeded|(Map|Set) maximum size exceeded)/.test(message) ? "memory" : "";
}

/** Says what stood in the way, if it was the sandbox or a missing module. @param {any} thrown */
function obstacleOf(thrown) {
  for (let cause = thrown, left = MAX_CAUSES; Object(cause) === cause && left > 0; cause = Object.getOwnPropertyDescriptor(cause, "cause")?.value, left--) {
    const code = textOf(cause, "code");
    if (NOT_FOUND.has(code)) {
      return { missing: /'(.*?)'/.exec(textOf(cause, "message"))?.[1] ?? "a module" };
    } else if (DENIALS.has(code) && textOf(cause, "syscall") !== "" || code === "ERR_DLOPEN_FAILED" || code === "ERR_SYSTEM_ERROR") {
      return { denied: messageOf(cause) };
    } else if (code === "ENOENT" && textOf(cause, "syscall") !== "") {
      return textOf(cause, "syscall").startsWith("spawn") ? { denied: messageOf(cause) } : { absent: textOf(cause, "path") };
    }
  }
  return undefined;
}

/** The engine's errors are made where an operation fails, and the code's own where it names their class. @param {unknown} thrown @param {string} name */
function isDeliberate(thrown, name) {
  if (!ENGINE_ERRORS.includes(name.replace("builtins.", ""))) {
    return true;
  }
  const frame = frameOf(textOf(thrown, "stack"));
  return frame !== undefined && /^(new )?\w*Error\b/.test(frame.rest);
}

/** @param {unknown} thrown @param {{inDetail: boolean, wantsIntent?: boolean}} wanted */
function describe(thrown, { inDetail, wantsIntent }) {
  const isOverflow = limitOf(thrown) === "stack";
  // Recursion without end must not pass for a RangeError that was meant, nor for a port's refusal.
  const classes = isOverflow ? ["engine.RangeError", "_wrong channel"] : classesOf(thrown);
  /** @type {Record<string, unknown>} */
  const details = { classes, ...obstacleOf(thrown) };
  if (wantsIntent) {
    details.deliberate = !isOverflow && isDeliberate(thrown, classes[0]);
  }
  if (inDetail) {
    details.message = messageOf(thrown);
    details.at = placeOf(textOf(thrown, "stack"));
  }
  return details;
}

module.exports = { classesOf, describe, limitOf, nameOf, summary };
