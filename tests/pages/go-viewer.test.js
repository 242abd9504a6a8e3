// A Go bundle in the viewer, which reads its raw files.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { onDisk } from "../package/support.js";
import { open, shows } from "./browser.js";
import { bundle, edit } from "./go-bundles.js";
import { chooseFolder, VIEWER } from "./viewing.js";

/** A project whose one test fails with a secret, which the command holds too. */
function redacted() {
  const root = onDisk({
    "go.mod": "module shop\n",
    "a.go": "package shop\n\nfunc Rate() int {\n\treturn 7\n}\n",
    "a_test.go": 'package shop\n\nimport "testing"\n\nfunc TestRate(t *testing.T) { t.Fatal("refused tok_s3cret") }\n',
  });
  bundle(root, ["--redact=tok_\\w+", "--", "-skip=tok_s3cret"], 1);
  return root;
}

async function view(t, root) {
  const page = await open(t, VIEWER);
  await chooseFolder(page, join(root, ".coverage"));
  return page;
}

test("a secret that the run redacted is not shown", async (t) => {
  const page = await view(t, redacted());
  await shows(page, "refused [REDACTED]");
  await shows(page, "-skip=[REDACTED]");
  assert.doesNotMatch(await page.locator("body").innerText(), /s3cret/);
});

test("no figure is shown from a profile that was altered", async (t) => {
  const root = redacted();
  edit(root, ".coverage/coverage.out", " 0\n", " 1\n");
  const page = await view(t, root);
  await shows(page, "Files were altered after the run");
  assert.doesNotMatch(await page.locator("body").innerText(), /100%|1 of 1/);
});
