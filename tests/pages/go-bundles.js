// Bundles that real Go makes of small modules.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { binary, run } from "../package/support.js";

export function commitAll(root) {
  const settings = ["user.name=Parity", "user.email=parity@example.invalid", "commit.gpgsign=false"];
  for (const words of [["init"], ["add", "--all"], ["commit", "--message=Start"]]) {
    assert.equal(run("git", [...settings.flatMap((setting) => ["-c", setting]), ...words], root).status, 0);
  }
}

export function edit(root, path, from, to) {
  const text = readFileSync(join(root, path), "utf8");
  assert.ok(text.includes(from));
  writeFileSync(join(root, path), text.replace(from, to));
}

/** Runs `parity go`, and gives the address of each file of its bundle. */
export function bundle(root, words, status) {
  const ran = binary(["go", ...words], root);
  assert.equal(ran.status, status, ran.stdout + ran.stderr);
  return (name) => pathToFileURL(join(root, ".coverage", name)).href;
}
