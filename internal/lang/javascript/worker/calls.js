// Runs a batch of calls within their limits, and records the outcome of each.
"use strict";

const { process } = require("./realm.js");
const channel = require("./channel.js");
const failures = require("./failures.js");
const { argumentsOf } = require("./inputs.js");
const { keep } = require("./keeping.js");
const meter = require("./meter.js");
const { Yielded, encodeArguments, encodeResult, isIterator } = require("./results.js");
const timers = require("./timers.js");
const waiting = require("./waiting.js");
const { CODE, TOO_LARGE, Writer } = require("./wire.js");

/** @typedef {InstanceType<typeof import("./wire.js").Reader>} Reader */
/** @typedef {import("./exported.js").Offer} Offer */

const [RETURNED, RAISED, OVERRAN, UNSTATED] = [0, 1, 2, 6];

/** Fuel is counted in branches, and V8 runs about this many in the time that the search allows for a step. */
const FUEL_A_STEP = 4;
// What the worker's own machinery costs, in steps, so that the search can pace itself without a clock.
const AWAIT_STEPS = 300;
const THROW_STEPS = 200;

const FRAME_BYTES = 256 << 10;
const BATCH_BYTES = 4 << 20;
const BATCH_SECONDS = 0.25;
const MAX_LINGERING_SECONDS = 1; // for a throw that comes after the answer
const BEAT_SECONDS = 0.02;

const { fuel, hints } = meter;
const { uptime } = process;
const [result, before, after] = [new Writer(), new Writer(), new Writer()];

/** @param {InstanceType<typeof Writer>} first @param {InstanceType<typeof Writer>} second */
function areSame(first, second) {
  let at = first.length === second.length ? first.length : -1;
  while (at > 0 && first.bytes[at - 1] === second.bytes[at - 1]) {
    at--;
  }
  return at === 0;
}

class Batch {
  /** @param {any} request @param {Reader} reader @param {Offer} offer @param {any} program the request that loaded it */
  constructor(request, reader, offer, program) {
    this.request = request;
    this.reader = reader;
    this.offer = offer;
    this.program = program;
    this.isWatched = request.watch ?? (request.op !== "locate" && !program.options?.ignore_mutation);
    this.wanted = { inDetail: request.in_detail, wantsIntent: program.wants_intent };
    this.kind = RETURNED;
    /** @type {Record<string, unknown> | null} */
    this.details = null;
    /** @type {unknown} */
    this.value = undefined;
    this.extraSteps = 0;
    result.limit = request.bytes;
    before.limit = after.limit = BATCH_BYTES;
  }

  /** @param {unknown} value */
  returned(value) {
    this.value = value;
    try {
      encodeResult(result, value);
    } catch (thrown) {
      this.threw(failures.limitOf(thrown) === "stack" ? TOO_LARGE : thrown);
    }
  }

  /** @param {unknown} thrown */
  threw(thrown) {
    const limit = thrown === TOO_LARGE ? "size" : fuel[0] < 0 ? "steps" : failures.limitOf(thrown);
    // Where a reference meets a limit of the engine's it has no answer, and a candidate is free.
    if (limit !== "" && (this.program.is_spec || limit === "size" || limit === "steps")) {
      return this.overran(limit);
    }
    try {
      encodeResult(result, Yielded.unfinished?.items.length ? Yielded.unfinished.items : null);
    } catch {
      return this.overran("size");
    }
    this.kind = RAISED;
    this.details = failures.describe(thrown, this.wanted);
    this.extraSteps += THROW_STEPS;
  }

  /** @param {string} limit */
  overran(limit) {
    encodeResult(result, null);
    this.kind = OVERRAN;
    this.details = { limit };
  }

  /** Makes a call, and returns what is still to be waited for. @param {unknown[]} values */
  begin(values) {
    try {
      const value = Reflect.apply(this.offer.run, this.offer.self, values);
      if (typeof value === "object" && value !== null && (typeof value.then === "function" || isIterator(value, Symbol.asyncIterator))) {
        return value;
      }
      this.returned(value);
    } catch (thrown) {
      this.threw(thrown);
    }
    return undefined;
  }

  /** @param {any} pending @param {unknown[] | undefined} watched */
  async finish(pending, watched) {
    const look = (/** @type {unknown} */ value) => {
      this.returned(value);
      this.compareArguments(watched);
    };
    try {
      if ((await waiting.settled(typeof pending.then === "function" ? pending : drain(pending), look)) === waiting.NEVER) {
        this.overran("time");
      }
    } catch (thrown) {
      this.threw(thrown);
      this.compareArguments(watched);
    }
  }

