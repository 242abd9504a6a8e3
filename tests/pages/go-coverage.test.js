// The coverage.html of `parity go`, made by real Go and opened from file://.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FIXTURES, scratch } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows } from "./browser.js";
import { bundle, commitAll, edit } from "./go-bundles.js";

/** A project in which one covered and one uncovered line were edited. */
const root = scratch();
cpSync(join(FIXTURES, "projects/basket"), root, { recursive: true });
commitAll(root);
edit(root, "tax/tax.go", "return 7", "return 5");
edit(root, "tax/tax.go", "return 19", "return 20 - 1");

const address = bundle(root, ["--coverage-diff-base", "HEAD"], 0);
const COVERAGE = address("coverage.html");
const source = (page) => page.locator("pre.file:visible");
const current = (page) => page.locator(".parity-current").textContent();

test("Go's own script runs under the policy, and source stays text", async (t) => {
  const page = await open(t, COVERAGE);
  assert.match(await source(page).textContent(), /<\/pre><\/script><!--parity:end-->[^]*"<b>café<\/b>"/);
  await page.getByLabel("File").selectOption({ index: 1 });
  assert.match(await source(page).textContent(), /^\/\/ Package tax/);
  // The browser drops this file's blank first line.
  assert.match(await source(page).getAttribute("data-lines"), /^2\n3\n[^]*\n14$/);
  await page.goBack();
  await shows(page, "Package cart");
});

test("the policy stops a script that the page did not come with", async (t) => {
  const page = await open(t, COVERAGE);
  // A page of its own, since `open` counts the refusal as a fault.
  const other = await page.context().newPage();
  await other.goto(COVERAGE);
  const hasRun = await other.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.hasRun = true" }));
    return "hasRun" in window;
  });
  assert.equal(hasRun, false);
});

test("jumps visit all uncovered code, within the chosen package", async (t) => {
  const page = await open(t, COVERAGE);
  await page.getByRole("button", { name: "Next uncovered" }).click();
  assert.match(await current(page), /return 0/);
  await page.keyboard.press("n");
  await shows(page, "2 of 3 uncovered");
  assert.match(await source(page).locator(".parity-current").textContent(), /return 5/);

  await page.getByLabel("Package").selectOption("example.com/basket/tax");
  assert.deepEqual(await page.locator("#files option").allTextContents(), ["example.com/basket/tax/tax.go (50.0%)"]);
  await page.getByRole("button", { name: "Previous uncovered" }).click();
  await shows(page, "2 of 2 uncovered");
  assert.match(await current(page), /return false/);
});

test("the changed lines have their own numbers and coverage", async (t) => {
  const page = await open(t, COVERAGE);
  // The mark of this jump must not be copied with its line.
  await page.getByRole("button", { name: "Next uncovered" }).dblclick();
  await page.getByRole("button", { name: "Changed lines" }).click();
  await shows(page, "1 of 2 changed statements are covered.");
  const changed = await page.locator(".parity-changed").evaluateAll((lines) => {
    return lines.map((line) => [line.dataset.lines, line.textContent.trim(), line.querySelector("span").className]);
  });
  assert.deepEqual(changed, [
    ["7 +", "return 5", "cov0"],
    ["9 +", "return 20 - 1", "cov8"],
  ]);
  await accessible(page);
  await page.getByRole("button", { name: "Changed lines" }).click();
  await shows(page, "Package tax");
});

for (const colorScheme of ["light", "dark"]) {
  test(`the page is readable on a phone, in ${colorScheme} colours`, async (t) => {
    const page = await open(t, COVERAGE, { colorScheme, viewport: { width: 375, height: 700 } });
    await fitsItsWidth(page);
    await accessible(page);
  });
}

test("the index leads to the tests and to the coverage", async (t) => {
  const page = await open(t, address("index.html"));
  await heading(page, "Passed");
  await page.getByRole("link", { name: "coverage.html" }).click();
  await shows(page, "Package cart");
  await page.goBack();
  await page.getByRole("link", { name: "test_output.html" }).click();
  await shows(page, "4 passed");
});

test("it has the total, each package's figure and links to the other pages", async (t) => {
  const page = await open(t, COVERAGE);
  await shows(page, "Total: 72.73% (8 of 11 statements)");
  await shows(page, "This package: 85.71%, 6 of 7 statements");
  assert.deepEqual(await page.getByLabel("Package").locator("option").allTextContents(), [
    "All packages",
    "example.com/basket/cart (85.71%, 6 of 7 statements)",
    "example.com/basket/tax (50%, 2 of 4 statements)",
  ]);
  await page.getByRole("link", { name: "Tests" }).click();
  await heading(page, "Results");
  await page.goBack();
  await page.getByRole("link", { name: "Overview" }).click();
  await heading(page, "Passed");
});

test("a file on another page leads to its source, from its first line", async (t) => {
  for (const view of ["overview", "statements"]) {
    const page = await open(t, `${address("index.html")}#/${view}`, { viewport: { width: 700, height: 300 } });
    await page.getByRole("link", { name: "tax.go" }).click();
    await shows(page, "This package: 50%");
    assert.match(await source(page).textContent(), /^\/\/ Package tax/);
    assert.equal(await page.evaluate(() => scrollY), 0);
  }
});

test("the filter and the view survive a reload, and a jump adds nothing to the history", async (t) => {
  const page = await open(t, COVERAGE);
  const entries = () => page.evaluate(() => history.length);
  const before = await entries();
  for (let jumps = 0; jumps < 4; jumps++) await page.keyboard.press("n");
  await page.getByLabel("Package").selectOption("example.com/basket/tax");
  assert.equal(await entries(), before);

  await page.reload();
  await shows(page, "Package tax");
  assert.equal(await page.getByLabel("Package").inputValue(), "example.com/basket/tax");
  assert.equal(await page.locator("#files option").count(), 1);
  await page.getByRole("button", { name: "Changed lines" }).click();
  await page.reload();
  await shows(page, "1 of 2 changed statements are covered.");
});

test("a file that was edited after the run has a notice and no marks", async (t) => {
  const copy = scratch();
  cpSync(root, copy, { recursive: true });
  edit(copy, "tax/tax.go", "package tax\n", "package tax\n\n// One.\n// Two.\n");
  const page = await open(t, `${bundle(copy, ["report"], 0)("coverage.html")}#file1`);
  await shows(page, "This file was edited after the tests ran");
  const colours = await source(page)
    .locator("span")
    .evaluateAll((spans) => spans.map((span) => getComputedStyle(span).backgroundColor));
  assert.deepEqual([...new Set(colours)], ["rgba(0, 0, 0, 0)"]);
  await page.getByLabel("File").selectOption({ index: 0 });
  assert.equal(await page.getByText("This file was edited").isVisible(), false);
});
