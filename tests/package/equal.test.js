// Feeds every fixture to both the binary and the package, and requires equal results and problems.

import assert from "node:assert/strict";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as parity from "../../npm/src/node.js";
import { BINARY, FIXTURES, binary, cases, damage, everything, onDisk, random, run, scratch } from "./support.js";

const { readArtifact, readProject } = parity;
const writable = parity.formats().filter((format) => format.writable);
const work = scratch();

/** A problem as the binary prints it. */
function printed({ severity, code, message, file, location, help }) {
  const line = location?.match(/^line (\d+)$/)?.[1];
  const place = file && line ? `${file}:${line}` : [file, location].filter((part) => part !== null).join(" at ");
  const inert = (text) =>
    text.replace(
      /\p{Cc}/gu,
      (c) => ({ "\t": "\\t", "\r": "\\r", "\n": "\\n" })[c] ?? `\\u{${c.codePointAt(0).toString(16)}}`,
    );
  return `${severity}[${code}]: ${inert(place ? `${place}: ${message}` : message)}\n${help ? `  help: ${inert(help)}\n` : ""}`;
}

/** Requires `call` to give the value that `read` takes from the binary's run, and its stderr too. */
function same(args, cwd, call, read = JSON.parse) {
  const { status, stdout, stderr } = binary(args, cwd);
  const context = `parity ${args.join(" ")}, in ${cwd}`;
  let [value, problems] = [undefined, []];
  try {
    value = call((warning) => problems.push(warning));
  } catch (error) {
    if (!(error instanceof parity.ParityError)) throw error;
    assert.notEqual(status, 0, `${context}: ${error.message}`);
    problems = [...error.problems.slice(1), error.problems[0]];
  }
  assert.equal(problems.map(printed).join(""), stderr, context);
  if (value === undefined) return undefined;
  assert.deepEqual(value, read(stdout), context);
  assert.equal(status === 0, value.passed ?? true, context);
  return value;
}

/** Options as the binary's flags. */
function flags(options) {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === undefined || value === false ? [] : [value === true ? flag : `${flag}=${value}`];
  });
}

function sameConversion(paths, root, options) {
  const isFolder = writable.find((format) => format.name === options.to).folder;
  const output = join(work, "output");
  rmSync(output, { recursive: true, force: true });
  const texts = () =>
    Object.fromEntries(Object.entries(readArtifact(output)).map(([path, bytes]) => [path, `${bytes}`]));
  return same(
    ["convert", ...paths, ...flags({ ...options, output: isFolder && output })],
    root,
    (onWarning) =>
      parity.convert(paths.map(readArtifact), { ...options, root, projectFiles: readProject(root), onWarning }),
    isFolder ? texts : String,
  );
}

function sameValidation(paths, options = {}) {
  const expected = JSON.parse(binary(["validate", "--format=json", ...flags(options), ...paths]).stdout).artifacts;
  assert.equal(expected.length, paths.length);
  expected.forEach((entry, index) => {
    // On the command line, a folder's index stands for the folder.
    assert.ok([entry.path, `${entry.path}/index.json`, `${entry.path}/index.xml`].includes(paths[index]));
    assert.deepEqual(parity.validate(readArtifact(entry.path), options), entry);
  });
  assert.deepEqual(new Set(expected.map((entry) => entry.valid)), new Set([true, false]));
}

function sameCheck(root, options = {}) {
  const call = (onWarning) => parity.check({ ...options, files: readProject(root), onWarning });
  return same(["check", "--format=json", ...flags(options)], root, call);
}

test("validate: every file and folder", () => {
  for (const strict of [false, true]) sameValidation(everything(FIXTURES), { strict });
});

test("validate: every artifact, damaged", () => {
  const below = random(5);
  const files = cases().filter(({ path }) => statSync(path).isFile());
  const paths = [...files, ...files, ...files].map(({ path }, index) => {
    const copy = join(work, `damaged-${index}`);
    writeFileSync(copy, damage(readFileSync(path), below));
    return copy;
  });
  sameValidation(paths);
});

test("convert: every artifact to every format", () => {
  const written = new Set();
  for (const { path, root, recordedRoot } of cases()) {
    for (const { name: to } of writable) {
      if (sameConversion([path], root, { to, recordedRoot }) !== undefined) written.add(to);
    }
    if (recordedRoot && sameConversion([path], root, { to: "report", test: "T" })) written.add("report");
  }
  assert.equal(written.size, writable.length);
});

