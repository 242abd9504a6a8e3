// @ts-check
// Adds links, figures, a package filter, line numbers, jumps to uncovered code and a view of changed
// lines to the page of `go tool cover`. Go's own script still shows the chosen file.

/**
 * @typedef {object} Changes
 * @property {string} revision
 * @property {string} commit
 * @property {number} covered
 * @property {number} statements
 * @property {string[]} unmeasured
 * @property {string[]} leftOut
 * @property {Record<string, [number, number][]>} files Runs of changed lines, by a file's place.
 * @property {Record<string, Record<string, boolean>>} marks Whether the changed code of a line ran.
 */

/**
 * @typedef {object} Model
 * @property {number[]} blankFirst
 * @property {string} total
 * @property {Record<string, string>} packages The figure of each.
 * @property {string} unmeasured The packages that wrote no profile.
 * @property {number[]} edited The places of the files that are no longer as they were tested.
 * @property {Changes | null} changes
 */

/** How many unchanged lines are shown around a change. */
const CONTEXT = 3;

/** @type {Model} */
const model = JSON.parse(byId("parity-model").textContent ?? "");
const selector = /** @type {HTMLSelectElement} */ (byId("files"));
const options = [...selector.options];
const position = make("output");
const changesView = make("main", { id: "parity-changes", hidden: true });
const packages = make("select", { ariaLabel: "Package", autocomplete: "off", onchange: filterFiles });
const packageFigure = make("span");
const editedNote = note(
  "This file was edited after the tests ran, so its coverage cannot be shown. Run the tests again.",
);

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties = {}, children = []) {
  const element = Object.assign(document.createElement(tag), properties);
  children.forEach((child) => element.append(child));
  return element;
}

/** @param {string} text */
function note(text) {
  return make("p", { className: "parity-note" }, [text]);
}

/** @param {HTMLOptionElement} option */
function isEdited(option) {
  return model.edited.includes(options.indexOf(option));
}

/** @param {HTMLOptionElement} option */
function nameOf(option) {
  return option.text.replace(/ \([\d.]+%\)$/, "");
}

/** @param {HTMLOptionElement} option */
function packageOf(option) {
  return nameOf(option).replace(/\/[^/]*$/, "");
}

/** @param {HTMLOptionElement} option */
function firstLineOf(option) {
  return model.blankFirst.includes(options.indexOf(option)) ? 2 : 1;
}

/** @param {HTMLOptionElement} option */
function show(option) {
  // Go's script adds an entry to the history, unless the address names the file already.
  history.replaceState(history.state, "", `#${option.value}`);
  selector.value = option.value;
  selector.dispatchEvent(new Event("change"));
}

function filtered() {
  return options.filter((option) => !packages.value || packageOf(option) === packages.value);
}

/** Safari shows hidden options, so those of other packages are taken out. */
function filterFiles() {
  const [shown, kept] = [selector.selectedOptions[0], filtered()];
  selector.replaceChildren(...kept);
  show(kept.includes(shown) ? shown : kept[0]);
}

function onFileShown() {
  const option = selector.selectedOptions[0];
  const source = byId(option.value);
  const length = (source.textContent ?? "").replace(/\n$/, "").split("\n").length;
  const first = firstLineOf(option);
  // Long lines scroll, which a keyboard can do only where it has the focus.
  source.tabIndex = 0;
  source.dataset.lines = Array.from({ length }, (_, index) => first + index).join("\n");
  const figure = model.packages[packageOf(option)];
  packageFigure.textContent = figure ? `This package: ${figure}` : "";
  editedNote.hidden = !isEdited(option);
  showChanges(false);
}

/** @param {boolean} isShown */
function showChanges(isShown) {
  changesView.hidden = !isShown;
  byId("content").hidden = isShown;
  document.getElementById("parity-toggle")?.setAttribute("aria-pressed", String(isShown));
  document.querySelector(".parity-current")?.classList.remove("parity-current");
  position.value = `${uncovered().length} uncovered`;
  history.replaceState({ package: packages.value, showsChanges: isShown }, "");
}

/** Shows the file that the address names, with the filter and the view that it last had. */
function restore() {
  const { package: filter, showsChanges } = history.state ?? {};
  const option = options.find(({ value }) => `#${value}` === location.hash) ?? options[0];
  packages.value = filter === packageOf(option) ? filter : "";
  selector.replaceChildren(...filtered());
  // Showing the file again would scroll to its top.
  selector.value = option.value;
  if (byId(option.value).style.display === "none") show(option);
  else onFileShown();
  if (showsChanges && model.changes) toggleChanges(model.changes);
}

/** The uncovered code of the changes, or else of every file that the filter leaves. */
function uncovered() {
  if (!changesView.hidden) return [...changesView.querySelectorAll(".parity-changed .cov0")];
  const trusted = [...selector.options].filter((option) => !isEdited(option));
  return trusted.flatMap((option) => [...byId(option.value).querySelectorAll(".cov0")]);
}

/** @param {1 | -1} step */
function jump(step) {
  const all = uncovered();
  if (all.length === 0) return;
  const current = all.findIndex((span) => span.classList.contains("parity-current"));
  // The first jump starts from the file that is shown.
  const shown = byId(selector.value);
  const ahead = all.findIndex((span) => !(shown.compareDocumentPosition(span) & Node.DOCUMENT_POSITION_PRECEDING));
  const first = Math.max(ahead, 0) - (step < 0 ? 1 : 0);
  const index = ((current < 0 ? first : current + step) + all.length) % all.length;
  const owner = options.find((option) => option.value === all[index].closest(".file")?.id);
  if (owner && owner.value !== selector.value) show(owner);
  all[current]?.classList.remove("parity-current");
  all[index].classList.add("parity-current");
  all[index].scrollIntoView({ block: "center" });
  position.value = `${index + 1} of ${all.length} uncovered`;
}

