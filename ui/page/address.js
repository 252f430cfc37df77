// A moment as people type it.

/** @import { Run } from "./run.js" */

const MOMENT = /^\s*(?:(@)|rv|resource\s?version)?[\s:="]*(\d[\d,]*)[\s"]*$/i;

/** What was typed cannot be used. The message says why. */
export class TypingError extends Error {}

/**
 * The event that "@30", "12" or "rv 12" names. A resourceVersion names the write that made it.
 * @param {Run} run
 * @param {string} typed
 */
export async function eventNamed(run, typed) {
  const [, sign, digits] = MOMENT.exec(typed) ?? [];
  if (digits === undefined) {
    throw new TypingError("Type an event, such as @30, or a resourceVersion, such as rv 12.");
  }
  const number = Number(digits.replaceAll(",", ""));
  const at = sign ? number : await run.writeOf(number);
  if (at !== undefined && run.holds(at)) return at;
  const [first, last] = await Promise.all([
    run.event(run.summary.first),
    run.event(run.summary.last),
  ]);
  throw new TypingError(
    `This page goes from @${first.at} (rv ${first.version}) to @${last.at} (rv ${last.version}).`,
  );
}
