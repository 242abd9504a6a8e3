// Times the report of the generated 2,000-file, 2,000-test project in Chromium.
// Usage: node tests/bench/pages.js target/release/parity

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, scratch } from "../package/support.js";
import { launch } from "../pages/launch.js";

const RUNS = 5;
/** Milliseconds. */
const TARGETS = {
  "Page usable": 2000,
  "Slowest keystroke of a search": 100,
  "Files view": Infinity,
  "Tests view": Infinity,
};

if (process.argv.length !== 3) throw new Error("name the binary, such as target/release/parity");
const folder = scratch();
const file = join(folder, "report.html");
execFileSync("python3", [join(ROOT, "tests/bench/generate.py"), folder]);
execFileSync(resolve(process.argv[2]), ["report", "-o", file], { cwd: join(folder, "project") });

const browser = await launch();
const runs = [];
for (let run = 0; run < RUNS; run++) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  runs.push(await page.evaluate(measure));
  await page.close();
}
await browser.close();

console.log(
  `The page has ${(statSync(file).size / 1e6).toFixed(1)} MB.\n\n| Step, until painted | Median ms | Target ms |\n| --- | --: | --: |`,
);
Object.entries(TARGETS).forEach(([step, target], index) => {
  const median = runs.map((times) => times[index]).sort((one, other) => one - other)[RUNS >> 1];
  console.log(`| ${step} | ${median.toFixed(0)} | ${Number.isFinite(target) ? target : ""} |`);
  if (median > target) process.exitCode = 1;
});

/** Runs in the page, and gives the times in the order of TARGETS. */
async function measure() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  const expect = (selector, amount) => {
    if (document.querySelectorAll(selector).length !== amount) throw new Error(`expected ${amount} of ${selector}`);
  };
  const visit = async (hash) => {
    const start = performance.now();
    location.hash = hash;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    return (await painted()) - start;
  };
  const usable = await painted();
  expect(".dot", 2000);
  const [tests, files] = [await visit("#/tests"), await visit("#/files")];
  const search = document.querySelector("input");
  const keystrokes = [];
  const path = document.querySelector("tbody a").textContent;
  // The first query replaces nearly every row, which is the most that one can cost.
  for (const query of ["Service0009", ...Array.from(path, (_, index) => path.slice(0, index + 1))]) {
    const start = performance.now();
    search.value = query;
    search.dispatchEvent(new Event("input"));
    keystrokes.push((await painted()) - start);
  }
  expect("tbody tr", 1);
  return [usable, Math.max(...keystrokes), files, tests];
}
