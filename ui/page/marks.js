// How each sort of event is drawn. page.css gives the colours.

import { html, svg } from "./dom.js";

/** @import { LogEvent, Mark } from "./types.js" */

/** @param {number} radius */
const disc = (radius) =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0Z`;

/** @type {Record<Mark, {name: string, shape: string, sign?: string}>} */
const MARKS = {
  create: { name: "created", shape: disc(6), sign: "M-3 0h6M0-3v6" },
  change: { name: "changed", shape: disc(4.5) },
  remove: { name: "removed", shape: disc(6), sign: "M-3 0h6" },
  noop: { name: "stored nothing", shape: disc(3.5) },
  refusal: { name: "refused", shape: "M-4-4l8 8M4-4l-8 8" },
  read: { name: "read", shape: "M0-3v6" },
  stale: { name: "stale read", shape: disc(4.5), sign: "M0-2v2h2" },
  delivery: { name: "watch event", shape: "M-3-2h6l-3 5Z" },
  begin: { name: "reconcile began", shape: "M-2-4l4 4-4 4" },
  end: { name: "reconcile ended", shape: "M-4 0l3 3 5-6" },
  failure: { name: "reconcile failed", shape: "M0-6l6 11h-12Z", sign: "M0-2v2.5M0 3v.1" },
  fault: { name: "fault", shape: "M2-8l-7 9.5h4l-1 6.5 7-9.5h-4Z" },
  crash: { name: "crash", shape: "M0-8l8 8-8 8-8-8Z", sign: "M-2.2-2.2l4.4 4.4M2.2-2.2l-4.4 4.4" },
  delay: { name: "held back", shape: "M-4-5h3v10h-3ZM1-5h3v10h-3Z" },
  step: { name: "step", shape: "M-3.5-3.5h7v7h-7Z" },
  process: { name: "process", shape: "M-3-4.5l7 4.5-7 4.5Z" },
  output: { name: "printed", shape: "M-3-2h6M-3 2h4" },
  finding: { name: "finding", shape: "M-5-7h11l-3 4 3 4h-9v6h-2Z" },
};

/**
 * The mark, centred on a point.
 * @param {Mark} mark
 * @param {number} x
 * @param {number} y
 */
export function drawMark(mark, x, y) {
  const { shape, sign } = MARKS[mark];
  return svg(
    "g",
    { class: `mark ${mark}`, transform: `translate(${x} ${y})` },
    svg("path", { d: shape }),
    sign && svg("path", { class: "sign", d: sign }),
  );
}

/** @param {Mark} mark */
export function markIcon(mark) {
  return svg(
    "svg",
    { class: "icon", viewBox: "-9 -9 18 18", role: "img", "aria-label": MARKS[mark].name },
    drawMark(mark, 0, 0),
  );
}

/** @param {Mark[]} marks */
export function markLegend(marks = /** @type {Mark[]} */ (Object.keys(MARKS))) {
  return marks.map((mark) => html("li", {}, markIcon(mark), MARKS[mark].name));
}

/**
 * @param {string} actor
 * @param {number | undefined} reconcile
 */
export function actorName(actor, reconcile) {
  return reconcile === undefined ? actor : `${actor} #${reconcile}`;
}

/** @param {LogEvent} event */
export function timeOfDay(event) {
  return event.time.slice(11, 23);
}
