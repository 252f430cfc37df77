// The top of the page: the log's name, its findings, and going to an address.

import { TypingError, eventNamed } from "./address.js";
import { showError } from "./app.js";
import { find, html, refill } from "./dom.js";
import { markIcon } from "./marks.js";

/** @import { App } from "./app.js" */
/** @import { Finding, Summary } from "./types.js" */

/**
 * @param {App} app
 * @param {Finding} finding
 */
export async function goToFinding(app, { at, object = "" }) {
  // Of several findings at one event, only the first's object is shown without a pin.
  const shown = await app.chosenObject({ ...app.view, run: 0, at, object: "" });
  app.go({ run: 0, at, object: object === shown ? "" : object, objectBeside: false });
}

/**
 * @param {App} app
 * @param {Finding} finding
 */
function findingRow(app, finding) {
  const { name, message, at } = finding;
  const row = html(
    "button",
    { class: "finding-row", title: message },
    markIcon("finding"),
    html("b", {}, name),
    html("span", { class: "message" }, message),
    html("span", { class: "address" }, `@${at}`),
  );
  row.addEventListener("click", () => goToFinding(app, finding).catch(showError));
  return row;
}

/**
 * @param {App} app
 * @param {Summary} summary
 */
export function drawHeader(app, { name, showsSecrets, runs }) {
  const [{ findings }] = runs;
  document.title = `${findings.at(0)?.name ?? name} · reckon`;
  find("#log-name").textContent = name;

  find("#secrets").hidden = !showsSecrets;
  find("#compare").hidden = runs.length < 2;
  refill(
    find("#findings"),
    findings.map((finding) => findingRow(app, finding)),
  );

  const input = /** @type {HTMLInputElement} */ (find("#goto"));
  input.addEventListener("input", () => input.setCustomValidity(""));
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    try {
      app.go({ at: await eventNamed(app.run, input.value) });
    } catch (error) {
      if (error instanceof TypingError) input.setCustomValidity(error.message);
      else showError(error);
    }
    if (!input.reportValidity()) return;
    input.value = "";
    input.blur();
  });
}
