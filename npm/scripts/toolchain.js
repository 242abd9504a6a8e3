// Finds a Rust that can build for WebAssembly, and installs the target if there is none.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const TARGET = "wasm32-unknown-unknown";

// The standard library works only with the compiler that built it, so both are pinned.
const CONDA_PACKAGES = ["rust=1.96.0", `rust-std-${TARGET}=1.96.0`];

/**
 * The environment in which `cargo` has the target.
 * @param {string} prefix Where to put conda-forge's Rust, if rustup cannot add the target.
 * @returns {NodeJS.ProcessEnv}
 */
export function wasmEnvironment(prefix) {
  const conda = { ...process.env, PATH: `${join(prefix, "bin")}${delimiter}${process.env.PATH}` };
  if (hasTarget(process.env)) return process.env;
  if (hasTarget(conda)) return conda;
  if (succeeds("rustup", ["target", "add", TARGET]) && hasTarget(process.env)) return process.env;
  const create = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  if (succeeds("micromamba", [...create, ...CONDA_PACKAGES]) && hasTarget(conda)) return conda;
  throw new Error(`Rust has no ${TARGET} target. Install rustup or micromamba, with which this script adds it.`);
}

/** @param {NodeJS.ProcessEnv} env */
function hasTarget(env) {
  const query = ["--print", "target-libdir", "--target", TARGET];
  return existsSync(execFileSync("rustc", query, { env, encoding: "utf8" }).trim());
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function succeeds(program, args) {
  return spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;
}