test("convert: merges, and a stated format", () => {
  const paths = ["jest-lcov/lcov.info", "jest-clover", "jest-json"].map((path) => join(FIXTURES, "coverage", path));
  const root = join(FIXTURES, "projects/webcart");
  assert.match(sameConversion(paths, root, { to: "lcov" }), /SF:src\/cart\/cart.js/);
  assert.equal(sameConversion(paths, root, { to: "lcov", from: "clover" }), undefined);
});

test("normalize: every coverage artifact", () => {
  for (const { path, root, recordedRoot } of cases().filter((found) => found.recordedRoot)) {
    const options = { test: "tests/ä b.js", recordedRoot };
    const call = (onWarning) =>
      parity.normalize(readArtifact(path), { ...options, root, projectFiles: readProject(root), onWarning });
    same(["convert", path, "--to=report", ...flags(options)], root, call);
  }
});

test("results: every artifact that is not coverage", () => {
  let tests = 0;
  for (const { path, root } of cases().filter((found) => !found.recordedRoot)) {
    for (const strict of [false, true]) {
      const call = (onWarning) => parity.results(readArtifact(path), { strict, onWarning });
      tests += same(["convert", path, "--to=results", ...flags({ strict })], root, call)?.length ?? 0;
    }
  }
  assert.ok(tests > 100);
});

test("results: text in other encodings, which the package leaves to JavaScript's decoder", () => {
  const text = {
    "windows-1252": "80e999",
    "ISO-8859-2": "b1e8",
    "KOI8-R": "f4c5d3d4",
    Shift_JIS: "836583588367",
    GBK: "b2e2cad4",
  };
  Object.assign(text, { "EUC-JP": "a5c6a5b9", "EUC-KR": "c5d7bdba", Big5: "b4fab8d5", "UTF-8": "f09f9880e282ff" });
  const document = (name, content) =>
    `<?xml version="1.0" encoding="${name}"?><testsuite><testcase name="${content}"/></testsuite>`;
  // Long and at an odd offset, so that characters lie across the ends of chunks.
  const files = Object.entries(text).flatMap(([name, hex]) =>
    ["", "a"].map((start) =>
      Buffer.from(document(name, start + Buffer.from(hex, "hex").toString("latin1").repeat(40_000)), "latin1"),
    ),
  );
  const wide = Buffer.from(`\ufeff${document("UTF-16", "é😀".repeat(40_000))}`, "utf16le");
  for (const [index, bytes] of [...files, wide, Buffer.from(wide).swap16()].entries()) {
    const path = join(work, `encoded-${index}`);
    writeFileSync(path, bytes);
    assert.equal(
      same(["convert", path, "--to=results"], work, (onWarning) => parity.results(readArtifact(path), { onWarning }))
        .length,
      1,
    );
  }
});

test("convert: accents as macOS spells them", () => {
  const path = join(work, "accents.info");
  writeFileSync(path, "SF:/ci/\u00e9/src/old import/cafe\u0301.js\nDA:1,1\nend_of_record\n");
  const converted = sameConversion([path], join(FIXTURES, "projects/webcart"), {
    to: "lcov",
    recordedRoot: "/ci/e\u0301",
  });
  assert.match(converted, /SF:src\/old import\/caf\u00e9.js/);
});

test("check: a baseline", () => {
  const root = join(work, "gate");
  const failing = everything(join(FIXTURES, "compat")).find(
    (path) => existsSync(join(path, "parity.yaml")) && sameCheck(path)?.passed === false,
  );
  cpSync(failing, root, { recursive: true });
  binary(["check", "--update-baseline"], root);
  assert.equal(sameCheck(root).passed, true);
  writeFileSync(join(root, "parity-baseline.json"), "{");
  assert.equal(sameCheck(root), undefined);
});

test("check: links among the sources, and a file with a Windows path for a name", () => {
  const root = join(work, "links");
  cpSync(join(FIXTURES, "demo"), root, { recursive: true });
  assert.equal(binary(["test"], root).status, 0);
  mkdirSync(join(root, "elsewhere"));
  for (const link of ["src/linked", "src/.hidden", "test/linked"]) symlinkSync("../elsewhere", join(root, link));
  writeFileSync(join(root, "C:\\temp\\run.log"), "");
  assert.equal(sameCheck(root).passed, true);
  assert.match(binary(["check"], root).stderr, /unfollowed-link/);
});

