// Hands a converted artifact to the browser as a download.

const BLOCK = 512;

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

/**
 * A browser saves one file at a time. The core's paths are short and ASCII, as this header needs.
 * @param {string} folder
 * @param {Record<string, string>} files
 */
function tar(folder, files) {
  const encoder = new TextEncoder();
  const members = Object.entries(files).flatMap(([path, text]) => {
    const [bytes, header] = [encoder.encode(text), new Uint8Array(BLOCK)];
    const put = (/** @type {number} */ offset, /** @type {string} */ field) => header.set(encoder.encode(field), offset);
    put(0, `${folder}/${path}`);
    put(100, "0000644");
    put(124, bytes.length.toString(8).padStart(11, "0"));
    put(136, Math.floor(Date.now() / 1000).toString(8));
    // The checksum counts its own field as spaces. The 0 after it means a plain file.
    put(148, "        0");
    put(257, "ustar\u{0}00");
    put(148, `${header.reduce((sum, byte) => sum + byte, 0).toString(8).padStart(6, "0")}\0`);
    return [header, bytes, new Uint8Array(-bytes.length & (BLOCK - 1))];
  });
  return [...members, new Uint8Array(2 * BLOCK)];
}
