// The pages of a `parity go` run in which tests fail, one panics and a package does not build.

import assert from "node:assert/strict";
import { test } from "node:test";
import { onDisk } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows } from "./browser.js";
import { bundle, commitAll, edit } from "./go-bundles.js";

const source = (name) =>
  `package ${name}\n\nfunc Rate(n int) int {\n\tswitch n {\n\tcase 1:\n\t\treturn 7\n\tcase 2:\n\t\treturn 9\n\t}\n\treturn 19\n}\n`;
const tests = (name, body) => `package ${name}\n\nimport "testing"\n\nfunc TestRate(t *testing.T) {\n${body}\n}\n`;

const root = onDisk({
  "go.mod": "module shop\n\ngo 1.22\n",
  "cart/a.go": source("cart"),
  "cart/a_test.go": tests(
    "cart",
    `t.Run("reduced", func(t *testing.T) {
    t.Log("connecting")
    for i := range 100 { t.Log("step", i) }
    t.Errorf("got %d, want 5\\nthe basket held zucchini", Rate(1))
  })`,
  ),
  "tax/a.go": source("tax"),
  "tax/a_test.go": tests("tax", 'panic("no rate")'),
  "post/a.go": source("post"),
});
commitAll(root);
edit(root, "cart/a.go", "case 2:", "case 3:");
edit(root, "cart/a.go", "\t\treturn 7", "\t\t// Reduced.\n\t\treturn 7");
edit(root, "post/a.go", "return 19", "return missing");
const address = bundle(root, ["--coverage-diff-base=HEAD", "--minimum-coverage=10", "--", "-vet=off", "./..."], 1);
const RESULTS = `${address("test_output.html")}#/results`;

const lines = async (rows) => (await rows.allInnerTexts()).map((text) => text.split(/\n+/));
const failures = (page) => page.locator(".card", { hasText: "Failures" }).locator("li .main");

for (const name of ["index.html", "test_output.html"]) {
  test(`${name} says what failed and why, without the empty parent`, async (t) => {
    const page = await open(t, address(name));
    await heading(page, "Failed");
    assert.deepEqual(await lines(failures(page)), [
      ["[build]", "does not build: post/a.go:10:40: undefined: missing"],
      ["TestRate/reduced", "a_test.go:9: got 7, want 5"],
      ["TestRate", "panic: no rate [recovered, repanicked]"],
    ]);
    await accessible(page);
    await page.getByRole("link", { name: "[build]" }).click();
    await heading(page, "[build]");
    await shows(page, "# shop/post");
  });
}

test("a total that lacks packages is shown as no percentage", async (t) => {
  const page = await open(t, address("index.html"));
  assert.deepEqual(await lines(page.locator(".tile")), [
    ["Statements covered", "Incomplete", "2 packages are not measured"],
  ]);
  await page.goto(address("coverage.html"));
  await shows(page, "Total: incomplete: 2 packages are not measured");
  await shows(page, "Not measured: shop/post, shop/tax");
});

test("the Failed filter has the build, and the empty parent last", async (t) => {
  const page = await open(t, RESULTS);
  await page.getByRole("button", { name: "Failed 4" }).click();
  const rows = await lines(page.locator("tbody div.main"));
  assert.deepEqual([rows.length, rows[0][0], rows[3]], [4, "[build]", ["TestRate", "a subtest failed"]]);
});

test("search finds a word in the body of a failure, whose long output folds", async (t) => {
  const page = await open(t, RESULTS);
  await page.getByRole("searchbox").fill("zucchini");
  assert.deepEqual(await page.locator("tbody a").allInnerTexts(), ["TestRate/reduced"]);
  await page.locator("tbody a").click();
  await shows(page, "the basket held zucchini");
  assert.equal(await page.getByText("step 50").isVisible(), false);
  await page.getByText("73 more lines").click();
  await shows(page, "step 50");
});

test("on a phone, tests of one name show their packages, and every page fits", async (t) => {
  const page = await open(t, `${RESULTS}?q=TestRate`, { viewport: { width: 360, height: 700 } });
  const rows = (await lines(page.locator("tbody div.main"))).filter(([name]) => name === "TestRate");
  assert.deepEqual(
    rows.map(([, suite]) => suite),
    ["shop/tax", "shop/cart"],
  );
  for (const name of ["index.html", "test_output.html", "coverage.html"]) {
    await page.goto(address(name));
    await fitsItsWidth(page);
  }
});

test("a changed case is marked, a comment is not, and what does not build is not measured", async (t) => {
  const page = await open(t, address("coverage.html"));
  await page.getByRole("button", { name: "Changed lines" }).click();
  await shows(page, "Not measured: post/a.go");
  await shows(page, "0 of 1 changed statements in other files are covered.");
  const changed = await page
    .locator(".parity-changed")
    .evaluateAll((all) => all.map((line) => [line.textContent.trim(), line.querySelector("span")?.className]));
  assert.deepEqual(changed, [
    ["// Reduced.", undefined],
    ["case 3:", "cov0"],
  ]);
  await accessible(page);
});

test("with no package that builds, the coverage page still says what is not measured", async (t) => {
  const alone = onDisk({ "go.mod": "module post\n\ngo 1.22\n", "a.go": source("post") });
  commitAll(alone);
  edit(alone, "a.go", "return 19", "return missing");
  const page = await open(t, bundle(alone, ["--coverage-diff-base=HEAD"], 1)("coverage.html"));
  await shows(page, "Not measured: a.go");
  assert.equal(await page.getByText("No statement has changed").count(), 0);
});

test("the index tells why Go itself could not start on the packages", async (t) => {
  const page = await open(t, bundle(onDisk({ "go.mod": "modul shop\n" }), [], 1)("index.html"));
  assert.match(await failures(page).innerText(), /errors parsing go\.mod/);
});

test("a panic in another goroutine is the reason of the test that it cut short", async (t) => {
  const files = { "go.mod": "module shop\n", "a_test.go": tests("shop", 'go func() { panic("lost") }()\nselect {}') };
  const page = await open(t, bundle(onDisk(files), [], 1)("index.html"));
  assert.deepEqual(await lines(failures(page)), [
    ["TestRate", "the package ended while the test was running: panic: lost"],
  ]);
});