/**
 * Copies of a file's lines, each with its pieces of Go's spans.
 * @param {HTMLOptionElement} option
 */
function linesOf(option) {
  /** @type {(Node | string)[][]} */
  const lines = Array.from({ length: firstLineOf(option) }, () => []);
  const walker = document.createTreeWalker(byId(option.value), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { textContent, parentElement } = walker.currentNode;
    const className = parentElement?.closest("span")?.classList[0];
    (textContent ?? "").split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      lines[lines.length - 1].push(className && text.trim() ? make("span", { className }, [text]) : text);
    });
  }
  return lines;
}

/**
 * Go colours a comment inside a block, and leaves the head of a `case` plain.
 * @param {HTMLElement} line
 * @param {boolean | undefined} hasRun Undefined if no code changed on the line.
 */
function markLine(line, hasRun) {
  const text = line.textContent ?? "";
  if (hasRun === undefined) line.replaceChildren(text);
  else if (!line.querySelector(hasRun ? "span:not(.cov0)" : ".cov0")) {
    line.replaceChildren(make("span", { className: hasRun ? "cov8" : "cov0" }, [text]));
  }
}

/**
 * @param {HTMLOptionElement} option
 * @param {[number, number][]} runs
 * @param {Record<string, boolean>} marks
 */
function changesOf(option, runs, marks) {
  const section = make("section", {}, [make("h2", {}, [nameOf(option)])]);
  const lines = linesOf(option);
  let [hunk, drawn] = [make("pre"), 0];
  for (const [index, [first, last]] of runs.entries()) {
    const start = Math.max(first - CONTEXT, drawn + 1);
    if (index === 0 || start > drawn + 1) hunk = section.appendChild(make("pre", { tabIndex: 0 }));
    drawn = Math.min(last + CONTEXT, lines.length, (runs[index + 1]?.[0] ?? Infinity) - 1);
    for (let number = start; number <= drawn; number += 1) {
      const isChanged = first <= number && number <= last;
      const line = make("span", { className: "parity-line" }, lines[number - 1]);
      markLine(line, marks[number]);
      line.classList.toggle("parity-changed", isChanged);
      line.dataset.lines = `${number} ${isChanged ? "+" : " "}`;
      hunk.append(line);
    }
  }
  return section;
}

/** @param {Changes} changes */
function changesSummary({ revision, commit, covered, statements, unmeasured, leftOut }) {
  const parts = [
    make("h1", {}, [`Changed since ${revision} (${commit.slice(0, 12)})`]),
    ...unmeasured.map((file) => note(`Not measured: ${file}`)),
  ];
  if (statements)
    parts.push(
      make("p", {}, [
        `${covered} of ${statements} changed statements${unmeasured.length ? " in other files" : ""} are covered.`,
      ]),
    );
  else if (!unmeasured.length && !leftOut.length) parts.push(make("p", {}, ["No statement has changed."]));
  return [...parts, ...leftOut.map((file) => note(`Left out of this run: ${file}`))];
}

/** @param {Changes} changes */
function toggleChanges(changes) {
  if (!changesView.hasChildNodes()) {
    changesView.append(...changesSummary(changes));
    for (const [place, runs] of Object.entries(changes.files))
      changesView.append(changesOf(options[Number(place)], runs, changes.marks[place]));
  }
  showChanges(Boolean(changesView.hidden));
}

/** The links to the run's other pages, and its figures. */
function runHeader() {
  const links = [
    make("a", { href: "index.html" }, ["Overview"]),
    make("a", { href: "test_output.html#/results" }, ["Tests"]),
  ];
  const figures = [make("strong", {}, [`Total: ${model.total}`]), packageFigure];
  const header = make("header", { id: "parity-run" }, [
    make("nav", { ariaLabel: "Pages of this run" }, links),
    ...figures,
  ]);
  if (model.unmeasured) header.append(note(`Not measured: ${model.unmeasured}`));
  return header;
}

function start() {
  packages.append(new Option("All packages", ""));
  for (const name of new Set(options.map(packageOf)))
    packages.append(new Option(`${name} (${model.packages[name] ?? "no statements"})`, name));
  options.filter(isEdited).forEach(({ value }) => byId(value).classList.add("parity-edited"));
  byId("content").prepend(editedNote);
  selector.ariaLabel = "File";
  selector.before(packages);
  const steps = make("div", { id: "parity-steps" }, [
    make("button", { title: "Key: p", onclick: () => jump(-1) }, ["Previous uncovered"]),
    make("button", { title: "Key: n", onclick: () => jump(1) }, ["Next uncovered"]),
    position,
  ]);
  const { changes } = model;
  if (changes) {
    steps.prepend(make("button", { id: "parity-toggle", onclick: () => toggleChanges(changes) }, ["Changed lines"]));
  }
  byId("nav").after(steps);
  byId("content").after(changesView);
  selector.addEventListener("change", onFileShown);
  // Go writes the file into the address, and does not follow it when the reader goes back.
  addEventListener("hashchange", () => location.hash !== `#${selector.value}` && restore());
  addEventListener("keydown", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement);
    if (isPlain && (event.key === "n" || event.key === "p")) jump(event.key === "n" ? 1 : -1);
  });
  restore();
}

document.documentElement.lang = "en";
byId("topbar").before(runHeader());
if (options.length > 0) start();
else {
  byId("topbar").style.display = "none";
  const changes = model.changes ? changesSummary(model.changes) : [];
  byId("content").append(
    make("main", { id: "parity-changes" }, [make("p", {}, ["The profile has no statements."]), ...changes]),
  );
}
