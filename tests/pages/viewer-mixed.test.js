// The viewer's verdict when it is given more than one thing, or a project that lies deeper.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, FIXTURES, onDisk } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows } from "./browser.js";
import { copyOf } from "./projects.js";
import { addFolder, card, chooseFiles, chooseFolder, downloaded, drop, VIEWER } from "./viewing.js";

const LCOV = "SF:src/a.js\nDA:1,1\nDA:2,0\nend_of_record\n";
const PASSING = '<testsuite name="s"><testcase name="adds"/></testsuite>';
const FAILING = '<testsuite name="s"><testcase name="rounds"><failure message="off by one"/></testcase></testsuite>';

/** A folder with these texts, and a copy of a fixture at `path`. */
function around(fixture, path, texts = {}) {
  const root = onDisk(texts);
  cpSync(join(FIXTURES, fixture), join(root, path), { recursive: true });
  return root;
}

test("one coverage file and one JUnit file are both shown", async (t) => {
  const page = await open(t, VIEWER);
  for (const [junit, verdict, finding] of [
    [PASSING, "Valid", "No failure in 1 test"],
    [FAILING, "Failed", "off by one"],
  ]) {
    await chooseFolder(page, onDisk({ "lcov.info": LCOV, "junit.xml": junit, "html/index.html": "<html>" }));
    await shows(page, finding);
    await heading(page, verdict);
    await shows(page, "50%");
    assert.match(await card(page, "Not read").innerText(), /\/html\s+It holds no report/);
  }
});

test("a project has its own verdict one folder down, and beside another file", async (t) => {
  const page = await open(t, VIEWER, { viewport: { width: 360, height: 700 } });
  await chooseFolder(page, around("sample", "apps/shop", { "notes.txt": "Hello", "old.info": LCOV }));
  await heading(page, "Failed");
  await shows(page, "3 of 11 files fail");
  assert.match(
    await card(page, "Not read").innerText(),
    /old\.info\s+The project is judged by other coverage[^]*notes\.txt/,
  );
  await accessible(page);
  await fitsItsWidth(page);

  await chooseFolder(page, join(FIXTURES, "compat/file-map"));
  await heading(page, "Passed");
  await fitsItsWidth(page);
  await drop(page, { "junit.xml": FAILING });
  await heading(page, "Failed");
  await shows(page, "off by one");
  await shows(page, "No failure in 2 files");
});

test("a failed run leads with its tests, with nothing green", async (t) => {
  const root = onDisk({
    "shop/parity.yaml":
      "settings: {source_extension: .sh, test_suffix: _test}\ntest: {command: 'sh {test}', coverage: 'out/{slug}'}\nstructure: [{paths: {source: src, test: test}}]",
    "shop/src/a.sh": "true",
    "shop/test/a_test.sh": "echo the till is empty; exit 1",
  });
  assert.equal(binary(["test"], join(root, "shop")).status, 1);
  for (const folder of [root, join(root, "shop/.parity")]) {
    const page = await open(t, VIEWER);
    await chooseFolder(page, folder);
    await heading(page, "No verdict");
    assert.match(await card(page, "Failures of the last run").innerText(), /test\/a_test\.sh[^]*the till is empty/);
    assert.equal(await page.locator("#report .good").count(), 0);
  }
});

test("a failing JUnit file beside a passing Go bundle fails the page", async (t) => {
  const page = await open(t, VIEWER);
  await chooseFolder(page, around("stored/go-bundle-v1", "go", { "web/junit.xml": FAILING, "web/lcov.info": LCOV }));
  await heading(page, "Failed");
  for (const text of [
    "1 of 5 tests did not pass",
    "off by one",
    "8 of 11",
    /Read in it: web\/junit\.xml$/,
    "Only the Go bundle's coverage is shown",
  ])
    await shows(page, text);
  assert.match(readFileSync(await downloaded(page, "JUnit XML"), "utf8"), /<testsuites tests="5" failures="1"/);
});

test("a second drop is added to the first, until the viewer is opened anew", async (t) => {
  const page = await open(t, VIEWER);
  await drop(page, { "junit.xml": FAILING });
  await heading(page, "Failed");
  await drop(page, { "junit.xml": PASSING, "lcov.info": LCOV });
  await shows(page, "1 of 2 tests did not pass");
  await shows(page, "junit (2).xml");
  await addFolder(page, join(onDisk({ "src/a.js": "first();\nsecond();\n" }), "src"));
  await page.getByRole("link", { name: "src/a.js" }).click();
  await shows(page, "second");

  await page.getByRole("link", { name: "Open…" }).click();
  await shows(page, "Nothing is uploaded");
  await drop(page, { "junit.xml": PASSING });
  await heading(page, "Passed");
});

test("coverage that is added to a project with none is judged", async (t) => {
  const project = copyOf(join(FIXTURES, "compat/file-map"));
  const config = join(project, "parity.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replace("reports/per-test", "absent"));
  const page = await open(t, VIEWER);
  await chooseFolder(page, project);
  await heading(page, "No verdict");
  await shows(page, "add the coverage that CI kept");
  await addFolder(page, join(FIXTURES, "compat/file-map/reports/per-test"));
  await heading(page, "Passed");
});

test("advice names no flag and no function of the browser", async (t) => {
  const page = await open(t, VIEWER);
  const [profile, junit] = ["stored/go-bundle-v1/coverage.out", "requirements/mixed/junit.xml"].map((path) =>
    copyOf(join(FIXTURES, path)),
  );
  await chooseFiles(page, junit);
  await page
    .getByRole("link", { name: /^Requirements/ })
    .first()
    .click();
  await shows(page, "Add a requirements file");
  await chooseFiles(page, profile);
  await shows(page, "add the project's folder");
  assert.doesNotMatch(await page.locator("#report").innerText(), /--[a-z]/);

  rmSync(profile);
  await page.getByText("Download", { exact: true }).click();
  await page.getByRole("button", { name: "LCOV" }).click();
  await shows(page, "it has changed or moved since it was chosen");
  assert.doesNotMatch(await page.locator("body").innerText(), /FileReader/);
});

test("work shows its progress, and the tab says so", async (t) => {
  const page = await open(t, VIEWER);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.context().route("**/worker.js", (route) => released.then(() => route.continue()));
  await page.evaluate(() => {
    const said = (globalThis.said = []);
    new MutationObserver((changes) =>
      said.push(...changes.map(({ addedNodes }) => addedNodes[0]?.textContent)),
    ).observe(document.getElementById("message"), { childList: true });
  });
  await drop(page, { "lcov.info": LCOV });
  await page.getByRole("progressbar").waitFor();
  assert.equal(await page.title(), "Checking… · Parity viewer");
  release();
  await heading(page, "Valid");
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  assert.ok((await page.evaluate(() => globalThis.said)).includes("Checking: file 1 of at most 1, lcov.info"));
  assert.equal(await page.title(), "Valid · lcov.info · Parity");
});
