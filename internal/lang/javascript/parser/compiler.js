// Has the TypeScript compiler read the declared types of a file's functions.
"use strict";

const fs = require("node:fs");
const paths = require("node:path");
const vm = require("node:vm");
const { TypeTable } = require("./types.js");

// All that a parameter's type is likely to name. The rest of the library would take longer to read than the check.
const LIBRARIES = ["es5", "es2015.collection", "es2015.iterable", "es2015.symbol"];
const EXTRAS = "/proofmark.d.ts";

/** @param {string} path */
function readIfThere(path) {
  try {
    return fs.readFileSync(path);
  } catch {
    return undefined;
  }
}

/** @param {{path: string, codeCache: string}} compiler */
function load({ path, codeCache }) {
  const cachedData = readIfThere(codeCache);
  const script = new vm.Script(`(function (module, require, __filename, __dirname) {${fs.readFileSync(path, "utf8")}\n})`, { filename: path, cachedData });
  const module = { exports: /** @type {any} */ ({}) };
  script.runInThisContext()(module, require, path, paths.dirname(path));
  const libraries = new Map();
  return {
    read: (/** @type {any} */ side) => read(module.exports, paths.dirname(path), libraries, side),
    // Made after use, it holds the functions that were compiled lazily too.
    newCodeCache: () => (cachedData && !script.cachedDataRejected ? undefined : script.createCachedData().toString("base64")),
  };
}

/** @param {any} ts @param {string} home of the libraries @param {Map<string, unknown>} parsed libraries @param {any} side */
function read(ts, home, parsed, side) {
  /** @type {Map<string, any>} */
  const files = new Map(side.files.map((/** @type {any} */ file) => [file.path, file]));
  const options = {
    allowJs: true, strict: true, noLib: true, noEmit: true, types: [], resolveJsonModule: true, esModuleInterop: true, maxNodeModuleJsDepth: 100,
    target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler ?? ts.ModuleResolutionKind.NodeJs,
  };
  const libraries = LIBRARIES.map((name) => paths.join(home, `lib.${name}.d.ts`));
  let usesPackages = false;
  const host = {
    getSourceFile(/** @type {string} */ path) {
      const text = () => (path === EXTRAS ? "interface Buffer extends Uint8Array {}" : (files.get(path)?.source ?? readIfThere(path)?.toString()));
      const parse = () => ts.createSourceFile(path, text() ?? "", { languageVersion: options.target, jsDocParsingMode: files.has(path) ? 0 : 1 }, files.has(path));
      return libraries.includes(path) ? (parsed.get(path) ?? parsed.set(path, parse()).get(path)) : parse();
    },
    resolveModuleNames: (/** @type {string[]} */ names, /** @type {string} */ from) =>
      names.map((name) => {
        const file = files.get(from);
        const linked = file && Object.hasOwn(file.links, name) ? side.files[file.links[name]] : undefined;
        if (linked) {
          const path = side.files[linked.declarations]?.path ?? linked.path;
          return { resolvedFileName: path, extension: /(\.d)?\.\w+$/.exec(path)?.[0] };
        }
        usesPackages ||= !name.startsWith("node:");
        // A package's types matter only where a type is named, which plain JavaScript does in comments.
        return file && !/\.[cm]?tsx?$/.test(from) && !file.source.includes(`import(`) && !file.source.includes("@import")
          ? undefined
          : declarationsOnly(ts.resolveModuleName(name, from, options, ts.sys).resolvedModule);
      }),
    fileExists: (/** @type {string} */ path) => files.has(path),
    readFile: (/** @type {string} */ path) => files.get(path)?.source,
    getDefaultLibFileName: () => libraries[0],
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (/** @type {string} */ path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    writeFile() {},
  };
  const [entry] = side.files;
  const declarations = side.files[entry.declarations]?.path;
  const program = ts.createProgram([...libraries, EXTRAS, entry.path, ...(declarations ? [declarations] : [])], options, host);
  const table = new TypeTable(ts, program.getTypeChecker(), new Set(files.keys()));
  const signatures = new Map();
  for (const path of declarations ? [declarations, entry.path] : [entry.path]) {
    for (const { key, symbol, isExported } of namesOf(ts, table.checker, program.getSourceFile(path))) {
      const overloads = (isExported || side.wholeScope) && !signatures.has(key) && (!side.only || side.only.includes(key) || key === "default") ? table.overloadsOf(symbol) : [];
      if (overloads.length > 0) {
        signatures.set(key, { key, overloads, ...placeOf(ts, table.checker, symbol) });
      }
    }
  }
  return { signatures: [...signatures.values()], types: table.rows, usesPackages };
}

/** @param {any} resolved */
const declarationsOnly = (resolved) => (/\.[cm]?ts$/.test(resolved?.resolvedFileName) ? resolved : undefined);

/** Lists what a file exports, as worker/exported.js will find it, and then its other top-level names. @param {any} ts @param {any} checker @param {any} file */
function namesOf(ts, checker, file) {
  const module = checker.getSymbolAtLocation(file) ?? file.symbol;
  const whole = module?.exports?.get("export=");
  const main = whole ?? module?.exports?.get("default");
  const exported = module ? checker.getExportsOfModule(module) : [];
  const mainType = main && checker.getTypeOfSymbolAtLocation(main, file);
  const isOwn = (/** @type {any} */ symbol) => !/\/lib\.[\w.]+\.d\.ts$/.test(symbol.declarations?.[0]?.getSourceFile().fileName);
  const members = mainType && !mainType.getConstructSignatures().length ? checker.getPropertiesOfType(mainType).filter(isOwn) : [];
  const named = (/** @type {boolean} */ isExported) => (/** @type {any} */ symbol) => ({ key: symbol.name, symbol, isExported });
  const locals = [...(file.locals?.values() ?? [])].map((symbol) => symbol.exportSymbol ?? symbol).filter((symbol) => symbol.flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Variable));
  return [...(whole ? [{ key: "default", symbol: whole, isExported: true }] : []), ...[...exported, ...members].map(named(true)), ...locals.map(named(!module))];
}

/** @param {any} ts @param {any} checker @param {any} symbol */
function placeOf(ts, checker, symbol) {
  const type = checker.getTypeOfSymbolAtLocation(symbol, symbol.declarations[0]);
  const own = type.symbol?.valueDeclaration;
  const node = own && ts.isFunctionLike(own) ? own : symbol.declarations[0];
  const file = node.getSourceFile();
  return { path: file.fileName, line: file.getLineAndCharacterOfPosition(node.getStart(file)).line + 1, name: ts.getNameOfDeclaration(node)?.text ?? "" };
}

module.exports = { load };
