// Feeds every fixture to both the binary and the package, and requires equal results and problems.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as parity from "../../npm/src/node.js";
import { FIXTURES, binary, cases, damage, everything, random, scratch } from "./support.js";

const { readArtifact, readProject } = parity;
const writable = parity.formats().filter((format) => format.writable);
const work = scratch();

/** A problem as the binary prints it. */
function printed({ severity, code, message, file, location, help }) {
  const line = location?.match(/^line (\d+)$/)?.[1];
  const place = file && line ? `${file}:${line}` : [file, location].filter((part) => part !== null).join(" at ");
  const inert = (text) =>
    text.replace(/\p{Cc}/gu, (c) => ({ "\t": "\\t", "\r": "\\r", "\n": "\\n" })[c] ?? `\\u{${c.codePointAt(0).toString(16)}}`);
  return `${severity}[${code}]: ${inert(place ? `${place}: ${message}` : message)}\n${help ? `  help: ${inert(help)}\n` : ""}`;
}

/** Requires `call` to give the value that `read` takes from the binary's run, and its stderr too. */
function same(args, cwd, call, read = JSON.parse) {
  const { status, stdout, stderr } = binary(args, cwd);
  const context = `parity ${args.join(" ")}, in ${cwd}`;
  let [value, problems] = [undefined, []];
  try {
    value = call((warning) => problems.push(warning));
  } catch (error) {
    if (!(error instanceof parity.ParityError)) throw error;
    assert.notEqual(status, 0, `${context}: ${error.message}`);
    problems = [...error.problems.slice(1), error.problems[0]];
  }
  assert.equal(problems.map(printed).join(""), stderr, context);
  if (value === undefined) return undefined;
  assert.deepEqual(value, read(stdout), context);
  assert.equal(status === 0, value.passed ?? true, context);
  return value;
}

/** Options as the binary's flags. */
function flags(options) {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === undefined || value === false ? [] : [value === true ? flag : `${flag}=${value}`];
  });
}

function sameConversion(paths, root, options) {
  const isFolder = writable.find((format) => format.name === options.to).folder;
  const output = join(work, "output");
  rmSync(output, { recursive: true, force: true });
  const texts = () => Object.fromEntries(Object.entries(readArtifact(output)).map(([path, bytes]) => [path, `${bytes}`]));
  return same(
    ["convert", ...paths, ...flags({ ...options, output: isFolder && output })],
    root,
    (onWarning) => parity.convert(paths.map(readArtifact), { ...options, root, projectFiles: readProject(root), onWarning }),
    isFolder ? texts : String,
  );
}

function sameValidation(paths, options = {}) {
  const expected = JSON.parse(binary(["validate", "--format=json", ...flags(options), ...paths]).stdout).artifacts;
  assert.equal(expected.length, paths.length);
  paths.forEach((path, index) => assert.deepEqual(parity.validate(readArtifact(path), options), expected[index]));
  assert.deepEqual(new Set(expected.map((entry) => entry.valid)), new Set([true, false]));
}

function sameCheck(root, options = {}) {
  const call = (onWarning) => parity.check({ ...options, files: readProject(root), root, onWarning });
  return same(["check", "--format=json", ...flags(options)], root, call);
}

test("validate: every file and folder", () => {
  sameValidation(everything(FIXTURES));
});

test("validate: every artifact, damaged", () => {
  const below = random(5);
  const files = cases().filter(({ path }) => statSync(path).isFile());
  const paths = [...files, ...files, ...files].map(({ path }, index) => {
    const copy = join(work, `damaged-${index}`);
    writeFileSync(copy, damage(readFileSync(path), below));
    return copy;
  });
  sameValidation(paths);
});

test("convert: every artifact to every format", () => {
  const written = new Set();
  for (const { path, root, recordedRoot } of cases()) {
    for (const { name: to } of writable) {
      if (sameConversion([path], root, { to, recordedRoot }) !== undefined) written.add(to);
    }
    if (recordedRoot && sameConversion([path], root, { to: "report", test: "T" })) written.add("report");
  }
  assert.equal(written.size, writable.length);
});

test("convert: merges, and a stated format", () => {
  const paths = ["jest-lcov/lcov.info", "jest-clover", "jest-json"].map((path) => join(FIXTURES, "coverage", path));
  const root = join(FIXTURES, "projects/webcart");
  assert.match(sameConversion(paths, root, { to: "lcov" }), /SF:src\/cart\/cart.js/);
  assert.equal(sameConversion(paths, root, { to: "lcov", from: "clover" }), undefined);
});

test("normalize: every coverage artifact", () => {
  for (const { path, root, recordedRoot } of cases().filter((found) => found.recordedRoot)) {
    const options = { test: "tests/ä b.js", recordedRoot };
    const call = (onWarning) =>
      parity.normalize(readArtifact(path), { ...options, root, projectFiles: readProject(root), onWarning });
    same(["convert", path, "--to=report", ...flags(options)], root, call);
  }
});

test("check: every project with a config", () => {
  const projects = everything(FIXTURES).filter((path) => existsSync(join(path, "parity.yaml")));
  const verdicts = projects.flatMap((root) => [sameCheck(root), sameCheck(root, { showTests: true })]);
  assert.deepEqual(new Set(verdicts.map((verdict) => verdict?.passed)), new Set([true, false, undefined]));
});
