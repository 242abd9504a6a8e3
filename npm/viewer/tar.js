// Reads and writes tar files.

/** @import { Member } from "./archives.js" */
import { FILE_LIMIT, tooManyFiles } from "./picking.js";

const BLOCK = 512;
/** The most bytes of a record that gives the next file its long name. */
const RECORD_LIMIT = 1 << 20;

/**
 * Lists the files of a ustar, GNU or pax archive. Damage is a RangeError.
 * @param {Blob} archive
 * @param {(fraction: number) => void} progress
 * @returns {Promise<Member[]>}
 */
export async function tarMembers(archive, progress) {
  const members = [];
  /** @type {string | undefined} */
  let longName;
  for (let at = 0; ;) {
    const header = new Uint8Array(await archive.slice(at, at + BLOCK).arrayBuffer());
    // Only an empty block ends it, so that one that was cut between two files is noticed.
    if (header.length < BLOCK) throw new RangeError();
    if (header.every((byte) => byte === 0)) return members;
    const field = (/** @type {number} */ start, /** @type {number} */ length) =>
      new TextDecoder().decode(header.subarray(start, start + length)).split("\0")[0];
    const [size, sum, kind] = [parseInt(field(124, 12), 8), parseInt(field(148, 8), 8), field(156, 1)];
    const data = archive.slice(at + BLOCK, at + BLOCK + size);
    if (sum !== checksum(header) || data.size !== size) throw new RangeError();
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
    progress(at / archive.size);

    if (kind === "L" || kind === "x") {
      const record = await data.slice(0, RECORD_LIMIT).text();
      longName = kind === "L" ? record.split("\0")[0] : /^\d+ path=(.*)$/m.exec(record)?.[1];
    } else if (kind !== "g" && kind !== "K") {
      // GNU tar keeps other things where ustar has the start of a long path.
      const name = longName ?? `${field(257, 6) === "ustar" ? field(345, 155) : ""}/${field(0, 100)}`;
      longName = undefined;
      if (kind === "5" || name.endsWith("/")) continue;
      if (members.push({ name, size, data: ["", "0", "7"].includes(kind) ? data : undefined }) > FILE_LIMIT)
        throw tooManyFiles();
    }
  }
}

/**
 * A browser saves one file at a time. The core's paths are short and ASCII, as this header needs.
 * @param {string} folder
 * @param {Record<string, string>} files
 */
export function tar(folder, files) {
  const encoder = new TextEncoder();
  const members = Object.entries(files).flatMap(([path, text]) => {
    const [bytes, header] = [encoder.encode(text), new Uint8Array(BLOCK)];
    const put = (/** @type {number} */ offset, /** @type {string} */ field) =>
      header.set(encoder.encode(field), offset);
    put(0, `${folder}/${path}`);
    put(100, "0000644");
    put(124, bytes.length.toString(8).padStart(11, "0"));
    put(136, Math.floor(Date.now() / 1000).toString(8));
    // A plain file.
    put(156, "0");
    put(257, "ustar\u{0}00");
    put(148, `${checksum(header).toString(8).padStart(6, "0")}\0 `);
    return [header, bytes, new Uint8Array(-bytes.length & (BLOCK - 1))];
  });
  return [...members, new Uint8Array(2 * BLOCK)];
}

/** @param {Uint8Array} header Its own checksum counts as spaces. */
function checksum(header) {
  return header.reduce((sum, byte, index) => sum + (index >= 148 && index < 156 ? 32 : byte), 0);
}