test("check: every project with a config", () => {
  const projects = everything(FIXTURES).filter((path) => existsSync(join(path, "parity.yaml")));
  const verdicts = projects.flatMap((root) => [sameCheck(root), sameCheck(root, { showTests: true })]);
  assert.deepEqual(new Set(verdicts.map((verdict) => verdict?.passed)), new Set([true, false, undefined]));
});

function sameTrace(root, { results = [], requirements, coverage, ...options }) {
  const read = (path) => path && readArtifact(path);
  const inputs = {
    results: results.length ? results.map(read) : undefined,
    requirements: [requirements ?? []].flat().map(read),
    coverage: read(coverage),
  };
  const call = (onWarning) => parity.trace({ ...inputs, ...options, files: readProject(root), onWarning });
  const listed = [requirements ?? []].flat().map((path) => `--requirements=${path}`);
  // Only the binary asks git.
  const outsideGit = (text) =>
    JSON.parse(text, (key, value) => (key === "made_from" ? { ...value, commit: null, clean: null } : value));
  return same(
    ["trace", ...results, "--format=json", ...listed, ...flags({ coverage, ...options })],
    root,
    call,
    outsideGit,
  );
}

test("trace: every artifact that is not coverage", () => {
  const mixed = join(FIXTURES, "requirements/mixed");
  const requirements = join(mixed, "requirements.yaml");
  const paths = cases()
    .filter((found) => !found.recordedRoot)
    .map(({ path }) => path);
  const statuses = [...paths, join(mixed, "junit.xml")].flatMap((path) =>
    [{ strict: true }, { requirements, enforceDeadlines: true }].flatMap((options) =>
      (sameTrace(mixed, { results: [path], ...options })?.requirements ?? []).map(({ status }) => status),
    ),
  );
  assert.deepEqual(new Set(statuses), new Set(["confirmed", "failing", "unconfirmed", "gap"]));
  assert.equal(sameTrace(mixed, {}), undefined);
});

test("trace and the viewer: each form of requirements, links by name and comment, and accepted wording", () => {
  const root = join(work, "forms");
  cpSync(join(FIXTURES, "requirements/forms"), root, { recursive: true });
  const [results, csv, more] = [[join(root, "junit.xml")], join(root, "winch.csv"), join(root, "more.md")];
  writeFileSync(results[0], '<testsuite><testcase name="[REQ-1] closes"/><testcase name="refuses"/></testsuite>');
  writeFileSync(join(root, "a.test.js"), '// confirms: REQ-2\ntest("refuses", f);\n');
  writeFileSync(more, "# REQ-4: Quiet\nMethod: analysis\nRecord: AR-1\n");
  binary(["trace", "junit.xml", "--requirements=winch.csv", "--accept"], root);
  for (const form of ["winch.yaml", "winch.csv", "winch.md", "strictdoc.reqif", "needs.json"]) {
    assert.ok(
      sameTrace(root, { results, requirements: join(root, form), linkBy: ["name", "comment"], requireAll: true })
        .passed,
    );
  }
  assert.equal(sameTrace(root, { results, requirements: [csv, more] }).requirements[4].status, "suspect");

  const dropped = ["junit.xml", "winch.csv", "more.md", "parity-requirements.json"].map((name) => [
    name,
    readFileSync(join(root, name)),
  ]);
  assert.match(
    parity.inspect(Object.fromEntries(dropped)).page.requirements.headline,
    /of 5 requirements confirmed, 1 reviewed, 1 suspect/,
  );
  writeFileSync(join(root, "parity.yaml"), "requirements: '*.csv'\nlink_by: [name, comment]");
  assert.ok(sameTrace(root, { results }).passed);
});

