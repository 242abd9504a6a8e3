// What is particular to JavaScript: its types, its strings and the module's memory.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { initSync } from "../../npm/dist/parity.js";
import * as parity from "../../npm/src/node.js";
import { cases, damage, random, run, onDisk, scratch } from "./support.js";

const { ParityError, check, convert, expand, normalize, readArtifact, readProject, slug, validate } = parity;
const LCOV = "SF:src/a.js\nDA:1,1\nDA:2,0\nend_of_record\n";
const CONFIG = `settings: {source_extension: .js, test_extension: .js, test_suffix: .test}
coverage_xml: lcov.info
structure:
  - {name: App, paths: {source: src, test: test}, rules: [{minimum-coverage: {min: 50}}]}
`;
const PROJECT = { "parity.yaml": CONFIG, "lcov.info": LCOV, "src/a.js": "", "test/a.test.js": "" };

function refuses(call, code, message = /./) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof ParityError, error);
    assert.deepEqual([error.name, error.code, error.problems[0].code], ["ParityError", code, code], error.message);
    assert.match(error.message, message);
    return true;
  });
}

test("a slug is the start of the text's SHA-256", () => {
  for (const text of ["", "tests/CartTest.php", "ü 😀"]) {
    assert.equal(slug(text), createHash("sha256").update(text).digest("hex").slice(0, 16));
  }
});

test("an expanded value is one word to a real shell", () => {
  const value = `it's "$HOME" \`x\` {slug} é`;
  assert.equal(expand("{test} {other}", { test: value }), `${value} {other}`);
  assert.equal(
    run("sh", ["-c", expand("printf '<%s>' {test}", { test: value }, { shell: true })]).stdout,
    `<${value}>`,
  );
  refuses(() => expand("`{test}`", { test: value }, { shell: true }), "unquotable-placeholder");
});

test("a wrong argument is named", () => {
  const wrong = [
    [() => slug(7), /`text`: expected a string, found Number/],
    [() => expand("{a}", { a: 1 }), /`values.a`/],
    [() => expand("{a}", {}, { shell: "yes" }), /`options.shell`/],
    [() => validate(), /`artifact`.*Undefined/],
    [() => validate(Promise.resolve(LCOV)), /Promise/],
    [() => validate(new Map([["a.info", LCOV]])), /Map/],
    [() => validate(new Uint16Array(4)), /Uint16Array/],
    [() => validate({ reports: { "a.info": LCOV } }), /`artifact\["reports"\]`/],
    [() => validate({ "../a.info": LCOV }), /`..\/a.info` is not the path/],
    [() => validate({ "a/b": LCOV, "a\\b": "" }), /two keys name the file `a\/b`/],
    [() => convert(LCOV), /missing field `to`/],
    [() => convert([], { to: "lcov" }), /empty/],
    [() => convert([LCOV, null], { to: "lcov" }), /`artifacts\[1\]`/],
    [() => convert(LCOV, { to: "lcov", names: [] }), /`options.names`/],
    [() => convert(LCOV, { to: "lcov", recordRoot: "/" }), /`options.recordRoot`: unknown field/],
    [() => convert(LCOV, { to: "lcov", onWarning: true }), /`options.onWarning`/],
    [() => normalize(LCOV, { test: "T", projectFiles: [1] }), /`options.projectFiles`/],
    [() => convert(LCOV, { to: "lcov", root: "." }), /`options.root`: expected an absolute path/],
    [() => check({ files: PROJECT, root: "app" }), /`options.root`: expected an absolute path/],
    [() => check({ config: CONFIG }), /missing field `files`/],
    [() => check({ files: PROJECT, config: {} }), /`options.config`/],
    [() => readArtifact(0), /`path`/],
  ];
  for (const [call, message] of wrong) refuses(call, "invalid-argument", message);
  refuses(() => convert(LCOV, { to: "html" }), "unknown-format");
  refuses(() => normalize(LCOV), "needs-test");
  refuses(() => check({ files: {} }), "no-config");
});

test("a path in place of content is told how to read it", () => {
  const advice = /not a path; pass `readArtifact\("(out\/lcov.info|a.yaml)"\)`/;
  refuses(() => convert("out/lcov.info", { to: "clover" }), "unreadable", advice);
  refuses(() => check({ files: PROJECT, coverage: "out/lcov.info" }), "unreadable", advice);
  refuses(() => check({ files: PROJECT, config: "a.yaml" }), "unreadable", advice);
  refuses(() => parity.trace({ results: "<testsuite/>", requirements: "a.yaml" }), "unreadable", advice);
  assert.match(validate("out/lcov.info").problems[0].message, advice);
  assert.equal(check({ files: { ...PROJECT, "parity.yaml": CONFIG, "src/a.js": "a.b" } }).passed, true);
});

