// The events of a run that a query admits. They come in order, a part of the log at a time.

import { filterFrom } from "./query.js";
import { countUpTo } from "./run.js";

/** @import { Run } from "./run.js" */

export class Search {
  /** @type {number[] | undefined} None without a query, which admits all. */
  #found;
  #stopped = false;
  /** @type {string[]} */
  words = [];
  /** The share of the log that has been searched. */
  progress = 1;
  error = "";

  /**
   * @param {Run} run
   * @param {string} query
   * @param {() => void} changed Called whenever more is known.
   */
  constructor(run, query, changed) {
    this.run = run;
    this.query = query;
    this.done = query.trim() === "" ? Promise.resolve() : this.#gather(changed);
  }

  get isFiltered() {
    return this.#found !== undefined;
  }

  get count() {
    return this.countUpTo(this.run.summary.last);
  }

  /** @param {number} at */
  countUpTo(at) {
    return this.#found ? countUpTo(this.#found, at) : at - this.run.summary.first + 1;
  }

  /** @param {number} row From 0. */
  eventIn(row) {
    return this.#found ? this.#found[row] : this.run.summary.first + row;
  }

  /**
   * The match after `at`, or before it if `direction` is negative. It may have to be waited for.
   * @param {number} at
   * @param {number} direction
   */
  async neighbour(at, direction) {
    if (this.countUpTo(at) === this.count) await this.done;
    const row = direction > 0 ? this.countUpTo(at) : this.countUpTo(at - 1) - 1;
    return row >= 0 && row < this.count ? this.eventIn(row) : undefined;
  }

  stop() {
    this.#stopped = true;
  }

  /** @param {() => void} changed */
  async #gather(changed) {
    /** @type {number[]} */
    const all = (this.#found = []);
    this.progress = 0;
    try {
      const filter = await filterFrom(this.run, this.query);
      this.words = filter.words;
      for (let from = filter.from; from <= filter.to && !this.#stopped;) {
        const { found, upTo } = await this.run.search({ ...filter, from });
        for (const at of found) all.push(at);
        from = upTo + 1;
        this.progress = Math.min(1, (from - filter.from) / (filter.to - filter.from + 1));
        changed();
      }
    } catch (error) {
      this.error = /** @type {Error} */ (error).message;
      this.progress = 1;
      changed();
    }
  }
}
