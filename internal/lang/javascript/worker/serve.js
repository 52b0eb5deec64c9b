// Runs one side of a check. It is told what to call, and never what to expect.
"use strict";

const realm = require("./realm.js");
const { Batch, FUEL_A_STEP, sayNothing } = require("./calls.js");
const channel = require("./channel.js");
const { match, offersOf, othersOf } = require("./exported.js");
const failures = require("./failures.js");
const { recall } = require("./keeping.js");
const meter = require("./meter.js");
const { Loader } = require("./modules.js");
const results = require("./results.js");
const waiting = require("./waiting.js");

const RELOAD_STEPS = 500_000;

/** The request that loaded the program. @type {any} */
let program;
/** @type {Map<string, import("./exported.js").Offer>} */
let functions = new Map();
/** @type {Record<string, () => unknown>} */
let scope = {};

/** @param {string} name @param {unknown} value */
const provide = (name, value) => Object.defineProperty(realm.global, name, { value });

/** @param {any} request */
function prepare(request) {
  program = request;
  results.options.isPort = Boolean(program.is_port);
  provide("__proofmarkScope", (/** @type {typeof scope} */ names) => (scope = names));
  if (program.sites > 0) {
    provide("__pm", meter.probes);
    // Formatting is most of what printing costs.
    ["log", "info", "debug", "warn", "error"].forEach((name) => (realm.global.console[name] = () => {}));
  }
}

async function load() {
  if (program.units.length === 0) {
    return { functions: {} };
  }
  meter.reset(program.sites, program.last_line);
  let offers, others;
  try {
    const box = await waiting.settled(new Loader(program.units).start());
    if (box === waiting.NEVER) {
      throw new realm.Error("its top level awaits a promise that never settles");
    }
    await waiting.aftermath(0);
    const { exported } = /** @type {any} */ (box.value);
    offers = offersOf(exported, scope, program.whole_scope);
    others = othersOf(program.wants_others ? exported : undefined);
  } catch (thrown) {
    return { error: failures.describe(thrown, { inDetail: true }) };
  }
  const unnamed = (/** @type {{name: string}} */ { name }) => name || program.unnamed;
  functions = match(offers, program.functions ?? [...offers.map(unnamed), "default"], program.is_spec ? program.unnamed : program.main);
  for (const name of program.is_spec ? others.constants.map(unnamed) : (program.constants ?? [])) {
    const constant = match(others.constants, [name], "").get(name);
    constant ? functions.set(name, constant) : functions.delete(name);
  }
  const mapped = (/** @type {(offer: import("./exported.js").Offer) => unknown} */ pick) => new Map([...functions].map(([name, offer]) => [name, pick(offer)]));
  return {
    functions: mapped(({ name, key }) => program.lines[name] ?? program.lines[key] ?? 0),
    branches: mapped(({ name, key }) => program.branches[name] ?? program.branches[key] ?? []),
    spellings: mapped(({ name }) => name),
    offers: offers.map((offer) => [unnamed(offer), offer.key]),
    constants: others.constants.map(unnamed),
    uncalled: others.uncalled,
  };
}

/** @param {InstanceType<typeof import("./wire.js").Reader>} reader */
async function answer(reader) {
  const request = reader.data();
  switch (request.op) {
    case "load": {
      prepare(request);
      const loaded = await load();
      return channel.record().data(loaded);
    }
    case "reload": {
      meter.fuel[0] = RELOAD_STEPS * FUEL_A_STEP;
      const loaded = await load();
      meter.fuel[0] = meter.UNLIMITED;
      return channel.record().data(loaded);
    }
    case "recall":
      return channel.record().data(recall());
    case "call":
    case "consult":
    case "expect":
    case "locate": {
      const offer = functions.get(request.function);
      if (program.units.length === 0) {
        return sayNothing(request);
      } else if (!offer) {
        throw new Error(`no function ${request.function}`);
      }
      return new Batch(request, reader, offer, program).run();
    }
    default:
      throw new Error(`no operation ${request.op}`);
  }
}

async function serve() {
  channel.hideStreams();
  waiting.install();
  realm.process.argv.length = 1;
  for (;;) {
    channel.send(channel.DONE);
    try {
      await answer(channel.receive());
    } catch (thrown) {
      channel.discard();
      channel.record().data({ broken: failures.summary(thrown) });
    }
  }
}

serve();
