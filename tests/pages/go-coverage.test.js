// The coverage.html of `parity go`, made by real Go and opened from file://.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, FIXTURES, run, scratch } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows } from "./browser.js";

/** The bundle of a project in which one covered and one uncovered line were edited. */
function bundle() {
  const root = scratch();
  cpSync(join(FIXTURES, "projects/basket"), root, { recursive: true });
  const settings = ["user.name=Parity", "user.email=parity@example.invalid", "commit.gpgsign=false"];
  for (const words of [["init"], ["add", "--all"], ["commit", "--message=Start"]]) {
    assert.equal(run("git", [...settings.flatMap((setting) => ["-c", setting]), ...words], root).status, 0);
  }
  const source = join(root, "tax/tax.go");
  writeFileSync(source, readFileSync(source, "utf8").replace("return 7", "return 5").replace("return 19", "return 19 // standard"));
  const ran = binary(["go", "--coverage-diff-base", "HEAD"], root);
  assert.equal(ran.status, 0, ran.stderr);
  return (name) => pathToFileURL(join(root, ".coverage", name)).href;
}

const address = bundle();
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
  assert.deepEqual(changed, [["7 +", "return 5", "cov0"], ["9 +", "return 19 // standard", "cov8"]]);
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
