// Coverage by own tests against coverage by all. A file far below the diagonal only looks covered.

/** @import { PageCoverage, PageFile } from "parity-evidence" */
import { html, svg } from "./dom.js";
import { count, percent } from "./format.js";
import { pathText, statusWord } from "./parts.js";
import { address } from "./route.js";

const TICKS = [0, 25, 50, 75, 100];
const LABEL_LIMIT = 6;
/** With more points than this, they are small and have no names. */
const DENSE = 200;
/** How near the pointer must come to a point, in pixels. */
const REACH = 20;

/** @typedef {{ file: PageFile, x: number, y: number }} Point In percent, from the top left. */

/**
 * Places are percentages, so the plot fills any width while its text keeps its size.
 * @param {PageCoverage} coverage
 */
export function plot(coverage) {
  const points = coverage.files.flatMap((file) =>
    file.all === null ? [] : [{ file, x: file.all, y: 100 - (file.own ?? 0) }],
  );
  const flagged = points.filter(({ file }) => file.looks_covered);
  const summary = `Plot of ${count(points.length, "file")}. Only looking covered: ${flagged.length}. The file table has the same figures.`;
  const isDense = points.length > DENSE;
  const gap = coverage.looks_covered_gap;
  const zone = svg("polygon", { class: "zone", points: `${gap},100 100,100 100,${gap}` });
  const picture = svg(
    "svg",
    { role: "img", "aria-label": summary, class: isDense && "dense" },
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, zone),
    TICKS.flatMap(gridLines),
    svg("line", { class: "diagonal", x1: "0%", y1: "100%", x2: "100%", y2: "0%" }),
    // The worst are drawn last, on top.
    points.map(dot).reverse(),
    isDense ? [] : labels(flagged),
  );
  const key = (/** @type {string} */ kind, /** @type {string} */ text) =>
    html("li", {}, html("span", `swatch ${kind}`), text);
  const tolerated = points.some(({ file }) => file.status === "tolerated");
  const legend = html(
    "ul",
    "legend",
    key("round", "Passes"),
    key("diamond", "Fails"),
    tolerated && key("ring", "In baseline"),
    key("zone", "Only looks covered"),
  );
  const area = html("div", "plot-area", legend, picture);
  followPointer(area, points);
  return html(
    "figure",
    "plot",
    html("span", "axis upright", "Covered by its own tests"),
    area,
    html("span", "axis", "Covered by all tests"),
  );
}

/** @param {number} tick */
function gridLines(tick) {
  const [x, y] = [`${tick}%`, `${100 - tick}%`];
  return [
    svg("line", { class: "grid", x1: x, x2: x, y1: "0%", y2: "100%" }),
    svg("line", { class: "grid", x1: "0%", x2: "100%", y1: y, y2: y }),
    svg("text", { class: "tick", x, y: "100%", dy: 21, "text-anchor": "middle" }, x),
    svg("text", { class: "tick", x: 0, y, dx: -10, dy: 4, "text-anchor": "end" }, x),
  ];
}

/** @param {Point} point */
function dot({ file, x, y }) {
  return svg("rect", {
    class: `dot ${file.status}`,
    x: `${x}%`,
    y: `${y}%`,
    width: 11,
    height: 11,
    rx: file.status === "failed" ? 1.5 : 6,
  });
}

/**
 * Names the worst of `points`, where a name would cover no other name or point.
 * @param {Point[]} points
 */
function labels(points) {
  /** @type {Point[]} */
  const named = [];
  for (const point of points.slice(0, 50)) {
    const near = (/** @type {Point} */ other, /** @type {number} */ height) =>
      Math.abs(other.y - point.y) < height && Math.abs(other.x - point.x) < 30;
    const hidden = named.some((other) => near(other, 5)) || points.some((other) => other.x < point.x && near(other, 3));
    if (!hidden && named.length < LABEL_LIMIT) named.push(point);
  }
  return named.map(({ file, x, y }) => {
    const name = file.path.replace(/^.*\//s, "").replace(/^(.{23}).{2,}$/su, "$1…");
    return svg(
      "text",
      { class: "label", x: `${x}%`, y: `${y}%`, dx: -12, dy: y > 97 ? -6 : 4, "text-anchor": "end" },
      name,
    );
  });
}

/**
 * Describes the nearest point, and opens its file on a click.
 * @param {HTMLElement} area
 * @param {Point[]} points
 */
function followPointer(area, points) {
  const tip = area.appendChild(html("div", { class: "tip", hidden: true }));
  /** @param {MouseEvent} event */
  function nearest({ clientX, clientY }) {
    const { left, top, width, height } = area.getBoundingClientRect();
    const distance = (/** @type {Point} */ { x, y }) =>
      Math.hypot(left + (x * width) / 100 - clientX, top + (y * height) / 100 - clientY);
    return points.filter((point) => distance(point) < REACH).sort((one, other) => distance(one) - distance(other))[0];
  }
  area.addEventListener("pointermove", (event) => {
    const point = nearest(event);
    tip.hidden = !area.classList.toggle("pointing", Boolean(point));
    if (!point) return;
    const { file, x, y } = point;
    tip.replaceChildren(
      pathText(file.path),
      html("div", "muted", `${statusWord(file.status)} · own ${percent(file.own)} · all ${percent(file.all)}`),
    );
    Object.assign(tip.style, {
      left: `${x}%`,
      top: `${y}%`,
      translate: `-${x}% ${y < 20 ? "14px" : "calc(-100% - 14px)"}`,
    });
  });
  area.addEventListener("pointerleave", () => (tip.hidden = true));
  area.addEventListener("click", (event) => {
    const point = nearest(event);
    if (point) location.hash = address("file", { path: point.file.path, structure: point.file.structure });
  });
}
