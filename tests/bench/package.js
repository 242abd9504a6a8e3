#!/usr/bin/env node
// Measures the built npm package against its targets: size, start-up, and CPU time beside a release binary.
// Usage: node tests/bench/package.js target/release/parity

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const ENTRY = JSON.stringify(new URL("../../npm/src/node.js", import.meta.url));

if (process.argv.length !== 3) {
  console.error("usage: node tests/bench/package.js PARITY_BINARY");
  process.exit(2);
}
const binary = resolve(process.argv[2]);
const data = mkdtempSync(join(tmpdir(), "parity-bench-"));
process.once("exit", () => rmSync(data, { recursive: true }));
execFileSync("python3", [fileURLToPath(new URL("generate.py", import.meta.url)), data]);

// The package is given no project either.
mkdirSync(join(data, "empty"));

console.log("| Measure | Result | Target |\n| --- | --: | --: |");
const module = readFileSync(new URL("../../npm/dist/parity_bg.wasm", import.meta.url));
row("Module, gzipped, KB", gzipSync(module).length / 1000, 1000);

const firstResult = `const start = performance.now();
  const { validate } = await import(${ENTRY});
  if (validate("SF:a.js\\nDA:1,1\\nend_of_record\\n").valid) console.log(performance.now() - start);
  else process.exit(1);`;
row(
  "Import to first result, ms",
  median(21, () => Number(execFileSync(process.execPath, script(firstResult)))),
  50,
);

const start = median(7, () => cpuSeconds(process.execPath, script("")));
for (const input of ["lcov.info", "cobertura.xml"]) {
  const conversion = `import { writeFileSync } from "node:fs";
    import { convert, readArtifact } from ${ENTRY};
    writeFileSync("package.out", convert(readArtifact("${input}"), { to: "lcov" }));`;
  const native = median(7, () =>
    cpuSeconds(binary, ["convert", input, "--root", "empty", "--to", "lcov", "-o", "native.out"]),
  );
  const wasm = median(7, () => cpuSeconds(process.execPath, script(conversion))) - start;
  if (!readFileSync(join(data, "native.out")).equals(readFileSync(join(data, "package.out")))) {
    throw new Error(`the two conversions of ${input} differ`);
  }
  row(
    `\`${input}\` to LCOV: ${wasm.toFixed(2)} s of CPU after Node's start against ${native.toFixed(2)} s, ratio`,
    wasm / native,
    2.5,
  );
}

/**
 * The CPU time of a whole process, with its start and all its threads.
 * @param {string} program
 * @param {string[]} args
 */
function cpuSeconds(program, args) {
  const timed = ["-c", 'TIMEFORMAT="%U %S"; { time "$@" 2>&3; } 3>&2 2>&1', "bash", program, ...args];
  const [user, system] = execFileSync("bash", timed, { cwd: data, encoding: "utf8" }).replaceAll(",", ".").split(" ");
  return Number(user) + Number(system);
}

/** @param {string} code */
function script(code) {
  return ["--input-type=module", "--eval", code];
}

/**
 * @param {number} runs
 * @param {() => number} measure
 */
function median(runs, measure) {
  return Array.from({ length: runs }, measure).sort((a, b) => a - b)[runs >> 1];
}

/**
 * @param {string} name
 * @param {number} result
 * @param {number} target
 */
function row(name, result, target) {
  console.log(`| ${name} | ${result.toFixed(result < 10 ? 2 : 0)} | ${target}${result > target ? " (missed)" : ""} |`);
  if (result > target) process.exitCode = 1;
}
