// Holds the view, and keeps the page and the address in step with it.

import { find, onPick } from "./dom.js";
import { prepareDetail } from "./event_detail.js";
import { EventList } from "./event_list.js";
import { ObjectPanel } from "./object_panel.js";
import { RunPanel } from "./run_panel.js";
import { hashOf, mended, viewFrom } from "./view.js";

/** @import { Run } from "./run.js" */
/** @import { LogEvent } from "./types.js" */
/** @import { View } from "./view.js" */

// Browsers ignore a page that changes its address many times a second.
const ADDRESS_DELAY_MS = 150;

/** @param {unknown} error Nothing clears the last one. */
export function showError(error) {
  find("#error").textContent = error instanceof Error ? error.message : String(error ?? "");
}

export class App {
  #list = new EventList(find("#events"), (at) => this.go({ at }));
  #objectPanel = new ObjectPanel(find("#object"));
  #stale = false;
  #drawing = false;
  #addressTimer = 0;

  /** @param {Run[]} runs */
  constructor(runs) {
    this.runs = runs;
    this.view = viewFrom(location.hash, runs);
    this.panels = runs.map((run) => new RunPanel(run, (change) => this.go(change)));
    find("#runs").append(...this.panels.map((panel) => panel.root));
    const longest = Math.max(
      ...runs.flatMap((run) => run.summary.lanes.map((name) => name.length)),
    );
    document.documentElement.style.setProperty("--longest-actor", String(longest));
    for (const id of ["#detail", "#object"]) {
      onPick(find(id), "data-at", (at) => this.jump({ at: Number(at) }));
    }
    addEventListener("hashchange", () => this.go(viewFrom(location.hash, runs)));
    addEventListener("resize", () => this.go({}));
  }

  get run() {
    return this.runs[this.view.run];
  }

  /** @param {Partial<View>} change */
  go(change) {
    this.view = mended({ ...this.view, ...change }, this.runs);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.saveAddress(), ADDRESS_DELAY_MS);
    this.#stale = true;
    if (!this.#drawing) this.#drawLatest();
  }

  /**
   * Goes so that the browser's Back button returns.
   * @param {Partial<View>} change
   */
  jump(change) {
    this.saveAddress();
    this.go(change);
    history.pushState(null, "", hashOf(this.view, this.runs));
  }

  saveAddress() {
    history.replaceState(null, "", hashOf(this.view, this.runs));
  }

  /**
   * The pinned object, or else the one that was last written or asked for.
   * @param {View} view
   */
  async chosenObject({ run, at, object } = this.view) {
    if (object !== "") return object;
    const event = await this.runs[run].event(at);
    if (event.object !== undefined) return event.object;
    const write = await this.runs[run].seek("write", at, -1);
    return write === undefined ? "" : ((await this.runs[run].event(write)).object ?? "");
  }

  // Views that come while one is loading are skipped, all but the last.
  async #drawLatest() {
    this.#drawing = true;
    document.body.setAttribute("aria-busy", "true");
    while (this.#stale) {
      this.#stale = false;
      await this.#draw(this.view).then(() => showError(""), showError);
    }
    document.body.setAttribute("aria-busy", "false");
    this.#drawing = false;
  }

  /** @param {View} view */
  async #draw(view) {
    const run = this.runs[view.run];
    const [now, object] = await Promise.all([run.event(view.at), this.chosenObject(view)]);
    document.body.classList.toggle("comparing", view.compare);
    find("#compare").setAttribute("aria-pressed", String(view.compare));
    find("#pin").setAttribute("aria-pressed", String(view.object !== ""));
    find("#pin").textContent = view.object === "" ? "Pin" : "Pinned";
    const draws = await Promise.all([
      ...this.panels.slice(0, view.compare ? 2 : 1).map(async (panel, number) => {
        return panel.prepare(view, await this.#momentOf(number, view, now), object);
      }),
      this.#list.prepare(run, now),
      prepareDetail(find("#detail"), run, now),
      this.#objectPanel.prepare(run, now, object),
    ]);
    for (const draw of draws) draw();
    find("#events-of").textContent = view.compare ? run.summary.title : "";
  }

  /**
   * @param {number} number
   * @param {View} view
   * @param {LogEvent} now
   */
  async #momentOf(number, view, now) {
    const run = this.runs[number];
    return number === view.run ? now : run.event(run.clamp(now.twin ?? 0));
  }
}
