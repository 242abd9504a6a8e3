// Runs AVA, and writes its TAP output as JUnit, for which it has no reporter.
//
//     ava.cjs RESULTS ARGUMENTS OF AVA...

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { stripVTControlCharacters } = require("node:util");

const { program, start } = require("./launch.cjs");

/** With one of these, AVA runs only its share of the files in CI, which may be none. */
const SHARD_COUNTS = [
  "CI_NODE_TOTAL",
  "CIRCLE_NODE_TOTAL",
  "BITBUCKET_PARALLEL_STEP_COUNT",
  "BUILDKITE_PARALLEL_JOB_COUNT",
  "SEMAPHORE_JOB_COUNT",
];

/** @typedef {{name: string, outcome: "passed" | "skipped" | "failure", details: string}} Case */

/**
 * What the tests themselves print goes to stderr, so all of this is AVA's.
 * @param {string} tap
 * @returns {Case[]}
 */
function casesOf(tap) {
  const found = tap.matchAll(/^(not )?ok \d+ - (.*?)( # (?:SKIP|TODO))?\n((?:#? {2}.*\n|\n)*)/gm);
  return [...found].map(([, failed, name, skipped, details]) => ({
    name,
    outcome: skipped && !(failed && details.trim()) ? "skipped" : failed ? "failure" : "passed",
    details: details.replace(/^ {2}(---|\.\.\.)\n/gm, ""),
  }));
}

/** @param {string} text */
function escape(text) {
  const printable = stripVTControlCharacters(text).replace(/[^\t\n -\ufffd]/g, "?");
  return printable.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Case} one */
function element({ name, outcome, details }) {
  // Parity quotes the first lines, which should say what went wrong.
  const text = details.replace(/^ {4}((name|assertion): .*|details:|message: '')\n/gm, "");
  const note = outcome === "passed" ? "" : `<${outcome}>${escape(text)}</${outcome}>`;
  return `<testcase name="${escape(name)}">${note}</testcase>\n`;
}

/** The reporter writes a `test.failing` that fails as a pass. This has it write a skip, where it can. */
async function skipKnownFailures() {
  const module = new URL("../lib/reporters/tap.js", pathToFileURL(program("ava")));
  const reporter = (await import(module.href).catch(() => undefined))?.default?.prototype;
  const writeTest = reporter?.writeTest;
  if (!writeTest) return;
  reporter.writeTest = function (/** @type {any} */ event, /** @type {any} */ flags) {
    return writeTest.call(this, event, { ...flags, skip: flags.skip || (flags.passed && event.knownFailing) });
  };
}

const [results, ...words] = process.argv.slice(2);
let tap = "";
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (/** @type {string} */ text, /** @type {any[]} */ ...rest) => {
  tap += text;
  return write(text, ...rest);
};
process.on("exit", () => {
  let cases = casesOf(tap);
  // AVA fails a file with no case. Parity tells that apart from a failure.
  // A case that fails has details, whatever its name.
  const isNotice = cases.length === 1 && cases[0].outcome === "failure" && !cases[0].details.trim();
  if (isNotice && /^No tests found in (?!.*make sure to import)/.test(cases[0].name)) {
    cases = [];
    process.exitCode = 0;
  }
  // With no plan line AVA did not get to the end, and missing results fail the file.
  if (/^1\.\.\d+$/m.test(tap)) {
    fs.writeFileSync(results, `<testsuite name="ava">\n${cases.map(element).join("")}</testsuite>\n`);
  }
});
for (const name of SHARD_COUNTS) delete process.env[name];
skipKnownFailures().then(() => start("ava", ["--tap", ...words]));
