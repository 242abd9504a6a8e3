// A source with its lines marked, and the tests of the chosen line beneath it.

/** @import { PageCoverage, PageFile } from "parity-evidence" */
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { MARKS, markLetters, testLink, testsAt } from "./lines.js";
import { prose } from "./parts.js";
import { amendedAddress, currentRoute } from "./route.js";
import { tintedLines } from "./syntax.js";

/** Lines are grouped, so that the browser lays out only the groups in sight. */
const LINES_IN_GROUP = 200;

/**
 * @param {PageCoverage} coverage
 * @param {PageFile} file
 * @param {Set<number>} pointed Lines to point out, such as those of one test.
 */
export function sourceListing(coverage, file, pointed) {
  const texts = file.source === null ? [] : tintedLines(file.path, file.source);
  const positions = new Map(file.lines.map((number, position) => [number, position]));
  // Executable lines are listed even where the source is absent, or shorter than the coverage says.
  const numbers = [...texts.map((_, index) => index + 1), ...file.lines.filter((number) => number > texts.length)];
  /** @type {HTMLElement[]} The button of each executable line. */
  const buttons = [];
  const isChanged = (/** @type {number} */ number) =>
    file.changed_lines.some(([first, last]) => first <= number && number <= last);
  const rows = numbers.map((number) => {
    const position = positions.get(number);
    const code = html("code", {}, texts[number - 1] ?? []);
    const change =
      coverage.review &&
      html("span", "change", isChanged(number) && html("span", { role: "img", "aria-label": "Changed" }, "+"));
    const line = isChanged(number) ? "line changed" : "line";
    if (position === undefined)
      return html("div", line, html("span", "gutter", html("span", {}, number)), change, code);
    const { kind, sign, label } = MARKS[file.marks[position]];
    const naming = { "aria-label": `Line ${number}: ${label}`, "aria-expanded": "false", title: label };
    buttons[position] = html(
      "button",
      { class: "gutter", tabindex: position ? -1 : 0, "data-sign": sign, ...naming },
      html("span", {}, number),
    );
    return html(
      "div",
      { class: `${line} ${kind}${pointed.has(number) ? " pointed" : ""}`, "data-position": position },
      buttons[position],
      change,
      code,
    );
  });
  const listing = html("div", "listing");
  for (let start = 0; start < rows.length; start += LINES_IN_GROUP) {
    const group = rows
      .slice(start, start + LINES_IN_GROUP)
      .flatMap((row, at) => [row, ...missesAt(file, numbers[start + at])]);
    listing.append(html("div", start ? "later" : {}, group));
  }

  const panel = html("div", { class: "line-tests", role: "status" });
  let [current, opened] = [-1, -1];

  /** @param {number} position The line that takes the focus, and is the listing's one tab stop. */
  function moveTo(position) {
    if (!buttons[position]) return;
    buttons[Math.max(current, 0)].tabIndex = -1;
    buttons[(current = position)].tabIndex = 0;
    buttons[position].focus();
  }

  /** @param {number} direction Goes to the start of the next stretch that the own tests miss. */
  function jump(direction) {
    const starts = Array.from(file.marks.matchAll(/t+|n+/g), ({ index }) => index);
    if (direction < 0) starts.reverse();
    moveTo(starts.find((start) => (start - current) * direction > 0) ?? starts[0]);
  }

  let shownChange = -1;
  function showNextChange() {
    shownChange = (shownChange + 1) % file.changed_lines.length;
    const [first] = file.changed_lines[shownChange];
    rows[first - 1]?.scrollIntoView({ block: "center" });
  }

  /** Opens the line that the address names. */
  function update() {
    buttons[opened]?.setAttribute("aria-expanded", "false");
    panel.remove();
    opened = positions.get(Number(currentRoute().parameters.get("line"))) ?? -1;
    if (opened < 0) return;
    buttons[opened].setAttribute("aria-expanded", "true");
    buttons[opened].parentElement?.after(panel);
    panel.replaceChildren(...lineTests(coverage, file, opened));
    moveTo(opened);
  }

  listing.addEventListener("click", ({ target }) => {
    const row = target instanceof Element && target.closest("[data-position]");
    // A drag over the code selects text, and is no choice of a line.
    if (!row || (!target.closest("button") && String(getSelection()))) return;
    const position = Number(row.getAttribute("data-position"));
    location.hash = amendedAddress({ line: position === opened ? null : file.lines[position] });
  });
  /** @param {KeyboardEvent} event */
  function press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowDown: () => moveTo(Math.max(current, 0) + 1),
      ArrowUp: () => moveTo(current - 1),
      n: () => jump(1),
      p: () => jump(-1),
      Escape: () => (moveTo(opened), (location.hash = amendedAddress({ line: null }))),
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]?.();
  }
  // A file opens with the focus on its heading, from where the jumps work too.
  document.onkeydown = (event) => {
    const isInside = event.target instanceof Node && listing.contains(event.target);
    if (listing.isConnected && (isInside || ["n", "p"].includes(event.key))) press(event);
  };

  const next =
    /[tn]/.test(file.marks) &&
    html("button", { class: "button", title: "Then n for the next, p for the previous" }, "Next missed line");
  if (next) next.addEventListener("click", () => jump(1));
  const nextChange = file.changed_lines.length > 0 && texts.length > 0 && html("button", "button", "Next change");
  if (nextChange) nextChange.addEventListener("click", showNextChange);
  const unlisted =
    file.unlisted > 0 &&
    `Not marked, as the coverage gives no number for them: ${count(file.unlisted, "executable line")}.`;
  const notes = [file.source_note, unlisted].map((note) => note && html("p", "note", prose(note)));
  const bar = html("div", "toolbar pinned", markLegend(coverage, file), html("div", "jumps", nextChange, next));
  return { element: html("section", { class: "card source", "aria-label": "Source" }, bar, notes, listing), update };
}

