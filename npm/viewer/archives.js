// Turns each archive that was given into a folder of its name. The browser does the inflating.

/** @import { Picked } from "./picking.js" */
/** @import { Progress } from "./working.js" */
import { add, admits } from "./picking.js";
import { tarMembers } from "./tar.js";
import { crc32, zipMembers } from "./zip.js";

/**
 * @typedef {object} Member A file in an archive.
 * @property {string} name
 * @property {number} size Unpacked, as the archive states it.
 * @property {Blob} [data] A link or a device has none.
 * @property {boolean} [isDeflated]
 * @property {number} [crc]
 */

const ARCHIVE = /\.(zip|tar|tgz|gz)$/i;
/** How many bytes the archives of one drop may unpack to. */
const SIZE_LIMIT = 1 << 30;
/** A CI service zips whatever it is given, be that a tar. */
const DEPTH_LIMIT = 2;

/**
 * @param {Picked} given
 * @param {Progress} progress
 */
export async function unpacked(given, progress) {
  const unpacker = new Unpacker({ files: [], skipped: [...given.skipped] }, progress);
  for (const [path, content] of given.files) await unpacker.take("", path, content, 0);
  return unpacker.picked;
}

class Refusal extends Error {}

class Unpacker {
  /** How many more bytes may be unpacked. */
  room = SIZE_LIMIT;

  /**
   * @param {Picked} picked
   * @param {Progress} progress
   */
  constructor(picked, progress) {
    this.picked = picked;
    this.progress = progress;
  }

  /**
   * An archive inside a folder stays as it is, since it may be a file of a project.
   * @param {string} folder Empty, or with a slash at its end.
   * @param {string} name
   * @param {Blob} content
   * @param {number} depth
   */
  async take(folder, name, content, depth) {
    const path = folder + name;
    if (name.includes("/") || !ARCHIVE.test(name) || depth >= DEPTH_LIMIT) return add(this.picked, path, content);
    try {
      await this.unpack(path, content, depth);
    } catch (cause) {
      if (cause instanceof Refusal) throw cause;
      // The browser's own errors name its functions, and a read past the end is a RangeError.
      const isOurs = cause instanceof Error && cause.name === "Error";
      throw new Refusal(`${path}: ${isOurs ? cause.message : "it is damaged or cut off; download it again"}`, {
        cause,
      });
    }
  }

  /**
   * @param {string} path
   * @param {Blob} packed
   * @param {number} depth
   */
  async unpack(path, packed, depth) {
    const isGzip = await holds(packed, 0, "\x1f\x8b");
    const archive = isGzip ? await this.gunzip(path, packed) : packed;
    const isTar = await holds(archive, 257, "ustar");
    if (!isTar && /(?<!\.tar)\.gz$/i.test(path))
      return add(this.picked, `${path}/${path.split("/").pop()?.slice(0, -3) || "file"}`, archive);
    if (!isTar && !(await holds(archive, 0, "PK"))) throw new Error("it is neither a zip nor a tar; download it again");

    const members = isTar
      ? await tarMembers(archive, (done) => this.progress(`Unpacking ${path}`, done))
      : await zipMembers(archive);
    if (!members.length) throw new Error("there is no file in it");
    const total = members.reduce((sum, { size }) => sum + size, 0);
    // What was inflated as a whole is counted already.
    if (!(isGzip && isTar)) this.spend(total);
    let done = 0;
    for (const member of members) {
      const name = safeName(member.name);
      this.progress(`Unpacking ${path}: ${name}`, done / (total || 1));
      done += member.size;
      if (!admits(this.picked, `${path}/${name}`)) continue;
      if (member.data) await this.take(`${path}/`, name, await contentOf(member, member.data), depth + 1);
      else
        this.picked.skipped.push({
          path: `${path}/${name}`,
          reason: "It is a link or a device, and only plain files are unpacked.",
        });
    }
  }

  /**
   * @param {string} path
   * @param {Blob} packed
   */
  gunzip(path, packed) {
    let read = 0;
    const stream = watched(packed.stream(), ({ length }) =>
      this.progress(`Unpacking ${path}`, (read += length) / packed.size),
    );
    return collect(stream.pipeThrough(new DecompressionStream("gzip")), ({ length }) => this.spend(length));
  }

  /** @param {number} bytes */
  spend(bytes) {
    if ((this.room -= bytes) < 0)
      throw new Error(
        `it unpacks to more than the limit of ${SIZE_LIMIT >> 30} GiB; unpack it yourself and give the folder`,
      );
  }
}

/**
 * Stops at the stated size, so that the limit holds for an archive that lies.
 * @param {Member} member
 * @param {Blob} data
 */
async function contentOf({ name, size, crc, isDeflated }, data) {
  if (crc === undefined) return data;
  const damaged = () => new Error(`${name} in it is damaged; download it again`);
  let [length, sum] = [0, 0];
  const stream =
    isDeflated && size > 0
      ? data.stream().pipeThrough(new DecompressionStream("deflate-raw"))
      : data.slice(0, size).stream();
  const content = await collect(stream, (chunk) => {
    if ((length += chunk.length) > size) throw damaged();
    sum = crc32(chunk, sum);
  });
  if (length !== size || sum !== crc) throw damaged();
  return content;
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {(chunk: Uint8Array) => void} see
 */
function watched(stream, see) {
  /** @type {Transformer<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>} */
  const watcher = {
    transform(chunk, controller) {
      see(chunk);
      controller.enqueue(chunk);
    },
  };
  return stream.pipeThrough(new TransformStream(watcher));
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {(chunk: Uint8Array) => void} see It stops the reading if it throws.
 */
async function collect(stream, see) {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const chunks = [];
  const write = (/** @type {Uint8Array<ArrayBuffer>} */ chunk) => {
    see(chunk);
    chunks.push(chunk);
  };
  await stream.pipeTo(new WritableStream({ write }));
  return new Blob(chunks);
}

/**
 * @param {Blob} content
 * @param {number} offset
 * @param {string} sign
 */
async function holds(content, offset, sign) {
  return (
    String.fromCharCode(...new Uint8Array(await content.slice(offset, offset + sign.length).arrayBuffer())) === sign
  );
}

/** @param {string} name Windows may write it with backslashes. */
function safeName(name) {
  const parts = name.split(/[/\\]/).filter((part) => part && part !== ".");
  if (!parts.length || parts.includes("..")) throw new Error(`the path ${name} leads out of it`);
  return parts.join("/");
}
