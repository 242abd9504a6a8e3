// The viewer: takes files, asks the worker about them, and shows the answer with the one renderer.

/** @import { Inspection } from "../src/index.js" */
/** @import { Picked } from "./picking.js" */
import { mount } from "../dist/renderer/app.js";
import { html } from "../dist/renderer/dom.js";
import { badge, card, logo, rowList } from "../dist/renderer/parts.js";
import { chosenFiles, droppedFiles } from "./picking.js";
import { formatLabel, save } from "./saving.js";

const [welcome, report, message, brand, choices] = ["welcome", "report", "message", "brand", "choices"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
/** Ends all that belongs to the files that are open: their page, and any work on them. */
let opened = new AbortController();

brand.prepend(logo());
choices.replaceChildren(...chooser("Choose a folder", { webkitdirectory: true }), ...chooser("Choose files", { multiple: true }), button("Load a sample", "button primary", () => open(sample())));
addEventListener("hashchange", showWelcomeOrReport);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  open(droppedFiles(event.dataTransfer));
});

/** @param {Promise<Picked>} picking */
async function open(picking) {
  opened.abort();
  const { signal } = (opened = new AbortController());
  // The last verdict goes first, so that it is never taken for that of the new files.
  report.replaceChildren();
  showWelcomeOrReport();
  await working("Checking…", "These files cannot be opened", signal, async () => {
    const picked = await picking;
    /** @type {Inspection} */
    const { headline: status, page, artifacts, downloads } = await ask({ picked }, signal);
    const another = html("a", { class: "button", href: "#" }, "Open…");
    const actions = html("div", "actions", downloads.length > 0 && downloadMenu(picked, downloads, signal), another);
    history.pushState(null, "", "#/overview");
    mount(report, page, { status, evidence: artifacts.length ? evidenceCard(artifacts) : undefined, actions, signal });
    showWelcomeOrReport();
    report.querySelector("h1")?.focus();
  });
}

function showWelcomeOrReport() {
  welcome.hidden = report.hasChildNodes() && location.hash.startsWith("#/");
  report.hidden = !welcome.hidden;
  message.textContent = "";
}

/** @param {Inspection["artifacts"]} artifacts */
function evidenceCard(artifacts) {
  const rows = artifacts.map(({ path, format, valid, verified }) => {
    const digests = verified ? "Untouched: every file matches its recorded digest." : "It records no digests, so an edit that keeps it valid cannot be seen.";
    const name = html("p", "name", html("span", "path", path.replace(/^\.?$/, "The files given")), format && html("span", "tag", format));
    return [html("div", "main", name, valid && html("p", "muted small", digests)), badge(valid ? "valid" : "invalid")];
  });
  return card("Evidence", null, rowList(rows));
}

/**
 * @param {Picked} picked
 * @param {string[]} formats
 * @param {AbortSignal} signal
 */
function downloadMenu(picked, formats, signal) {
  const summary = html("summary", "button", "Download");
  const items = formats.map((to) =>
    button(formatLabel(to), "", () => {
      menu.open = false;
      summary.focus();
      working("Converting…", "It cannot be converted", signal, async () => save(to, await ask({ picked, to }, signal)));
    }),
  );
  const menu = html("details", {}, summary, html("div", "menu", items));
  addEventListener("click", ({ target }) => (menu.open &&= target instanceof Node && menu.contains(target)), { signal });
  addEventListener("keydown", ({ key }) => (menu.open &&= key !== "Escape"), { signal });
  return menu;
}

/**
 * Says what is going on, and then why it failed, if it did.
 * @param {string} activity
 * @param {string} failure
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} work
 */
async function working(activity, failure, signal, work) {
  message.textContent = activity;
  const outcome = await work().then(
    () => "",
    (error) => `${failure}: ${error.message}`,
  );
  if (!signal.aborted) message.textContent = outcome;
}

/**
 * Each question has a worker of its own, which gives its memory back when it ends.
 * @template Answer
 * @param {{ picked: Picked, to?: string }} question
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
async function ask(question, signal) {
  signal.throwIfAborted();
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  try {
    return await new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => ("answer" in data ? resolve(data.answer) : reject(new Error(data.failure)));
      worker.onerror = () => reject(new Error("the viewer's own files did not load; is its server still running?"));
      signal.addEventListener("abort", () => reject(signal.reason));
      worker.postMessage(question);
    });
  } finally {
    worker.terminate();
  }
}

/** @returns {Promise<Picked>} */
async function sample() {
  const texts = await (await fetch(new URL("../dist/sample.json", import.meta.url))).json();
  return Object.entries(texts).map(([path, text]) => [path, new Blob([text])]);
}

/**
 * A button, and the hidden input that it opens.
 * @param {string} label
 * @param {Record<string, boolean>} attributes
 */
function chooser(label, attributes) {
  const input = html("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    open(Promise.resolve([...(input.files ?? [])]).then(chosenFiles));
    // The same folder can then be chosen again, after an edit.
    input.value = "";
  });
  return [button(label, "button", () => input.click()), input];
}

/**
 * @param {string} label
 * @param {string} kind
 * @param {() => void} act
 */
function button(label, kind, act) {
  const element = html("button", kind, label);
  element.addEventListener("click", act);
  return element;
}
