// The two routes to the WebAssembly target, with scripts in place of the installers.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { wasmEnvironment } from "../../npm/scripts/toolchain.js";
import { scratch } from "./support.js";

/** Puts on PATH a Rust without the target, and installers that run the given lines in the machine's folder. */
function machine(installers) {
  const folder = scratch();
  mkdirSync(join(folder, "bin"));
  for (const [name, line] of Object.entries({ rustc: 'echo "$PWD/libraries"', ...installers })) {
    const log = name === "rustc" ? "" : `echo ${name} >> log`;
    writeFileSync(join(folder, "bin", name), `#!/bin/sh\nPATH=/usr/bin:/bin\ncd '${folder}'\n${log}\n${line}\n`, {
      mode: 0o755,
    });
  }
  process.env.PATH = join(folder, "bin");
  return { prefix: join(folder, "conda"), log: () => readFileSync(join(folder, "log"), "utf8") };
}

test("rustup adds the target, once", () => {
  const { prefix, log } = machine({ rustup: "mkdir libraries", micromamba: "" });
  for (let count = 0; count < 2; count++) assert.equal(wasmEnvironment(prefix).PATH, process.env.PATH);
  assert.equal(log(), "rustup\n");
});

test("where rustup cannot, conda-forge's Rust is installed, once", () => {
  const micromamba = 'mkdir -p "$5/bin" && printf "#!/bin/sh\\necho /" > "$5/bin/rustc" && chmod +x "$5/bin/rustc"';
  const { prefix, log } = machine({ rustup: "exit 1", micromamba });
  for (let count = 0; count < 2; count++) assert.ok(wasmEnvironment(prefix).PATH.startsWith(join(prefix, "bin")));
  assert.equal(log(), "rustup\nmicromamba\n");
});

test("with neither, the error says what to install", () => {
  assert.throws(() => wasmEnvironment(machine({}).prefix), /Install rustup or micromamba/);
});
