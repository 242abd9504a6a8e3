// The one table: searched, filtered and sorted by its address, and drawn a part at a time.

/** @import { Child } from "./dom.js" */
/** @import { RouteValues } from "./route.js" */
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { emptyNote } from "./parts.js";
import { amendedAddress, currentRoute } from "./route.js";

const ROWS_AT_ONCE = 40;
const NATURAL = new Intl.Collator("en", { numeric: true });

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child | Child[]} cell
 * @property {(row: Row) => string | number | null | undefined} [key] What it sorts by. Rows without one come last.
 * @property {string} [kind] Classes: `main` takes the spare width, `number` aligns right, `wide` is not shown on a phone, and `wider` not on a tablet either.
 * @property {string} [hint]
 */

/**
 * @template Row
 * @typedef {object} Table
 * @property {string} noun What one row is.
 * @property {Row[]} rows In the order that holds until a column is chosen.
 * @property {(Column<Row> | false)[]} columns
 * @property {(row: Row) => string} text What a search looks in.
 * @property {[string, (row: Row) => boolean][]} [filters] One that no row meets is not offered.
 */

/**
 * @template Row
 * @param {Table<Row>} table
 */
export function dataTable(table) {
  const { noun, rows, filters = [] } = table;
  const columns = table.columns.filter((column) => column !== false);
  const state = currentRoute().parameters;
  const texts = new Map(rows.map((row) => [row, searchable(table.text(row))]));
  const [body, foot] = [html("tbody"), html("div")];
  const tally = html("span", { class: "tally muted", role: "status" });

  /** @param {RouteValues} values */
  function change(values) {
    const changes = { rows: "", ...values };
    for (const [name, value] of Object.entries(changes)) state.set(name, String(value));
    draw();
    history.replaceState(history.state, "", amendedAddress(changes));
  }

  const search = html("input", {
    type: "search",
    placeholder: `Search ${noun}s`,
    "aria-label": `Search ${noun}s`,
    "aria-keyshortcuts": "/",
    value: state.get("q"),
    spellcheck: "false",
  });
  search.addEventListener("input", () => change({ q: search.value }));

  const offered = filters
    .map(([name, meets]) => ({ name, amount: rows.filter(meets).length }))
    .filter(({ name, amount }) => amount || name === state.get("show"));
  const chips = (offered.length ? [{ name: "", amount: rows.length }, ...offered] : []).map(({ name, amount }) => {
    const chip = html(
      "button",
      { class: "chip", value: name },
      name || "All",
      " ",
      html("span", "muted", grouped(amount)),
    );
    chip.addEventListener("click", () => change({ show: name }));
    return chip;
  });

  const headers = columns.map(({ title, key, kind, hint }) => {
    const button = key && html("button", {}, title);
    // A third click returns to the first order, which no column gives.
    button?.addEventListener("click", () =>
      change({ sort: { [title]: `-${title}`, [`-${title}`]: "" }[state.get("sort") ?? ""] ?? title }),
    );
    return html("th", { scope: "col", class: kind, title: hint }, button ?? title);
  });

  /** @type {Map<Row, HTMLElement>} */
  const elements = new Map();
  /** @param {Row} row */
  function rowElement(row) {
    const element =
      elements.get(row) ??
      html(
        "tr",
        {},
        columns.map(({ cell, kind }) => html("td", { class: kind }, cell(row))),
      );
    elements.set(row, element);
    return element;
  }

  function draw() {
    const words = searchable(state.get("q") ?? "").split(/\s+/);
    const [show = "", meets] = filters.find(([name]) => name === state.get("show")) ?? [];
    const found = rows.filter((row) => (!meets || meets(row)) && words.every((word) => texts.get(row)?.includes(word)));
    columns.forEach(({ title, key }, index) => {
      const direction = state.get("sort") === title ? 1 : state.get("sort") === `-${title}` ? -1 : 0;
      if (key && direction) found.sort((one, other) => compareKeys(key(one), key(other), direction));
      headers[index].ariaSort = direction ? (direction > 0 ? "ascending" : "descending") : null;
    });
    for (const chip of chips) chip.ariaPressed = String(chip.value === show);

    const shown = found.slice(0, Math.max(Number(state.get("rows")) || 0, ROWS_AT_ONCE));
    showRows(body, shown.map(rowElement));
    tally.textContent =
      found.length === rows.length
        ? count(rows.length, noun)
        : `${grouped(found.length)} of ${count(rows.length, noun)}`;
    foot.replaceChildren(
      !found.length
        ? emptyNote(`No ${noun} matches.`)
        : found.length > shown.length
          ? moreButton(shown.length, found.length)
          : "",
    );
  }

  /**
   * @param {number} shown
   * @param {number} found
   */
  function moreButton(shown, found) {
    const next = Math.min(found, shown * 2);
    const button = html("button", "more", `Show ${grouped(next - shown)} more`);
    button.addEventListener("click", () => {
      change({ rows: next });
      body.rows[shown]?.querySelector("a")?.focus();
    });
    return button;
  }

  draw();
  const grid = html("table", { "aria-label": `${noun}s` }, html("thead", {}, html("tr", {}, headers)), body);
  return html(
    "div",
    "card",
    html("div", "toolbar", search, html("div", "chips", chips), tally),
    html("div", "scroller", grid),
    foot,
  );
}

/**
 * Leaves alone the rows that stay, since laying rows out is most of what a search costs.
 * @param {HTMLElement} body
 * @param {Element[]} rows
 */
function showRows(body, rows) {
  const wanted = new Set(rows);
  for (const row of [...body.children]) if (!wanted.has(row)) row.remove();
  let next = body.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else body.insertBefore(row, next);
  }
}

/**
 * @param {string | number | null | undefined} one
 * @param {string | number | null | undefined} other
 * @param {number} direction
 */
function compareKeys(one, other, direction) {
  if (typeof one === "number" && typeof other === "number") return direction * (one - other);
  if (typeof one === "string" && typeof other === "string") return direction * NATURAL.compare(one, other);
  return Number((one ?? null) === null) - Number((other ?? null) === null);
}

/**
 * Text without its case and its accents.
 * @param {string} text
 */
function searchable(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();
}