test("no value in any place gives anything but a result or a ParityError", () => {
  const loop = {};
  loop.self = loop;
  const odd = [
    undefined,
    null,
    NaN,
    1n,
    true,
    "",
    "\ud800",
    Symbol(),
    [],
    [[]],
    {},
    loop,
    slug,
    new Date(),
    new ArrayBuffer(2),
  ];
  const names = ["to", "from", "test", "root", "recordedRoot", "projectFiles", "names", "coverage", "config", "files"];
  const functions = Object.entries(parity).filter(([name]) => !/^(init|ParityError|read)/.test(name));
  const calls = odd.flatMap((value) => [
    ...functions.flatMap(([, call]) => [() => call(value), () => call(LCOV, value), () => call(LCOV, {}, value)]),
    ...names.flatMap((name) => [
      () => convert(LCOV, { to: "lcov", [name]: value }),
      () => check({ files: PROJECT, [name]: value }),
    ]),
  ]);
  calls.forEach(survives);
});

function survives(call) {
  try {
    call();
  } catch (error) {
    assert.ok(error instanceof ParityError && error.code !== "internal", error);
  }
}

test("damaged artifacts never trap the module", () => {
  const below = random(1);
  for (const { path, recordedRoot } of cases().filter(({ path }) => statSync(path).isFile())) {
    for (let round = 0; round < 8; round++) {
      const bytes = damage(readFileSync(path), below);
      assert.equal(typeof validate(bytes).valid, "boolean");
      survives(() => convert(bytes, { to: recordedRoot ? "cobertura" : "junit", recordedRoot }));
    }
  }
  for (const [start, piece] of [
    ["", "["],
    ['{"files":', '{"a":'],
    ["<coverage>", "<a>"],
    ["<testsuites>", "<testsuite>"],
  ]) {
    assert.equal(validate(start + piece.repeat(100_000)).valid, false);
  }
  refuses(() => check({ files: PROJECT, config: `structure: ${"[".repeat(2000)}` }), "config-syntax");
});

test("an exception from within a call leaves the module usable", () => {
  const cause = new Error("no keys");
  const options = new Proxy({}, { ownKeys: () => assert.fail(cause) });
  assert.throws(() => validate(LCOV, options), { name: "ParityError", code: "internal", cause });
  assert.equal(validate(LCOV).valid, true);
});

test("a thousand calls leave the memory as it was", () => {
  const large = LCOV.repeat(20) + `TN:${"x".repeat(20_000)}\n`;
  const round = () => {
    convert([large + LCOV, { "a.info": LCOV }], { to: "per-test", test: "T" });
    assert.equal(check({ files: PROJECT }).passed, true);
    assert.throws(() => normalize(large + "SF:cut", { test: large }), ParityError);
    assert.throws(() => convert(large, { test: large, to: 1 }), ParityError);
  };
  for (let count = 0; count < 10; count++) round();
  // Once loaded, this only gives the instance's exports.
  const size = () => initSync().memory.buffer.byteLength;
  const before = size();
  for (let count = 0; count < 250; count++) round();
  assert.equal(size(), before);
});

test("a string, a view of bytes and another realm's bytes give the same result", () => {
  const expected = { version: 1, test: "T", files: [{ path: "src/a.js", totalExecutableLines: 2, coveredLines: [1] }] };
  const view = new TextEncoder().encode(`junk${LCOV}junk`).subarray(4, -4);
  const foreign = runInNewContext("({'out\\\\lcov.info': Uint8Array.from(view)})", { view });
  for (const artifact of [LCOV, `\ufeff${LCOV.replaceAll("\n", "\r\n")}`, view, foreign]) {
    assert.deepEqual(normalize(artifact, { test: "T" }), expected);
  }
});

test("a long result keeps each character, wherever its chunks end", () => {
  for (const start of ["", "a", "ab", "abc"]) {
    const name = `${start}${"\ufeff😀é€".repeat(60_000)}.`;
    const junit = `<testsuite><testcase name="${name}"/></testsuite>`;
    assert.ok(convert(junit, { to: "junit" }).includes(name));
    assert.ok(parity.results(junit)[0].test_id.endsWith(name));
  }
});

