// Real Chromium, and pages that fail their test on any console error or outside request.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { onDisk } from "../package/support.js";
import { IS_FIREFOX, launch } from "./launch.js";

const browser = await launch();
after(() => browser.close());

export async function open(t, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  const { protocol, origin } = new URL(url);
  const isOwn = (address) => (protocol === "file:" ? address.startsWith("file:") : new URL(address).origin === origin);
  context.on("request", (request) => isOwn(request.url()) || faults.push(`request to ${request.url()}`));
  const page = await context.newPage();
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Fails on a serious or critical finding of axe-core. */
export async function accessible(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  assert.ok(passes.length > 0);
}

export async function fitsItsWidth(page) {
  const overflow = await page.evaluate(
    () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
  );
  assert.ok(overflow <= 0, `${page.url()} is ${overflow} pixels too wide`);
}

export function heading(page, name) {
  return page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
}

export function shows(page, text) {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

export function focusedText(page) {
  return page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
}

/** Presses Tab until the focus is on something with this text or label. */
export async function tabTo(page, text) {
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press("Tab");
    if ((await focusedText(page)).startsWith(text)) return;
  }
  assert.fail(`Tab never reaches ${text}`);
}

/** The path of the file that the page saves next. */
export async function nextDownload(page) {
  if (!IS_FIREFOX) return (await page.waitForEvent("download")).path();
  // Playwright hears of no download in a stock Firefox, so this takes the content that the link would get.
  const bytes = await page.evaluate(async () => {
    const content = await new Promise((resolve) => {
      URL.createObjectURL = resolve;
      HTMLAnchorElement.prototype.click = () => {};
    });
    return [...new Uint8Array(await content.arrayBuffer())];
  });
  return join(onDisk({ download: Buffer.from(bytes) }), "download");
}
