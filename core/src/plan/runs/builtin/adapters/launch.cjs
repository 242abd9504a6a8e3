// Finds a runner as Node would, and else on PATH. As a program, it starts one:
//
//     launch.cjs NAME ARGUMENTS...

const fs = require("node:fs");
const { createRequire, runMain } = require("node:module");
const path = require("node:path");

/**
 * The script of the package's command. Ends the process as a shell would, if there is none.
 * @param {string} name
 * @returns {string}
 */
function program(name) {
  try {
    const manifest = manifestOf(name);
    const { bin } = JSON.parse(fs.readFileSync(manifest, "utf8"));
    return path.resolve(path.dirname(manifest), bin[name] ?? bin);
  } catch {
    const folders = (process.env.PATH ?? "").split(path.delimiter);
    const found = folders.map((folder) => path.join(folder, name)).find(fs.existsSync);
    if (found) return fs.realpathSync(found);
    console.error(`${name}: not found`);
    return process.exit(127);
  }
}

/**
 * @param {string} name
 * @returns {string}
 */
function manifestOf(name) {
  const { resolve } = createRequire(path.resolve("package.json"));
  try {
    return resolve(`${name}/package.json`);
  } catch {
    // AVA does not export its manifest.
    const places = (resolve.paths(name) ?? []).map((folder) => path.join(folder, name, "package.json"));
    return fs.realpathSync(places.find(fs.existsSync) ?? places[0]);
  }
}

/**
 * @param {string} name
 * @param {string[]} words
 */
function start(name, words) {
  process.argv = [process.argv[0], program(name), ...words];
  runMain();
}

/**
 * Tells Parity something, after all that has been printed.
 * @param {string} text
 * @returns {Promise<unknown>}
 */
function reply(text) {
  return new Promise((done) => write(`\x1eparity-reply ${text}\n`, done));
}
// Reporters replace it.
const write = process.stdout.write.bind(process.stdout);

/**
 * Gives up serving, so that Parity runs each file alone.
 * @param {string} reason
 * @returns {Promise<never>}
 */
async function unfit(reason) {
  await reply(`unfit ${reason}`);
  process.exit(0);
}

/** @typedef {{test: string, coverage: string, results: string, words: string[], swapped: string | null}} Request */

/**
 * Parity's requests, until it has no more.
 * @returns {AsyncGenerator<Request>}
 */
async function* requests() {
  const lines = require("node:readline").createInterface({ input: process.stdin });
  const incoming = lines[Symbol.asyncIterator]();
  await reply("ready");
  for await (const line of incoming) yield JSON.parse(line);
}

module.exports = { program, start, reply, unfit, requests };

if (require.main === module) start(process.argv[2], process.argv.slice(3));
