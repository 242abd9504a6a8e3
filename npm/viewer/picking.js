// Gathers the files of a dialog or a drop, by their paths. Nothing is read here.

/** @import { Progress } from "./working.js" */

/** @typedef {[path: string, content: Blob]} Entry */
/** @typedef {{ files: Entry[], skipped: { path: string, reason: string }[] }} Picked */

/** Never evidence or sources, and often most of a folder. */
const PASSED_OVER = [".git", "node_modules"];
/** What macOS leaves in folders and archives. */
const LITTER = /(^|\/)(__MACOSX\/|\.DS_Store$|\._[^/]*$)/;
export const FILE_LIMIT = 200_000;

/** @param {Iterable<File>} files */
export function chosenFiles(files) {
  /** @type {Picked} */
  const picked = { files: [], skipped: [] };
  for (const file of files)
    if (admits(picked, file.webkitRelativePath || file.name)) add(picked, file.webkitRelativePath || file.name, file);
  return picked;
}

/**
 * @param {DataTransfer} transfer It is empty once its event has ended.
 * @param {Progress} progress
 */
export async function droppedFiles(transfer, progress) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return chosenFiles(transfer.files);
  /** @type {Picked} */
  const picked = { files: [], skipped: [] };
  await Promise.all(entries.map((entry) => walk(entry, picked, progress)));
  return picked;
}

/**
 * Both sets of files. Two CI jobs often give their artifacts one name, so the second gets a number.
 * Only a project takes the place of its namesake, as after another run of its tests.
 * @param {Picked} first
 * @param {Picked} second
 */
export function joined(first, second) {
  const top = (/** @type {string} */ path) => path.split("/")[0];
  const projects = (/** @type {Picked} */ { files }) =>
    files.map(([path]) => path).filter((path) => path.endsWith("/parity.yaml"));
  const earlier = new Set(projects(first));
  const replaced = new Set(
    projects(second)
      .filter((path) => earlier.has(path))
      .map(top),
  );
  /** @type {Picked} */
  const all = {
    files: first.files.filter(([path]) => !replaced.has(top(path))),
    skipped: first.skipped.filter(({ path }) => !replaced.has(top(path))),
  };

  const [taken, coming] = [all, second].map(({ files }) => new Set(files.map(([path]) => top(path))));
  const renamed = (/** @type {string} */ path) => {
    const wanted = top(path);
    let name = wanted;
    for (let number = 2; taken.has(name) || (name !== wanted && coming.has(name)); number++)
      name = wanted.replace(/(?<=.)(\.[^.]*)?$/, ` (${number})$1`);
    return name + path.slice(wanted.length);
  };
  for (const [path, content] of second.files) add(all, renamed(path), content);
  for (const { path, reason } of second.skipped) all.skipped.push({ path: renamed(path), reason });
  return all;
}

/**
 * Whether a path is wanted. If it lies in a folder that is passed over, that folder is noted.
 * @param {Picked} picked
 * @param {string} path
 */
export function admits({ skipped }, path) {
  const names = path.split("/");
  const depth = names.findIndex((name) => PASSED_OVER.includes(name)) + 1;
  const folder = names.slice(0, depth).join("/");
  if (folder && !skipped.some((known) => known.path === folder))
    skipped.push({ path: folder, reason: "The viewer never reads a folder of this name." });
  return !folder && !LITTER.test(path);
}

/**
 * @param {Picked} picked
 * @param {string} path
 * @param {Blob} content
 */
export function add({ files }, path, content) {
  if (files.push([path, content]) > FILE_LIMIT) throw tooManyFiles();
}

export function tooManyFiles() {
  return new Error(`there are more files than the limit of ${FILE_LIMIT}; give a smaller folder or archive`);
}

/**
 * @param {FileSystemEntry} entry
 * @param {Picked} picked
 * @param {Progress} progress
 */
async function walk(entry, picked, progress) {
  const path = entry.fullPath.slice(1);
  if (!admits(picked, path)) return;
  const unreadable = () => Promise.reject(new Error(`${path} cannot be read; it may be a broken link, or have moved`));
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    ).catch(unreadable);
    return add(picked, path, file);
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A folder is listed a hundred entries at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject)).catch(unreadable);
    if (!entries.length) return;
    await Promise.all(entries.map((inner) => walk(inner, picked, progress)));
    progress(`Listing files: ${picked.files.length} so far`);
  }
}
