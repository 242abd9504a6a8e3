// Builds dist/: the module, its bindings, the types and the viewer's files.
// With --quick the module is not optimised, which builds several times faster.

import { spawnSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { TARGET, wasmEnvironment } from "./toolchain.js";
import { declarations } from "./types.js";

const { values: flags } = parseArgs({ options: { quick: { type: "boolean" } } });
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const environment = wasmEnvironment(fileURLToPath(new URL("../../target/wasm-toolchain", import.meta.url)));
const rustFlags = [
  // The readers search for line ends and tags with memchr, which is much faster with SIMD.
  "-Ctarget-feature=+simd128",
  // Panic messages would otherwise hold the builder's home folder.
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
];
const profile = flags.quick ? "wasm-quick" : "wasm";
const module = cargo(
  ["rustc", "--package", "parity-wasm", "--crate-type", "cdylib", "--target", TARGET, "--profile", profile],
  "parity_wasm",
  { ...environment, CARGO_ENCODED_RUSTFLAGS: rustFlags.join("\x1f") },
);
// With the whole workspace selected, this shares its dependencies with `cargo test --workspace`.
const binder = cargo(["build", "--workspace", "--example", "bindings"], "bindings", process.env);

rmSync("dist", { recursive: true, force: true });
const schemas = JSON.parse(run(binder, flags.quick ? [module, "dist"] : [module, "dist", "--reorder"]));
writeFileSync("dist/types.d.ts", await declarations(schemas));
// An empty module, through which the entry point exports every type.
writeFileSync("dist/types.js", "export {};\n");
node(fileURLToPath(import.meta.resolve("typescript/bin/tsc")), "--project", "tsconfig.build.json");
node("viewer/build.js");
copyFileSync("../LICENSE", "LICENSE");

/**
 * Builds the target called `name`, and gives the path of its file.
 * @param {string[]} command
 * @param {string} name
 * @param {NodeJS.ProcessEnv} env
 * @returns {string}
 */
function cargo(command, name, env) {
  const output = run("cargo", [...command, "--locked", "--message-format=json-render-diagnostics"], { env });
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const built = messages.find((message) => message.reason === "compiler-artifact" && message.target.name === name);
  return built.executable ?? built.filenames[0];
}

/**
 * Runs a script. What it prints goes to stderr, since stdout is `npm pack`'s.
 * @param {string[]} args
 */
function node(...args) {
  run(process.execPath, args, { stdio: ["ignore", 2, 2] });
}

/**
 * Gives a program's output, or ends the build if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
function run(program, args, options) {
  const { status, stdout, error } = spawnSync(program, args, {
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", 2],
    ...options,
  });
  if (status === 0) return String(stdout);
  console.error(`failed: ${program} ${args.join(" ")}`, error?.message ?? "");
  process.exit(1);
}
