// Searching a report, which cannot call reckon's EventFilter and FieldPattern. They have worked out
// what each event did; this only compares that with the filter, and the browser tests hold it to
// the answers of `reckon log`.

import { literally } from "./query.js";

/** @import { Filter, PathStep, SearchablePage } from "./types.js" */

/** @param {PathStep} step */
function spellingsOf(step) {
  if (typeof step === "string") {
    return [`.${step}`, `[${JSON.stringify(step)}]`, `['${step}']`, `[${step}]`];
  }
  const [name, index, label] = step;
  const keys = name.split(",").flatMap((key) => [key, key.slice(key.indexOf("=") + 1)]);
  return ["", ...["*", "", index, name, label, ...keys].map((each) => `[${each}]`)];
}

/**
 * What may be left of a typed field after a path: "" if it names the path or one around it.
 * @param {string} field
 * @param {PathStep[]} path
 */
function restsOf(field, path) {
  const bare = field
    .replace(/^\{(.*?)\}?$/s, "$1")
    .replace(/^\./, "")
    .replaceAll("\\.", ".");
  let rests = [bare === "" || bare.startsWith("[") ? bare : `.${bare}`];
  for (const step of path) {
    if (rests.length === 0 || rests.includes("")) break;
    const next = spellingsOf(step).flatMap((spelling) =>
      rests.flatMap((rest) => {
        if (rest.endsWith("*") && spelling.startsWith(rest.slice(0, -1))) return [""];
        const left = rest.slice(spelling.length);
        return rest.startsWith(spelling) && /^(?:$|[.[])/.test(left) ? [left] : [];
      }),
    );
    rests = [...new Set(next)];
  }
  return rests;
}

/**
 * @param {SearchablePage} page
 * @param {Filter} filter
 */
export function matchesIn({ events, paths }, filter) {
  const { resources, name, namespace, lanes, writes, refusals, fields, from, to } = filter;
  const words = filter.words.map((word) => new RegExp(literally(word), "iu"));
  const rests = paths.map((path) => fields.flatMap((field) => restsOf(field, path)));
  return events
    .filter(
      (event) =>
        event.at >= from &&
        event.at <= to &&
        (resources.length === 0 || resources.includes(event.resource)) &&
        (name === "" || name === event.name) &&
        (namespace === "" || namespace === event.namespace) &&
        (lanes.length === 0 || lanes.includes(event.lane)) &&
        (!(writes || refusals) || (writes && event.wrote) || (refusals && event.refused)) &&
        (fields.length === 0 ||
          event.changed.some((path) => rests[path].includes("")) ||
          event.dropped.some((path) => rests[path].length > 0)) &&
        words.every((word) => word.test(event.text)),
    )
    .map((event) => event.at);
}
