// The report of a run that failed, of a branch under review, and on a small screen.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, FIXTURES, onDisk, run } from "../package/support.js";
import { accessible, fitsItsWidth, heading, open, shows } from "./browser.js";
import { report } from "./projects.js";

const SAMPLE = report(join(FIXTURES, "sample"));
const script = (name, lines) =>
  `printf 'SF:src/${name}.js\\n${lines}end_of_record\\n' > $1; cp test/${name}.xml $2; . ../${name}\n`;
const passing = (name) => `<testsuite><testcase name="${name} works"/></testsuite>`;

/** A tested project. The file `../NAME` says how that test ends, which no digest covers. */
function tested(
  structures = "[{name: App, paths: {source: src, test: test}, rules: [test-exists, matched-coverage: 50]}]",
  more = {},
) {
  const files = {
    "parity.yaml": `settings: {source_extension: .js, test_pattern: '{name}.sh'}
test: {command: 'sh {test} {coverage} {junit}', coverage: '.parity/tmp/{slug}.info', junit: '.parity/tmp/{slug}.xml'}
structure: ${structures}`,
    "src/cart.js": "add();\nremove();\nclear();\n",
    "src/prix-été.js": "sum();\n",
    "test/cart.sh": script("cart", "DA:1,1\\nDA:2,1\\nDA:3,0\\n"),
    "test/prix-été.sh": script("prix-été", "DA:1,1\\n"),
    "test/cart.xml": passing("cart"),
    "test/prix-été.xml": passing("prix"),
    ...more,
  };
  const entries = Object.entries(files).map(([path, text]) => [`project/${path}`, text]);
  const root = join(onDisk({ ...Object.fromEntries(entries), cart: "", "prix-été": "" }), "project");
  assert.equal(binary(["test", "--no-check"], root).status, 0);
  return root;
}

test("a failed run leads with its failures and their output, and nothing is green", async (t) => {
  const root = tested();
  const failing =
    '<testsuite><testcase name="adds"/><testcase name="totals"><failure message="3 is not 4">at cart.js:2</failure></testcase></testsuite>';
  writeFileSync(join(root, "../cart"), `echo '${failing}' > $2; echo the runner spoke; exit 1`);
  assert.equal(binary(["test"], root).status, 1);
  for (const [args, status, word] of [
    [[], 2, "No verdict"],
    [["--allow-stale"], 0, "Failed"],
  ]) {
    const page = await open(t, report(root, args, status));
    await heading(page, word);
    const [banner, first] = await page.locator(".view > *").allInnerTexts();
    assert.match(
      banner,
      args.length
        ? /The last run failed: 1 test did.*older reports, used although/s
        : /The last run failed: 1 test did/,
    );
    assert.match(first, /^Failures of the last run.*totals.*3 is not 4.*at cart.js:2/s);
    assert.equal(await page.locator(args.length ? ":is(header, .verdict, .failures) .good" : ".good").count(), 0);
    await accessible(page);
    await page.getByRole("link", { name: "With all output" }).click();
    await page.getByText("test/cart.sh: Output").click();
    await shows(page, "the runner spoke");
  }
  rmSync(join(root, ".parity/logs"), { recursive: true });
  assert.match(
    await (await open(t, report(root, [], 2))).locator(".failures").innerText(),
    /test\/cart.sh\s+.*status 1/,
  );
});

test("with --since it marks the changed lines and gives their figure", async (t) => {
  const root = tested();
  for (const args of [
    ["init"],
    ["add", "."],
    ["-c", "user.name=Parity", "-c", "user.email=parity@example.invalid", "commit", "-m", "Start"],
  ])
    run("git", args, root);
  writeFileSync(
    join(root, "src/cart.js"),
    readFileSync(join(root, "src/cart.js"), "utf8").replace(/remove|clear/g, "$&All"),
  );
  appendFileSync(join(root, "src/cart.js"), "// The end.\n");
  binary(["test"], root);
  const page = await open(t, report(root, ["--since", "HEAD"]));
  const figure = async () =>
    assert.match(
      await page.locator(".tile").first().innerText(),
      /Changed lines covered\s+50%\s+Own tests run 1 of 2 lines changed since HEAD/,
    );
  await figure();
  await page.getByRole("link", { name: "src/cart.js" }).click();
  await heading(page, "src/cart.js");
  await figure();
  assert.deepEqual(await page.locator(".line:has([aria-label=Changed]) .gutter").allInnerTexts(), ["2", "3", "4"]);
  await accessible(page);
  await page.getByRole("link", { name: "Tests 2" }).click();
  await heading(page, "Tests");
  assert.equal(await page.getByRole("button", { name: "Run no line" }).count(), 0);
  await page.getByRole("link", { name: "prix-été.sh" }).click();
  await shows(page, "It runs 1 line in 1 file that the branch leaves alone.");
});

