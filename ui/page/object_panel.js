// The chosen object's YAML, with its last change and the write that set each line.

import { unlikeObjects } from "./comparison.js";
import { find, grouped, html, onPick, refill, reveal } from "./dom.js";
import { actorName } from "./marks.js";
import { countUpTo } from "./run.js";
import { WhyPanel } from "./why_panel.js";

/** @import { Side } from "./comparison.js" */
/** @import { Run } from "./run.js" */
/** @import { Version, YamlLine } from "./types.js" */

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

/** @param {YamlLine} line */
function yamlRow({ text, change, by }) {
  const [, indent, key, rest] = YAML_KEY.exec(text) ?? ["", "", "", text];
  const code = html("code", {}, indent, key && html("span", { class: "key" }, key), rest);
  // A line that wraps carries on under its own start.
  code.style.setProperty("--indent", String(text.length - text.trimStart().length + 2));
  return html("div", { class: `line ${change ?? ""}`, "data-by": by }, code);
}

/**
 * The author stands once beside each run of its lines, and stays in sight with them.
 * @param {Run} run
 * @param {Version} version
 */
function yamlBlocks(run, version) {
  const blocks = [];
  let rows = html("div");
  for (const [index, line] of version.lines.entries()) {
    if (line.by !== version.lines[index - 1]?.by) {
      rows = html("div");
      blocks.push(html("div", { class: "block" }, authorLink(run, version, line.by), rows));
    }
    rows.append(yamlRow(line));
  }
  return blocks;
}

/** @param {YamlLine[]} lines */
function diffTally(lines) {
  const [added, removed] = ["added", "removed"].map(
    (kind) => lines.filter(({ change }) => change === kind).length,
  );
  return (
    added + removed > 0 &&
    html(
      "button",
      { class: "tally", "data-next-change": "", title: "Scroll to the next change" },
      added > 0 && html("span", { class: "plus" }, `+${added}`),
      removed > 0 && html("span", { class: "minus" }, `−${removed}`),
    )
  );
}

/**
 * Which run's object this is, and how the other's compares.
 * @param {Side} side
 * @param {Side} other
 * @param {string} object
 */
function comparisonNote(side, other, object) {
  const [here, there] = [unlikeObjects(side, other), unlikeObjects(other, side)].map((unlike) =>
    unlike.get(object),
  );
  const verdict = here ?? (there === "only here" ? "missing here" : there);
  return [
    html("span", { class: "note" }, `${side.run.summary.title} @${side.now.at}`),
    verdict && html("span", { class: "unlike" }, verdict),
    verdict &&
      verdict !== "only here" &&
      html("button", { "data-key": "v", title: "Without moving (v)" }, "See the other"),
  ];
}

export class ObjectPanel {
  #root;
  #yaml;
  #why;
  #change = 0;
  #shown = "";
  #object = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#yaml = find(".yaml", root);
    this.#why = new WhyPanel(find("#why", root));
    onPick(root, "data-next-change", () => this.#revealChange(this.#change + 1));
  }

  /**
   * Loads the object as it is after an event, and gives the function that draws it.
   * @param {Side} side
   * @param {Side | undefined} other
   * @param {string} object
   */
  async prepare(side, other, object) {
    const { run, now, nodes } = side;
    const history = object === "" ? [] : await run.history(object);
    const count = countUpTo(history, now.at);
    const write = history[count - 1];
    const version = count === 0 ? undefined : await run.version(write);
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
        node && html("span", { class: "reason" }, node.reason),
      ]);
      refill(find(".compared", this.#root), other ? comparisonNote(side, other, object) : []);
      const wasRefused = now.mark === "refusal" && now.object === object;
      const [since = 0, until = Infinity] = [write, history[count]];
      this.#why.show(
        status || wasRefused ? { run, at: now.at, object, since, until, status } : undefined,
      );
      find(".count", this.#root).textContent = `${grouped(count)} of ${grouped(history.length)}`;
      this.#root.classList.toggle("fresh", write === now.at);
      const shown = `${run.number} ${object} ${write}`;
      if (shown === this.#shown) return;
      this.#shown = shown;
      if (version) this.#drawVersion(run, version, write, object);
      else this.#drawAbsence(run, object, history);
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
      diffTally(version.lines),
    ]);
    const top = object === this.#object ? this.#yaml.scrollTop : 0;
    this.#object = object;
    this.#yaml.classList.toggle("gone", version.mark === "remove");
    refill(this.#yaml, yamlBlocks(run, version));
    this.#yaml.scrollTop = top;
    this.#revealChange(0);
  }

  /** @param {number} number Of a run of changed lines. Past the last, it is the first. */
  #revealChange(number) {
    const lines = /** @type {HTMLElement[]} */ ([...this.#yaml.querySelectorAll(".line")]);
    const changed = (/** @type {number} */ index) => lines[index]?.matches(".added, .removed");
    const starts = lines.filter((_, index) => changed(index) && !changed(index - 1));
    if (starts.length === 0) return;
    this.#change = number % starts.length;
    // With room for what replaces a removed line.
    const { offsetTop, offsetHeight } = starts[this.#change];
    reveal(this.#yaml, offsetTop, Math.min(2 * offsetHeight, this.#yaml.clientHeight));
  }

  /**
   * @param {Run} run
   * @param {string} object
   * @param {number[]} history
   */
  #drawAbsence({ summary: { isWhole, first, last } }, object, history) {
    const reason =
      object === ""
        ? "No object is chosen. Choose one in the tree."
        : history.length > 0
          ? `It does not exist yet: it is created at @${history[0]}.`
          : isWhole
            ? "This run never has this object."
            : `It does not exist between @${first} and @${last}, the part of the log that is shown.`;
    refill(find(".last-write", this.#root), []);
    refill(this.#yaml, [html("p", { class: "empty" }, reason)]);
  }
}
