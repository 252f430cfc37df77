// One run's row of the page: its scrubber, its lanes and its objects.

import { unlikeObjects } from "./comparison.js";
import { find, grouped } from "./dom.js";
import { Lanes } from "./lanes.js";
import { timeOfDay } from "./marks.js";
import { Scrubber } from "./scrubber.js";
import { Tree } from "./tree.js";

/** @import { App } from "./app.js" */
/** @import { Side } from "./comparison.js" */
/** @import { Run } from "./run.js" */
/** @import { View } from "./view.js" */

export class RunPanel {
  #run;
  #lanes;
  #scrubber;

  /**
   * @param {Run} run
   * @param {App} app
   */
  constructor(run, app) {
    const template = /** @type {HTMLTemplateElement} */ (find("#run-template"));
    this.root = /** @type {HTMLElement} */ (find(".run", template.content).cloneNode(true));
    this.root.id = `run-${run.number}`;
    this.root.setAttribute("aria-label", run.summary.title);
    find("h2", this.root).textContent = run.summary.title;
    find(".note", this.root).textContent = run.summary.note;
    const pick = (/** @type {number} */ at) => app.go({ run: run.number, at });
    this.#run = run;
    this.#lanes = new Lanes(this.root, run, pick);
    this.#scrubber = new Scrubber(find(".scrubber", this.root), run, pick);
    this.tree = new Tree(this.root, `node-${run.number}`, (object) =>
      app.go({ object, objectBeside: run.number !== app.view.run }),
    );
  }

  /**
   * Loads a moment, and gives the function that draws it.
   * @param {View} view
   * @param {Side} side
   * @param {Side | undefined} other
   * @param {string} object
   */
  async prepare(view, side, other, object) {
    const { now, nodes } = side;
    const drawLanes = await this.#lanes.prepare(now, view.zoom, object);
    return () => {
      this.root.classList.toggle("leading", view.run === this.#run.number);
      find(".at", this.root).textContent = `@${now.at}`;
      find(".last", this.root).textContent = `of ${grouped(this.#run.summary.last)}`;
      find(".version", this.root).textContent = `rv ${now.version}`;
      find(".time", this.root).textContent = timeOfDay(now);
      this.#scrubber.draw(now);
      drawLanes();
      this.tree.draw(nodes, now.at, object, unlikeObjects(side, other));
    };
  }
}