test("check and trace: what parity test kept from real pytest, fresh and stale", () => {
  const root = join(work, "winch");
  cpSync(join(FIXTURES, "requirements/winch"), root, { recursive: true });
  binary(["test"], root);
  const [requirements, kept] = [join(root, "requirements.yaml"), join(root, ".parity/per-test")];
  const traces = () =>
    [{}, { coverage: kept }, { results: [kept] }].map((given) => sameTrace(root, { requirements, ...given }));
  for (const matrix of traces()) assert.ok(matrix.requirements.some(({ code }) => code.length > 0));
  assert.ok(sameCheck(root));

  const warnings = [];
  parity.trace({ coverage: readArtifact(kept), onWarning: ({ code }) => warnings.push(code) });
  assert.ok(warnings.includes("freshness-unchecked"));

  appendFileSync(join(root, "src/winch/brake.py"), "# edited\n");
  assert.deepEqual([...traces(), sameCheck(root)], Array(4).fill(undefined));
  assert.ok(sameCheck(root, { allowStale: true }));
});

/** A project whose test of `b` does what the file `../b` says, which no digest covers. */
function fragile(files = {}) {
  const script = (name) => `printf 'SF:${name}.sh\\nDA:1,1\\nend_of_record\\n' > $1; cp junit.xml $2; . ../${name}\n`;
  const project = {
    "parity.yaml": `settings: {source_extension: .sh, test_suffix: _test}
test: {command: "sh {test} {coverage} {junit}", coverage: ".parity/tmp/{slug}.lcov", junit: ".parity/tmp/{slug}.xml"}
structure: [{paths: {source: ., test: test}, rules: [minimum-coverage: 80]}]`,
    "junit.xml":
      '<testsuite><testcase name="t"><properties><property name="roboticks.confirms" value="R-1"/></properties></testcase></testsuite>',
    ...{
      "a.sh": "true\n",
      "b.sh": "true\n",
      "test/a_test.sh": script("a"),
      "test/b_test.sh": script("b"),
      "test/helper.sh": "",
    },
    ...files,
  };
  return join(
    onDisk({
      a: "",
      b: "",
      ...Object.fromEntries(Object.entries(project).map(([path, text]) => [`shop/${path}`, text])),
    }),
    "shop",
  );
}

/** Whether check, trace and the viewer pass, each as the binary does. */
function passes(root) {
  const kept = join(root, ".parity/per-test");
  const junit = join(kept, `junit/${parity.slug("test/a_test.sh")}.xml`);
  const given = () => parity.check({ files: readProject(root), coverage: readArtifact(kept) }).passed;
  const verdict = sameCheck(root);
  if (verdict) assert.equal(given(), verdict.passed);
  else assert.throws(given, { code: "stale-reports" });
  const traces = [{}, { coverage: kept }, { results: [kept] }].map(
    (options) => sameTrace(root, options)?.passed === true,
  );
  const { headline } = parity.inspect(readProject(root));
  const all = new Set([verdict?.passed === true, ...traces, headline === "passed"]);
  assert.equal(all.size, 1);
  return { passed: all.has(true), junit: existsSync(junit) && sameTrace(root, { results: [junit] })?.passed === true };
}

