// Writes what a call gave, or left in its arguments, as inert data.
"use strict";

const { types } = require("node:util");
const realm = require("./realm.js");
const { classesOf, nameOf } = require("./failures.js");
const { Bytes, CODE, TOO_LARGE } = require("./wire.js");

/** @typedef {InstanceType<typeof import("./wire.js").Writer>} Writer */

// A little under those of core/value, which also counts what is around a value.
const MAX_ITEMS = 240_000;
const MAX_DEPTH = 980;
const MAX_YIELDED = 1000;

const PLAIN = realm.Object.prototype;
const { includes } = Array.prototype;
const sourceOf = Function.prototype.toString;
const typedName = /** @type {Function} */ (Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Bytes.prototype), Symbol.toStringTag)?.get);

/** What an iterator yielded. */
class Yielded {
  /** The one that is being read, whose items still count if it throws. @type {Yielded | undefined} */
  static unfinished;
  /** Whether any was read in this call, which uses it up. */
  static isAnyRead = false;

  constructor() {
    Yielded.unfinished = this;
    Yielded.isAnyRead = true;
    /** @type {unknown[]} */
    this.items = [];
    this.isCut = false;
  }

  /** Reports whether more is wanted. @param {IteratorResult<unknown>} step */
  take(step) {
    this.isCut = !step.done && this.items.push(step.value) >= MAX_YIELDED;
    Yielded.unfinished = step.done || this.isCut ? undefined : this;
    return Yielded.unfinished !== undefined;
  }
}

/** @param {any} value @param {symbol} protocol */
function isIterator(value, protocol) {
  return typeof value.next === "function" && typeof value[protocol] === "function";
}

/** A port's arrays stand for lists, which have neither holes nor fields. */
const options = { isPort: false };

let itemsLeft = 0;

/** @param {number} count */
function counted(count) {
  if ((itemsLeft -= count) < 0) {
    throw TOO_LARGE;
  }
  return count;
}

/** @param {Writer} out @param {any} value @param {number} depth */
function write(out, value, depth) {
  switch (typeof value) {
    case "number":
      return out.float(value);
    case "string":
      return out.str(value);
    case "boolean":
      return out.code(value ? CODE.true : CODE.false);
    case "bigint":
      return out.bigint(value);
    case "undefined":
      return writeObject(out, "undefined", [], depth);
    case "symbol":
      return writeObject(out, "Symbol", [value.description ?? ""], depth);
    case "function":
      return writeOpaque(out, "Function");
    default:
  }
  if (value === null) {
    return out.code(CODE.none);
  }
  if (depth > MAX_DEPTH) {
    throw TOO_LARGE;
  }
  if (Array.isArray(value)) {
    return writeArray(out, value, depth);
  }
  const prototype = Object.getPrototypeOf(value);
  if (isIterator(value, Symbol.iterator)) {
    const yielded = new Yielded();
    while (yielded.take(value.next()));
    return writeInstance(out, yielded, depth);
  }
  return prototype === PLAIN || prototype === null ? writeFields(out, value, Object.keys(value), depth) : writeInstance(out, value, depth);
}

/** @param {Writer} out @param {unknown[]} array @param {number} depth */
function writeArray(out, array, depth) {
  const count = counted(array.length);
  // Listing keys is slow, and most arrays show in two quicker ways that they have only items.
  const isPlain = options.isPort || Object.values(array).length === count && !includes.call(array, undefined);
  const fields = isPlain ? [] : Object.keys(array).filter((key) => key !== String(Number(key) >>> 0) || Number(key) >= count);
  if (fields.length > 0) {
    out.tagged("object", "assigned", 2);
  }
  out.header(CODE.list, count);
  for (let i = 0; i < count; i++) {
    isPlain || i in array ? write(out, array[i], depth + 1) : writeObject(out, "hole", [], depth);
  }
  if (fields.length > 0) {
    writeAssigned(out, array, fields, depth);
  }
}

/** They are a record, so a candidate's may have more. @param {Writer} out @param {object} object @param {string[]} keys @param {number} depth */
function writeAssigned(out, object, keys, depth) {
  counted(8);
  out.tagged("record", "fields", 3);
  writeFields(out, object, keys, depth + 2);
  out.header(CODE.tuple, 0);
  out.header(CODE.tuple, 0);
}

/** @param {Writer} out @param {number} code @param {ArrayLike<unknown>} items @param {number} depth */
function writeItems(out, code, items, depth) {
  const count = counted(items.length);
  out.header(code, count);
  for (let i = 0; i < count; i++) {
    write(out, items[i], depth + 1);
  }
}

/** @param {Writer} out @param {any} object @param {string[]} keys @param {number} depth @param {string} [unread] a field that stands for what cannot be read */
function writeFields(out, object, keys, depth, unread) {
  counted(2 * keys.length + 2);
  out.code(CODE.dict);
  for (const key of keys) {
    out.str(key);
    write(out, object[key], depth + 1);
  }
  if (unread) {
    out.str(unread);
    writeOpaque(out, "private state");
  }
  out.code(CODE.end);
}

/** @param {Writer} out @param {string} name @param {unknown[]} parts @param {number} depth */
function writeObject(out, name, parts, depth) {
  out.tagged("object", name, counted(parts.length + 2) - 2);
  parts.forEach((part) => write(out, part, depth + 1));
}