  /** @param {unknown[] | undefined} values */
  compareArguments(values) {
    if (values === undefined || this.kind === OVERRAN) {
      return;
    }
    try {
      encodeArguments(after, values);
    } catch {
      return this.overran("size");
    }
    if (!areSame(before, after)) {
      this.details = { ...this.details, before: before.copy(), after: after.copy() };
    }
  }

  /** Adds the outcome to the reply. @param {boolean} isTraced */
  record(isTraced) {
    const { steps, op } = this.request;
    if (fuel[0] < 0) {
      this.overran("steps");
    }
    let { details } = this;
    if (hints.reached.length + hints.ran.length > 0) {
      details = { ...details, reached: hints.reached, ran: hints.ran };
      if (this.kind === OVERRAN) {
        meter.forgetReached();
      }
      Object.assign(hints, { reached: [], ran: [] });
    }
    if (isTraced) {
      details = { ...details, trace: meter.stopTracing() };
    }
    if (op === "locate" && this.kind === RETURNED && hints.returned > 0) {
      details = { ...details, at: [this.program.units[0].name, hints.returned] };
    }
    const out = channel.record();
    out.header(CODE.tuple, 4);
    out.header(CODE.int, this.kind);
    out.header(CODE.int, Math.min(steps - Math.max(fuel[0], 0) / FUEL_A_STEP + this.extraSteps, 2 ** 30));
    out.blob(result.bytes.subarray(0, result.length));
    out.data(details);
  }

  /** Stops early after an overrun, so that proofmark can think again about the calls that remain. */
  async run() {
    const { calls, steps, one_by_one: isOneByOne, in_detail: isInDetail } = this.request;
    const traced = new Set(this.request.traced);
    const isConfirming = isInDetail && !this.program.is_spec && !this.program.sites;
    const patience = isConfirming && calls.length === 1 ? Math.min(MAX_LINGERING_SECONDS, this.request.seconds / 2) * 1000 : 0;
    const began = uptime();
    for (let index = 0, sent = 0, beat = began; index < calls.length; index++) {
      const values = argumentsOf(this.reader, calls[index]);
      const isWatched = this.isWatched && Array.prototype.some.call(values, (value) => typeof value === "object");
      if (isWatched) {
        encodeArguments(before, values);
      }
      if (traced.has(index)) {
        meter.startTracing();
      }
      this.kind = RETURNED;
      this.details = null;
      Yielded.unfinished = undefined;
      Yielded.isAnyRead = false;
      this.extraSteps = hints.returned = 0;
      timers.begin(!isConfirming);
      waiting.state.isStirred = false;
      fuel[0] = steps * FUEL_A_STEP;
      const pending = this.begin(values);
      const isStirred = pending !== undefined || waiting.state.isStirred;
      if (pending !== undefined) {
        await this.finish(pending, isWatched ? values : undefined);
      } else if (isWatched) {
        this.compareArguments(values);
      }
      if (isStirred) {
        this.extraSteps += AWAIT_STEPS;
        await waiting.aftermath(this.kind === OVERRAN ? 0 : patience);
      }
      this.record(traced.has(index));
      if (this.request.keep) {
        keep(this.kind === RETURNED && !Yielded.isAnyRead ? this.value : undefined, result);
      }
      if (this.kind === OVERRAN) {
        break;
      }
      const now = uptime();
      if (isOneByOne || now - beat > BEAT_SECONDS || channel.outbox.length > FRAME_BYTES) {
        beat = now;
        if ((sent += channel.send(channel.MORE)) > BATCH_BYTES || now - began > BATCH_SECONDS) {
          break;
        }
      }
    }
    timers.begin(false);
    fuel[0] = meter.UNLIMITED;
  }
}

/** @param {AsyncIterator<unknown>} iterator */
async function drain(iterator) {
  const yielded = new Yielded();
  while (yielded.take(await iterator.next()));
  return yielded;
}

/** Answers for a spec that is only declared types. @param {any} request */
function sayNothing(request) {
  encodeResult(result, null);
  request.calls.forEach(() => channel.record().data([UNSTATED, 0, result.copy(), null]));
}

module.exports = { Batch, FUEL_A_STEP, sayNothing };
