// The page that `parity report` writes, opened from file://.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { FIXTURES, onDisk } from "../package/support.js";
import { accessible, fitsItsWidth, focusedText, heading, open, shows, tabTo } from "./browser.js";
import { IS_FIREFOX } from "./launch.js";
import { report } from "./projects.js";

const SAMPLE = report(join(FIXTURES, "sample"), ["--requirements", "requirements.yaml"]);
const RAILCARDS = "src/fares/railcards.js";
const CONFIG =
  "settings: {source_extension: .js, test_pattern: '{dir}/{name}.test.js'}\ncoverage_xml: lcov.info\nstructure: [{name: All, paths: {source: src, test: test}, rules: [minimum-coverage: 50]}]\n";
const rows = (page) => page.locator("tbody .main a").allTextContents();

test("the overview gives the verdict, and the worst files first", async (t) => {
  const page = await open(t, SAMPLE);
  await heading(page, "Failed");
  await shows(page, "3 of 11 files fail");
  const flagged = await page.locator("li:has(.tag.warn) .path").allTextContents();
  assert.deepEqual(flagged, ["src/booking/seats.js", RAILCARDS, "src/payments/refunds.js"]);
  assert.deepEqual([await page.locator(".dot").count(), await page.locator(".dot.failed").count()], [11, 3]);
  await page.locator(".dot.failed").last().click();
  await heading(page, "src/booking/seats.js");
});

test("with a mouse: sort, search, open a file, click a line, go Back", async (t) => {
  const page = await open(t, SAMPLE);
  await page.getByRole("link", { name: "Files 11" }).click();
  await page.getByRole("button", { name: "All", exact: true }).click();
  assert.equal((await rows(page))[0], "src/network/timetable.js");
  await page.getByRole("button", { name: "File", exact: true }).dblclick();
  await page.getByRole("searchbox").fill("FARES");
  const found = [RAILCARDS, "src/fares/quote.js", "src/fares/peak.js"];
  assert.deepEqual(await rows(page), found);

  await page.getByRole("link", { name: RAILCARDS }).click();
  await page.getByText("return 0.25;").click();
  await shows(page, "Line 19 is run by 1 test, and by no test of this file's own");
  assert.match(await page.locator(".line-tests a").textContent(), /checkout/);
  await page.reload();
  await shows(page, "Line 19 is run by");

  await page.goBack();
  await page.locator(".line-tests").waitFor({ state: "detached" });
  await page.goBack();
  await heading(page, "Files");
  assert.deepEqual(await rows(page), found);
  await page.getByRole("button", { name: "Only look covered" }).click();
  assert.deepEqual(await rows(page), [RAILCARDS]);
});

test("the same by keyboard", async (t) => {
  const page = await open(t, SAMPLE);
  const { keyboard } = page;
  await tabTo(page, "Files");
  await keyboard.press("Enter");
  await heading(page, "Files");
  await keyboard.press("/");
  await keyboard.type("fares/");
  await tabTo(page, "Own");
  await keyboard.press("Enter");
  await keyboard.press("Space");
  assert.deepEqual(await rows(page), ["src/fares/peak.js", "src/fares/quote.js", RAILCARDS]);
  await tabTo(page, RAILCARDS);
  await keyboard.press("Enter");
  await heading(page, RAILCARDS);

  await keyboard.press("n");
  await keyboard.press("ArrowDown");
  assert.equal(await focusedText(page), "Line 12: Other tests only");
  await keyboard.press("Enter");
  await shows(page, "Line 12 is run by 1 test");
  await keyboard.press("Tab");
  assert.match(await focusedText(page), /quote/);

  await page.goBack();
  await page.goBack();
  await heading(page, "Files");
  assert.equal(await focusedText(page), RAILCARDS);
});

