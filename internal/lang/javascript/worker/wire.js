// The bytes of proofmark's values: see core/value. This file knows nothing of what they mean in JavaScript.
"use strict";

const { Buffer } = require("./realm.js");

const { utf8Slice, utf8Write } = /** @type {any} */ (Buffer.prototype);
const Bytes = Uint8Array;

const CODE = Object.freeze({
  none: 78, false: 70, true: 84, int: 105, long: 108, float: 103, str: 117, bytes: 115,
  list: 91, tuple: 40, set: 60, frozenSet: 62, dict: 123, end: 48, tagged: 46,
});

const SHORT = 24; // a text that is quicker to copy here than in C++
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Thrown for a value that is past a limit, or that holds itself. */
const TOO_LARGE = Symbol("too large");

class Writer {
  constructor() {
    this.bytes = new Bytes(1 << 16);
    this.view = new DataView(this.bytes.buffer);
    this.length = 0;
    this.limit = Infinity;
  }

  /** Returns where some more bytes start. @param {number} count */
  take(count) {
    const start = this.length;
    if (start + count > this.limit) {
      throw TOO_LARGE;
    }
    if (start + count > this.bytes.length) {
      const larger = new Bytes(2 * (start + count));
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    this.length += count;
    return start;
  }

  /** @param {number} code */
  code(code) {
    const at = this.take(1);
    this.bytes[at] = code;
  }

  /** @param {number} code @param {number} count */
  header(code, count) {
    const at = this.take(5);
    this.bytes[at] = code;
    this.view.setInt32(at + 1, count, true);
  }

  /** Sets the count of the header that ends at a place to the bytes since. @param {number} start */
  close(start) {
    this.view.setInt32(start - 4, this.length - start, true);
  }

  /** @param {string} tag @param {string} text @param {number} count of the items that follow */
  tagged(tag, text, count) {
    this.header(CODE.tuple, 3 + count);
    this.code(CODE.tagged);
    this.str(tag);
    this.str(text);
  }

  /** @param {number} number */
  float(number) {
    const at = this.take(9);
    this.bytes[at] = CODE.float;
    this.view.setFloat64(at + 1, number === number ? number : NaN, true);
  }

  /** @param {bigint} number */
  bigint(number) {
    if (-0x80000000n <= number && number <= 0x7fffffffn) {
      return this.header(CODE.int, Number(number));
    }
    const bits = (number < 0n ? -number : number).toString(2);
    const digits = Math.ceil(bits.length / 15);
    this.header(CODE.long, number < 0n ? -digits : digits);
    for (let end = bits.length, at = this.take(2 * digits); end > 0; end -= 15, at += 2) {
      this.view.setUint16(at, Number.parseInt(bits.slice(Math.max(end - 15, 0), end), 2), true);
    }
  }

  /** @param {string} text */
  str(text) {
    this.header(CODE.str, text.length);
    const start = this.take(text.length);
    let copied = 0;
    for (let unit; text.length <= SHORT && copied < text.length && (unit = text.charCodeAt(copied)) < 128; copied++) {
      this.bytes[start + copied] = unit;
    }
    if (copied === text.length) {
      return;
    }
    const limit = this.limit;
    this.limit = Infinity;
    this.take(2 * text.length);
    this.limit = limit;
    this.length = start;
    this.take(LONE_SURROGATE.test(text) ? this.illFormed(text, start) : utf8Write.call(this.bytes, text, start, 3 * text.length));
    this.close(start);
  }

  /** Writes a lone surrogate as three bytes, and returns the size of the text. @param {string} text @param {number} start */
  illFormed(text, start) {
    let at = start;
    text.split(/(\p{Surrogate})/u).forEach((part, i) => {
      const unit = part.charCodeAt(0);
      if (i % 2 === 1) {
        this.bytes.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], at);
        at += 3;
      } else if (part !== "") {
        at += utf8Write.call(this.bytes, part, at, 3 * part.length);
      }
    });
    return at - start;
  }

  /** @param {Uint8Array} bytes */
  blob(bytes) {
    this.header(CODE.bytes, bytes.length);
    const at = this.take(bytes.length);
    this.bytes.set(bytes, at);
  }

  /** Writes the worker's own data, in which whole numbers are integers. @param {any} data */
  data(data) {
    if (data === null || data === undefined) {
      this.code(CODE.none);
    } else if (typeof data === "boolean") {
      this.code(data ? CODE.true : CODE.false);
    } else if (typeof data === "number") {
      Number.isSafeInteger(data) ? this.bigint(BigInt(data)) : this.float(data);
    } else if (typeof data === "bigint") {
      this.bigint(data);
    } else if (typeof data === "string") {
      this.str(data);
    } else if (data instanceof Bytes) {
      this.blob(data);
    } else if (Array.isArray(data)) {
      this.header(CODE.list, data.length);
      data.forEach((item) => this.data(item));
    } else {
      this.code(CODE.dict);
      for (const [key, item] of data instanceof Map ? data : Object.entries(data)) {
        this.str(key);
        this.data(item);
      }
      this.code(CODE.end);
    }
  }

  /** Returns a copy of all that was written. */
  copy() {
    return this.bytes.slice(0, this.length);
  }
}

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = 0;
  }

  code() {
    return this.bytes[this.at++];
  }

  /** Passes over a code, if that comes next. @param {number} code */
  skips(code) {
    return this.bytes[this.at] === code && ++this.at > 0;
  }

  count() {
    return this.view.getInt32((this.at += 4) - 4, true);
  }

  float() {
    return this.view.getFloat64((this.at += 8) - 8, true);
  }

  long() {
    const count = this.count();
    let bits = "";
    for (let left = Math.abs(count); left > 0; left--) {
      bits = this.view.getUint16((this.at += 2) - 2, true).toString(2).padStart(15, "0") + bits;
    }
    return count < 0 ? -BigInt("0b0" + bits) : BigInt("0b0" + bits);
  }

  str() {
    const size = this.count();
    const start = (this.at += size) - size;
    const text = utf8Slice.call(this.bytes, start, this.at);
    return text.length < size && text.includes("\ufffd") ? this.illFormed(start) : text;
  }

  /** Reads a text that may have lone surrogates. @param {number} start */
  illFormed(start) {
    const { bytes } = this;
    let text = "";
    for (let at = start; at < this.at; at++) {
      if (bytes[at] === 0xed && bytes[at + 1] >= 0xa0) {
        text += utf8Slice.call(bytes, start, at) + String.fromCharCode(0xd000 | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f));
        start = at + 3;
      }
    }
    return text + utf8Slice.call(bytes, start, this.at);
  }

  /** Passes over some bytes, and returns where they start and end. */
  span() {
    const size = this.count();
    return { start: this.at, end: (this.at += size) };
  }

  /** Reads a request. Bytes stay in place, as spans. @returns {any} */
  data() {
    const code = this.code();
    switch (code) {
      case CODE.none:
        return null;
      case CODE.false:
      case CODE.true:
        return code === CODE.true;
      case CODE.int:
        return this.count();
      case CODE.long:
        return Number(this.long());
      case CODE.float:
        return this.float();
      case CODE.str:
        return this.str();
      case CODE.bytes:
        return this.span();
      case CODE.tagged:
        return undefined;
      case CODE.dict: {
        const fields = Object.create(null);
        while (!this.skips(CODE.end)) {
          fields[this.data()] = this.data();
        }
        return fields;
      }
      default: {
        const items = [];
        for (let left = this.count(); left > 0; left--) {
          items.push(this.data());
        }
        return items;
      }
    }
  }
}

module.exports = { Bytes, CODE, Reader, TOO_LARGE, Writer };
