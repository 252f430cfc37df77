// Questions about one run, answered from its documents.

import { matchesIn } from "./report_search.js";

/** @import { Source } from "./source.js" */
/** @import { Arrow, EventPage, Landmark, LogEvent, ObjectNode, ObjectPage } from "./types.js" */
/** @import { Filter, FilterNames, Matches, SearchablePage } from "./types.js" */
/** @import { RunSummary, Span, Version, Why } from "./types.js" */

/** @typedef {{events: LogEvent[], spans: Span[], arrows: Arrow[]}} Stretch */

/**
 * How many of the sorted numbers are at most `limit`.
 * @param {number[]} sorted
 * @param {number} limit
 */
export function countUpTo(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The nearest of the sorted numbers after `at`, or before it if `direction` is negative.
 * @param {number[]} sorted
 * @param {number} at
 * @param {number} direction
 * @returns {number | undefined}
 */
export function neighbour(sorted, at, direction) {
  return sorted[direction > 0 ? countUpTo(sorted, at) : countUpTo(sorted, at - 1) - 1];
}

/**
 * Two pages both hold what reaches from one into the other.
 * @template {Span | Arrow} T
 * @param {T[]} items
 */
function distinct(items) {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

export class Run {
  #source;

  /**
   * @param {Source} source
   * @param {number} number Its place among the summary's runs.
   * @param {RunSummary} summary
   */
  constructor(source, number, summary) {
    this.#source = source;
    this.number = number;
    this.summary = summary;
  }

  /** @param {number} at */
  clamp(at) {
    return Math.min(Math.max(at, this.summary.first), this.summary.last);
  }

  /** @param {number} at */
  holds(at) {
    return this.clamp(at) === at;
  }

  /** @param {number} at */
  async event(at) {
    const { events } = await this.#eventPage(this.#pageOf(at));
    return events[at - events[0].at];
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Promise<Stretch>}
   */
  async stretch(from, to) {
    const [first, last] = [this.#pageOf(this.clamp(from)), this.#pageOf(this.clamp(to))];
    const pages = await Promise.all(
      Array.from({ length: last - first + 1 }, (_, index) => this.#eventPage(first + index)),
    );
    const within = (/** @type {number} */ at) => at >= from && at <= to;
    return {
      events: pages.flatMap((page) => page.events.filter((event) => within(event.at))),
      spans: distinct(
        pages.flatMap((page) => page.spans.filter((span) => span.from <= to && span.to >= from)),
      ),
      arrows: distinct(
        pages.flatMap((page) => page.arrows.filter((each) => within(each.from) || within(each.to))),
      ),
    };
  }

  /**
   * @param {Landmark} landmark
   * @param {number} at
   * @param {number} direction
   */
  async seek(landmark, at, direction) {
    const page = await this.#eventPage(this.#pageOf(at));
    return neighbour(page.landmarks[landmark], at, direction);
  }

  /**
   * The write that made a resourceVersion, if the run holds it.
   * @param {number} version
   */
  async writeOf(version) {
    const page = countUpTo(this.summary.versions, version - 1) - 1;
    const { events } = await this.#eventPage(Math.max(page, this.#pageOf(this.summary.first)));
    return events.find((event) => event.version === version)?.at;
  }

  /**
   * The objects after an event, with any that it removed.
   * @param {number} at
   */
  async objects(at) {
    const number = Math.floor((at - 1) / this.summary.objectPageSize);
    const page = /** @type {ObjectPage} */ (await this.#get("objects", number));
    /** @type {Map<string, ObjectNode>} */
    const nodes = new Map();
    for (const node of page.nodes) if (node.at <= at) nodes.set(node.id, node);
    return [...nodes.values()].filter((node) => node.status !== "Gone" || node.at === at);
  }

  /**
   * The writes to an object, in order.
   * @param {string} object
   */
  async history(object) {
    return /** @type {number[] | null} */ (await this.#get("history", object)) ?? [];
  }

  /** @param {number} write */
  async version(write) {
    return /** @type {Version} */ (await this.#get("version", write));
  }

  /**
   * What an event's request asked for, as YAML.
   * @param {number} at
   */
  async request(at) {
    return /** @type {string} */ (await this.#get("request", at));
  }

  async filterNames() {
    return /** @type {FilterNames} */ (await this.#source.get(`${this.number}/names`));
  }

  /**
   * The first of a filter's matches.
   * @param {Filter} filter
   * @returns {Promise<Matches>}
   */
  async search(filter) {
    if (this.#source.isServer) {
      return /** @type {Matches} */ (await this.#ask("search", JSON.stringify(filter)));
    }
    const number = this.#pageOf(filter.from);
    const page = /** @type {SearchablePage} */ (await this.#ask("searchable", number));
    // Keys and drawing get their turn between pages.
    await new Promise((resolve) => setTimeout(resolve));
    return { found: matchesIn(page, filter), upTo: (number + 1) * this.summary.pageSize };
  }

  /**
   * Why an object is as it is after an event; "reading" means to ask again. A long report may have
   * that only for another moment, which will do if the object was the same then.
   * @param {string} object
   * @param {number} at
   * @param {number} since
   * @param {number} until
   * @returns {Promise<Why | "reading" | undefined>}
   */
  async why(object, at, since, until) {
    if (this.#source.isServer) {
      return /** @type {Why | "reading"} */ (await this.#ask("why", `${at}/${object}`));
    }
    const whys = /** @type {Why[] | null} */ (await this.#get("whys", object)) ?? [];
    const distance = (/** @type {Why} */ { from, to }) => Math.max(from - at, at - to, 0);
    return whys
      .filter(({ from, to }) => to >= since && from < until)
      .sort((left, right) => distance(left) - distance(right))[0];
  }

  /** @param {number} at */
  #pageOf(at) {
    return Math.floor((at - 1) / this.summary.pageSize);
  }

  /** @param {number} page */
  async #eventPage(page) {
    return /** @type {EventPage} */ (await this.#get("events", page));
  }

  /**
   * @param {string} kind
   * @param {string | number} name
   */
  #get(kind, name) {
    return this.#source.get(`${this.number}/${kind}/${name}`);
  }

  /**
   * @param {string} kind
   * @param {string | number} name
   */
  #ask(kind, name) {
    return this.#source.ask(`${this.number}/${kind}/${name}`);
  }
}
