// Every event that the search admits, in words. Only the rows in sight are made.

import { showError } from "./app.js";
import { find, grouped, html, onPick, refill } from "./dom.js";
import { actorName, markIcon } from "./marks.js";
import { literally } from "./query.js";

/** @import { Search } from "./search.js" */
/** @import { LogEvent } from "./types.js" */

const EVENT_ROW_HEIGHT = 24;
const SPARE_ROWS = 6;
// Browsers lay out nothing much taller, so a longer list moves faster than its scrollbar.
const MOST_LIST_HEIGHT = 16_000_000;

/**
 * @param {string} text
 * @param {string[]} words
 */
function highlighted(text, words) {
  if (words.length === 0) return [text];
  const parts = text.split(new RegExp(`(${words.map(literally).join("|")})`, "iu"));
  return parts.map((part, index) => (index % 2 === 1 ? html("mark", {}, part) : part));
}

/** @param {Search} search */
function tallyOf({ isFiltered, count, progress, error }) {
  if (error !== "") return "";
  const found = `${grouped(count)} ${isFiltered ? "found" : "in all"}`;
  return progress < 1 ? `${found} in ${Math.floor(100 * progress)}%…` : found;
}

export class EventList {
  #root;
  #extent;
  #rows;
  /** @type {Search | undefined} */
  #search;
  #at = 0;
  #drawn = "";
  // Rows that were asked for before the latest request are not drawn.
  #requests = 0;

  /**
   * @param {HTMLElement} root
   * @param {(at: number) => void} pick
   */
  constructor(root, pick) {
    this.#root = root;
    this.#extent = find(".extent", root);
    this.#rows = find(".rows", root);
    onPick(root, "data-at", (at) => pick(Number(at)));
    root.addEventListener("scroll", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(root);
  }

  /**
   * Loads the rows around an event, and gives the function that draws them.
   * @param {Search} search
   * @param {LogEvent} now
   */
  async prepare(search, now) {
    const { clientHeight, scrollTop } = this.#root;
    const isNew = search !== this.#search;
    const row = search.countUpTo(now.at) - 1;
    const top = row * EVENT_ROW_HEIGHT;
    const offset = isNew ? 0 : scrollTop * this.#scale(search);
    const inSight =
      top - EVENT_ROW_HEIGHT >= offset && top + 2 * EVENT_ROW_HEIGHT <= offset + clientHeight;
    const stays = inSight || (!isNew && now.at === this.#at);
    const wanted = stays ? offset : Math.max(0, top - (clientHeight - EVENT_ROW_HEIGHT) / 2);
    const rows = await this.#load(search, wanted);
    return () => {
      if (isNew) this.#drawn = "";
      this.#search = search;
      this.#at = now.at;
      this.#drawExtent(search);
      if (isNew || !stays) this.#root.scrollTop = wanted / this.#scale(search);
      this.#drawRows(search, rows);
      this.refresh();
    };
  }

  /** Follows the scrollbar, and a search that has found more. */
  refresh() {
    const search = this.#search;
    if (!search) return;
    const request = ++this.#requests;
    const searching = search.progress < 1;
    this.#drawExtent(search);
    this.#load(search, this.#root.scrollTop * this.#scale(search)).then((rows) => {
      if (request !== this.#requests) return;
      this.#drawRows(search, rows);
      this.#root.setAttribute("aria-busy", String(searching));
    }, showError);
  }

  /** @param {Search} search How far the rows move for each pixel that is scrolled. */
  #scale({ count }) {
    const { clientHeight } = this.#root;
    return Math.max(
      1,
      (count * EVENT_ROW_HEIGHT - clientHeight) / (MOST_LIST_HEIGHT - clientHeight),
    );
  }

  /**
   * @param {Search} search
   * @param {number} offset From the first row, in pixels.
   */
  async #load(search, offset) {
    const first = Math.max(0, Math.floor(offset / EVENT_ROW_HEIGHT) - SPARE_ROWS);
    const most = Math.ceil(this.#root.clientHeight / EVENT_ROW_HEIGHT) + 2 * SPARE_ROWS;
    const length = Math.max(0, Math.min(most, search.count - first));
    const events = await Promise.all(
      Array.from({ length }, (_, row) => search.run.event(search.eventIn(first + row))),
    );
    return { first, events };
  }

  /** @param {Search} search */
  #drawExtent(search) {
    const { count, progress, error } = search;
    this.#extent.style.height = `${Math.min(count * EVENT_ROW_HEIGHT, MOST_LIST_HEIGHT)}px`;
    if (progress < 1) this.#root.setAttribute("aria-busy", "true");
    find("#found").textContent = tallyOf(search);
    find("#search").setAttribute("aria-invalid", String(error !== ""));
    find("#no-events").textContent =
      error || (count === 0 && progress === 1 ? "No event matches." : "");
  }

  /**
   * @param {Search} search
   * @param {{first: number, events: LogEvent[]}} rows
   */
  #drawRows(search, { first, events }) {
    const ahead = this.#root.scrollTop * (this.#scale(search) - 1);
    this.#rows.style.top = `${Math.round(first * EVENT_ROW_HEIGHT - ahead)}px`;
    // A row that is replaced while it is pressed gets no click.
    const drawn = `${first} ${events.length}`;
    if (drawn !== this.#drawn) {
      refill(
        this.#rows,
        events.map((event) => this.#row(search, event)),
      );
    }
    this.#drawn = drawn;
    this.#root.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = document.getElementById(`event-${this.#at}`);
    row?.setAttribute("aria-selected", "true");
    this.#root.setAttribute("aria-activedescendant", row?.id ?? "");
  }

  /**
   * @param {Search} search
   * @param {LogEvent} event
   */
  #row({ run, words }, { at, lane, mark, reconcile, text, onlyHere }) {
    return html(
      "div",
      { id: `event-${at}`, role: "option", class: `event ${mark}`, "data-at": at, title: text },
      html("span", { class: "address" }, `@${at}`),
      html("span", { class: "actor" }, actorName(run.summary.lanes[lane], reconcile)),
      markIcon(mark),
      html("span", { class: "text" }, ...highlighted(text, words)),
      onlyHere && html("span", { class: "unlike" }, "only here"),
    );
  }
}
