// Gathers the files of a dialog or a drop, by their paths. Nothing is read here.

/** @typedef {[path: string, content: Blob][]} Picked */

/** Never evidence or sources, and often most of a folder. */
const PASSED_OVER = [".git", "node_modules", ".DS_Store"];
const FILE_LIMIT = 200_000;

/**
 * @param {Iterable<File>} files
 * @returns {Picked}
 */
export function chosenFiles(files) {
  /** @type {Picked} */
  const picked = [];
  for (const file of files) {
    const path = file.webkitRelativePath || file.name;
    if (!path.split("/").some((name) => PASSED_OVER.includes(name))) add(picked, path, file);
  }
  return picked;
}

/** @param {DataTransfer} transfer It is empty once its event has ended. */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return chosenFiles(transfer.files);
  /** @type {Picked} */
  const picked = [];
  await Promise.all(entries.map((entry) => walk(entry, picked)));
  return picked;
}

/**
 * @param {FileSystemEntry} entry
 * @param {Picked} picked
 */
async function walk(entry, picked) {
  if (PASSED_OVER.includes(entry.name)) return;
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return add(picked, entry.fullPath.slice(1), file);
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A folder is listed a hundred entries at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return;
    await Promise.all(entries.map((inner) => walk(inner, picked)));
  }
}

/**
 * @param {Picked} picked
 * @param {string} path
 * @param {Blob} content
 */
function add(picked, path, content) {
  if (picked.push([path, content]) > FILE_LIMIT) throw new Error(`there are more files than the limit of ${FILE_LIMIT}; give a smaller folder`);
}
