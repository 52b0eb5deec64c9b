// Runs one package's test script in the sandbox, and prints what it left as one JSON document.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

/**
 * @typedef {object} Job
 * @property {string} source the project, for a sandbox that could not overlay it
 * @property {string} preload the source of what each process runs first
 * @property {string} folder of the package
 * @property {string[]} command
 * @property {string[]} wanted the files whose coverage is wanted
 */

const maxOutput = 32 << 20;
const home = /** @type {string} */ (process.env.HOME);
const tree = path.join(home, "tree");

/** @param {string} folder @returns {any[]} */
function documentsIn(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.flatMap((name) => {
    try {
      return [JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"))];
    } catch {
      return []; // a folder, or a process that died as it wrote
    }
  });
}

/** @param {string} location a path or a file's URL */
function fromRoot(location) {
  const file = location.startsWith("file://") ? decodeURIComponent(new URL(location).pathname) : location;
  return path.relative(tree, path.resolve("/", file));
}

/** Returns V8's counts for each script that is a wanted file, or was made from one. @param {string[]} wanted */
function scripts(wanted) {
  return documentsIn(path.join(home, "v8")).flatMap(({ result = [], "source-map-cache": maps = {} }) =>
    result.flatMap((/** @type {any} */ { url, functions }) => {
      const { data, lineLengths } = maps[url] ?? {};
      const file = fromRoot(url);
      const sources = data?.sources?.map(fromRoot) ?? [];
      if (![file, ...sources].some((each) => wanted.includes(each))) {
        return [];
      }
      const ranges = functions.flatMap((/** @type {any} */ each) => each.ranges);
      return [{ file, ranges, sources, lineLengths, mappings: data?.mappings, contents: data?.sourcesContent }];
    }),
  );
}

/** Returns what nyc, Jest or Vitest counted in the wanted files. @param {string[]} folders @param {string[]} wanted */
function instrumented(folders, wanted) {
  const files = folders.flatMap(documentsIn).flatMap((document) => Object.values(document));
  return files.map((each) => ({ ...each, file: fromRoot(each?.path ?? "") })).filter((each) => wanted.includes(each.file) && !each.inputSourceMap);
}

/** @type {Job} */
const job = JSON.parse(fs.readFileSync(0, "utf8"));
if (!fs.existsSync(tree)) {
  fs.cpSync(job.source, tree, { recursive: true, verbatimSymlinks: true });
}
const cwd = path.join(tree, job.folder);
const [log, nyc] = [path.join(home, "output"), path.join(cwd, ".nyc_output")];
fs.rmSync(nyc, { recursive: true, force: true }); // one that was committed shows nothing
fs.mkdirSync(path.join(home, "report"));
// What follows the tests, such as an audit or an upload, usually needs the network.
const manifest = path.join(cwd, "package.json");
const settings = JSON.parse(fs.readFileSync(manifest, "utf8").replace(/^\uFEFF/, ""));
if (settings.scripts.posttest) {
  delete settings.scripts.posttest;
  fs.writeFileSync(manifest, JSON.stringify(settings, null, 2) + "\n");
}
const stream = fs.openSync(log, "a");
const [program, ...words] = job.command.map((word) => word.replace("$HOME", home));
const preload = path.join(home, "preload.cjs");
fs.writeFileSync(preload, job.preload);
const counting = job.wanted.length > 0 ? { NODE_V8_COVERAGE: path.join(home, "v8") } : {};
const env = { ...process.env, ...counting, NODE_OPTIONS: `--require ${JSON.stringify(preload)} ${process.env.NODE_OPTIONS ?? ""}` };
const { status, signal, error } = spawnSync(program, words, { cwd, env, stdio: ["ignore", stream, stream] });
const counted = status === 0 ? { scripts: scripts(job.wanted), instrumented: instrumented([path.join(home, "istanbul"), nyc], job.wanted) } : {};
process.stdout.write(
  JSON.stringify({
    ending: status === 0 ? "" : (error?.message ?? (signal ? `was ended by ${signal}` : `exited with status ${status}`)),
    output: fs.readFileSync(log).subarray(0, maxOutput).toString(),
    reports: documentsIn(path.join(home, "report")),
    ...counted,
  }),
);
