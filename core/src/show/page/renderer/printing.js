// The whole matrix on paper. The screen shows a part at a time, so this is made only for printing.

/** @import { PageRequirement, PageRequirements } from "parity-evidence" */
import { html } from "./dom.js";
import { badge, definitions } from "./parts.js";
import { findingCards, originCard, requirementFacts } from "./requirements.js";
import { currentRoute } from "./route.js";

/**
 * Adds every requirement to a print of the overview or of the requirements.
 * @param {HTMLElement} main
 * @param {string} title
 * @param {PageRequirements} requirements
 * @param {AbortSignal} [signal]
 */
export function printMatrix(main, title, requirements, signal) {
  function prepare() {
    const { name } = currentRoute();
    if (main.querySelector(".printed") || !["overview", "requirements"].includes(name)) return;
    const { list, headline } = requirements;
    /** @type {Map<string, string[]>} */
    const parts = new Map(list.map(({ id }) => [id, []]));
    for (const { id, parents, status } of list)
      parents.forEach((parent) => parts.get(parent)?.push(`${id} (${status})`));
    // The view of the requirements has these already.
    const cards = name === "overview" ? [...findingCards(requirements), originCard(requirements)] : [];
    const each = list.map((one) => printedRequirement(one, parts.get(one.id) ?? []));
    main.append(html("section", "printed", html("h1", {}, `${title}: ${headline}`), cards, each));
  }
  addEventListener("beforeprint", prepare, { signal });
  matchMedia("print").addEventListener("change", ({ matches }) => matches && prepare(), { signal });
  addEventListener("afterprint", () => main.querySelector(".printed")?.remove(), { signal });
}

/**
 * @param {PageRequirement} requirement
 * @param {string[]} parts
 */
function printedRequirement(requirement, parts) {
  const { id, title, text, status, tests, code } = requirement;
  const results = tests.map(({ name, result }) => `${name} (${result})`).join("\n");
  const facts = definitions([
    ...requirementFacts(requirement),
    ["Parts", parts.join(", ")],
    ["Tests", results || "None"],
    ["Code", code.map(({ path }) => path).join("\n")],
  ]);
  return html(
    "article",
    {},
    html("h2", {}, title ? `${id}: ${title}` : id, " ", badge(status)),
    text && html("p", "requirement-text", text),
    facts,
  );
}
