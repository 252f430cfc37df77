// What differs between two runs.

import { find, html, refill } from "./dom.js";
import { actorName } from "./marks.js";

/** @import { App } from "./app.js" */
/** @import { Run } from "./run.js" */
/** @import { LogEvent, ObjectNode } from "./types.js" */

/**
 * A run at one moment.
 * @typedef {{run: Run, now: LogEvent, nodes: ObjectNode[]}} Side
 */

/** @typedef {"only here" | "differs"} Unlikeness */

/**
 * The objects of one side that the other lacks or has otherwise, by ID.
 * @param {Side} side
 * @param {Side | undefined} other
 */
export function unlikeObjects(side, other) {
  /** @type {Map<string, Unlikeness>} */
  const unlike = new Map();
  if (!other) return unlike;
  const live = (/** @type {Side} */ { nodes }) => nodes.filter(({ status }) => status !== "Gone");
  const digests = new Map(live(other).map(({ id, digest }) => [id, digest]));
  for (const { id, digest, initial } of live(side)) {
    if (digests.get(id) === digest) continue;
    unlike.set(id, digests.has(id) || initial ? "differs" : "only here");
  }
  return unlike;
}

/**
 * @param {App} app
 * @param {Run} run
 */
async function firstDifferenceLink(app, run) {
  const { title, firstDifference: at, lanes } = run.summary;
  const name = html("span", { class: "note" }, title);
  if (!run.holds(at)) {
    const absence = at === 0 ? "has ended" : `@${at} is not in this part of the log`;
    return html("span", { class: "link" }, name, absence);
  }
  const { lane, reconcile, text } = await run.event(at);
  const link = html(
    "button",
    { class: "link", title: text },
    name,
    html("span", { class: "address" }, `@${at}`),
    html("span", { class: "text" }, html("b", {}, actorName(lanes[lane], reconcile)), ` ${text}`),
  );
  link.addEventListener("click", () => app.go({ run: run.number, at, object: "" }));
  return link;
}

/** @param {App} app */
export async function drawFirstDifference(app) {
  if (app.runs.length < 2) return;
  const differ = app.runs.some((run) => run.summary.firstDifference !== 0);
  const links = await Promise.all(app.runs.map((run) => firstDifferenceLink(app, run)));
  refill(
    find("#difference"),
    differ
      ? [html("b", {}, "First difference"), ...links]
      : [html("b", {}, "The runs do not differ")],
  );
}
