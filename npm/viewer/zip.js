// Lists a zip from its central directory, which has the sizes also when the zip was written as a stream.
// Damage is a RangeError, as a read past the end is.

/** @import { Member } from "./archives.js" */
import { FILE_LIMIT, tooManyFiles } from "./picking.js";

const [END, END_64, LOCATOR_64, LISTED, LOCAL] = [0x06054b50, 0x06064b50, 0x07064b50, 0x02014b50, 0x04034b50];
/** In a field of 32 bits, this says that the number is in a Zip64 record. */
const WIDE = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];
const DIRECTORY_LIMIT = 256 << 20;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

/**
 * @param {Uint8Array} bytes
 * @param {number} earlier The checksum of all that came before them.
 */
export function crc32(bytes, earlier) {
  let sum = ~earlier;
  for (let index = 0; index < bytes.length; index++) sum = CRC_TABLE[(sum ^ bytes[index]) & 0xff] ^ (sum >>> 8);
  return ~sum >>> 0;
}

/**
 * @param {Blob} zip
 * @returns {Promise<Member[]>}
 */
export async function zipMembers(zip) {
  const { directory, count } = await centralDirectory(zip);
  const [u16, u32] = [
    (/** @type {number} */ at) => directory.getUint16(at, true),
    (/** @type {number} */ at) => directory.getUint32(at, true),
  ];
  const listed = [];
  let seen = 0;
  for (let at = 0; at < directory.byteLength; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    if (u32(at) !== LISTED) throw new RangeError();
    seen++;
    const name = new TextDecoder().decode(new Uint8Array(directory.buffer, at + 46, u16(at + 28)));
    if (/[/\\]$/.test(name)) continue;
    if (u16(at + 8) & 1) throw new Error("it has a password; unpack it yourself and give the folder");
    const method = u16(at + 10);
    if (method !== STORED && method !== DEFLATED)
      throw new Error("it is compressed in a way that browsers cannot undo; unpack it yourself and give the folder");
    const extra = new DataView(directory.buffer, at + 46 + u16(at + 28), u16(at + 30));
    const [size, packedSize, offset] = widened([u32(at + 24), u32(at + 20), u32(at + 42)], extra);
    const isLink = u16(at + 40) >> 12 === 0o12;
    if (
      listed.push({ name, size, packedSize, offset, isLink, crc: u32(at + 16), isDeflated: method === DEFLATED }) >
      FILE_LIMIT
    )
      throw tooManyFiles();
  }
  // A directory that is too short would lose files in silence.
  if (seen < count) throw new RangeError();
  const members = [];
  for (const { packedSize, offset, isLink, ...member } of listed) {
    const header = await view(zip, offset, 30);
    if (header.getUint32(0, true) !== LOCAL) throw new RangeError();
    const start = offset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    members.push({ ...member, data: isLink ? undefined : zip.slice(start, start + packedSize) });
  }
  return members;
}

/** @param {Blob} zip */
async function centralDirectory(zip) {
  // The last record may be followed by a comment of up to 64 KiB.
  const tail = await view(zip, Math.max(0, zip.size - (66 << 10)), 66 << 10);
  let end = tail.byteLength - 22;
  while (tail.getUint32(end, true) !== END) end--;
  let [count, size, offset] = [
    tail.getUint16(end + 10, true),
    tail.getUint32(end + 12, true),
    tail.getUint32(end + 16, true),
  ];
  if (end >= 20 && tail.getUint32(end - 20, true) === LOCATOR_64) {
    const record = await view(zip, u64(tail, end - 12), 56);
    if (record.getUint32(0, true) !== END_64) throw new RangeError();
    [count, size, offset] = [32, 40, 48].map((at) => u64(record, at));
  }
  if (size > DIRECTORY_LIMIT) throw tooManyFiles();
  return { directory: await view(zip, offset, size), count };
}

/**
 * @param {number[]} numbers In the order that the Zip64 field has them.
 * @param {DataView} extra
 */
function widened(numbers, extra) {
  if (!numbers.includes(WIDE)) return numbers;
  let at = 0;
  while (extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  return numbers.map((number) => (number === WIDE ? u64(extra, (at += 8) - 4) : number));
}

/**
 * @param {DataView} bytes
 * @param {number} at
 */
function u64(bytes, at) {
  return Number(bytes.getBigUint64(at, true));
}

/**
 * @param {Blob} zip
 * @param {number} start
 * @param {number} length
 */
async function view(zip, start, length) {
  return new DataView(await zip.slice(start, start + length).arrayBuffer());
}
