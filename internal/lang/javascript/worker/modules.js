// Loads the frozen files. Node itself loads only its own modules and installed packages.
"use strict";

const Module = require("node:module");
const paths = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const vm = require("node:vm");
const realm = require("./realm.js");
const { units: unitsByPath } = require("./places.js");

/** @typedef {import("./places.js").Unit} Unit */
/** @typedef {InstanceType<typeof vm.Module>} ESModule */

const parseJSON = realm.JSON.parse;
const { createRequire } = Module;
const WRAPPER = ["exports", "require", "module", "__filename", "__dirname"];

/** @param {string} specifier */
function notFound(specifier) {
  return Object.assign(new realm.Error(`Cannot find module '${specifier}'`), { code: "MODULE_NOT_FOUND" });
}

/** A static import fails before its file runs, so its place is added to the stack. @param {any} error @param {Unit} from @param {string} specifier */
function placed(error, from, specifier) {
  const line = from.code.split("\n").findIndex((text) => text.includes(`"${specifier}"`) || text.includes(`'${specifier}'`)) + 1;
  if (line > 0 && typeof error?.stack === "string") {
    Reflect.set(error, "stack", `${error.stack}\n    at ${from.path}:${line}:1`);
  }
  return error;
}

/** @param {Record<string, unknown>} members */
async function synthetic(members) {
  const names = Object.keys(members);
  const module = new vm.SyntheticModule(names, () => names.forEach((name) => module.setExport(name, members[name])));
  await module.link(() => module);
  await module.evaluate();
  return module;
}

/** Returns what an import sees of CommonJS exports. @param {any} exported @param {boolean} honoursMark as TypeScript does */
function membersOf(exported, honoursMark) {
  const members = Object.create(null);
  for (const name of Object(exported) === exported ? Object.keys(exported) : []) {
    members[name] = exported[name];
  }
  if (!(honoursMark && exported?.__esModule)) {
    members.default = exported;
  }
  return members;
}

/** One life of a program's modules. */
class Loader {
  /** @param {Unit[]} units */
  constructor(units) {
    this.units = units;
    /** @type {Map<Unit, any>} */
    this.required = new Map();
    /** @type {Map<Unit, ESModule>} */
    this.imported = new Map();
    /** @type {Promise<unknown>} */
    this.linking = Promise.resolve();
    units.filter((unit) => unit.format).forEach((unit) => unitsByPath.set(unit.path, unit));
    Module.createRequire = (from) => {
      const unit = unitsByPath.get(String(from).startsWith("file:") ? fileURLToPath(from) : String(from));
      return unit ? /** @type {any} */ (this.requirer(unit)) : createRequire(from);
    };
  }

  /** Returns nothing for what Node is to load. @param {Unit} from @param {string} specifier */
  find(from, specifier) {
    if (specifier in from.links) {
      return this.units[from.links[specifier]];
    }
    if (!/^(\.\.?(\/|$)|\/|file:)/.test(specifier)) {
      return undefined;
    }
    const path = paths.resolve(paths.dirname(from.path), specifier.replace(/^file:\/\//, ""));
    const unit = ["", ".js", ".json", "/index.js"].map((ending) => unitsByPath.get(path + ending)).find(Boolean);
    if (!unit && !path.includes("/node_modules/")) {
      throw notFound(specifier);
    }
    return unit;
  }

  /** @param {Unit} from */
  requirer(from) {
    const native = createRequire(from.path);
    const require = (/** @type {string} */ specifier) => {
      const unit = this.find(from, specifier);
      return unit ? this.require(unit) : native(specifier);
    };
    return Object.assign(require, { resolve: native.resolve, cache: native.cache, main: undefined });
  }

  /** @param {Unit} unit */
  require(unit) {
    if (unit.format === "module") {
      throw notFound(unit.name); // its name was computed, or it would have been frozen as CommonJS
    }
    if (!this.required.has(unit)) {
      const module = Object.assign(realm.newObject(), { id: unit.path, filename: unit.path, exports: realm.newObject(), require: this.requirer(unit), parent: {} });
      this.required.set(unit, module);
      try {
        if (unit.format === "json") {
          module.exports = parseJSON(unit.code);
        } else {
          const run = vm.compileFunction(unit.code, WRAPPER, /** @type {any} */ ({ filename: unit.path, importModuleDynamically: this.importer(unit) }));
          Reflect.apply(run, module.exports, [module.exports, module.require, module, unit.path, paths.dirname(unit.path)]);
        }
      } catch (error) {
        this.required.delete(unit);
        throw error;
      }
    }
    return this.required.get(unit).exports;
  }

  /** @param {Unit} from */
  importer(from) {
    return async (/** @type {string} */ specifier) => this.evaluate(await this.resolve(from, specifier));
  }

  /** @param {Unit} from @param {string} specifier @returns {Promise<ESModule>} */
  async resolve(from, specifier) {
    const unit = this.find(from, specifier);
    if (unit) {
      return unit.format === "module" ? this.compile(unit) : synthetic(membersOf(this.require(unit), from.typed || unit.map !== ""));
    }
    // Only code that Node compiled can import as a given file would.
    const stub = /** @type {any} */ (new Module(from.path));
    stub._compile("module.exports = (specifier) => import(specifier)", from.path);
    if (!from.typed) {
      return synthetic(specifier.endsWith(".json") ? { default: this.requirer(from)(specifier) } : await stub.exports(specifier));
    }
    // TypeScript may be compiled to either kind of module, so what works in one of them is allowed.
    const namespace = await stub.exports(specifier).catch((/** @type {any} */ error) => {
      if (!/^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|PACKAGE_PATH_NOT_EXPORTED|IMPORT_A)/.test(error?.code)) {
        throw error;
      }
      return { default: this.requirer(from)(specifier) };
    });
    return synthetic("default" in namespace ? { ...namespace, ...membersOf(namespace.default, true), ...withoutDefault(namespace) } : namespace);
  }

  /** @param {Unit} unit */
  compile(unit) {
    let module = this.imported.get(unit);
    if (!module) {
      const meta = { url: pathToFileURL(unit.path).href, filename: unit.path, dirname: paths.dirname(unit.path) };
      module = new vm.SourceTextModule(unit.code, {
        identifier: unit.path,
        initializeImportMeta: (into) => void Object.assign(into, meta),
        importModuleDynamically: /** @type {any} */ (this.importer(unit)),
      });
      this.imported.set(unit, module);
    }
    return module;
  }

  /** @param {ESModule} module */
  async evaluate(module) {
    const linker = (/** @type {string} */ specifier, /** @type {ESModule} */ { identifier }) => {
      const from = /** @type {Unit} */ (unitsByPath.get(identifier));
      return this.resolve(from, specifier).catch((error) => Promise.reject(placed(error, from, specifier)));
    };
    const link = () => module.status === "unlinked" && module.link(linker);
    await (this.linking = this.linking.then(link, link));
    if (module.status !== "evaluating") {
      await module.evaluate();
    }
    return module;
  }

  /** Runs the first unit. Its exports come in a box, since they may have a `then`. */
  async start() {
    const [entry] = this.units;
    return { exported: entry.format === "module" ? (await this.evaluate(this.compile(entry))).namespace : this.require(entry) };
  }
}

/** @param {Record<string, unknown>} namespace */
function withoutDefault({ default: _, ...named }) {
  return named;
}

module.exports = { Loader };
