// The packed tarball, installed in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { build } from "vite";
import { ROOT, run, scratch } from "./support.js";

const folder = scratch();
const installed = join(folder, "node_modules/parity-evidence");
let tarball;

function succeeds(program, args, cwd = folder) {
  const { status, stdout, stderr } = run(program, args, cwd);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

before(() => {
  const packed = succeeds("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], join(ROOT, "npm"));
  tarball = join(folder, packed.trim().split("\n").at(-1));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  succeeds("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball]);
  cpSync(join(ROOT, "tests/package/consumer"), folder, { recursive: true });
});

test("it is one module of the workspace's version, with no dependency and no install script", () => {
  const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.equal(manifest.version, readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m)[1]);
  assert.equal(manifest.dependencies, undefined);
  assert.deepEqual(
    Object.keys(manifest.scripts).filter((name) => /install|prepare/.test(name)),
    [],
  );
  const files = succeeds("tar", ["-tzf", tarball]).split("\n");
  assert.deepEqual(files.filter((file) => /\.wasm$|LICENSE/.test(file)).sort(), [
    "package/LICENSE",
    "package/dist/parity_bg.wasm",
  ]);
});

// The target is 1 MB, which tests/bench/package.js reports as missed. This only stops further growth.
test("the module is within 1.12 MB gzipped, and holds no schema generator", () => {
  const module = readFileSync(join(installed, "dist/parity_bg.wasm"));
  assert.ok(gzipSync(module).length <= 1_120_000, `${gzipSync(module).length} bytes`);
  assert.equal(module.includes("json-schema.org"), false);
});

test("publint is clean", () => {
  assert.match(succeeds("publint", ["run", tarball, "--strict"]), /All good/);
});

test("each example of the README prints what its comments say", () => {
  const examples = [...readFileSync(join(installed, "README.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(examples.length >= 4);
  for (const [, code] of examples) {
    writeFileSync(join(folder, "example.js"), code);
    const expected = [...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => `${line}\n`).join("");
    assert.equal(succeeds("node", ["example.js"]), expected);
  }
});

test("its types hold under tsc --strict", () => {
  const common = ["--strict", "--noEmit", "--target", "es2022", "--lib", "es2022", "types.ts"];
  succeeds("tsc", [...common, "--module", "nodenext"]);
  succeeds("tsc", [...common, "--module", "esnext", "--moduleResolution", "bundler"]);
});

test("it runs in Chromium, as a plain module and bundled by Vite", async (context) => {
  await build({ root: folder, base: "./", configFile: false, logLevel: "error" });
  assert.doesNotMatch(readFileSync(join(folder, "dist/index.html"), "utf8"), /page\.js/);

  const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
  const server = createServer((request, response) => {
    const path = join(folder, new URL(request.url, "http://localhost").pathname);
    if (existsSync(path)) response.writeHead(200, { "content-type": types[extname(path)] }).end(readFileSync(path));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const executablePath = process.env.PATH.split(delimiter)
    .map((place) => join(place, "chromium"))
    .find(existsSync);
  const browser = await chromium.launch({ executablePath });
  context.after(() => browser.close());

  for (const path of ["index.html", "dist/index.html"]) {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
    assert.deepEqual(await page.evaluate(() => window.outcome), {
      early: "not-loaded",
      missing: "load-failed",
      files: [{ path: "src/é.js", totalExecutableLines: 2, coveredLines: [1] }],
      id: "a::€é",
      empty: "empty",
    });
  }
});