test("a file that no test loads is the worst, with its reason, and counts as 0%", async (t) => {
  const page = await open(t, report(tested(undefined, { "src/tax.js": "levy();\n" })));
  assert.match(await page.locator(".pair li").first().innerText(), /tax.js\s+.*test\/tax.sh.*0% own · 0% all/s);
  assert.match(await page.getByRole("link", { name: "Own tests cover" }).innerText(), /55.56%/);
  await page.getByRole("link", { name: "src/tax.js" }).click();
  await heading(page, "src/tax.js");
  assert.match(
    await page.locator(".tiles").innerText(),
    /Own tests cover\s+0%.*All tests cover\s+0%\s+No test loads it/s,
  );
});

test("a file in two structures shows which verdict is whose, and search takes only what is shown", async (t) => {
  const structure = (name, minimum) =>
    `{name: ${name}, paths: {source: src, test: test}, rules: [matched-coverage: ${minimum}]}`;
  const page = await open(
    t,
    `${report(tested(`[${structure("Strict", 90)}, ${structure("Lax", 10)}]`))}#/files?q=cart`,
  );
  assert.deepEqual(await page.locator("tbody .tag").allInnerTexts(), ["Strict", "Lax"]);
  await page.getByRole("link", { name: "src/cart.js" }).last().click();
  await shows(page, "Also judged in");
  assert.match(await page.locator(".heading").innerText(), /Passed\s+Lax/);
  await page.getByRole("link", { name: "Strict" }).click();
  await shows(page, "Also judged in Lax");

  await page.goto(`${report(tested())}#/files`);
  for (const [query, found] of [
    ["ETE", 1],
    ["été", 1],
    ["App", 0],
  ]) {
    await page.getByRole("searchbox").fill(query);
    assert.equal(await page.locator("tbody tr").count(), found, query);
  }
});

test("a message keeps the case of the name with which it starts", async (t) => {
  const root = tested();
  appendFileSync(join(root, "parity.yaml"), "\nmin_coverag: 1");
  const page = await open(t, `${report(root)}#/problems`);
  const transforms = await page
    .locator(".rows p")
    .evaluateAll((all) => all.map((one) => getComputedStyle(one, "::first-letter").textTransform));
  assert.deepEqual(new Set(transforms), new Set(["none"]));
});

for (const width of [641, 700, 768]) {
  test(`names stay readable at ${width} pixels`, async (t) => {
    const page = await open(t, SAMPLE, { viewport: { width, height: 800 } });
    for (const view of ["files", "tests", "results"]) {
      await page.goto(`${SAMPLE}#/${view}`);
      await fitsItsWidth(page);
      assert.ok((await page.locator("td.main").first().boundingBox()).width > 200, view);
    }
  });
}

test("on a phone the next missed line stays in reach, and Back returns to where one was", async (t) => {
  const page = await open(t, `${SAMPLE}#/file?path=src/fares/railcards.js`, { viewport: { width: 360, height: 400 } });
  await heading(page, "src/fares/railcards.js");
  await page.evaluate(() => scrollTo(0, 500));
  const { y, height } = await page.getByRole("button", { name: "Next missed line" }).boundingBox();
  assert.ok(y > 0 && y + height < 400);
  await page.evaluate(() => (location.hash = "#/files"));
  await heading(page, "Files");
  assert.equal(await page.evaluate(() => scrollY), 0);
  await page.goBack();
  await heading(page, "src/fares/railcards.js");
  assert.equal(await page.evaluate(() => scrollY), 500);
});
