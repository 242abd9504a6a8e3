// The small pieces that every view is made of.

/** @import { Child } from "./dom.js" */
import { html, svg } from "./dom.js";

/** @typedef {"good" | "bad" | "warn" | "plain"} Tone */

const ICONS = {
  check: "M4.8 8.3l2.1 2.1 4.3-4.6",
  cross: "M5.5 5.5l5 5m0-5l-5 5",
  alert: "M8 4.4v4.2m0 2.8v.1",
  dash: "M5 8h6",
  query: "M6.1 6.2a1.9 1.9 0 1 1 2.9 1.6c-.7.4-1 .7-1 1.3m0 2.5v.1",
  info: "M8 7.4v4.2m0-7v-.1",
};

/**
 * Each status has a word and a shape besides its colour.
 * @satisfies {Record<string, [string, Tone, keyof typeof ICONS]>}
 */
const STATUSES = {
  passed: ["Passed", "good", "check"],
  failed: ["Failed", "bad", "cross"],
  error: ["Error", "bad", "alert"],
  warning: ["Warning", "warn", "alert"],
  tolerated: ["In baseline", "warn", "dash"],
  unjudged: ["Not judged", "plain", "info"],
  skipped: ["Skipped", "plain", "dash"],
  incomplete: ["Incomplete", "bad", "query"],
  benchmarked: ["Benchmarked", "plain", "info"],
  confirmed: ["Confirmed", "good", "check"],
  reviewed: ["Reviewed", "good", "info"],
  suspect: ["Suspect", "warn", "alert"],
  failing: ["Failing", "bad", "cross"],
  unconfirmed: ["Unconfirmed", "warn", "dash"],
  gap: ["Gap", "warn", "query"],
  valid: ["Valid", "good", "check"],
  invalid: ["Invalid", "bad", "cross"],
};

/** @typedef {keyof typeof STATUSES} Status */

/** @param {Status} status */
export function statusWord(status) {
  return STATUSES[status][0];
}

/** @param {Status} status That of a whole page. */
export function verdictWord(status) {
  return status === "error" ? "No verdict" : statusWord(status);
}

/** @param {Status} status */
export function statusTone(status) {
  return STATUSES[status][1];
}

/**
 * @param {Status} status
 * @param {boolean} [alone] Whether it has no word beside it, and so needs a name.
 */
export function icon(status, alone = true) {
  const [word, tone, shape] = STATUSES[status];
  const naming = alone ? { role: "img", "aria-label": word } : { "aria-hidden": "true" };
  const parts = [svg("circle", { cx: 8, cy: 8, r: 8 }), svg("path", { d: ICONS[shape] })];
  return svg("svg", { class: `icon ${tone}`, viewBox: "0 0 16 16", ...naming }, alone && svg("title", {}, word), parts);
}

/** @param {Status} status */
export function badge(status, word = statusWord(status)) {
  return html("span", `badge ${statusTone(status)}`, icon(status, false), word);
}

export function logo() {
  const bar = (/** @type {number} */ y, /** @type {number} */ width) =>
    svg("rect", { class: "stroke", x: 5, y, width, height: 3.5, rx: 1.75 });
  return svg(
    "svg",
    { class: "logo", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("rect", { width: 24, height: 24, rx: 6.5 }),
    bar(7, 14),
    bar(13.5, 14),
  );
}

/**
 * @param {string} href
 * @param {Child[]} children
 */
export function link(href, ...children) {
  return html("a", { href }, children);
}

/**
 * A path whose last part stands out.
 * @param {string} path
 */
export function pathText(path) {
  const start = path.lastIndexOf("/") + 1;
  return html("span", "path", html("span", "muted", path.slice(0, start)), html("wbr"), path.slice(start));
}

/**
 * A view's title, which takes the focus when the view opens.
 * @param {Child} title
 * @param {Child[]} beside
 */
export function heading(title, ...beside) {
  return html("div", "heading", html("h1", { tabindex: -1 }, title), beside);
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {(Child | Child[])[]} content
 */
export function card(title, aside, ...content) {
  return html("section", "card", html("div", "card-head", html("h2", {}, title), aside), ...content);
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child} detail
 * @param {{ href?: string, tone?: Tone | false }} [options]
 */
export function tile(label, value, detail, { href, tone } = {}) {
  const parts = [html("span", "muted", label), html("strong", tone || {}, value), html("span", "muted", detail)];
  return html(href ? "a" : "div", { class: "tile", href }, parts);
}

/**
 * A bar of stretches, each a class and a percentage. The figures stand beside it as text.
 * @param {[string, number][]} stretches
 */
export function meter(stretches) {
  const drawn = stretches
    .filter(([, width]) => width > 0)
    .map(([kind, width]) => {
      const stretch = html("span", `fill ${kind}`);
      stretch.style.flexGrow = String(width);
      return stretch;
    });
  return html("span", { class: "meter", "aria-hidden": "true" }, drawn);
}

/** @param {[Child, Child][]} pairs A pair with no value is left out. */
export function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return html(
    "dl",
    "definitions",
    given.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]),
  );
}

/** @param {Child[][]} rows */
export function rowList(rows) {
  return html(
    "ul",
    "rows",
    rows.map((row) => html("li", {}, row)),
  );
}

/** @param {string} text */
export function emptyNote(text) {
  return html("p", "empty", text);
}

/** @param {string} what */
export function notFound(what) {
  return {
    title: "Not found",
    content: [
      heading("Not found"),
      html("p", {}, `This report has no ${what}. `, link("#/overview", "Go to the overview")),
    ],
  };
}

/**
 * A message, with what it puts in backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}
