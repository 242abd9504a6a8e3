// The frame around the views: the header, and what a change of address does.

/** @import { Page } from "parity-evidence" */
/** @import { Child } from "./dom.js" */
/** @import { Status } from "./parts.js" */
/** @import { Route } from "./route.js" */
import { html } from "./dom.js";
import { filesView, fileView, statementsView } from "./files.js";
import { grouped } from "./format.js";
import { overview } from "./overview.js";
import { badge, logo, notFound, verdictWord } from "./parts.js";
import { printMatrix } from "./printing.js";
import { problemsView } from "./problems.js";
import { requirementsView, requirementView } from "./requirements.js";
import { resultsView, resultView } from "./results.js";
import { amendedAddress, currentRoute } from "./route.js";
import { testsView, testView } from "./tests.js";

/** @typedef {{ title: string, content: Child[], update?: () => void }} View `update` follows a change of line. */

/**
 * @typedef {object} Extras What the viewer adds.
 * @property {Status} [status] In place of the page's own.
 * @property {Node} [evidence] For the overview.
 * @property {Node} [actions] For the header.
 * @property {AbortSignal} [signal] Ends the page's hold on the window.
 */

/**
 * Draws `page` in `root`, and from then on the view that the address names.
 * @param {HTMLElement} root
 * @param {Page} page
 * @param {Extras} [extras]
 */
export function mount(root, page, { status = page.status, evidence, actions, signal } = {}) {
  const main = html("main");
  const tabs = tabLinks(page);
  const brand = html("div", "brand", logo(), html("strong", {}, page.title), badge(status, verdictWord(status)));
  root.replaceChildren(
    html("header", {}, html("div", "bar", brand, html("nav", { "aria-label": "Views" }, tabs), actions)),
    main,
  );

  /** @type {View | undefined} */
  let view;
  let drawn = "";
  /** @type {Map<string, number>} How far each entry of the history was scrolled when it was left. */
  const scrolled = new Map();
  let entry = "";
  history.scrollRestoration = "manual";

  /** @param {boolean} moved Whether the reader came from another view. */
  function show(moved) {
    scrolled.set(entry, scrollY);
    entry = history.state?.entry ?? String(Math.random());
    history.replaceState({ ...history.state, entry }, "");
    const [route, base] = [currentRoute(), amendedAddress({ line: null })];
    if (base === drawn && view?.update) return view.update();
    drawn = base;
    view = route.name === "overview" ? overview(page, status, evidence) : viewAt(page, route);
    main.replaceChildren(html("div", "view", view.content));
    document.title = `${view.title} · ${page.title} · Parity`;
    for (const tab of tabs)
      tab.ariaCurrent = [`#/${route.name}`, `#/${route.name}s`].includes(tab.hash) ? "page" : null;
    // Back returns to the link that was followed.
    const link = [...main.querySelectorAll("a")].find(({ hash }) => hash === history.state.followed);
    if (moved) (link ?? main.querySelector("h1"))?.focus({ preventScroll: true });
    scrollTo(0, scrolled.get(entry) ?? history.state.scroll ?? 0);
    view.update?.();
  }

  addEventListener("hashchange", () => show(true), { signal });
  // A reload forgets all but the history's own state.
  addEventListener("beforeunload", () => history.replaceState({ ...history.state, scroll: scrollY }, ""), { signal });
  main.addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a");
    if (link) history.replaceState({ ...history.state, followed: link.hash }, "");
  });
  addEventListener("keydown", focusSearch, { signal });
  if (page.requirements) printMatrix(main, page.title, page.requirements, signal);
  show(false);
}

/** @param {Page} page */
function tabLinks({ coverage, statements, results, requirements, problems }) {
  const amounts = {
    Files: coverage?.files.length,
    Statements: statements?.files.length,
    Tests: coverage?.tests.length,
    Results: results ? results.cases.length + results.omitted || results.output.length : 0,
    Requirements: requirements?.list.length,
    Problems: problems.length,
  };
  const tab = (/** @type {string} */ name, /** @type {Child} */ amount) =>
    html("a", { href: `#/${name.toLowerCase()}` }, name, amount);
  const present = Object.entries(amounts).flatMap(([name, amount]) =>
    amount ? [tab(name, name !== "Statements" && html("span", "amount", grouped(amount)))] : [],
  );
  return [tab("Overview", null), ...present];
}

/**
 * @param {Page} page
 * @param {Route} route
 * @returns {View}
 */
function viewAt(page, { name, parameters }) {
  const { coverage, statements, results, requirements } = page;
  if (name === "problems") return problemsView(page.problems);
  if (name === "files" && coverage) return filesView(coverage);
  if (name === "file" && coverage) return fileView(page, coverage, parameters);
  if (name === "tests" && coverage) return testsView(page, coverage);
  if (name === "test" && coverage) return testView(page, coverage, parameters);
  if (name === "statements" && statements) return statementsView(statements);
  if (name === "results" && results) return resultsView(results);
  if (name === "result" && results) return resultView(page, results, parameters);
  if (name === "requirements" && requirements) return requirementsView(requirements);
  if (name === "requirement" && requirements) return requirementView(page, requirements, parameters);
  return notFound("such view");
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !(search instanceof HTMLElement) || event.target === search) return;
  event.preventDefault();
  search.focus();
}
