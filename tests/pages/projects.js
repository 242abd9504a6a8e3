// Projects and artifacts that a test may change.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { binary, FIXTURES, scratch } from "../package/support.js";

export function copyOf(folder) {
  const copy = join(scratch(), "copy");
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** The demo, after `parity test` has run once with each list of arguments. */
export function testedDemo(...runs) {
  const project = copyOf(join(FIXTURES, "demo"));
  for (const args of runs) {
    const ran = binary(["test", ...args], project);
    assert.equal(ran.status, 0, ran.stderr);
  }
  return project;
}

/** The address of the page that `parity report` writes. */
export function report(project, args = [], status = 0) {
  const file = join(scratch(), "report.html");
  const ran = binary(["report", "-o", file, ...args], project);
  assert.equal(ran.status, status, ran.stderr);
  return pathToFileURL(file).href;
}