test("a string is not decoded again by its XML declaration", () => {
  const xml = `<?xml version="1.0" encoding="ISO-8859-1"?>
    <coverage><project><file name="café.php"><line num="1" type="stmt" count="1"/></file></project></coverage>`;
  for (const artifact of [xml, Buffer.from(xml, "latin1")]) {
    assert.equal(normalize(artifact, { test: "T" }).files[0].path, "café.php");
  }
});

test("paths alone place a report, but cannot stand in for a go.mod", () => {
  const recorded = LCOV.replace("SF:", "SF:/ci/app/");
  assert.equal(normalize(recorded, { test: "T", projectFiles: ["src/a.js"] }).files[0].path, "src/a.js");
  const profile = "mode: set\nexample.com/m/a.go:1.1,1.9 1 1\n";
  refuses(() => normalize(profile, { test: "T", projectFiles: ["go.mod"] }), "unreadable", /go.mod.*only its path/);
  assert.equal(
    normalize(profile, { test: "T", projectFiles: { "go.mod": "module example.com/m" } }).files[0].path,
    "a.go",
  );
});

test("check takes its config and coverage from the arguments before the files", () => {
  assert.equal(check({ files: PROJECT, coverage: LCOV.replace("DA:1,1", "DA:1,0") }).passed, false);
  assert.equal(check({ files: PROJECT, config: CONFIG.replace("50", "51") }).passed, false);
  assert.equal(check({ files: { ...PROJECT, "src/node_modules/b.js": "" } }).passed, true);
  refuses(() => check({ files: PROJECT, config: CONFIG.replace("lcov.info", "lcov") }), "no-coverage");
});

test("a getter is read only when needed, and its failure is a problem", () => {
  const failing = { enumerable: true, get: () => assert.fail("the disk is gone") };
  assert.equal(check({ files: Object.defineProperty({ ...PROJECT }, "video.mp4", failing) }).passed, true);
  refuses(
    () => check({ files: Object.defineProperty({ ...PROJECT }, "lcov.info", failing) }),
    "unreadable",
    /disk is gone/,
  );
});

test("the disk is read as the command line reads it", () => {
  const folder = scratch();
  mkdirSync(join(folder, "node_modules"));
  for (const name of ["__proto__", "node_modules/a"]) writeFileSync(join(folder, name), LCOV);
  for (const [name, target] of Object.entries({ link: "__proto__", up: ".", loop: "loop" }))
    symlinkSync(target, join(folder, name));
  assert.deepEqual(Object.keys(readArtifact(pathToFileURL(folder))).sort(), [
    "__proto__",
    "link",
    "loop",
    "node_modules/a",
  ]);
  assert.deepEqual(Object.keys(readProject(folder)).sort(), ["__proto__", "link"]);
  assert.match(convert(readProject(folder), { to: "lcov" }), /DA:1,2\n/);
  refuses(() => readArtifact(join(folder, "absent")), "unreadable", /absent/);
});

test("a folder that cannot be listed matters only where sources may be", () => {
  const root = onDisk({ ...PROJECT, "volume/data": "", "src/deep/b.js": "" });
  chmodSync(root, 0o755);
  const lockedOutOf = (folder) => {
    chmodSync(join(root, folder), 0);
    // No mode keeps root out.
    const user = process.geteuid();
    process.seteuid(user || 65534);
    try {
      return readProject(root);
    } finally {
      process.seteuid(user);
      chmodSync(join(root, folder), 0o755);
    }
  };
  const verdict = check({ files: lockedOutOf("volume") });
  assert.deepEqual(
    verdict.structures[0].files.map(({ source }) => source),
    ["src/a.js", "src/deep/b.js"],
  );
  for (const folder of ["src", "src/deep"])
    refuses(() => check({ files: { ...lockedOutOf(folder) } }), "unreadable", /^src.*EACCES/);
});

test("a source folder that is a link is refused, and not taken as empty", () => {
  const root = onDisk({ ...PROJECT, "elsewhere/b.js": "" });
  symlinkSync("elsewhere", join(root, "lib"));
  const config = `${CONFIG}  - {name: Library, paths: {source: lib, test: test}, rules: [test-exists]}\n`;
  refuses(() => check({ files: readProject(root), config }), "unreadable", /^lib.*link/);
});

test("the project that was read is the root, even through a link", () => {
  const root = onDisk(PROJECT);
  symlinkSync(".", join(root, "self"));
  const lcov = LCOV.replace("src/a.js", join(root, "generated/b.js"));
  assert.equal(
    normalize(lcov, { test: "T", projectFiles: readProject(join(root, "self")) }).files[0].path,
    "generated/b.js",
  );
});
