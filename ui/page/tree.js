// The objects of one moment under their owners. Only the rows in sight are made.

import { find, focusToType, grouped, html, onPick, refill, reveal } from "./dom.js";

/** @import { Unlikeness } from "./comparison.js" */
/** @import { ObjectNode } from "./types.js" */

/** @typedef {{node: ObjectNode, depth: number}} TreeRow */

const TREE_ROW_HEIGHT = 24;

/**
 * Every node once, each after its first owner that exists. Owners may form a cycle.
 * @param {ObjectNode[]} nodes
 * @returns {TreeRow[]}
 */
export function arrange(nodes) {
  const order = (/** @type {ObjectNode} */ node) =>
    `${node.namespace || "~"} ${node.kind} ${node.name}`;
  const sorted = nodes
    .map((node) => ({ node, key: order(node) }))
    .sort((left, right) => (left.key < right.key ? -1 : 1))
    .map(({ node }) => node);
  const uids = new Set(nodes.map((node) => node.uid));
  const children = Map.groupBy(sorted, (node) => node.owners.find((uid) => uids.has(uid)));
  /** @type {Map<ObjectNode, TreeRow>} */
  const rows = new Map();
  const roots = children.get(undefined) ?? [];
  for (const root of [...roots.filter((node) => children.has(node.uid)), ...roots, ...sorted]) {
    const pending = [{ node: root, depth: 0 }];
    for (let row = pending.pop(); row !== undefined; row = pending.pop()) {
      if (rows.has(row.node)) continue;
      rows.set(row.node, row);
      for (const node of children.get(row.node.uid)?.toReversed() ?? []) {
        pending.push({ node, depth: row.depth + 1 });
      }
    }
  }
  return [...rows.values()];
}

export class Tree {
  #scroller;
  #list;
  #tally;
  #filter;
  /** @type {TreeRow[]} */
  #all = [];
  /** @type {TreeRow[]} */
  #rows = [];
  #at = 0;
  #chosen = "";
  /** @type {Map<string, Unlikeness>} */
  #unlike = new Map();
  #prefix;

  /**
   * @param {HTMLElement} root
   * @param {string} prefix For the IDs of its rows.
   * @param {(object: string) => void} pick
   */
  constructor(root, prefix, pick) {
    this.#prefix = prefix;
    this.#scroller = find(".tree", root);
    this.#list = find(".rows", root);
    this.#tally = find(".tally", root);
    this.#filter = /** @type {HTMLInputElement} */ (find(".filter", root));
    onPick(this.#scroller, "data-object", pick);
    this.#scroller.addEventListener("scroll", () => this.#drawRows());
    this.#filter.addEventListener("input", () => this.#refresh(true));
    this.#filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || this.#rows.length === 0) return;
      pick(this.#rows[0].node.id);
      this.#scroller.focus();
    });
  }

  /**
   * @param {ObjectNode[]} nodes
   * @param {number} at
   * @param {string} chosen
   * @param {Map<string, Unlikeness>} unlike
   */
  draw(nodes, at, chosen, unlike) {
    this.#unlike = unlike;
    const moved = chosen !== this.#chosen;
    this.#all = arrange(nodes);
    this.#at = at;
    this.#chosen = chosen;
    refill(this.#tally, [
      grouped(nodes.filter((node) => node.status !== "Gone").length),
      unlike.size > 0 &&
        html(
          "span",
          { class: "unlike", title: "Objects that the other run lacks or has otherwise" },
          `${grouped(unlike.size)} ≠`,
        ),
    ]);
    this.#refresh(moved);
  }

  /**
   * The object below the chosen one, or above it if `direction` is negative.
   * @param {number} direction
   * @returns {string | undefined}
   */
  beside(direction) {
    return this.#rows[Math.max(0, this.#chosenRow() + direction)]?.node.id;
  }

  focusFilter() {
    focusToType(this.#filter);
  }

  #chosenRow() {
    return this.#rows.findIndex((row) => row.node.id === this.#chosen);
  }

  /** @param {boolean} seek Whether to bring the chosen row into sight. */
  #refresh(seek) {
    const words = this.#filter.value.toLowerCase().split(/\s+/);
    this.#rows = this.#all.filter(({ node }) => {
      const text =
        `${node.kind} ${node.id} ${node.status} ${this.#unlike.get(node.id) ?? ""}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.#list.style.height = `${this.#rows.length * TREE_ROW_HEIGHT}px`;
    if (seek) reveal(this.#scroller, this.#chosenRow() * TREE_ROW_HEIGHT, TREE_ROW_HEIGHT);
    this.#drawRows();
  }

  #drawRows() {
    const first = Math.floor(this.#scroller.scrollTop / TREE_ROW_HEIGHT);
    const count = Math.ceil(this.#scroller.clientHeight / TREE_ROW_HEIGHT) + 1;
    const rows = this.#rows.slice(first, first + count);
    const empty = this.#all.length === 0 ? "No objects yet" : "No object matches";
    this.#list.style.paddingTop = `${first * TREE_ROW_HEIGHT}px`;
    refill(this.#list, [
      ...rows.map((row, index) => this.#row(row, first + index)),
      this.#rows.length === 0 && html("p", { class: "empty" }, empty),
    ]);
    this.#scroller.setAttribute("aria-activedescendant", `${this.#prefix}-${this.#chosenRow()}`);
  }

  /**
   * @param {TreeRow} row
   * @param {number} index
   */
  #row({ node, depth }, index) {
    const place = node.namespace === "" ? node.name : `${node.namespace}/${node.name}`;
    const unlike = this.#unlike.get(node.id);
    const row = html(
      "div",
      {
        id: `${this.#prefix}-${index}`,
        class: `node${node.at === this.#at ? " touched" : ""}`,
        role: "treeitem",
        "aria-level": depth + 1,
        "aria-selected": node.id === this.#chosen,
        "data-object": node.id,
        "data-status": node.status,
        title: `${node.kind} ${place}\n${node.status}: ${node.reason}`,
      },
      html("span", { class: "dot" }),
      html("span", { class: "kind" }, node.kind),
      html(
        "span",
        { class: "name" },
        html("bdi", {}, depth > 0 || node.namespace === "default" ? node.name : place),
      ),
      unlike
        ? html("span", { class: "unlike" }, unlike)
        : node.status !== "Current" && html("span", { class: "status" }, node.status),
    );
    row.style.setProperty("--depth", String(Math.min(depth, 8)));
    return row;
  }
}
