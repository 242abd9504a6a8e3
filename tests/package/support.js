// What the package's tests share. They need `cargo build` and the package's build to have run.

import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = realpathSync(fileURLToPath(new URL("../..", import.meta.url)));
export const FIXTURES = join(ROOT, "fixtures");
export const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/parity");

export function run(program, args, cwd) {
  // Node's runner reports to a parent runner if it finds one.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const ran = spawnSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: Infinity });
  if (ran.error) throw ran.error;
  return ran;
}

export const binary = (args, cwd) => run(BINARY, args, cwd);

const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), "parity-package-")));
// One test reads a folder in it as another user.
chmodSync(SCRATCH, 0o711);
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** A folder outside the checkout, removed when the tests end. */
export function scratch() {
  return mkdtempSync(join(SCRATCH, "folder-"));
}

/** A scratch folder that holds these texts, by path. */
export function onDisk(files) {
  const root = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** Every file and folder beneath `folder`. */
export function everything(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((path) => join(folder, path));
}

/** Each fixture that has a `case.json`, with its artifact and its project. */
export function cases() {
  const folders = everything(FIXTURES).filter((path) => existsSync(join(path, "case.json")));
  return folders.flatMap((folder) => {
    const facts = JSON.parse(readFileSync(join(folder, "case.json"), "utf8"));
    if (!facts.artifact) return [];
    const project = join(FIXTURES, "projects", facts.project ?? "none");
    return [{ ...facts, path: join(folder, facts.artifact), root: existsSync(project) ? project : folder }];
  });
}

/** Seeded whole numbers below a bound. */
export function random(seed) {
  return (bound) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return Math.floor((seed / 2 ** 32) * bound);
  };
}

/** The bytes cut short, or with a stretch dropped, repeated or overwritten. */
export function damage(bytes, below) {
  const start = below(bytes.length);
  const [head, tail] = [bytes.subarray(0, start), bytes.subarray(start + below(12))];
  const noise = ["99999999999999999999", "4294967296", "-1", "\0", "é", "<", '"', "]", "\n", ","];
  const middle = [bytes.subarray(start, start + below(200)), Buffer.from(noise[below(noise.length)]), Buffer.of(255)];
  return [head, Buffer.concat([head, tail]), ...middle.map((piece) => Buffer.concat([head, piece, tail]))][below(5)];
}
