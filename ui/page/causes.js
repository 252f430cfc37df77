// Following the arrows from an event.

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
