// What is wrong with the evidence, and where.

/** @import { Diagnostic } from "parity-evidence" */
import { html } from "./dom.js";
import { card, heading, icon, link, prose, rowList } from "./parts.js";

const PROBLEMS_IN_OVERVIEW = 5;

/** @param {Diagnostic[]} problems */
export function problemsView(problems) {
  return { title: "Problems", content: [heading("Problems"), html("div", "card", rowList(problems.map(problemRow)))] };
}

/** @param {Diagnostic[]} problems Errors come first. */
export function problemsCard(problems) {
  const all = problems.length > PROBLEMS_IN_OVERVIEW && link("#/problems", `All ${problems.length}`);
  return card("Problems", all, rowList(problems.slice(0, PROBLEMS_IN_OVERVIEW).map(problemRow)));
}

/** @param {Diagnostic} problem */
function problemRow({ severity, code, message, file, location, help }) {
  const place = [file, location].filter(Boolean).join(" at ");
  const text = [
    place && html("p", "path", place),
    html("p", {}, prose(message)),
    help && html("p", "muted", prose(help)),
  ];
  return [icon(severity), html("div", "main", text), html("span", "tag wide", code)];
}
