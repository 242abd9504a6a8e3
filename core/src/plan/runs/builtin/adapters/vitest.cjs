// Starts Vitest once, and has it run the files that Parity asks for, each in a new worker.
//
//     vitest.cjs ARGUMENTS OF VITEST...

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const { program, reply, requests, unfit } = require("./launch.cjs");

const REPORT = "coverage-final.json";

/**
 * The setting by which one file's run could affect the next.
 * @param {any} config
 * @returns {string | undefined}
 */
function sharing(config) {
  const pool = config.poolOptions?.[config.pool] ?? {};
  if (!["forks", "threads"].includes(config.pool)) return `the pool \`${config.pool}\` keeps its workers`;
  if (config.isolate === false || pool.isolate === false) return "`isolate: false` shares modules between files";
  if (pool.singleFork || pool.singleThread) return "`poolOptions` has one worker for all files";
  if (config.globalSetup?.length) return "`globalSetup` would run once for all files";
  if (config.browser?.enabled) return "the files would share a browser";
  if (config.typecheck?.enabled) return "`typecheck` looks at all files at once";
  return undefined;
}

/**
 * Vitest takes the module that `a.js?raw` gives for `a.js` itself, and then misreads the coverage of
 * `a.js` in every later file. This Vite plugin gives that module a name of its own.
 */
function textApart() {
  const prefix = "\0parity-text-";
  /** @type {string[]} */
  const files = [];
  return {
    name: "parity-text",
    enforce: "pre",
    /** @this {any} */
    async resolveId(/** @type {string} */ id, /** @type {string | undefined} */ importer) {
      if (id.startsWith(prefix)) return id;
      if (!/\.([cm]?[jt]sx?|vue|svelte)\?raw$/.test(id)) return undefined;
      const file = (await this.resolve(id, importer, { skipSelf: true }))?.id.replace(/\?raw$/, "");
      return file && fs.existsSync(file) ? prefix + (files.push(file) - 1) : undefined;
    },
    load(/** @type {string} */ id) {
      if (!id.startsWith(prefix)) return undefined;
      return `export default ${JSON.stringify(fs.readFileSync(files[Number(id.slice(prefix.length))], "utf8"))}`;
    },
  };
}

async function serve() {
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  process.env.NODE_ENV ??= "test";
  const entry = createRequire(program("vitest")).resolve("vitest/node");
  const { createVitest, parseCLI, version } = await import(pathToFileURL(entry).href);
  if (![3, 4, 5].includes(parseInt(version))) await unfit(`Vitest ${version ?? "before 3"} cannot be kept running`);
  const { options } = parseCLI(["vitest", ...process.argv.slice(2)]);
  if (options.dom) options.environment = "happy-dom";
  const plugins = process.argv.includes("--coverage.enabled") ? [textApart()] : [];
  const vitest = await createVitest("test", { ...options, run: true, watch: false }, { plugins });
  const configs = [vitest, ...vitest.projects].map((project) => project.config);
  const reason = configs.map(sharing).find(Boolean);
  if (reason) await unfit(reason);
  await (vitest.standalone ?? vitest.init).call(vitest);
  // Also those for single globs, which no flag turns off.
  if (vitest.coverageProvider) vitest.coverageProvider.options.thresholds = undefined;
  const junit = vitest.reporters.find((/** @type {any} */ reporter) => reporter.writeElement);
  const all = await vitest.globTestSpecifications();
  /** @type {Map<string, string>} The text that each file had when it was last swapped. */
  const swapped = new Map();

  for await (const request of requests()) {
    const file = fs.realpathSync(request.test);
    const specifications = all.filter((/** @type {any} */ one) => one.moduleId === file);
    if (specifications.length === 0) {
      await reply("declined");
      continue;
    }
    if (request.swapped && !swapped.has(request.swapped)) swapped.set(request.swapped, "");
    for (const [source, before] of swapped) {
      const now = fs.readFileSync(source, "latin1");
      if (now !== before) vitest.invalidateFile(source);
      swapped.set(source, now);
    }
    await vitest.runTestSpecifications(specifications, false);
    fs.renameSync(vitest.config.outputFile.junit, request.results);
    const status = process.exitCode ?? 0;
    if (!request.swapped) {
      // It ends as it would have with this file alone, and the next file gets a new one.
      if (status) break;
      fs.renameSync(path.join(vitest.config.coverage.reportsDirectory, REPORT), path.join(request.coverage, REPORT));
      await vitest.coverageProvider.clean(true);
    }
    process.exitCode = 0;
    vitest.state.clearErrors();
    vitest.state.filesMap.clear();
    vitest.state.idMap.clear();
    await junit.onInit(vitest);
    await reply(`exit ${status}`);
  }
  await vitest.close();
  process.exit();
}

serve();
