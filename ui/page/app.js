// Holds the view, and keeps the page and the address in step with it.

import { BrowserHistory } from "./browser_history.js";
import { objectShownAt } from "./causes.js";
import { find, onPick } from "./dom.js";
import { prepareDetail } from "./event_detail.js";
import { EventList } from "./event_list.js";
import { ObjectPanel } from "./object_panel.js";
import { RunPanel } from "./run_panel.js";
import { Search } from "./search.js";
import { SearchBox } from "./search_box.js";
import { hashOf, mended, viewFrom } from "./view.js";

/** @import { Run } from "./run.js" */
/** @import { View } from "./view.js" */

/** @param {unknown} error Nothing clears the last one. */
export function showError(error) {
  find("#error").textContent = error instanceof Error ? error.message : String(error ?? "");
}

export class App {
  #list = new EventList(find("#events"), (at) => this.go({ at }));
  #box = new SearchBox(this);
  #objectPanel = new ObjectPanel(find("#object"));
  #history;
  #search;
  #stale = false;
  #drawing = false;

  /** @param {Run[]} runs */
  constructor(runs) {
    this.runs = runs;
    this.view = viewFrom(location.hash, runs);
    this.#history = new BrowserHistory(hashOf(this.view, runs));
    this.#search = this.#newSearch();
    this.panels = runs.map((run) => new RunPanel(run, this));
    find("#runs").append(...this.panels.map((panel) => panel.root));
    const longest = Math.max(
      ...runs.flatMap((run) => run.summary.lanes.map((name) => name.length)),
    );
    document.documentElement.style.setProperty("--longest-actor", String(longest));
    const [detail, object] = [find("#detail"), find("#object")];
    onPick(detail, "data-at", (at) => this.follow(Number(at)).catch(showError));
    onPick(detail, "data-object", () => this.go({ object: "", objectBeside: false }));
    onPick(object, "data-cited", (at) => this.follow(Number(at), this.objectRun).catch(showError));
    onPick(object, "data-at", (at) => this.go({ run: this.objectRun, at: Number(at) }));
    addEventListener("hashchange", () => {
      this.#show(viewFrom(location.hash, runs));
      this.#history.arrive(hashOf(this.view, runs));
    });
    addEventListener("resize", () => this.go({}));
  }

  get run() {
    return this.runs[this.view.run];
  }

  /** The number of the run whose object is shown. */
  get objectRun() {
    return this.view.objectBeside ? 1 - this.view.run : this.view.run;
  }

  /** @param {Partial<View>} change */
  go(change) {
    const changesRun = change.run !== undefined && change.run !== this.view.run;
    const view = { ...this.view, ...(changesRun && { objectBeside: false }), ...change };
    this.#show(mended(view, this.runs));
    this.#history.record(hashOf(this.view, this.runs));
  }

  /**
   * Goes to an event for its own sake, so another object does not stay pinned beside it.
   * @param {number} at
   * @param {number} run
   */
  async follow(at, run = this.view.run) {
    const { object } = await this.runs[run].event(at);
    this.go({ run, at, object: object === this.view.object ? object : "", objectBeside: false });
  }

  /**
   * @param {number} direction
   * @param {boolean} wraps Whether to carry on from the other end.
   */
  async goToMatch(direction, wraps = false) {
    const search = this.#search;
    let at = await search.neighbour(this.view.at, direction);
    if (at === undefined && wraps && search.count > 0) {
      at = search.eventIn(direction > 0 ? 0 : search.count - 1);
    }
    if (at === undefined || search !== this.#search) return;
    if (search.isFiltered) await this.follow(at);
    else this.go({ at });
  }

  /**
   * The pinned object, or else the event's.
   * @param {View} view
   */
  async chosenObject({ run, at, object } = this.view) {
    return object || objectShownAt(this.runs[run], await this.runs[run].event(at));
  }

  /**
   * The event that a run is at: its own, or its like of the leading run's.
   * @param {number} number
   * @param {View} view
   */
  async momentOf(number, view = this.view) {
    const now = await this.runs[view.run].event(view.at);
    const run = this.runs[number];
    return number === view.run ? now : run.event(run.clamp(now.like ?? 0));
  }

  #newSearch() {
    return new Search(this.run, this.view.query, () => this.#list.refresh());
  }

  /** @param {View} view */
  #show(view) {
    this.view = view;
    this.#box.show(view.query);
    if (this.#search.run !== this.run || this.#search.query !== view.query) {
      this.#search.stop();
      this.#search = this.#newSearch();
    }
    this.#stale = true;
    if (!this.#drawing) this.#drawLatest();
  }

  // Views that come while one is loading are skipped, all but the last.
  async #drawLatest() {
    this.#drawing = true;
    document.body.setAttribute("aria-busy", "true");
    while (this.#stale) {
      this.#stale = false;
      await this.#draw(this.view, this.#search).then(() => showError(""), showError);
    }
    document.body.setAttribute("aria-busy", "false");
    this.#drawing = false;
  }

  /**
   * @param {View} view
   * @param {Search} search
   */
  async #draw(view, search) {
    const [object, ...sides] = await Promise.all([
      this.chosenObject(view),
      ...this.runs.slice(0, view.compare ? 2 : 1).map(async (run) => {
        const now = await this.momentOf(run.number, view);
        return { run, now, nodes: await run.objects(now.at) };
      }),
    ]);
    const [own, other] = [sides[view.run], sides[1 - view.run]];
    document.body.classList.toggle("comparing", view.compare);
    find("#compare").setAttribute("aria-pressed", String(view.compare));
    find("#pin").setAttribute("aria-pressed", String(view.object !== ""));
    find("#pin").textContent = view.object === "" ? "Pin" : "Pinned";
    const draws = await Promise.all([
      ...sides.map((side, n) => this.panels[n].prepare(view, side, sides[1 - n], object)),
      this.#box.prepare(own.run),
      this.#list.prepare(search, own.now),
      prepareDetail(find("#detail"), own, other, object),
      view.objectBeside
        ? this.#objectPanel.prepare(other, own, object)
        : this.#objectPanel.prepare(own, other, object),
    ]);
    for (const draw of draws) draw();
    find("#events-of").textContent = view.compare ? own.run.summary.title : "";
  }
}
