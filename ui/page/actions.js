// Everything that a key or a button does. The help lists this table.

import { showError } from "./app.js";
import { causesOf, effectsOf } from "./causes.js";
import { find, focusToType, html, onPick, refill } from "./dom.js";
import { goToFinding } from "./header.js";
import { neighbour } from "./run.js";

/** @import { App } from "./app.js" */
/** @import { Landmark } from "./types.js" */

/**
 * One action, or a pair that goes back and forth. A button names its key in `data-key`.
 * @typedef {object} Action
 * @property {string[]} keys
 * @property {string} help
 * @property {(app: App, direction: number, focused: number) => void | Promise<void>} act It is
 *   also told the run that has the focus, or else the leading one.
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
  if (at === undefined) return;
  if (landmark === "problem") await app.follow(at);
  else app.go({ at });
};

/** @type {Action["act"]} */
async function stepObject(app, direction) {
  const object = await app.chosenObject();
  if (object === "") return;
  const run = app.objectRun;
  const [now, history] = await Promise.all([app.momentOf(run), app.runs[run].history(object)]);
  const at = neighbour(history, now.at, direction);
  if (at !== undefined) app.go({ run, at, object });
}

/** @type {Action["act"]} */
async function followArrow(app, direction) {
  const event = await app.run.event(app.view.at);
  const [arrow] = await (direction < 0 ? causesOf : effectsOf)(app.run, event);
  if (arrow) await app.follow(direction < 0 ? arrow.from : arrow.to);
}

/** @type {Action["act"]} */
function moveInTree(app, direction, focused) {
  const object = app.panels[focused].tree.beside(direction);
  if (object !== undefined) app.go({ object, objectBeside: focused !== app.view.run });
}

/** @param {App} app */
async function switchRun(app) {
  const run = 1 - app.view.run;
  if (run >= app.runs.length) return;
  app.go({ compare: true, run, at: (await app.momentOf(run)).at });
  if (document.activeElement?.role === "slider") find(".scrubber", app.panels[run].root).focus();
}

/** @param {App} app */
async function toggleCompare(app) {
  if (app.view.run === 1) await switchRun(app);
  app.go({ compare: !app.view.compare });
}

/** @param {App} app */
async function openFinding(app) {
  const [finding] = app.runs[0].summary.findings;
  if (finding) await goToFinding(app, finding);
}

/** @param {App} app */
function openFirstDifference(app) {
  const run = app.runs.find((each) => each.holds(each.summary.firstDifference));
  if (run) app.go({ compare: true, run: run.number, at: run.summary.firstDifference, object: "" });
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
  { keys: [",", "."], help: "… match of the search", act: (app, way) => app.goToMatch(way) },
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
  { keys: ["s"], help: "Search the events", act: () => focusToType(find("#search")) },
  { keys: ["d"], help: "Go to the runs' first difference", act: openFirstDifference },
  { keys: ["f"], help: "Go to the finding", act: openFinding },
  { keys: ["ArrowUp", "ArrowDown"], help: "Choose an object in the tree", act: moveInTree },
  {
    keys: ["/"],
    help: "Filter the tree",
    act: (app, _, focused) => app.panels[focused].tree.focusFilter(),
  },
  {
    keys: ["o"],
    help: "Pin the object, or follow the events",
    act: async (app) => app.go({ object: app.view.object ? "" : await app.chosenObject() }),
  },
  { keys: ["r"], help: "Move through the other run", act: switchRun },
  {
    keys: ["v"],
    help: "See the object in the other run",
    act: (app) => app.go({ objectBeside: !app.view.objectBeside }),
  },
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
  if (shortcut || event.metaKey || target.closest("input, select, dialog[open]")) return undefined;
  if (/Up$|Down$|^Home$|^End$/.test(event.key) && target.closest(".scrolls")) return undefined;
  if (target.id === "events" && event.key === "ArrowUp") return ",";
  if (target.id === "events" && event.key === "ArrowDown") return ".";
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
    if (!action) return false;
    const focus = document.activeElement;
    const panel = app.panels.findIndex(({ root }) => root.contains(focus));
    const slides = focus?.role === "slider" && /Left|Right|Home|End|Page/.test(key ?? "");
    const act = async () => {
      // A run takes the lead when its scrubber is moved, and not when it only gets the focus.
      if (slides && panel !== app.view.run) await switchRun(app);
      await action.act(app, direction, panel < 0 ? app.view.run : panel);
    };
    queue = queue.then(act).catch(showError);
    return true;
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
