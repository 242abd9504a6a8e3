// The viewer, served by the package's own command.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, cases, FIXTURES, onDisk, run, scratch } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows, tabTo } from "./browser.js";
import { IS_FIREFOX } from "./launch.js";
import { copyOf, testedDemo } from "./projects.js";
import { chooseFiles, chooseFolder, COMMAND, downloaded, VIEWER } from "./viewing.js";

const SAMPLE = join(FIXTURES, "sample");

function edit(file, from, to) {
  const text = readFileSync(file, "utf8");
  assert.notEqual(text.replace(from, to), text);
  writeFileSync(file, text.replace(from, to));
}

test("it serves only its own files, on loopback", async () => {
  assert.equal(new URL(VIEWER).hostname, "127.0.0.1");
  const status = async (path) => (await fetch(new URL(path, VIEWER))).status;
  assert.deepEqual(
    [await status("/"), await status("/package.json"), await status("/viewer/..%2fpackage.json")],
    [200, 404, 404],
  );
  const refusal = (...args) => run(process.execPath, [COMMAND, ...args]);
  assert.match(refusal("view", "--port", new URL(VIEWER).port).stderr, /cannot listen on port/);
  assert.deepEqual([refusal().status, refusal("view", "--port", "x").status, refusal("--help").status], [2, 2, 0]);
});

test("it explains itself, and loads the sample by keyboard", async (t) => {
  const page = await open(t, VIEWER, { viewport: { width: 360, height: 700 } });
  await shows(page, "Nothing is uploaded");
  await accessible(page);
  await fitsItsWidth(page);
  await tabTo(page, "Load a sample");
  await page.keyboard.press("Enter");
  await heading(page, "Failed");
  await shows(page, "3 of 11 files fail");
  await shows(page, "5 of 6 requirements confirmed");
  for (const text of ["This is a sample", "fails on purpose", "own test is the one that was written for it"])
    await shows(page, text);
  assert.equal(await page.getByText(/^(Problems|Not read)/).count(), 0);
  assert.equal(await page.title(), "Failed · Sample: rail-tickets · Parity");
  await accessible(page);
  await fitsItsWidth(page);
  await page.getByRole("link", { name: "src/booking/seats.js" }).click();
  await shows(page, "Seats a party side by side");
  await page.goBack();
  await page.goBack();
  await shows(page, "Nothing is uploaded");
  assert.equal(await page.title(), "Parity viewer");
  await page.goForward();
  await heading(page, "Failed");
  assert.match(await page.title(), /^Failed/);
});

test("it accepts a real per-test folder, and names the report in which one byte changed", async (t) => {
  const project = testedDemo([]);
  const folder = join(project, ".parity/per-test");
  const page = await open(t, VIEWER);
  await chooseFolder(page, folder);
  await heading(page, "Valid");
  await shows(page, "every file matches its recorded digest");

  await chooseFolder(page, project);
  await heading(page, "Passed");
  edit(join(project, "src/cart.js"), /$/, "// edited\n");
  await chooseFolder(page, project);
  await heading(page, "No verdict");
  await shows(page, "src/cart.js has changed");
  assert.doesNotMatch(await page.locator("#report").innerText(), /--[a-z]|\d%/);

  const [name] = readdirSync(join(folder, "reports"));
  edit(join(folder, "reports", name), /\n$/, " ");
  await chooseFolder(page, folder);
  await heading(page, "Invalid");
  await shows(page, `per-test/reports/${name}`);
  assert.equal(await page.getByText(/Download|\d%/).count(), 0);
  await accessible(page);
});

test("a folder without its digests is not called untouched", async (t) => {
  const folder = copyOf(join(FIXTURES, "stored/per-test-v1"));
  rmSync(join(folder, "evidence.json"));
  const page = await open(t, VIEWER);
  await chooseFolder(page, folder);
  await shows(page, "It records no digests");
});

test("a dropped folder is read", { skip: IS_FIREFOX && "only Chromium lets a test drop a folder" }, async (t) => {
  const page = await open(t, VIEWER);
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [join(SAMPLE, "recorded")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  await heading(page, "Valid");
  await shows(page, "No failure in 20 tests");
});

test("downloads equal what the command line converts", async (t) => {
  const page = await open(t, VIEWER);
  await chooseFolder(page, SAMPLE);
  for (const [label, format] of [
    ["LCOV", "lcov"],
    ["JUnit XML", "junit"],
  ]) {
    assert.equal(
      readFileSync(await downloaded(page, label), "utf8"),
      binary(["convert", "recorded", "--to", format], SAMPLE).stdout,
    );
  }
  const folder = scratch();
  assert.equal(run("tar", ["xf", await downloaded(page, "Per-test folder")], folder).status, 0);
  assert.equal(binary(["validate", "per-test"], folder).status, 0);
});

test("a coverage file from another machine opens with no project", async (t) => {
  const page = await open(t, VIEWER);
  await chooseFiles(page, cases().find(({ path }) => path.endsWith("clover.xml")).path);
  await heading(page, "Valid");
  await page.locator(".main a").first().click();
  await shows(page, "The source is not among the files given");
});

test("failing results and their requirements are shown", async (t) => {
  const page = await open(t, VIEWER);
  await chooseFiles(
    page,
    ["junit.xml", "requirements.yaml"].map((name) => join(FIXTURES, "requirements/mixed", name)),
  );
  await heading(page, "Failed");
  await shows(page, "Failures");
  await shows(page, "Requirements not confirmed");
  await accessible(page);
});

test("a damaged or unrelated file shows what is wrong, and where", async (t) => {
  const page = await open(t, VIEWER);
  const files = [
    ["lcov.info", "SF:a.js\nDA:one,1\nend_of_record\n", "lcov.info at line 2"],
    ["junit.xml", '<testsuite name="s">\n<testcase name="a">', "cut off"],
    ["<b>notes.txt", "Dear diary", "<b>notes.txt"],
    ["empty.xml", "", "the file is empty"],
    ["logo.png", "\x01PNG\0\0", "bytes that are not text"],
  ];
  for (const [name, text, expected] of files) {
    await chooseFiles(page, { name, mimeType: "text/plain", buffer: Buffer.from(text) });
    await shows(page, expected);
    await heading(page, "Invalid");
  }
});

test("a Go bundle is verified in the browser", async (t) => {
  const bundle = copyOf(join(FIXTURES, "stored/go-bundle-v1"));
  const { outcome, coverage } = JSON.parse(readFileSync(join(bundle, "summary.json"), "utf8"));
  const page = await open(t, VIEWER);
  await chooseFolder(page, bundle);
  await heading(page, { passed: "Passed", failed: "Failed" }[outcome]);
  await shows(page, "every file matches its recorded digest");
  await shows(page, `${coverage.covered} of ${coverage.statements}`);
  await accessible(page);
  const module = onDisk({ "go.mod": "module example.com/basket\n" });
  assert.equal(
    readFileSync(await downloaded(page, "LCOV"), "utf8"),
    binary(["convert", bundle, "--to", "lcov"], module).stdout,
  );

  edit(join(bundle, "coverage.out"), / 0\n/, " 1\n");
  await chooseFolder(page, bundle);
  await heading(page, "Invalid");
  await shows(page, "coverage.out");
});
