// The viewer, served by the package's own command, and the ways to give it files.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after } from "node:test";
import { ROOT } from "../package/support.js";

export const COMMAND = join(ROOT, "npm/bin/parity-evidence.js");
const server = spawn(process.execPath, [COMMAND, "view"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
export const [VIEWER] = /http:\S+/.exec(await once(server.stdout, "data"));

export const chooseFolder = (page, folder) => page.locator("input[webkitdirectory]").setInputFiles(folder);
export const chooseFiles = (page, files) => page.locator("input[multiple]").setInputFiles(files);

/** Gives a file or a folder by the Add menu. */
export async function add(page, label, path) {
  await page.getByText("Add", { exact: true }).click();
  const [dialog] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: label }).click()]);
  await dialog.setFiles(path);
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
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: label }).click()]);
  return download.path();
}

/** The card of the overview that has this heading. */
export const card = (page, name) => page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) });
