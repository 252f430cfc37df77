// The whole run as one slider, with its writes and problems drawn on it.

import { grouped, html, onDrag, refill, svg } from "./dom.js";
import { timeOfDay } from "./marks.js";

/** @import { Run } from "./run.js" */
/** @import { LogEvent } from "./types.js" */

export class Scrubber {
  #root;
  #run;

  /**
   * @param {HTMLElement} root
   * @param {Run} run
   * @param {(at: number) => void} pick
   */
  constructor(root, run, pick) {
    this.#root = root;
    this.#run = run;
    const { title, first, last, findings, firstDifference } = run.summary;
    root.setAttribute("aria-label", `Event of ${title}`);
    root.setAttribute("aria-valuemin", String(first));
    root.setAttribute("aria-valuemax", String(last));
    const flag = (/** @type {string} */ sort, /** @type {number} */ at) => {
      const line = html("div", { class: sort });
      line.style.left = this.#place(at);
      return line;
    };
    const flags = findings.map(({ at }) => flag("found", at));
    if (run.holds(firstDifference)) flags.push(flag("parting", firstDifference));
    refill(root, [this.#histogram(), ...flags, html("div", { class: "thumb" })]);
    onDrag(root, (x) => pick(first + Math.floor((x / root.clientWidth) * (last - first + 1))));
  }

  /** @param {LogEvent} now */
  draw(now) {
    this.#root.style.setProperty("--place", this.#place(now.at));
    this.#root.setAttribute("aria-valuenow", String(now.at));
    this.#root.setAttribute("aria-valuetext", `${grouped(now.at)}, ${timeOfDay(now)}: ${now.text}`);
  }

  /** @param {number} at */
  #place(at) {
    const { first, last } = this.#run.summary;
    return `${(100 * (at - first + 0.5)) / (last - first + 1)}%`;
  }

  #histogram() {
    const { bins } = this.#run.summary;
    const most = Math.max(1, ...bins.map((bin) => bin.writes));
    const bar = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ height) =>
      `M${x + 0.15} ${y}h.7v${height}h-.7Z`;
    const writes = bins.map(({ writes }, x) =>
      writes ? bar(x, 20, -2 - (10 * writes) / most) : "",
    );
    const problems = bins.map(({ problems }, x) => (problems ? bar(x, 2, 4) : ""));
    return svg(
      "svg",
      { viewBox: `0 0 ${bins.length} 20`, preserveAspectRatio: "none", "aria-hidden": true },
      svg("path", { class: "writes", d: writes.join("") }),
      svg("path", { class: "problems", d: problems.join("") }),
    );
  }
}