/** @param {Writer} out @param {string} name */
function writeOpaque(out, name) {
  counted(2);
  out.tagged("opaque", name, 0);
}

/** @param {Writer} out @param {any} value @param {number} depth */
function writeInstance(out, value, depth) {
  if (types.isMap(value)) {
    counted(3);
    out.tagged("object", "Map", 1);
    out.code(CODE.dict);
    Map.prototype.forEach.call(value, (item, key) => {
      counted(2);
      write(out, key, depth + 2);
      write(out, item, depth + 2);
    });
    out.code(CODE.end);
  } else if (types.isSet(value)) {
    writeItems(out, CODE.set, [...Set.prototype.values.call(value)], depth);
  } else if (types.isUint8Array(value)) {
    out.blob(value);
  } else if (value instanceof Yielded) {
    counted(4);
    out.tagged("iterator", "", 2);
    writeItems(out, CODE.list, value.items, depth + 1);
    out.data(value.isCut);
  } else if (types.isNativeError(value)) {
    const classes = classesOf(value);
    out.tagged("object", "assigned", 2);
    out.tagged("failure", String(value.message), counted(classes.length + 2) - 2);
    classes.forEach((name) => out.str(name));
    writeAssigned(out, value, Object.keys(value).filter((key) => !["name", "message", "stack"].includes(key)), depth);
  } else {
    const standard = standardParts(value);
    standard ? writeObject(out, standard[0], standard.slice(1), depth) : writeRecord(out, value, depth);
  }
}

/** Returns the name and the parts of a standard class's instance. @param {any} value @returns {[string, ...unknown[]] | undefined} */
function standardParts(value) {
  if (types.isDate(value)) {
    return ["Date", Date.prototype.getTime.call(value)];
  } else if (types.isRegExp(value)) {
    return ["RegExp", value.source, value.flags];
  } else if (types.isTypedArray(value)) {
    return [typedName.call(value), value.length > MAX_ITEMS ? counted(value.length) : Array.prototype.slice.call(value)];
  } else if (types.isAnyArrayBuffer(value)) {
    return ["ArrayBuffer", new Bytes(value)];
  } else if (types.isBoxedPrimitive(value)) {
    return ["Object", value.valueOf()];
  } else if (value instanceof realm.URL || value instanceof realm.URLSearchParams) {
    return [value instanceof realm.URL ? "URL" : "URLSearchParams", String(value)];
  }
  return undefined;
}

/** @type {WeakMap<object, {name: string, isNative: boolean, hasSecrets: boolean, getters: string[]}>} */
const classes = new WeakMap();

/** @param {object} prototype */
function describeClass(prototype) {
  const found = { name: "", isNative: false, hasSecrets: false, getters: /** @type {string[]} */ ([]) };
  for (let at = prototype; at !== null && Object.getPrototypeOf(at) !== null; at = Object.getPrototypeOf(at)) {
    const members = Object.getOwnPropertyDescriptors(at);
    const maker = Object.hasOwn(members, "constructor") ? /** @type {any} */ (members).constructor.value : undefined;
    const source = typeof maker === "function" ? sourceOf.call(maker) : "";
    found.name ||= source && nameOf(at);
    found.isNative ||= source.endsWith("{ [native code] }");
    found.hasSecrets ||= /\.#[\p{ID_Start}_$]|__private(Get|Add)|__classPrivateField/u.test(source);
    found.getters.push(...Object.keys(members).filter((key) => members[key].get));
  }
  classes.set(prototype, found);
  return found;
}

/** An instance is its own fields. Private ones cannot be read, so its getters speak for them, and can only show a difference. */
function writeRecord(/** @type {Writer} */ out, /** @type {any} */ value, /** @type {number} */ depth) {
  const prototype = Object.getPrototypeOf(value);
  const { name, isNative, hasSecrets, getters } = classes.get(prototype) ?? describeClass(prototype);
  const keys = Object.keys(value);
  if (isNative) {
    return writeOpaque(out, name);
  }
  if (name === "") {
    return writeFields(out, value, keys, depth);
  }
  counted(5);
  out.tagged("record", name, 3);
  if (hasSecrets || keys.length === 0 && (getters.length > 0 || Object.getOwnPropertySymbols(value).length > 0)) {
    const shown = Object.create(null);
    for (const key of [...keys, ...getters]) {
      try {
        shown[key] = value[key];
      } catch {
        // a getter may refuse
      }
    }
    writeFields(out, shown, Object.keys(shown), depth + 1, "#");
  } else {
    writeFields(out, value, keys, depth + 1);
  }
  out.header(CODE.tuple, 0);
  out.header(CODE.tuple, 0);
}

/** Replaces all that a writer holds. It throws TOO_LARGE, or what a getter throws. @param {Writer} out @param {unknown} value */
function encodeResult(out, value) {
  out.length = 0;
  itemsLeft = MAX_ITEMS;
  write(out, value, 0);
}

/** @param {Writer} out @param {unknown[]} values */
function encodeArguments(out, values) {
  out.length = 0;
  itemsLeft = MAX_ITEMS;
  writeItems(out, CODE.tuple, values, 0);
}

module.exports = { Yielded, encodeArguments, encodeResult, isIterator, options };
