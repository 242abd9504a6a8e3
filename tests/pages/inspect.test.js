// What the viewer makes of the shapes in which CI hands out artifacts. It needs no browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, download, inspect, readArtifact } from "../../npm/src/node.js";
import { binary, cases, damage, FIXTURES, random } from "../package/support.js";
import { testedDemo } from "./projects.js";

const SAMPLE = join(FIXTURES, "sample");
const RECORDED = readArtifact(join(SAMPLE, "recorded"));
const FAILING = '<testsuite name="s"><testcase name="a"><failure/></testcase></testsuite>';

const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const codes = ({ problems }) => problems.map(({ code }) => code);

function reported(project, ...args) {
  const { stdout } = binary(["report", "-o", "-", ...args], project);
  return JSON.parse(/id="page">(.*?)<\/script>/s.exec(stdout)[1]);
}

test("a project is shown as `parity report` shows it", () => {
  const { page } = inspect(within("sample", readArtifact(SAMPLE)));
  // The viewer has no git to ask, and its paths start above the folder that was picked.
  const placeless = (shown) => ({ ...shown, requirements: { ...shown.requirements, made_from: [] } });
  assert.deepEqual(placeless(page), placeless(reported(SAMPLE, "--requirements", "requirements.yaml")));
  assert.deepEqual(page.problems, []);
  for (const name of readdirSync(join(FIXTURES, "compat")).filter((name) => !name.includes("."))) {
    const project = join(FIXTURES, "compat", name);
    const [shown, expected] = [
      inspect({ ...within(`repo/${name}`, readArtifact(project)), "notes.txt": "Hello" }),
      reported(project),
    ];
    assert.deepEqual([shown.page.status, shown.page.findings], [expected.status, expected.findings], name);
    if (expected.status !== "error") assert.equal(shown.headline, expected.status, name);
  }
});

test("reports from before a failed run are not shown as passed", () => {
  const project = testedDemo([]);
  assert.equal(binary(["test", "--timeout=0.001"], project).status, 1);
  const files = readArtifact(project);
  for (const page of [inspect(files).page, reported(project)]) {
    assert.deepEqual([page.status, page.coverage, codes(page)], ["error", null, ["stale-reports"]]);
  }
  assert.throws(() => check({ files }), { code: "stale-reports" });
});

test("a per-test folder alone lists no test as a source", () => {
  const { page } = inspect(readArtifact(join(testedDemo([]), ".parity/per-test")));
  assert.deepEqual([...new Set(page.coverage.files.map(({ path }) => path.split("/")[0]))], ["src"]);
});

test("a per-test folder is verified at any depth, and as loose files", () => {
  for (const files of [
    RECORDED,
    within("a", RECORDED),
    { ...within("artifact/.parity/per-test", RECORDED), "artifact/log.txt": "" },
  ]) {
    const { page, artifacts } = inspect(files);
    assert.deepEqual(
      [page.status, page.results.total, artifacts.map(({ verified }) => verified)],
      ["unjudged", 20, [true]],
    );
  }
});

test("a failure beside a per-test folder is not lost", () => {
  for (const path of [
    "junit.xml",
    "ci/junit.xml",
    "ci/per-test/junit.xml",
    "ci/per-test/reports/junit.xml",
    "ci/per-test/junit/more.xml",
  ]) {
    const { page } = inspect({ ...within("ci/per-test", RECORDED), [path]: FAILING });
    assert.deepEqual([page.status, page.results.total], ["failed", 21], path);
  }
  assert.equal(inspect({ ...RECORDED, "junit.xml": FAILING }).headline, "failed");
});

test("the logs of earlier runs are not taken for results", () => {
  for (const home of [".parity", "artifact.zip"]) {
    const { headline, unread } = inspect(
      within(home, { ...within("per-test", RECORDED), "logs/0123456789abcdef.junit.xml": FAILING }),
    );
    assert.deepEqual([headline, unread.map(({ path }) => path)], ["valid", [`${home}/logs`]]);
  }
});

test("shards are valid, and confirm no requirement", () => {
  const project = testedDemo(["--shard", "1/2", "--output", "shards/1"], ["--shard", "2/2", "--output", "shards/2"]);
  const one = inspect({
    ...within("1", readArtifact(join(project, "shards/1"))),
    "requirements.yaml": readFileSync(join(SAMPLE, "requirements.yaml")),
  });
  assert.deepEqual(
    [one.page.status, one.artifacts[0].verified, codes(one.page)],
    ["unjudged", true, ["untraced-requirements"]],
  );
  assert.match(one.page.findings[0].text, /only shard 1\/2/);
  const shards = within("shards", readArtifact(join(project, "shards")));
  assert.equal(inspect(shards).page.coverage.tests.length, readdirSync(join(project, "test")).length);
  assert.match(download(shards, { to: "lcov" }), /^SF:src\/cart\.js$/m);
});

test("requirements with no results leave a project its verdict", () => {
  const files = {
    ...readArtifact(testedDemo([])),
    "requirements.yaml": readFileSync(join(SAMPLE, "requirements.yaml")),
  };
  const { page } = inspect(files);
  assert.deepEqual([page.status, codes(page)], ["passed", ["no-results"]]);
});

test("a change to any file that has a digest is noticed", () => {
  const below = random(6);
  for (const [files, index] of [
    [RECORDED, "evidence.json"],
    [readArtifact(join(FIXTURES, "stored/go-bundle-v1")), "manifest.json"],
  ]) {
    for (const path of Object.keys(files).filter((path) => ![index, "outcome.json"].includes(path))) {
      const altered = Buffer.from(files[path].length ? files[path] : "x");
      altered[below(altered.length)] ^= 1;
      const { page, artifacts, downloads } = inspect(within("run", { ...files, [path]: altered }));
      assert.deepEqual([page.status, artifacts[0].verified, downloads], ["error", false, []], path);
      assert.ok(JSON.stringify(page.problems).includes(path), path);
    }
  }
});

test("every fixture, whole or damaged, gives something to read, and each download that it offers", () => {
  const below = random(7);
  for (const { path } of cases()) {
    const artifact = readArtifact(path);
    const isFile = artifact instanceof Uint8Array;
    const files = isFile ? { given: artifact } : within("given", artifact);
    const { page, downloads } = inspect(files);
    assert.ok(page.findings.length > 0, path);
    for (const { code, message, help } of page.problems)
      if (code !== "unrecognised") assert.doesNotMatch(`${message} ${help}`, /[ `]--[a-z]/, path);
    for (const to of downloads) assert.ok(download(files, { to }), path);
    if (isFile) assert.ok(inspect({ given: damage(Buffer.from(artifact), below) }).page.findings.length > 0, path);
  }
});
