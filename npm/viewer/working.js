// Long work: the worker that does it, and the message that says how far it is.

/** @import { Question } from "./worker.js" */

/** @typedef {(text: string, fraction?: number) => void} Progress With no fraction, the end is not known. */

const message = /** @type {HTMLElement} */ (document.getElementById("message"));
const bar = /** @type {HTMLProgressElement} */ (document.getElementById("progress"));

/**
 * Says what is going on, and then why it failed, if it did.
 * @param {string} activity
 * @param {string} failure
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => Promise<void>} work
 */
export async function working(activity, failure, signal, work) {
  /** @type {Progress} */
  const progress = (text, fraction) => {
    if (signal.aborted) return;
    message.textContent = text;
    if (fraction === undefined) bar.removeAttribute("value");
    else bar.value = fraction;
  };
  progress(activity);
  bar.hidden = false;
  // A screen reader would otherwise read out every step.
  message.ariaBusy = "true";
  const outcome = await work(progress).then(
    () => "",
    (error) => `${failure}: ${error.message}`,
  );
  if (signal.aborted) return;
  [message.textContent, message.ariaBusy, bar.hidden] = [outcome, null, true];
}

export function clearFailure() {
  if (bar.hidden) message.textContent = "";
}

/**
 * Each question has a worker of its own, which gives its memory back when it ends.
 * @template Answer
 * @param {Omit<Question, "to"> & { to?: string }} question
 * @param {Progress} progress
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function ask(question, progress, signal) {
  signal.throwIfAborted();
  const activity = question.to ? "Converting" : "Checking";
  progress(`${activity}…`);
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  try {
    return await new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => {
        if ("reading" in data)
          progress(`${activity}: file ${data.opened} of at most ${question.files.length}, ${data.reading}`);
        else if ("answer" in data) resolve(data.answer);
        else reject(new Error(data.failure));
      };
      worker.onerror = () => reject(new Error("the viewer's own files did not load; is its server still running?"));
      signal.addEventListener("abort", () => reject(signal.reason));
      worker.postMessage(question);
    });
  } finally {
    worker.terminate();
  }
}
