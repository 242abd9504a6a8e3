// The zips that CI services give and tar files, made by the real tools.

import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { FIXTURES, onDisk, run } from "../package/support.js";
import { heading, open, shows } from "./browser.js";
import { card, chooseFiles, chooseFolder, downloaded, VIEWER } from "./viewing.js";

const FAILING = '<testsuite name="s"><testcase name="rounds"><failure message="off by one"/></testcase></testsuite>';
/** Too long for the name in a tar's header. */
const DEEP = `${"deep/".repeat(22)}é`;
const ROOT = onDisk({ [`ci/${DEEP}/junit.xml`]: FAILING, "ci/empty": "" });
cpSync(join(FIXTURES, "sample/recorded"), join(ROOT, "ci/per-test"), { recursive: true });
symlinkSync("per-test", join(ROOT, "ci/latest"));

/** What a shell command writes to `out`. */
function packed(command) {
  const ran = run("sh", ["-c", `rm -f out out.zip; ${command}`], ROOT);
  assert.equal(ran.status, 0, ran.stderr);
  return readFileSync(join(ROOT, "out"));
}

const zipped = (options) => packed(`zip -qry ${options} out.zip ci && mv out.zip out`);
const give = (page, name, buffer) => chooseFiles(page, { name, mimeType: "application/octet-stream", buffer });

test("each kind of archive is read as its folder would be", async (t) => {
  const page = await open(t, VIEWER);
  const archives = {
    "plain.zip": zipped(""),
    "stored.zip": zipped("-0"),
    "zip64.zip": zipped("-fz"),
    "streamed.zip": packed("zip -qr - ci -x 'ci/latest*' | cat > out"),
    "pax.tar": packed("tar --format=pax -cf out ./ci"),
    "ustar.tar": packed("tar --format=ustar -cf out ci"),
    "default.tar.gz": packed("tar -czf out ci"),
    "tar-inside.zip": packed("tar -cf inner.tar ci && zip -q out.zip inner.tar && mv out.zip out"),
  };
  for (const [name, bytes] of Object.entries(archives)) {
    await give(page, name, bytes);
    await page.locator("header").getByText(name).waitFor();
    await shows(page, "1 of 21 tests did not pass");
    await shows(page, "every file matches its recorded digest");
    // `zip` cannot write a link to a stream.
    if (name !== "streamed.zip")
      assert.match(await card(page, "Not read").innerText(), /ci\/latest\s+It is a link/, name);
  }
  await give(page, "junit.xml.gz", gzipSync(FAILING));
  await shows(page, "1 of 1 test did not pass");
});

test("the viewer opens the tar that it wrote", async (t) => {
  const page = await open(t, VIEWER);
  await chooseFolder(page, join(FIXTURES, "sample"));
  await give(page, "per-test.tar", readFileSync(await downloaded(page, "Per-test folder")));
  await heading(page, "Valid");
  await shows(page, "All 11 files");
});

test("an archive that is damaged or past a limit is refused, and no verdict stays", async (t) => {
  const page = await open(t, VIEWER);
  const [stored, tar] = [zipped("-0"), packed("tar -cf out ci/per-test")];
  const stating = (size) => {
    const zip = packed("zip -qj out.zip ci/per-test/evidence.json && mv out.zip out");
    zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
    return zip;
  };
  const replaced = (from, to) => Buffer.from(stored.toString("latin1").replaceAll(from, to), "latin1");
  await give(page, "sound.zip", stored);
  await heading(page, "Failed");
  for (const [name, bytes, reason] of [
    ["cut.zip", stored.subarray(0, -100), "it is damaged or cut off"],
    ["cut.tar", tar.subarray(0, 512), "it is damaged or cut off"],
    ["cut.tgz", gzipSync(tar).subarray(0, -100), "it is damaged or cut off"],
    ["altered.zip", replaced("off by one", "off by two"), "junit.xml in it is damaged"],
    ["huge.zip", stating(2 ** 30 + 1), "more than the limit of 1 GiB"],
    ["lying.zip", stating(10), "evidence.json in it is damaged"],
    ["locked.zip", zipped("-P secret"), "it has a password"],
    ["climbing.zip", replaced("ci/empty", "../empty"), "leads out of it"],
    ["sign-in.zip", Buffer.from("<html>"), "it is neither a zip nor a tar"],
  ]) {
    await give(page, name, bytes);
    await shows(page, new RegExp(`cannot be opened: ${name}: .*${reason}`));
    assert.deepEqual([await page.locator(".verdict").count(), await page.title()], [0, "Parity viewer"]);
  }
});
