// What `reckon why` says of the chosen object. It may take a while, so nothing else waits for it.

import { showError } from "./app.js";
import { find, html, refill } from "./dom.js";

/** @import { Run } from "./run.js" */
/** @import { Reason } from "./types.js" */

/**
 * @typedef {object} Question
 * @property {Run} run
 * @property {number} at
 * @property {string} object
 * @property {number} since The object is unchanged from this event
 * @property {number} until to just before this one.
 * @property {string | undefined} status
 */

/**
 * @param {Run} run
 * @param {Reason[]} reasons
 * @returns {HTMLElement}
 */
function reasonTree(run, reasons) {
  const items = reasons.map(({ text, at, causes }) =>
    html(
      "li",
      {},
      `${text} `,
      run.holds(at)
        ? html("button", { class: "address", "data-cited": at }, `@${at}`)
        : at > 0 && html("span", { class: "address" }, `@${at}`),
      causes.length > 0 && reasonTree(run, causes),
    ),
  );
  return html("ul", {}, ...items);
}

export class WhyPanel {
  #root;
  #body;
  /** @type {Question | undefined} */
  #question;
  #asking = false;
  // It is open for an object in trouble and shut for others, until the user says otherwise.
  #open = { troubled: true, well: false };

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = /** @type {HTMLDetailsElement} */ (root);
    this.#body = find(".reasons", root);
    find("summary", root).addEventListener("click", (event) => {
      event.preventDefault();
      this.#open[this.#sort()] = !this.#root.open;
      this.show(this.#question);
    });
  }

  /** @param {Question | undefined} question */
  show(question) {
    const { object, status, run } = this.#question ?? {};
    this.#question = question;
    this.#root.hidden = !question;
    if (!question) return;
    if (object !== question.object || status !== question.status || run !== question.run) {
      this.#body.replaceChildren();
    }
    find("summary", this.#root).textContent = question.status
      ? `Why it is ${question.status}`
      : "Why it was refused";
    this.#root.open = this.#open[this.#sort()];
    if (!this.#asking) this.#answerLatest();
  }

  #sort() {
    return this.#question?.status === "Current" ? "well" : "troubled";
  }

  async #answerLatest() {
    this.#asking = true;
    this.#root.setAttribute("aria-busy", "true");
    /** @type {Question | undefined} */
    let answered;
    while (this.#root.open && this.#question && this.#question !== answered) {
      const question = this.#question;
      if (await this.#answer(question).catch((error) => (showError(error), true))) {
        answered = question;
      }
    }
    this.#root.setAttribute("aria-busy", "false");
    this.#asking = false;
  }

  /**
   * False if it has to be asked again.
   * @param {Question} question
   */
  async #answer(question) {
    const { run, at, object, since, until } = question;
    const why = await run.why(object, at, since, until);
    if (question !== this.#question) return false;
    const note = (/** @type {string} */ text) => html("p", { class: "note" }, text);
    if (why === "reading") {
      refill(this.#body, [note("Reading the log…")]);
    } else if (!why) {
      refill(this.#body, [note(`This report does not say. Run reckon why with --at @${at}.`)]);
    } else {
      const nearest = Math.min(Math.max(at, why.from), why.to);
      refill(this.#body, [
        nearest !== at && note(`As of @${nearest}, the nearest that this report explains:`),
        reasonTree(run, why.reasons),
      ]);
    }
    return why !== "reading";
  }
}