/**
 * @param {PageCoverage} coverage
 * @param {PageFile} file
 */
function markLegend(coverage, file) {
  const entries = markLetters(coverage).map((letter) => {
    const { kind, sign, label } = MARKS[letter];
    const lines = file.marks.split(letter).length - 1;
    return html(
      "li",
      kind,
      html("span", { class: "sign", "data-sign": sign, "aria-hidden": "true" }),
      label,
      html("strong", {}, grouped(lines)),
    );
  });
  const misses =
    file.misses.length > 0 && html("li", "missed", "Unnoticed faults", html("strong", {}, grouped(file.misses.length)));
  const changed =
    file.changed_lines.length > 0 &&
    html("li", "changed", html("span", "change", html("span", { "aria-hidden": "true" }, "+")), "Changed");
  return html("ul", "legend", entries, misses, changed);
}

/**
 * @param {PageCoverage} coverage
 * @param {PageFile} file
 * @param {number} position
 */
function lineTests(coverage, file, position) {
  const line = file.lines[position];
  const isOwn = (/** @type {number} */ test) => file.own_tests.includes(test);
  const tests = testsAt(file, position).sort((one, other) => Number(isOwn(other)) - Number(isOwn(one)));
  if (file.marks[position] === "n") return [html("p", {}, `No test runs line ${line}.`)];
  if (!coverage.tests.length) return [html("p", {}, `Line ${line} ran. This coverage does not say in which test.`)];
  if (!tests.length) return [html("p", {}, `Line ${line} ran outside any named test, such as on import.`)];
  const lacking = file.marks[position] === "t" ? ", and by no test of this file's own" : "";
  return [
    html("p", {}, `Line ${line} is run by ${count(tests.length, "test")}${lacking}`),
    html(
      "ul",
      {},
      tests.map((test) =>
        html("li", {}, testLink(coverage.tests[test]), isOwn(test) && html("span", "tag good", "own test")),
      ),
    ),
  ];
}

/**
 * The mutants of one line that the own tests did not catch.
 * @param {PageFile} file
 * @param {number} number
 */
function missesAt(file, number) {
  return file.misses
    .filter(({ line }) => line === number)
    .map(({ text, before, after }) =>
      html("div", "mutant", html("p", {}, prose(text)), html("del", {}, before), html("ins", {}, after)),
    );
}
