// One run's row of the page: its scrubber, its lanes and its objects.

import { find, grouped } from "./dom.js";
import { Lanes } from "./lanes.js";
import { timeOfDay } from "./marks.js";
import { Scrubber } from "./scrubber.js";
import { Tree } from "./tree.js";

/** @import { Run } from "./run.js" */
/** @import { LogEvent } from "./types.js" */
/** @import { Go, View } from "./view.js" */

export class RunPanel {
  #run;
  #lanes;
  #scrubber;
  #at = 0;

  /**
   * @param {Run} run
   * @param {Go} go
   */
  constructor(run, go) {
    const template = /** @type {HTMLTemplateElement} */ (find("#run-template"));
    this.root = /** @type {HTMLElement} */ (find(".run", template.content).cloneNode(true));
    this.root.id = `run-${run.number}`;
    this.root.setAttribute("aria-label", run.summary.title);
    find("h2", this.root).textContent = run.summary.title;
    find(".note", this.root).textContent = run.summary.note;
    const pick = (/** @type {number} */ at) => go({ run: run.number, at });
    this.#run = run;
    this.#lanes = new Lanes(this.root, run, pick);
    this.#scrubber = new Scrubber(find(".scrubber", this.root), run, pick);
    this.tree = new Tree(this.root, `node-${run.number}`, (object) => go({ object }));
    this.root.addEventListener("focusin", () => {
      if (!this.root.classList.contains("leading")) pick(this.#at);
    });
  }

  /**
   * Loads a moment, and gives the function that draws it.
   * @param {View} view
   * @param {LogEvent} now
   * @param {string} object
   */
  async prepare(view, now, object) {
    const [drawLanes, nodes] = await Promise.all([
      this.#lanes.prepare(now, view.zoom, object),
      this.#run.objects(now.at),
    ]);
    return () => {
      this.#at = now.at;
      this.root.classList.toggle("leading", view.run === this.#run.number);
      find(".at", this.root).textContent = `@${now.at}`;
      find(".last", this.root).textContent = `of ${grouped(this.#run.summary.last)}`;
      find(".version", this.root).textContent = `rv ${now.version}`;
      find(".time", this.root).textContent = timeOfDay(now);
      this.#scrubber.draw(now);
      drawLanes();
      this.tree.draw(nodes, now.at, object);
    };
  }
}
