// The chosen object's YAML, with its last change and the write that set each line.

import { find, grouped, html, refill, reveal } from "./dom.js";
import { actorName } from "./marks.js";
import { countUpTo } from "./run.js";

/** @import { Run } from "./run.js" */
/** @import { LogEvent, Version, YamlLine } from "./types.js" */

// A key at the start of a line, after any dashes. It is only for colour.
const YAML_KEY = /^(\s*(?:- )*)([\w./-]+:)(?= |$)(.*)$/s;
const PAST_TENSE = { create: "Created", change: "Changed", remove: "Removed" };

/**
 * @param {Run} run
 * @param {Version} version
 * @param {number} write
 */
function authorLink(run, version, write) {
  const { actor, reconcile, version: made } = version.authors[write];
  const name = actorName(actor, reconcile);
  return html(
    run.holds(write) ? "button" : "span",
    {
      class: "author",
      "data-at": run.holds(write) ? write : undefined,
      title: `Set by ${name} at @${write}, resourceVersion ${made}`,
    },
    html("span", { class: "address" }, `@${write}`),
    html("span", { class: "actor" }, name),
  );
}

/**
 * The author stands once beside each run of its lines.
 * @param {Run} run
 * @param {Version} version
 */
function yamlRows(run, version) {
  /** @type {number | undefined} */
  let above;
  return version.lines.map(({ text, change, by }) => {
    const starts = by !== undefined && by !== above;
    above = by ?? above;
    const [, indent, key, rest] = YAML_KEY.exec(text) ?? ["", "", "", text];
    const code = html("code", {}, indent, key && html("span", { class: "key" }, key), rest);
    // A line that wraps carries on under its own start.
    code.style.setProperty("--indent", String(text.length - text.trimStart().length + 2));
    return html(
      "div",
      { class: `line ${change ?? ""}`, "data-by": by },
      starts ? authorLink(run, version, by) : html("span", {}),
      code,
    );
  });
}

/** @param {YamlLine[]} lines */
function diffTally(lines) {
  const count = (/** @type {string} */ kind) =>
    lines.filter(({ change }) => change === kind).length;
  return [
    count("added") > 0 && html("span", { class: "plus" }, `+${count("added")}`),
    count("removed") > 0 && html("span", { class: "minus" }, `−${count("removed")}`),
  ];
}

export class ObjectPanel {
  #root;
  #yaml;
  #shown = "";
  #object = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#yaml = find(".yaml", root);
  }

  /**
   * Loads the object as it is after an event, and gives the function that draws it.
   * @param {Run} run
   * @param {LogEvent} now
   * @param {string} object
   */
  async prepare(run, now, object) {
    const history = object === "" ? [] : await run.history(object);
    const count = countUpTo(history, now.at);
    const write = history[count - 1];
    const [version, nodes] = await Promise.all([
      count === 0 ? undefined : run.version(write),
      run.objects(now.at),
    ]);
    const node = nodes.find((each) => each.id === object);
    return () => {
      const status = node?.status ?? (version?.mark === "remove" ? "Gone" : undefined);
      find("h2", this.#root).textContent = version?.title ?? (object || "Object");
      refill(find(".readiness", this.#root), [
        status &&
          html(
            "span",
            { class: "pill", "data-status": status },
            html("span", { class: "dot" }),
            status,
          ),
        node && html("span", { class: "reason", title: node.reason }, node.reason),
      ]);
      find(".count", this.#root).textContent = `${grouped(count)} of ${grouped(history.length)}`;
      this.#root.classList.toggle("fresh", write === now.at);
      const shown = `${run.number} ${object} ${write}`;
      if (shown === this.#shown) return;
      this.#shown = shown;
      if (version) this.#drawVersion(run, version, write, object);
      else this.#drawAbsence(object, history);
    };
  }

  /**
   * @param {Run} run
   * @param {Version} version
   * @param {number} write
   * @param {string} object
   */
  #drawVersion(run, version, write, object) {
    refill(find(".last-write", this.#root), [
      `${PAST_TENSE[version.mark]} at`,
      authorLink(run, version, write),
      ...diffTally(version.lines),
    ]);
    const top = object === this.#object ? this.#yaml.scrollTop : 0;
    this.#object = object;
    this.#yaml.classList.toggle("gone", version.mark === "remove");
    refill(this.#yaml, yamlRows(run, version));
    this.#yaml.scrollTop = top;
    const changed = /** @type {HTMLElement[]} */ ([
      ...this.#yaml.querySelectorAll(".added, .removed"),
    ]).at(-1);
    if (changed) reveal(this.#yaml, changed.offsetTop, changed.offsetHeight);
  }

  /**
   * @param {string} object
   * @param {number[]} history
   */
  #drawAbsence(object, history) {
    const reason =
      object === ""
        ? "Choose an object in the tree."
        : history.length === 0
          ? "This run never has this object."
          : `It does not exist yet: it is created at @${history[0]}.`;
    refill(find(".last-write", this.#root), []);
    refill(this.#yaml, [html("p", { class: "empty" }, reason)]);
  }
}
