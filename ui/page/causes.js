// Following the arrows from an event, and finding its object.

/** @import { Run } from "./run.js" */
/** @import { Arrow, LogEvent } from "./types.js" */

/**
 * @param {Run} run
 * @param {number} at
 * @returns {Promise<Arrow[]>}
 */
async function arrowsInto(run, at) {
  if (!run.holds(at)) return [];
  const { arrows } = await run.stretch(at, at);
  return arrows.filter((arrow) => arrow.to === at && run.holds(arrow.from));
}

/**
 * The arrows into an event, or into the start of its reconcile, from the writes that led to it.
 * @param {Run} run
 * @param {LogEvent} event
 */
export async function causesOf(run, event) {
  const arrows = await arrowsInto(run, event.began ?? event.at);
  return arrows.filter((arrow) => arrow.kind !== "missed");
}

/**
 * The first cause of an event, the first cause of that, and so on.
 * @param {Run} run
 * @param {LogEvent} event
 * @param {number} most
 * @returns {Promise<Arrow[]>}
 */
export async function chainTo(run, event, most) {
  const [arrow] = most > 0 ? await causesOf(run, event) : [];
  return arrow ? [arrow, ...(await chainTo(run, await run.event(arrow.from), most - 1))] : [];
}

/**
 * The arrows from the writes that an event missed, or that its reconcile's reads so far did.
 * @param {Run} run
 * @param {LogEvent} event
 */
export async function missesOf(run, event) {
  // A reconcile that has lasted for long is looked at only near the event.
  const from = run.clamp(Math.max(event.began ?? event.at, event.at - run.summary.pageSize));
  const { events, arrows } = await run.stretch(from, event.at);
  const own = new Set(events.filter((each) => each.began === event.began).map(({ at }) => at));
  return arrows.filter(({ kind, from, to }) => kind === "missed" && own.has(to) && run.holds(from));
}

/**
 * The arrows out of a write, to what it caused.
 * @param {Run} run
 * @param {LogEvent} event
 */
export async function effectsOf(run, event) {
  const { arrows } = await run.stretch(event.at, event.at);
  return arrows.filter(
    ({ kind, from, to }) => kind !== "missed" && from === event.at && run.holds(to),
  );
}

/**
 * The object to show at an event while none is pinned: a finding's, the event's own, its
 * reconcile's, or else the last that was written. Empty if there is none.
 * @param {Run} run
 * @param {LogEvent} event
 */
export async function objectShownAt(run, event) {
  const own = run.summary.findings.find(({ at }) => at === event.at)?.object ?? event.object;
  if (own !== undefined) return own;
  // Any object beside the refusal of a list, say, would seem to be what was refused.
  if (event.mark === "refusal" || event.mark === "fault") return "";
  const [miss] = event.mark === "stale" ? await missesOf(run, event) : [];
  for (const at of [miss?.from, event.began, await run.seek("write", event.at, -1)]) {
    const object = at !== undefined && run.holds(at) && (await run.event(at)).object;
    if (object) return object;
  }
  return "";
}
