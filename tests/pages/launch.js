// Starts a browser that is on PATH, with its own network traffic off. `BROWSER=firefox` picks Firefox over Chromium.

import { execFileSync } from "node:child_process";
import { chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.BROWSER === "firefox";

const found = (names) =>
  execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

export function launch() {
  // This channel drives a stock Firefox. From 1.65 on, Playwright sends it a command that Firefox ESR 153 lacks.
  if (IS_FIREFOX) {
    // Playwright does not hear of a page that Back takes from Firefox's memory.
    const firefoxUserPrefs = { "browser.sessionhistory.max_total_viewers": 0 };
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: found(["firefox-esr", "firefox"]),
      firefoxUserPrefs,
    });
  }
  return chromium.launch({
    executablePath: found(["chromium"]),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
