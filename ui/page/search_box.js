// The search box, and the menu that types filters into it.

import { showError } from "./app.js";
import { find, html, refill } from "./dom.js";
import { quoted } from "./query.js";

/** @import { App } from "./app.js" */
/** @import { Run } from "./run.js" */

const TYPING_DELAY_MS = 150;

/** @param {Run} run */
async function filterChoices(run) {
  const { resources, namespaces } = await run.filterNames();
  const option = (/** @type {string} */ label, /** @type {string} */ value) =>
    html("option", { value }, label);
  /** @type {(label: string, flag: string, values: string[]) => HTMLElement} */
  const group = (label, flag, values) => {
    const element = html("optgroup", { label });
    refill(
      element,
      values.map((value) => option(value, `${flag} ${quoted(value)}`)),
    );
    return element;
  };
  return [
    option("Filter", ""),
    option("Writes", "--writes"),
    option("Refusals", "--refusals"),
    option("Changes to a field…", "--field "),
    option("From an event or rv…", "--from "),
    option("Up to an event or rv…", "--to "),
    group("Actor", "--actor", run.summary.lanes),
    group("Kind", "--kind", resources),
    group("Namespace", "-n", namespaces),
  ];
}

export class SearchBox {
  #input = /** @type {HTMLInputElement} */ (find("#search"));
  #menu = /** @type {HTMLSelectElement} */ (find("#filters"));
  /** @type {Run | undefined} */
  #run;
  #query = "";
  #timer = 0;

  /** @param {App} app */
  constructor(app) {
    const send = () => {
      clearTimeout(this.#timer);
      this.#query = this.#input.value;
      app.go({ query: this.#query });
    };
    this.#input.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(send, TYPING_DELAY_MS);
    });
    this.#input.addEventListener("keydown", (event) => {
      // Escape leaves the box for the page's keys, and the browser would also empty it.
      if (event.key === "Escape") event.preventDefault();
      if (event.key !== "Enter") return;
      send();
      app.goToMatch(event.shiftKey ? -1 : 1, true).catch(showError);
    });
    this.#menu.addEventListener("change", () => {
      this.#input.value = `${this.#input.value.trim()} ${this.#menu.value}`.trimStart();
      this.#menu.value = "";
      this.#input.focus();
      send();
    });
  }

  /**
   * Loads the run's actors and kinds, and gives the function that puts them in the menu.
   * @param {Run} run
   */
  async prepare(run) {
    const choices = run === this.#run ? undefined : await filterChoices(run);
    return () => {
      this.#run = run;
      if (choices) refill(this.#menu, choices);
    };
  }

  /** @param {string} query It replaces what is being typed only if it came from elsewhere. */
  show(query) {
    if (query === this.#query) return;
    clearTimeout(this.#timer);
    this.#input.value = this.#query = query;
  }
}
