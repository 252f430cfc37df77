// Everything that a key or a button does. The help lists this table.

import { showError } from "./app.js";
import { causesOf, effectsOf } from "./causes.js";
import { find, html, onPick, refill } from "./dom.js";
import { neighbour } from "./run.js";

/** @import { App } from "./app.js" */
/** @import { Landmark } from "./types.js" */

/**
 * One action, or a pair that goes back and forth. A button names its key in `data-key`.
 * @typedef {object} Action
 * @property {string[]} keys
 * @property {string} help
 * @property {(app: App, direction: number) => void | Promise<void>} act
 */

/** @type {Record<string, string>} */
const KEY_CAPS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  PageUp: "PgUp",
  PageDown: "PgDn",
};

/** @type {(landmark: Landmark) => Action["act"]} */
const seeking = (landmark) => async (app, direction) => {
  const at = await app.run.seek(landmark, app.view.at, direction);
  if (at !== undefined) app.go({ at });
};

/** @type {Action["act"]} */
async function stepObject(app, direction) {
  const object = await app.chosenObject();
  const at = object ? neighbour(await app.run.history(object), app.view.at, direction) : undefined;
  if (at !== undefined) app.go({ at, object });
}

/** @type {Action["act"]} */
async function followArrow(app, direction) {
  const event = await app.run.event(app.view.at);
  const [arrow] = await (direction < 0 ? causesOf : effectsOf)(app.run, event);
  if (arrow) app.jump({ at: direction < 0 ? arrow.from : arrow.to });
}

/** @type {Action["act"]} */
function moveInTree(app, direction) {
  const object = app.panels[app.view.run].tree.beside(direction);
  if (object !== undefined) app.go({ object });
}

/** @param {App} app */
async function switchRun(app) {
  const { twin } = await app.run.event(app.view.at);
  if (twin !== undefined) app.go({ compare: true, run: 1 - app.view.run, at: twin });
}

/** @param {App} app */
async function toggleCompare(app) {
  if (app.view.run === 1) await switchRun(app);
  app.go({ compare: !app.view.compare });
}

/** @param {App} app */
function openFinding(app) {
  const [finding] = app.runs[0].summary.findings;
  if (finding) app.jump({ run: 0, at: finding.at, object: finding.object ?? "" });
}

function toggleTheme() {
  const { style } = document.documentElement;
  const dark =
    style.colorScheme === ""
      ? matchMedia("(prefers-color-scheme: dark)").matches
      : style.colorScheme === "dark";
  style.colorScheme = dark ? "light" : "dark";
}

/** @type {Action[]} */
const ACTIONS = [
  {
    keys: ["ArrowLeft", "ArrowRight"],
    help: "Previous or next event",
    act: (app, direction) => app.go({ at: app.view.at + direction }),
  },
  { keys: ["Shift ArrowLeft", "Shift ArrowRight"], help: "… write", act: seeking("write") },
  { keys: ["p", "n"], help: "… refusal, failure, fault or stale read", act: seeking("problem") },
  { keys: ["[", "]"], help: "… write to the chosen object", act: stepObject },
  { keys: ["c", "e"], help: "Its cause or its effect", act: followArrow },
  {
    keys: ["PageUp", "PageDown"],
    help: "Back or on by a twentieth",
    act: (app, direction) => {
      const { first, last } = app.run.summary;
      app.go({ at: app.view.at + direction * Math.ceil((last - first) / 20) });
    },
  },
  {
    keys: ["Home", "End"],
    help: "First or last event",
    act: (app, direction) => app.go({ at: direction * Infinity }),
  },
  { keys: ["g"], help: "Go to an event or resourceVersion", act: () => find("#goto").focus() },
  { keys: ["f"], help: "Go to the finding", act: openFinding },
  { keys: ["ArrowUp", "ArrowDown"], help: "Choose an object in the tree", act: moveInTree },
  {
    keys: ["/"],
    help: "Filter the tree",
    act: (app) => app.panels[app.view.run].tree.focusFilter(),
  },
  {
    keys: ["o"],
    help: "Pin the object, or follow the events",
    act: async (app) => app.go({ object: app.view.object ? "" : await app.chosenObject() }),
  },
  { keys: ["r"], help: "Move through the other run", act: switchRun },
  { keys: ["b"], help: "Show or hide the run beside", act: toggleCompare },
  {
    keys: ["-", "+"],
    help: "Zoom the lanes",
    act: (app, direction) => app.go({ zoom: app.view.zoom + direction }),
  },
  { keys: ["t"], help: "Light or dark", act: toggleTheme },
  {
    keys: ["?"],
    help: "This help",
    act: () => /** @type {HTMLDialogElement} */ (find("#help")).showModal(),
  },
];

/**
 * The key as ACTIONS names it, or nothing if it is the browser's or the focused element's.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  const target = /** @type {Element} */ (event.target);
  const shortcut = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  if (shortcut || event.metaKey || target.closest("input, dialog[open]")) return undefined;
  if (/Up$|Down$|^Home$|^End$/.test(event.key) && target.closest(".scrolls")) return undefined;
  if (target.id === "events" && event.key === "ArrowUp") return "ArrowLeft";
  if (target.id === "events" && event.key === "ArrowDown") return "ArrowRight";
  if (event.key === "=") return "+";
  return event.shiftKey && event.key.startsWith("Arrow") ? `Shift ${event.key}` : event.key;
}

/** @param {App} app */
export function bindActions(app) {
  // One at a time, since an action may have to load what it needs.
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  const perform = (/** @type {string | undefined} */ key) => {
    const action = ACTIONS.find(({ keys }) => keys.some((each) => each === key));
    const direction = key === action?.keys[0] ? -1 : 1;
    if (action) queue = queue.then(() => action.act(app, direction)).catch(showError);
    return action !== undefined;
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target instanceof HTMLInputElement) event.target.blur();
    if (perform(keyOf(event))) event.preventDefault();
  });
  onPick(document.body, "data-key", perform);

  const cap = (/** @type {string} */ key) =>
    html(
      "kbd",
      {},
      key.replace(/\w+$/, (name) => KEY_CAPS[name] ?? name),
    );
  refill(
    find("#keys"),
    ACTIONS.flatMap(({ keys, help }) => [html("dt", {}, ...keys.map(cap)), html("dd", {}, help)]),
  );
}
