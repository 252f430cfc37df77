// Keeps the view in the address, so that Back undoes a click, a drag or a run of one key.

// Browsers ignore a page that changes its address many times a second.
const ADDRESS_DELAY_MS = 150;

export class BrowserHistory {
  #hash;
  #timer = 0;
  // What the user last did, and whether that has an entry of its own yet.
  #gesture = "";
  #recorded = true;

  /** @param {string} hash */
  constructor(hash) {
    this.#hash = hash;
    const begin = (/** @type {string} */ gesture) => {
      if (gesture === "" || gesture !== this.#gesture) this.#recorded = false;
      this.#gesture = gesture;
    };
    for (const type of ["pointerdown", "change"]) {
      addEventListener(type, () => begin(""), { capture: true });
    }
    const onKey = (/** @type {KeyboardEvent} */ { key, target }) =>
      begin(key === "Enter" ? "" : target instanceof HTMLInputElement ? "typing" : key);
    addEventListener("keydown", onKey, { capture: true });
    // The page hears of Back a moment later, and until then must not write over its entry.
    addEventListener("popstate", () => clearTimeout(this.#timer));
  }

  /** @param {string} hash Of a view that the user has moved to. */
  record(hash) {
    if (this.#recorded || hash === this.#hash) return this.replace(hash);
    clearTimeout(this.#timer);
    history.replaceState(null, "", this.#hash);
    history.pushState(null, "", hash);
    this.#hash = hash;
    this.#recorded = true;
  }

  /** @param {string} hash Of a view that the browser has moved to. */
  arrive(hash) {
    this.#gesture = "";
    this.#recorded = false;
    this.replace(hash);
  }

  /** @param {string} hash */
  replace(hash) {
    this.#hash = hash;
    clearTimeout(this.#timer);
    if (hash === location.hash) return;
    this.#timer = setTimeout(() => history.replaceState(null, "", hash), ADDRESS_DELAY_MS);
  }
}
