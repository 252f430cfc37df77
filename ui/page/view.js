// What is being looked at, and its form in the address.

/** @import { Run } from "./run.js" */

/**
 * @typedef {object} View
 * @property {number} run The one that is being moved through. The other follows it.
 * @property {number} at
 * @property {string} object Empty to follow each event's object.
 * @property {boolean} objectBeside Whether it is shown as the run that follows has it.
 * @property {string} query
 * @property {boolean} compare
 * @property {number} zoom In steps from the usual scale.
 */

const MOST_ZOOM = 3;

/**
 * The nearest view that exists.
 * @param {View} view
 * @param {Run[]} runs
 * @returns {View}
 */
export function mended(view, runs) {
  const compare = view.compare && runs.length > 1;
  const run = compare && view.run === 1 ? 1 : 0;
  const zoom = Math.min(Math.max(view.zoom, -MOST_ZOOM), MOST_ZOOM);
  const objectBeside = compare && view.objectBeside;
  return { ...view, compare, run, zoom, objectBeside, at: runs[run].clamp(view.at) };
}

/**
 * An address that names no event opens the first finding, or else the end.
 * @param {string} hash
 * @param {Run[]} runs
 */
export function viewFrom(hash, runs) {
  const fields = new URLSearchParams(hash.slice(1));
  const integer = (/** @type {string} */ name) => Number.parseInt(fields.get(name) ?? "") || 0;
  const finding = integer("at") === 0 ? runs[0].summary.findings.at(0) : undefined;
  const view = {
    run: fields.get("run") === "beside" ? 1 : 0,
    at: integer("at") || (finding?.at ?? Infinity),
    object: fields.get("object") ?? "",
    objectBeside: fields.get("of") === "other",
    query: fields.get("search") ?? "",
    compare: fields.get("compare") !== "off",
    zoom: integer("zoom"),
  };
  return mended(view, runs);
}

/**
 * @param {View} view
 * @param {Run[]} runs
 */
export function hashOf(view, runs) {
  const fields = new URLSearchParams({ at: String(view.at) });
  if (view.run === 1) fields.set("run", "beside");
  if (view.object !== "") fields.set("object", view.object);
  if (view.objectBeside) fields.set("of", "other");
  if (view.query !== "") fields.set("search", view.query);
  if (!view.compare && runs.length > 1) fields.set("compare", "off");
  if (view.zoom !== 0) fields.set("zoom", String(view.zoom));
  return `#${fields.toString().replaceAll("%2F", "/")}`;
}
