// The events around the cursor, in words.

import { html, onPick, refill, reveal } from "./dom.js";
import { actorName, markIcon } from "./marks.js";

/** @import { Run } from "./run.js" */
/** @import { LogEvent } from "./types.js" */

// This many events are listed on each side, and listed afresh when half as many are left.
const REACH = 120;

export class EventList {
  #root;
  /** @type {Run | undefined} */
  #run;
  #centre = 0;

  /**
   * @param {HTMLElement} root
   * @param {(at: number) => void} pick
   */
  constructor(root, pick) {
    this.#root = root;
    onPick(root, "data-at", (at) => pick(Number(at)));
  }

  /**
   * Loads what is missing, and gives the function that draws the list.
   * @param {Run} run
   * @param {LogEvent} now
   */
  async prepare(run, now) {
    if (run === this.#run && Math.abs(now.at - this.#centre) < REACH / 2) {
      return () => this.#select(now);
    }
    const { events } = await run.stretch(now.at - REACH, now.at + REACH);
    return () => {
      this.#run = run;
      this.#centre = now.at;
      refill(
        this.#root,
        events.map((event) => this.#row(run, event)),
      );
      this.#select(now);
    };
  }

  /**
   * @param {Run} run
   * @param {LogEvent} event
   */
  #row(run, { at, lane, mark, reconcile, text }) {
    return html(
      "div",
      { id: `event-${at}`, role: "option", class: `event ${mark}`, "data-at": at, title: text },
      html("span", { class: "address" }, `@${at}`),
      html("span", { class: "actor" }, actorName(run.summary.lanes[lane], reconcile)),
      markIcon(mark),
      html("span", { class: "text" }, text),
    );
  }

  /** @param {LogEvent} now */
  #select(now) {
    this.#root.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = /** @type {HTMLElement} */ (document.getElementById(`event-${now.at}`));
    row.setAttribute("aria-selected", "true");
    this.#root.setAttribute("aria-activedescendant", row.id);
    reveal(this.#root, row.offsetTop - row.offsetHeight, 3 * row.offsetHeight);
  }
}
