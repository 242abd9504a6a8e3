// Hands a converted artifact to the browser as a download.

import { tar } from "./tar.js";

/** @type {Record<string, [label: string, file: string] | undefined>} */
const FORMATS = {
  "per-test": ["Per-test folder (tar)", "per-test.tar"],
  "parity-json": ["Parity JSON", "parity-coverage.json"],
  lcov: ["LCOV", "lcov.info"],
  cobertura: ["Cobertura", "cobertura.xml"],
  clover: ["Clover", "clover.xml"],
  junit: ["JUnit XML", "junit.xml"],
  results: ["Test-result JSON", "results.json"],
};

/** @param {string} format */
export function formatLabel(format) {
  return FORMATS[format]?.[0] ?? format;
}

/**
 * @param {string} format
 * @param {string | Record<string, string>} content A text, or a folder of texts.
 */
export function save(format, content) {
  const parts = typeof content === "string" ? [content] : tar(format, content);
  const href = URL.createObjectURL(new Blob(parts));
  Object.assign(document.createElement("a"), { href, download: FORMATS[format]?.[1] ?? format }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
