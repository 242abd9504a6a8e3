// The whole matrix on paper. The screen shows a part at a time, so this is made only for printing.

/** @import { PageRequirement, PageRequirements } from "parity-evidence" */
import { html } from "./dom.js";
import { badge, definitions } from "./parts.js";
import { requirementFacts } from "./requirements.js";
import { currentRoute } from "./route.js";

/**
 * Adds every requirement to a print of the overview or of the requirements.
 * @param {HTMLElement} main
 * @param {string} title
 * @param {PageRequirements} requirements
 * @param {AbortSignal} [signal]
 */
export function printMatrix(main, title, { list, headline, made_from }, signal) {
  function prepare() {
    const { name } = currentRoute();
    if (main.querySelector(".printed") || !["overview", "requirements"].includes(name)) return;
    const origin = name === "overview" && definitions(made_from.map(({ label, text }) => [label, text]));
    main.append(html("section", "printed", html("h1", {}, `${title}: ${headline}`), origin, list.map(printedRequirement)));
  }
  addEventListener("beforeprint", prepare, { signal });
  matchMedia("print").addEventListener("change", ({ matches }) => matches && prepare(), { signal });
  addEventListener("afterprint", () => main.querySelector(".printed")?.remove(), { signal });
}

/** @param {PageRequirement} requirement */
function printedRequirement(requirement) {
  const { id, title, text, status, tests, code } = requirement;
  const results = tests.map(({ name, result }) => `${name} (${result})`).join("\n");
  const facts = definitions([...requirementFacts(requirement), ["Tests", results], ["Code", code.map(({ path }) => path).join("\n")]]);
  return html("article", {}, html("h2", {}, title ? `${id}: ${title}` : id, " ", badge(status)), text && html("p", "requirement-text", text), facts);
}
