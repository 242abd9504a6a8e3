// The project that the viewer shows to someone who has none at hand: fixtures/sample.

/** @import { Picked } from "./picking.js" */
import { html } from "../dist/renderer/dom.js";
import { card, prose } from "../dist/renderer/parts.js";

/** @returns {Promise<Picked>} */
export async function sampleFiles() {
  const response = await fetch(new URL("../dist/sample.json", import.meta.url)).catch(() => undefined);
  if (!response?.ok) throw new Error("the sample did not load; is the viewer's server still running?");
  const texts = await response.json();
  return { files: Object.entries(texts).map(([path, text]) => [path, new Blob([text])]), skipped: [] };
}

export function sampleCard() {
  const paragraphs = [
    "This small ticket shop fails on purpose, though none of its tests fails and they run nearly every line.",
    "A file's own test is the one that was written for it, as `seats.test.js` is for `seats.js`. Here some files are run mostly by the tests of other files, which check little of them. They only look covered, and so they fail. One requirement has no test at all.",
    "Open a failing file below to see the lines that its own test misses.",
  ];
  return card(
    "This is a sample",
    null,
    html(
      "div",
      "sample",
      paragraphs.map((text) => html("p", {}, prose(text))),
    ),
  );
}
