// What is typed into the search box: free text, and the filters of `reckon log`.

import { TypingError, eventNamed } from "./address.js";

/** @import { Run } from "./run.js" */
/** @import { Filter, FilterNames } from "./types.js" */

// Double quotes keep spaces, and may be left open while typing. In brackets they are a field's.
const TERM = /(?:\[[^\]]*\]|"[^"]*"?|[^\s"])+/g;
const FLAGS = "--actor, --kind, --namespace, --field, --from, --to, --writes and --refusals";

/** @param {string} term */
const unquoted = (term) => term.replace(/(\[[^\]]*\])|"/g, "$1");

/** @param {string} word As a term of a query. */
export const quoted = (word) => (/\s/.test(word) ? `"${word}"` : word);

/**
 * @param {FilterNames} names
 * @param {string} typed
 */
function kindNamed({ kinds, resources }, typed) {
  const name = typed.toLowerCase();
  if (Object.hasOwn(kinds, name)) return kinds[name];
  return resources.includes(name) ? { resources: [name], namespaced: true } : undefined;
}

/**
 * @param {Run} run
 * @param {string} typed
 */
function laneNamed({ summary: { lanes } }, typed) {
  const lane = lanes.includes(typed)
    ? lanes.indexOf(typed)
    : lanes.findIndex((actor) => actor.toLowerCase() === typed.toLowerCase());
  if (lane < 0) throw new TypingError(`There is no actor "${typed}". "Filter" lists them.`);
  return lane;
}

/**
 * Throws a TypingError if it cannot be read.
 * @param {Run} run
 * @param {string} query
 */
export async function filterFrom(run, query) {
  const names = await run.filterNames();
  /** @type {Filter} */
  const filter = {
    ...{ words: [], resources: [], lanes: [], fields: [], name: "", namespace: "" },
    ...{ writes: false, refusals: false, from: run.summary.first, to: run.summary.last },
  };
  let namespaced = false;
  const select = (/** @type {string} */ typed) => {
    const [kinds, name = filter.name, ...more] = typed.split("/");
    if (more.length > 0) throw new TypingError("Write KIND/NAME, and give a namespace with -n.");
    if (filter.name !== "" && name !== filter.name) throw new TypingError("Name only one object.");
    filter.name = name;
    for (const each of kinds.split(",")) {
      const kind = kindNamed(names, each);
      if (!kind) throw new TypingError(`There is no kind "${each}". "Filter" lists them.`);
      filter.resources.push(...kind.resources);
      namespaced ||= kind.namespaced;
    }
  };

  const terms = [...(query.match(TERM) ?? [])];
  for (let term = terms.shift(); term !== undefined; term = terms.shift()) {
    const [, flag, attached] = /^(--[a-z]+|-n)(?:=(.*))?$/s.exec(term) ?? [];
    const value = () => {
      const given = unquoted(attached ?? terms.shift() ?? "");
      if (given === "") throw new TypingError(`Type a value after ${flag}.`);
      return given;
    };
    if (flag === "--writes") filter.writes = true;
    else if (flag === "--refusals") filter.refusals = true;
    else if (flag === "--actor") filter.lanes.push(laneNamed(run, value()));
    else if (flag === "--kind") select(value());
    else if (flag === "--namespace" || flag === "-n") filter.namespace = value();
    else if (flag === "--field") filter.fields.push(value());
    else if (flag === "--from") filter.from = await eventNamed(run, value());
    else if (flag === "--to" || flag === "--at") filter.to = await eventNamed(run, value());
    else if (flag) throw new TypingError(`The filters are ${FLAGS}. Put other text in quotes.`);
    else if (/^[^/]+\/[^/]*$/.test(term) && kindNamed(names, term.split("/")[0])) select(term);
    else if (unquoted(term) !== "") filter.words.push(unquoted(term));
  }
  if (filter.from > filter.to) throw new TypingError("--from must not come after --to.");
  // As in kubectl, -n says nothing about an object that has no namespace.
  if (filter.resources.length > 0 && !namespaced) filter.namespace = "";
  return filter;
}

/** @param {string} word The source of a regular expression that matches it. */
export const literally = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
