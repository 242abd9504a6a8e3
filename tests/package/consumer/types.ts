// Must compile under `tsc --strict`, with neither Node's types nor the DOM's.

import { ParityError, check, convert, expand, init, normalize, results, trace, validate } from "parity-evidence";
import type { Artifact, Diagnostic, Verdict } from "parity-evidence";
import { readArtifact, readProject } from "parity-evidence/node";

await init();
const artifact: Artifact = readArtifact("coverage");
const text: string = convert([artifact, new Uint8Array()], { to: "lcov", onWarning: (warning) => warning.code.length });
const folder: Record<string, string> = convert(text, { to: "per-test", test: "T", projectFiles: ["a.js"] });
export const lines: number[] = normalize(folder, { test: "T" }).files[0].coveredLines;
export const severity: "error" | "warning" = validate(text).problems[0].severity;
export const duration: number | null = results([text], { strict: true })[0].duration_ms;
export const code: number[] = trace({ results: [text], requirements: "[]" }).requirements[0].code[0].lines;
const verdict: Verdict = check({ files: readProject("."), coverage: artifact });
export const rule: boolean = verdict.structures[0].files[0].rules["test-exists"].passed;
export const problems = (error: unknown): Diagnostic[] => (error instanceof ParityError ? error.problems : []);

// @ts-expect-error JaCoCo is only read.
convert(text, { to: "jacoco" });
// @ts-expect-error A folder is no string.
export const notText: string = convert(text, { to: "per-test" });
// @ts-expect-error A report needs its test.
normalize(text, {});
// @ts-expect-error A number is no artifact.
validate(1);
// @ts-expect-error The option is `shell`.
expand("", {}, { quote: true });
// @ts-expect-error Nothing may have been measured.
export const global: number = verdict.global_coverage;
