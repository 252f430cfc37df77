// The top of the page: the log's name, its findings, and going to an address.

import { showError } from "./app.js";
import { find, html, refill } from "./dom.js";
import { markIcon } from "./marks.js";

/** @import { App } from "./app.js" */
/** @import { Finding, Summary } from "./types.js" */

/**
 * @param {App} app
 * @param {Finding} finding
 */
function findingRow(app, { name, message, at, object = "" }) {
  const row = html(
    "button",
    { class: "finding-row", title: message },
    markIcon("finding"),
    html("b", {}, name),
    html("span", { class: "message" }, message),
    html("span", { class: "address" }, `@${at}`),
  );
  row.addEventListener("click", () => app.jump({ run: 0, at, object }));
  return row;
}

/**
 * Goes to "@N" or a resourceVersion, or else says why not.
 * @param {App} app
 * @param {string} typed
 */
async function goTo(app, typed) {
  const [, sign, digits] = /^\s*(@?)(\d+)\s*$/.exec(typed) ?? [];
  if (digits === undefined) return "Type an event, such as @30, or a resourceVersion, such as 12.";
  const { run } = app;
  const at = sign === "@" ? Number(digits) : await run.writeOf(Number(digits));
  if (at !== undefined && run.holds(at)) {
    app.jump({ at });
    return "";
  }
  const [first, last] = await Promise.all([
    run.event(run.summary.first),
    run.event(run.summary.last),
  ]);
  return `This run goes from @${first.at} (resourceVersion ${first.version}) to @${last.at} (${last.version}).`;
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
    input.setCustomValidity(await goTo(app, input.value).catch((error) => (showError(error), "")));
    if (!input.reportValidity()) return;
    input.value = "";
    input.blur();
  });
}
