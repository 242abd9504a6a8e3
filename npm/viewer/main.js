// The viewer: takes files, asks the worker about them, and shows the answer with the one renderer.

/** @import { Inspection } from "../src/index.js" */
/** @import { Picked } from "./picking.js" */
/** @import { Progress } from "./working.js" */
import { mount } from "../dist/renderer/app.js";
import { html } from "../dist/renderer/dom.js";
import { logo } from "../dist/renderer/parts.js";
import { unpacked } from "./archives.js";
import { evidenceCard, unreadCard } from "./cards.js";
import { button, menu } from "./controls.js";
import { chosenFiles, droppedFiles, joined } from "./picking.js";
import { sampleCard, sampleFiles } from "./sample.js";
import { formatLabel, save } from "./saving.js";
import { ask, clearFailure, working } from "./working.js";

const [welcome, report, brand, choices] = ["welcome", "report", "brand", "choices"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const TITLE = document.title;

/** Ends all that belongs to the files that are open: their page, and any work on them. */
let opened = new AbortController();
/** @type {Promise<Picked> | undefined} The user's files that are shown or being read. A drop adds to them. */
let current;
/** Whether the dialog that is open adds to them too. */
let dialogAdds = false;

const [folderInput, filesInput] = [fileInput({ webkitdirectory: true }), fileInput({ multiple: true })];
brand.prepend(logo());
choices.replaceChildren(
  button("Choose a folder", "button", () => choose(folderInput, false)),
  button("Choose files", "button", () => choose(filesInput, false)),
  button("Load a sample", "button primary", () => open(sampleFiles, { isSample: true })),
);
document.body.append(folderInput, filesInput);
addEventListener("hashchange", showWelcomeOrReport);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
  document.body.classList.toggle("adding", dropAdds());
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  const { dataTransfer } = event;
  if (!dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  open((progress) => droppedFiles(dataTransfer, progress), { adds: dropAdds() });
});

/** A drop starts anew only on the welcome page, and there not while earlier files are being read. */
function dropAdds() {
  return current !== undefined && (welcome.hidden || !report.hasChildNodes());
}

/**
 * @param {(progress: Progress) => Promise<Picked>} pick Is called at once, while a drop still has its files.
 * @param {{ adds?: boolean, isSample?: boolean }} options
 */
async function open(pick, { adds = false, isSample = false }) {
  opened.abort();
  const { signal } = (opened = new AbortController());
  // The last verdict goes first, so that it is never taken for that of the new files.
  report.replaceChildren();
  showWelcomeOrReport();
  document.title = `Checking… · ${TITLE}`;
  await working("Checking…", "These files cannot be opened", signal, async (progress) => {
    const given = pick(progress).then((picked) => unpacked(picked, progress));
    const all =
      adds && current ? Promise.all([current, given]).then(([first, second]) => joined(first, second)) : given;
    current = isSample ? undefined : all;
    const picked = await all;
    show(await ask({ files: picked.files }, progress, signal), picked, isSample, signal);
  });
  if (signal.aborted || report.hasChildNodes()) return;
  current = undefined;
  document.title = TITLE;
}

/**
 * @param {Inspection} inspection
 * @param {Picked} picked
 * @param {boolean} isSample
 * @param {AbortSignal} signal
 */
function show({ headline, page, artifacts, unread, downloads }, { files, skipped }, isSample, signal) {
  const download = (/** @type {string} */ to) =>
    working("Converting…", "It cannot be converted", signal, async (progress) =>
      save(to, await ask({ files, to }, progress, signal)),
    );
  const additions = [
    button("Add files", "", () => choose(filesInput, true)),
    button("Add a folder", "", () => choose(folderInput, true)),
  ];
  const formats = downloads.map((to) => button(formatLabel(to), "", () => download(to)));
  const another = html("a", { class: "button", href: "#" }, "Open…");
  const actions = html(
    "div",
    "actions",
    formats.length > 0 && menu("Download", formats, signal),
    !isSample && menu("Add", additions, signal),
    another,
  );
  const evidence = html(
    "div",
    "notes",
    isSample && sampleCard(),
    unreadCard([...unread, ...skipped]),
    evidenceCard(artifacts, headline),
  );
  history.pushState(null, "", "#/overview");
  mount(report, isSample ? { ...page, title: `Sample: ${page.title}` } : page, {
    status: headline,
    evidence,
    actions,
    signal,
  });
  // The report sets its title on every change of address, so this must come after it.
  addEventListener("hashchange", () => welcome.hidden || (document.title = TITLE), { signal });
  showWelcomeOrReport();
  report.querySelector("h1")?.focus();
}

function showWelcomeOrReport() {
  welcome.hidden = report.hasChildNodes() && location.hash.startsWith("#/");
  report.hidden = !welcome.hidden;
  clearFailure();
}

/**
 * @param {HTMLInputElement} input
 * @param {boolean} adds
 */
function choose(input, adds) {
  dialogAdds = adds;
  input.click();
}

/** @param {Record<string, boolean>} attributes */
function fileInput(attributes) {
  const input = html("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    open(async () => chosenFiles(input.files ?? []), { adds: dialogAdds });
    dialogAdds = false;
    // The same folder can then be chosen again, after an edit.
    input.value = "";
  });
  return input;
}
