// Makes the arguments of a call. notation.go writes the same values as source.
"use strict";

const realm = require("./realm.js");
const { CODE } = require("./wire.js");

/** @typedef {InstanceType<typeof import("./wire.js").Reader>} Reader */

const { newArray, newObject } = realm;
const { add } = Set.prototype;
const { set } = Map.prototype;
const TYPED_ARRAYS = new Map(Object.getOwnPropertyNames(realm.global).filter((name) => /\dArray$|ClampedArray$/.test(name)).map((name) => [name, realm.global[name]]));
const bufferFrom = realm.Buffer.from.bind(realm.Buffer);

/** Items that take their places in the array around them. */
class Spread {
  /** @param {unknown[]} items */
  constructor(items) {
    this.items = items;
  }
}

/** In an input an integer is a number, unless it is marked as a bigint. @param {Reader} reader @returns {any} */
function read(reader) {
  const code = reader.code();
  switch (code) {
    case CODE.int:
      return reader.count();
    case CODE.float:
      return reader.float();
    case CODE.str:
      return reader.str();
    case CODE.list:
      return readArray(reader, reader.count());
    case CODE.tuple: {
      const count = reader.count();
      return count >= 3 && reader.skips(CODE.tagged) ? readTagged(reader, count - 3) : readArray(reader, count);
    }
    case CODE.dict:
      return readEntries(reader, -1, newObject(), define);
    case CODE.none:
      return null;
    case CODE.false:
    case CODE.true:
      return code === CODE.true;
    case CODE.long:
      return Number(reader.long());
    case CODE.bytes: {
      const { start, end } = reader.span();
      return new realm.Uint8Array(reader.bytes.subarray(start, end));
    }
    default:
      return readSet(reader, reader.count());
  }
}

/** @param {Reader} reader @param {number} count */
function readArray(reader, count) {
  const items = newArray();
  for (; count > 0; count--) {
    const item = read(reader);
    if (item instanceof Spread) {
      for (let i = 0; i < item.items.length; i++) {
        items[items.length] = item.items[i];
      }
    } else {
      items[items.length] = item;
    }
  }
  return items;
}

/** @param {Reader} reader @param {number} count */
function readSet(reader, count) {
  const items = new realm.Set();
  for (; count > 0; count--) {
    add.call(items, read(reader));
  }
  return items;
}

/** @param {any} object @param {any} key @param {unknown} value */
function define(object, key, value) {
  if (key in object) {
    Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

/**
 * @param {Reader} reader
 * @param {number} count of keys and values, or -1 if a code ends them
 * @param {any} into
 * @param {(into: any, key: unknown, value: unknown) => void} put
 */
function readEntries(reader, count, into, put) {
  for (; count < 0 ? !reader.skips(CODE.end) : count > 0; count -= 2) {
    put(into, read(reader), read(reader));
  }
  return into;
}

/** @param {Reader} reader @param {number} count */
function readTagged(reader, count) {
  const tag = read(reader);
  const text = read(reader);
  switch (tag) {
    case "arguments":
      return readArray(reader, count)[0];
    case "code":
      return readMade(reader, text);
    case "dict":
      return readEntries(reader, count, newObject(), define);
    case "set":
      return readSet(reader, count);
    case "object":
      return undefined;
    case "datetime": {
      const parts = readArray(reader, count);
      const date = new Date(0);
      date.setUTCFullYear(parts[0], parts[1] - 1, parts[2]);
      return new realm.Date(date.setUTCHours(parts[3], parts[4], parts[5], Math.floor(parts[6] / 1000)));
    }
    default:
      throw new Error(`an input of the kind ${tag}`);
  }
}

/** Passes over the start of a tagged value, and returns how many items it has; or returns -1. @param {Reader} reader */
function enterTagged(reader) {
  if (reader.bytes[reader.at] !== CODE.tuple || reader.bytes[reader.at + 5] !== CODE.tagged) {
    return -1;
  }
  reader.code();
  const count = reader.count();
  reader.code();
  read(reader);
  read(reader);
  return count - 3;
}

/** Reads what a maker makes of its one argument. @param {Reader} reader @param {string} maker */
function readMade(reader, maker) {
  const hasKeywords = enterTagged(reader) >= 0;
  reader.at += 5; // the header of the positional arguments
  let made;
  if (maker === "BigInt") {
    made = reader.code() === CODE.int ? BigInt(reader.count()) : reader.long();
  } else if (maker === "Map") {
    made = readEntries(reader, reader.skips(CODE.dict) ? -1 : enterTagged(reader), new realm.Map(), (map, key, value) => set.call(map, key, value));
  } else if (maker === "Set") {
    reader.code();
    made = readSet(reader, reader.count());
  } else if (maker === "...") {
    made = new Spread(read(reader));
  } else {
    made = maker === "Buffer" ? bufferFrom(read(reader)) : new (TYPED_ARRAYS.get(maker))(read(reader));
  }
  if (hasKeywords) {
    read(reader);
  }
  return made;
}

/**
 * Makes a fresh copy of the arguments, from their place in a request or from the text of the whole call.
 * @param {Reader} reader
 * @param {string | {start: number}} call
 * @returns {unknown[]}
 */
function argumentsOf(reader, call) {
  if (typeof call === "string" && !call.includes("(")) {
    return []; // a constant
  } else if (typeof call === "string") {
    return new realm.Function(call.slice(0, call.indexOf("(")), `return ${call}`)(new realm.Function("...all", "return all"));
  }
  reader.at = call.start;
  return read(reader);
}

module.exports = { argumentsOf };
