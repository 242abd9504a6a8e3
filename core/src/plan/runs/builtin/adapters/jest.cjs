// Starts Jest once, and has it run the files that Parity asks for, one at a time.
//
//     jest.cjs ARGUMENTS OF JEST...
//
// Jest gives each file its own globals and modules. What it does not give anew is checked after each
// file, and if any has changed, the process ends as it would have with that file alone.

const fs = require("node:fs");
const { createRequire } = require("node:module");
const { setImmediate: tick } = require("node:timers/promises");

const { program, reply, requests, start, unfit } = require("./launch.cjs");

/** The modules and the globals that Jest hands to every file as they are. */
const MODULES =
  "buffer child_process crypto dns events fs fs/promises http https net os path stream timers url util zlib";
const GLOBALS =
  "AbortController AbortSignal Blob Buffer crypto fetch performance TextDecoder TextEncoder URL URLSearchParams";

/** @typedef {{path: string, context: {config: any}}} Test */

const fromJest = ["jest-cli", "@jest/core"].reduce(
  (from, name) => createRequire(from.resolve(name)),
  createRequire(program("jest")),
);

/** Jest shows its sequencer the settings before it acts on any. As a reporter, this one says nothing. */
module.exports = class {
  /** @param {Test[]} tests */
  sort(tests) {
    for (const { config } of new Set(tests.map((test) => test.context))) {
      const key = ["globalSetup", "globalTeardown"].find((key) => config[key]);
      if (key) return unfit(`\`${key}\` would run once for all files`);
      if (!/(^|[\\/])jest-runner([\\/]|$)/.test(config.runner)) return unfit("it has a `runner` of its own");
    }
    return tests;
  }

  cacheResults() {}
};

/** @returns {unknown[]} */
function sharedState() {
  const modules = MODULES.split(" ").map((name) => require(name));
  const objects = [...modules, ...GLOBALS.split(" ").map((name) => Reflect.get(globalThis, name) ?? {})];
  const withPrototypes = objects.flatMap((object) => [object, object.prototype ?? {}]);
  const members = withPrototypes.flatMap((object) => Object.values(Object.getOwnPropertyDescriptors(object)));
  return [process.cwd(), process.umask(), members.length, ...members.map((member) => member.value)];
}

/** How many timers, sockets and the like keep the process alive, apart from its own input and output. */
function handles() {
  const kinds = /** @type {any} */ (process).getActiveResourcesInfo();
  return kinds.filter((/** @type {string} */ kind) => kind !== "PipeWrap").length;
}

/**
 * Runs one file as Jest's scheduler would.
 * @param {any} runner
 * @param {Function} runTests
 * @param {Test} test
 * @param {unknown} watcher
 */
async function resultOf(runner, runTests, test, watcher) {
  /** @type {any} */
  let result;
  const passed = async (/** @type {unknown} */ _, /** @type {unknown} */ value) => void (result = value);
  const failed = async (/** @type {unknown} */ _, /** @type {any} */ error) => {
    result = fromJest("@jest/test-result").buildFailureTestResult(test.path, error);
    const format = fromJest("jest-message-util").formatExecError;
    result.failureMessage = format(error, test.context.config, runner._globalConfig, test.path);
  };
  if (runner.supportsEventEmitters) {
    const listeners = [
      runner.on("test-file-success", (/** @type {any[]} */ [test, value]) => passed(test, value)),
      runner.on("test-file-failure", (/** @type {any[]} */ [test, error]) => failed(test, error)),
    ];
    await runTests.call(runner, [test], watcher, { serial: true });
    listeners.forEach((remove) => remove());
  } else {
    await runTests.call(runner, [test], watcher, async () => {}, passed, failed, { serial: true });
  }
  if (!result.testExecError && result.testResults.length === 0) {
    const message = "Your test suite must contain at least one test.";
    await failed(test, { message, stack: new Error(message).stack });
  }
  return result;
}

/**
 * @param {any} runner
 * @param {Function} runTests
 * @param {Test[]} all
 * @param {unknown} watcher
 */
async function serve(runner, runTests, all, watcher) {
  const settings = runner._globalConfig;
  const { addResult, formatTestResults, makeEmptyAggregatedTestResult } = fromJest("@jest/test-result");
  if (!settings || !addResult) await unfit("this version of Jest cannot be kept running");
  if (settings.testResultsProcessor) await unfit("`testResultsProcessor` may change the results");
  const state = sharedState();
  for await (const request of requests()) {
    const path = fs.realpathSync(request.test);
    const tests = all.filter((test) => test.path === path);
    if (tests.length === 0) {
      await reply("declined");
      continue;
    }
    const [before, results] = [handles(), makeEmptyAggregatedTestResult()];
    const own = { coverageDirectory: request.coverage, collectCoverageFrom: [], coverageThreshold: undefined };
    const reporter = request.swapped
      ? null
      : new (fromJest("@jest/reporters").CoverageReporter)({ ...settings, ...own }, {});
    for (const test of tests) {
      const result = await resultOf(runner, runTests, test, watcher);
      addResult(results, result);
      for (const { message } of result.console ?? []) console.log(message);
      if (result.failureMessage) console.error(result.failureMessage);
      await reporter?.onTestResult(test, result);
    }
    await reporter?.onRunComplete(new Set(), results);
    results.success = !(results.numFailedTests || results.numFailedTestSuites || reporter?.getLastError());
    results.coverageMap = undefined;
    fs.writeFileSync(request.results, JSON.stringify(formatTestResults(results)));
    await tick();
    const now = sharedState();
    // Jest sets the exit code for a log or an import after a file's end.
    const isSpoilt = process.exitCode || handles() > before || state.some((value, at) => !Object.is(value, now[at]));
    // Most mutants fail, so a failure on one is no reason to start again.
    if (isSpoilt || !(results.success || request.swapped)) {
      if (!results.success) process.exitCode = 1;
      if (settings.forceExit) process.exit();
      process.stdin.destroy();
      return new Promise(() => {});
    }
    await reply(`exit ${results.success ? 0 : 1}`);
  }
  process.exit(0);
}

const loaded = fromJest("jest-runner");
const { prototype } = loaded.default ?? loaded;
const runTests = prototype.runTests;
prototype.runTests = function (/** @type {Test[]} */ tests, /** @type {unknown} */ watcher) {
  // The scheduler listens to its own, and would take the results.
  return serve(new this.constructor(this._globalConfig, this._context), runTests, tests, watcher);
};
const words = process.argv.slice(2).filter((word) => word !== "--reporters=default");
start("jest", [...words, `--reporters=${__filename}`, `--testSequencer=${__filename}`]);