for (const [state, b, args, named] of [
  ["a failed run", "exit 1", ["test"], /test\/b_test.sh failed/],
  ["a failed named run", "exit 1", ["test", "b.sh"], /test\/b_test.sh failed/],
  [
    "a failure that only the JUnit shows",
    `echo '<testsuite><testcase><failure/></testcase></testsuite>' > $2`,
    ["test"],
    /test\/b_test.sh failed/,
  ],
  ["a killed run", "kill -9 $(cat ../pid)", ["test"], /test\/b_test.sh did not end/],
  ["a refused merge", "", ["merge", "absent", "-o", ".parity/per-test"], /merge` was refused/],
]) {
  for (const isFirst of [false, true]) {
    test(`check, trace and the viewer: ${state}${isFirst ? ", with no run before it" : ""}`, () => {
      const root = fragile({ "clover.xml": "SF:a.sh\nDA:1,1\nend_of_record\nSF:b.sh\nDA:1,1\nend_of_record\n" });
      if (!isFirst) {
        assert.equal(binary(["test"], root).status, 0);
        assert.deepEqual(passes(root), { passed: true, junit: true });
      }
      writeFileSync(join(root, "../b"), b);
      assert.notEqual(run("sh", ["-c", 'echo $$ > ../pid; exec "$@"', "sh", BINARY, ...args], root).status, 0);
      assert.deepEqual(passes(root), { passed: false, junit: false });
      assert.throws(
        () => parity.check({ files: readProject(root), coverage: readArtifact(join(root, "clover.xml")) }),
        named,
      );
      const state = Object.entries(readArtifact(join(root, ".parity"))).map(([path, bytes]) => [
        `.parity/${path}`,
        bytes,
      ]);
      for (const dropped of [
        readProject(root),
        readArtifact(join(root, ".parity/per-test")),
        Object.fromEntries(state),
      ]) {
        const { page, headline } = parity.inspect(dropped);
        assert.match(headline, /error|invalid/);
        assert.match(page.problems[0].message, named);
      }
      if (!isFirst) assert.match(sameCheck(root, { allowStale: true }).stale, named);
    });
  }
}

test("check, trace and the viewer: an edited helper or command", () => {
  for (const [path, edit] of [
    ["test/helper.sh", () => "true"],
    ["parity.yaml", (text) => text.replace('"sh', '"sh -e')],
  ]) {
    const root = fragile();
    assert.equal(binary(["test"], root).status, 0);
    writeFileSync(join(root, path), edit(readFileSync(join(root, path), "utf8")));
    assert.equal(passes(root).passed, false);
  }
});

test("check, trace and the viewer: what git ignores is no source", () => {
  const root = fragile({ ".gitignore": "build/\n", "build/out.sh": "true\n" });
  assert.equal(binary(["test"], root).status, 0);
  assert.equal(passes(root).passed, true);
});

test("check: outlines, functions and tracked files travel with the reports", () => {
  const root = join(work, "outlined");
  cpSync(join(FIXTURES, "demo"), root, { recursive: true });
  writeFileSync(
    join(root, "parity.yaml"),
    readFileSync(join(root, "parity.yaml"), "utf8").replace(
      "rules:",
      "rules:\n      - matched-functions: 100\n      - matched-branches: 100",
    ),
  );
  writeFileSync(join(root, ".gitignore"), "stray.js\n");
  writeFileSync(join(root, "stray.js"), "f();\n");
  for (const args of [["init"], ["add", "--force", "stray.js"]]) run("git", args, root);
  binary(["test"], root);
  const verdict = sameCheck(root);
  assert.match(JSON.stringify(verdict), /never called by its own tests/);
  assert.deepEqual(
    verdict.notices.map(({ file }) => file),
    ["stray.js"],
  );
  // A dropped folder comes with no git to ask.
  assert.deepEqual(parity.check({ files: Object.fromEntries(Object.entries(readProject(root))) }), verdict);
  writeFileSync(join(root, "src/d\\a.js"), "");
  assert.equal(sameCheck(root), undefined);
});

test("check: a function stands in for a custom rule's command", () => {
  const rule = ({ files }) =>
    files.map(({ source, coverage }) => ({ source, passed: source !== "b.sh", value: coverage }));
  const root = fragile({
    "rule.cjs": `console.log(JSON.stringify((${rule})(JSON.parse(require("fs").readFileSync(0)))))`,
  });
  writeFileSync(
    join(root, "parity.yaml"),
    readFileSync(join(root, "parity.yaml"), "utf8").replace(
      "80]",
      "80, {name: custom, id: no-b, command: node rule.cjs}]",
    ),
  );
  binary(["test"], root);
  const files = readProject(root);
  assert.equal(
    same(["check", "--format=json"], root, (onWarning) => parity.check({ files, onWarning, rules: { "no-b": rule } }))
      .passed,
    false,
  );
  for (const rules of [undefined, { "no-b": () => [] }, { "no-b": async () => [] }, { "no-b": () => assert.fail() }]) {
    assert.throws(() => parity.check({ files, rules }), { code: "custom-rule-failed" });
  }
  assert.equal(parity.inspect(files).headline, "error");
});

test("validate: a Go bundle, whole and with each file changed", () => {
  const bundle = join(FIXTURES, "stored/go-bundle-v1");
  const changed = Object.keys(readArtifact(bundle)).map((file, index) => {
    const copy = join(work, `bundle-${index}`);
    cpSync(bundle, copy, { recursive: true });
    if (file === "manifest.json") rmSync(join(copy, file));
    else appendFileSync(join(copy, file), "\n");
    return copy;
  });
  sameValidation([bundle, ...changed]);
  const verdicts = [bundle, ...changed].map((path) => parity.validate(readArtifact(path)));
  assert.deepEqual(
    verdicts.map(({ valid }) => valid),
    [true, ...changed.map(() => false)],
  );
  assert.ok(verdicts.some(({ problems }) => problems.some(({ code }) => code === "digest-mismatch")));
});
