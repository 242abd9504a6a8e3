// Judges a copy of the demo project with only Node and the package. It must pass, and fail under a stricter rule.
// Usage: node main-job.js FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { check, convert, readProject, validate } from "parity-evidence/node";

process.chdir(process.argv[2]);
const root = process.cwd();
const files = readProject(".");

const reports = readdirSync("test").map((name) => {
  const test = `test/${name}`;
  const reporter = ["--test-reporter=lcov", "--test-reporter-destination=stdout"];
  const lcov = execFileSync(process.execPath, ["--test", "--experimental-test-coverage", ...reporter, test]);
  return convert(lcov, { to: "parity-json", test, root, projectFiles: files });
});
const coverage = convert(reports, { to: "per-test", projectFiles: files });
assert.equal(validate(coverage).valid, true);
assert.equal(check({ files, coverage }).passed, true);

const config = `${readFileSync("parity.yaml")}      - matched-coverage: 80\n`;
const failing = check({ files, coverage, config }).structures[0].files.filter((file) => !file.passed);
assert.deepEqual(
  failing.map((file) => file.source),
  ["src/discounts.js"],
);