test("a requirement leads to its test's result and to its lines", async (t) => {
  const page = await open(t, `${SAMPLE}#/requirements?show=Gap`);
  assert.deepEqual(await rows(page), ["PAY-2"]);
  await page.goto(`${SAMPLE}#/requirement?id=PAY-1`);
  await page.getByRole("link", { name: "src/payments/refunds.js" }).click();
  await heading(page, "src/payments/refunds.js");
  assert.deepEqual(await page.locator(".pointed .gutter").allTextContents(), ["1", "4", "5", "14"]);
  await page.goBack();
  await page.getByRole("link", { name: "cancelling costs a fee" }).click();
  await page.locator("dd").getByRole("link", { name: "PAY-1" }).waitFor();

  await page.goto(`${SAMPLE}#/results?q=delay`);
  await page.getByRole("link", { name: "a delay is refunded" }).click();
  await shows(page, "refunded 2000 pence after 45 minutes");
  await page.getByRole("link", { name: "test/booking/checkout.test.js" }).click();
  await shows(page, "its own");
  await page.goto(`${SAMPLE}#/tests?q=timetable`);
  await page.getByRole("row", { name: /^Passed test\/network\/ ?timetable.test.js 3 1 6/ }).waitFor();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
]) {
  test(`every view is accessible and fits: ${colorScheme}, ${width} pixels wide`, async (t) => {
    const page = await open(t, SAMPLE, { colorScheme, viewport: { width, height: 800 } });
    const views = [
      "overview",
      "files",
      `file?path=${RAILCARDS}&line=12&requirement=FARE-2`,
      "file?path=src/network/timetable.js",
      "tests",
      "test?name=Test%5Cbooking%5Ccheckout.test",
      "problems",
      "results",
      "result?number=4",
      "requirements",
      "requirement?id=BOOK-1",
    ];
    for (const view of views) {
      await page.goto(`${SAMPLE}#/${view}`);
      await accessible(page);
      await fitsItsWidth(page);
      assert.doesNotMatch(await page.title(), /Not found/);
    }
  });
}

test("markup in test names, paths, source and output stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>&amp;#%";
  const source = `</script><script>alert(1)</script><!--<script>`;
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const [path, own] = [`src/${markup}.js`, `test/${markup}.test.js`];
  const root = onDisk({
    "parity.yaml": CONFIG,
    [path]: `\ufeff${source}\r\nconst é = "\u202e";\r\n`,
    [own]: "",
    "lcov.info": `TN:${own}\nSF:${path}\nDA:1,1\nDA:2,0\nend_of_record\n`,
    "junit.xml": `<testsuite name="s"><testcase name="${escaped(markup)}"><failure message="${escaped(markup)}">${escaped(source)}</failure></testcase></testsuite>`,
  });
  const url = report(root, ["--results", "junit.xml", "--title", source]);
  const page = await open(t, url);
  const inert = async () => assert.equal(await page.locator("#report :is(img, script)").count(), 0);
  await inert();
  await page.getByRole("link", { name: markup, exact: true }).click();
  await heading(page, markup);
  assert.deepEqual(await page.locator("pre").allTextContents(), [markup, source]);
  await page.goBack();
  await page.getByRole("link", { name: path }).click();
  await heading(page, path);
  assert.deepEqual(await page.locator(".line code").allTextContents(), [source, 'const é = "\\u{202e}";']);
  await page.getByRole("button", { name: "Line 1" }).click();
  await page.getByRole("link", { name: own }).click();
  await heading(page, own);
  await inert();

  // Playwright cannot switch scripts off in a stock Firefox.
  if (IS_FIREFOX) return;
  const withoutScript = await open(t, url, { javaScriptEnabled: false });
  await heading(withoutScript, source);
  await shows(withoutScript, "Failed: 1 of 1 test did not pass");
});

test("the policy stops any other script, and any request", async (t) => {
  const page = await open(t, SAMPLE);
  page.removeAllListeners("console");
  page.removeAllListeners("pageerror");
  await assert.rejects(
    page.addScriptTag({ content: "document.title = 'ran'" }),
    /Trusted|Content Security Policy|blocked by CSP/,
  );
  assert.notEqual(await page.title(), "ran");
  assert.equal(
    await page.evaluate(() =>
      fetch("data:,x").then(
        () => "loaded",
        () => "refused",
      ),
    ),
    "refused",
  );
});

test("damaged coverage gives a page that says where", async (t) => {
  const root = onDisk({
    "parity.yaml": CONFIG,
    "src/a.js": "",
    "test/a.test.js": "",
    "lcov.info": "SF:src/a.js\nDA:one,1\nend_of_record\n",
  });
  const url = report(root, [], 2);
  const page = await open(t, url);
  await heading(page, "No verdict");
  await shows(page, "lcov.info at line 2");
  await accessible(page);
  await page.goto(`${url}#/file?path=%E0%A4%A`);
  await heading(page, "Not found");
});

test("a long table is drawn a part at a time, and searched whole", async (t) => {
  const cases = Array.from({ length: 250 }, (_, index) => `<testcase name="case ${index}"/>`);
  const root = onDisk({ "junit.xml": `<testsuite name="s">${cases.join("")}</testsuite>` });
  const page = await open(t, `${report(root, ["--results", "junit.xml"])}#/results`);
  await page.getByRole("button", { name: "Show 40 more" }).click();
  assert.deepEqual([(await rows(page)).length, await focusedText(page)], [80, "case 40"]);
  await page.getByRole("searchbox").fill("249");
  assert.deepEqual(await rows(page), ["case 249"]);
});
