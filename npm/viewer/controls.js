// Buttons and menus.

import { html } from "../dist/renderer/dom.js";

/**
 * @param {string} label
 * @param {string} kind
 * @param {() => void} act
 */
export function button(label, kind, act) {
  const element = html("button", kind, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * It closes on a choice, on a click elsewhere and on Escape.
 * @param {string} label
 * @param {HTMLElement[]} items
 * @param {AbortSignal} signal
 */
export function menu(label, items, signal) {
  const [summary, list] = [html("summary", "button", label), html("div", "menu", items)];
  const details = html("details", {}, summary, list);
  list.addEventListener("click", () => summary.focus());
  addEventListener("click", ({ target }) => (details.open &&= target === summary), { signal });
  addEventListener("keydown", ({ key }) => (details.open &&= key !== "Escape"), { signal });
  return details;
}
