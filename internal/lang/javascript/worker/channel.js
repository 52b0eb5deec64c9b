// Messages to and from proofmark: four bytes of length, then a value.
"use strict";

const fs = require("node:fs");
const { process } = require("./realm.js");
const { Bytes, CODE, Reader, Writer } = require("./wire.js");

const { readSync, writeSync } = fs;
const exit = /** @type {any} */ (process).reallyExit.bind(process);

const MORE = 0;
const DONE = 1;
const HEADER_BYTES = 19; // the length, and the start of (state, [records])

/** The records that are not sent yet. */
const outbox = new Writer();
outbox.take(HEADER_BYTES);
let unsent = 0;

/** @param {number} size */
function readExactly(size) {
  const bytes = new Bytes(size);
  for (let at = 0; at < size; ) {
    at += readSync(0, bytes, at, size - at, null) || exit(0);
  }
  return bytes;
}

function receive() {
  return new Reader(readExactly(new Reader(readExactly(4)).count()));
}

/** Returns where to write one more record. */
function record() {
  unsent++;
  return outbox;
}

/** Sends the records so far, and returns their size. @param {number} state */
function send(state) {
  const size = outbox.length;
  outbox.length = 4;
  outbox.header(CODE.tuple, 2);
  outbox.header(CODE.int, state);
  outbox.header(CODE.list, unsent);
  outbox.view.setInt32(0, size - 4, true);
  for (let at = 0; at < size; ) {
    at += writeSync(1, outbox.bytes, at, size - at);
  }
  unsent = 0;
  return size;
}

/** Drops the records so far. */
function discard() {
  outbox.length = HEADER_BYTES;
  unsent = 0;
}

/** Ends the process, and has proofmark say why. @param {string} how */
function die(how) {
  writeSync(2, `\nproofmark: ${how.replace(/\s+/g, " ")}\n`);
  exit(1);
}

/** Node cannot move a descriptor, so each way to the standard streams is led to the null device instead. */
function hideStreams() {
  const nothing = fs.openSync("/dev/null", "r+");
  const isStandard = (/** @type {unknown} */ file) => file === 0 || file === 1 || file === 2;
  const isDevice = (/** @type {unknown} */ file) => typeof file === "string" && /^\/dev\/(std(in|out|err)|fd\/[012])$/.test(file);
  for (const name of ["read", "readv", "readFile", "write", "writev", "writeFile", "appendFile", "open", "close"].flatMap((name) => [name, name + "Sync"])) {
    const real = Reflect.get(fs, name);
    const divert = (/** @type {unknown} */ file) =>
      isDevice(file) ? "/dev/null" : !isStandard(file) ? file : name.startsWith("close") ? fs.openSync("/dev/null", "r") : nothing;
    Reflect.set(fs, name, new Proxy(real, { apply: (_, self, [file, ...rest]) => Reflect.apply(real, self, [divert(file), ...rest]) }));
  }
  ["stdin", "stdout", "stderr"].forEach((name, fd) => {
    /** @type {object | undefined} */
    let stream;
    const make = () => {
      const { Readable, Writable } = require("node:stream");
      return Object.assign(fd === 0 ? Readable.from([]) : new Writable({ decodeStrings: false, write: (_chunk, _encoding, done) => done() }), { fd });
    };
    Object.defineProperty(process, name, { configurable: true, enumerable: true, get: () => (stream ??= make()) });
  });
}

module.exports = { DONE, MORE, die, discard, hideStreams, outbox, receive, record, send };
