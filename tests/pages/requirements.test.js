// The matrix on a page, as it is handed to an auditor.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, run, scratch } from "../package/support.js";
import { accessible, fitsItsWidth, nextDownload, open, shows } from "./browser.js";

const IDS = Array.from({ length: 120 }, (_, index) => `REQ-${1000 + index}`);
const FLAGS = ["--requirements", "r.csv", "--enforce-deadlines"];
const folder = scratch();
const result = (name, id, more = "") =>
  `<testcase classname="brake" name="${name}" time="0.2"><properties><property name="roboticks.confirms" value="${id}"/>${more}</properties></testcase>`;
const cases = [
  ...IDS.slice(0, 118).map((id) => result(`checks${id.slice(4)}`, id)),
  result("slow", IDS[118], '<property name="roboticks.deadline_ms" value="100"/>'),
  result("stray", "REQ-7"),
];
writeFileSync(join(folder, "junit.xml"), `<testsuite>${cases.join("")}</testsuite>`);
writeFileSync(
  join(folder, "r.csv"),
  `ID;Title;Text;ASIL\n${IDS.map((id) => `${id};Hält;wording${id.slice(4)} ${"and so on ".repeat(20)};B\n`).join("")}`,
);
binary(["report", "--results", "junit.xml", ...FLAGS, "-o", "page.html"], folder);
const PAGE = pathToFileURL(join(folder, "page.html")).href;

test("failures and gaps come first, each with its reason", async (t) => {
  const page = await open(t, `${PAGE}#/requirements`);
  assert.deepEqual((await page.locator("tbody .main a").allTextContents()).slice(0, 3), [IDS[118], IDS[119], IDS[0]]);
  await page.getByRole("columnheader", { name: "ASIL" }).waitFor();
  await shows(page, "named by brake::stray");
  await shows(page, /^junit.xml, SHA-256 [0-9a-f]{64}$/);
  await accessible(page);
  await page.setViewportSize({ width: 360, height: 700 });
  await fitsItsWidth(page);
  await page.getByRole("link", { name: IDS[118] }).click();
  await shows(page, "late: took 200 ms of 100");
});

test("the page offers the CSV of the command line", async (t) => {
  const page = await open(t, `${PAGE}#/requirements`);
  const [download] = await Promise.all([
    nextDownload(page),
    page.getByRole("button", { name: "Download CSV" }).click(),
  ]);
  assert.equal(readFileSync(download, "utf8"), binary(["trace", "junit.xml", ...FLAGS, "--format=csv"], folder).stdout);
});

for (const view of ["overview", "requirements?show=Gap"]) {
  test(`a print of ${view} has every requirement with its text, tests and results`, async (t) => {
    const page = await open(t, `${PAGE}#/${view}`);
    await page.pdf({ path: join(folder, "page.pdf") });
    const printed = run("pdftotext", ["page.pdf", "-"], folder).stdout;
    const wanted = IDS.flatMap((id, index) => [
      `${id}: Hält`,
      `wording${id.slice(4)}`,
      index < 118 ? `brake::checks${id.slice(4)} (passed)` : "SHA-256",
    ]);
    assert.deepEqual(
      wanted.filter((text) => !printed.includes(text)),
      [],
    );
  });
}
