// The viewer, served by the package's own command, and the ways to give it files.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { after } from "node:test";
import { everything, ROOT } from "../package/support.js";
import { nextDownload } from "./browser.js";
import { IS_FIREFOX } from "./launch.js";

export const COMMAND = join(ROOT, "npm/bin/parity-evidence.js");
const server = spawn(process.execPath, [COMMAND, "view"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
export const [VIEWER] = /http:\S+/.exec(await once(server.stdout, "data"));

export const chooseFiles = (page, files) => page.locator("input[multiple]").setInputFiles(files);

export function chooseFolder(page, folder) {
  const input = page.locator("input[webkitdirectory]");
  if (!IS_FIREFOX) return input.setInputFiles(folder);
  // Firefox lets no test choose a folder, so a script gives the input its files, named by their paths.
  const files = everything(folder).filter((path) => statSync(path).isFile());
  const entries = files.map((path) => [relative(dirname(folder), path), readFileSync(path, "latin1")]);
  return input.evaluate((element, entries) => {
    const transfer = new DataTransfer();
    for (const [path, bytes] of entries)
      transfer.items.add(new File([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))], path));
    element.files = transfer.files;
    element.dispatchEvent(new Event("change"));
  }, entries);
}

export async function addFolder(page, folder) {
  await page.getByText("Add", { exact: true }).click();
  await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Add a folder" }).click()]);
  await chooseFolder(page, folder);
}

/** Drops files from a script, as every browser allows. */
export function drop(page, texts) {
  return page.evaluate((entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, Object.entries(texts));
}

export async function downloaded(page, label) {
  await page.getByText("Download", { exact: true }).click();
  const [file] = await Promise.all([nextDownload(page), page.getByRole("button", { name: label }).click()]);
  return file;
}

/** The card of the overview that has this heading. */
export const card = (page, name) => page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) });
