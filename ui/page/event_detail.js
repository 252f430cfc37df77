// The event at the cursor: what it was, what led to it and what came of it.

import { chainTo, effectsOf, missesOf, objectShownAt } from "./causes.js";
import { html, refill } from "./dom.js";
import { actorName, markIcon } from "./marks.js";

/** @import { Side } from "./comparison.js" */
/** @import { Run } from "./run.js" */
/** @import { Arrow, LogEvent } from "./types.js" */

const MOST_LINKS = 4;

/**
 * A heading and links to one end of the arrows, or nothing if there are none.
 * @param {Run} run
 * @param {string} heading
 * @param {Arrow[]} arrows
 * @param {"from" | "to"} end
 */
async function linkSection(run, heading, arrows, end) {
  const ends = [...new Map(arrows.map((arrow) => [arrow[end], arrow.kind]))];
  const links = await Promise.all(
    ends.slice(0, MOST_LINKS).map(async ([at, kind]) => {
      const { lane, reconcile, text } = await run.event(at);
      return html(
        "button",
        { class: "link", "data-at": at, title: text },
        html("span", { class: "address" }, `@${at}`),
        html(
          "span",
          { class: "text" },
          kind === "inferred" && html("i", {}, "probably "),
          html("b", {}, actorName(run.summary.lanes[lane], reconcile)),
          ` ${text}`,
        ),
      );
    }),
  );
  const more = ends.length - links.length;
  return (
    links.length > 0 &&
    html(
      "section",
      { "aria-label": heading },
      html("h3", {}, heading),
      ...links,
      more > 0 && html("p", { class: "more" }, `and ${more} more`),
    )
  );
}

/**
 * The same event in the other run, or that it has none.
 * @param {LogEvent} now
 * @param {Side} other
 */
function twinSection(now, { run, now: like }) {
  const absence = now.onlyHere
    ? "It has no such event."
    : like.at !== now.like && `@${now.like} is not in this part of the log.`;
  const actor = actorName(run.summary.lanes[like.lane], like.reconcile);
  return html(
    "section",
    { "aria-label": "In the other run" },
    html("h3", {}, run.summary.title),
    absence
      ? html("p", { class: "more" }, absence)
      : html(
          "button",
          { class: "link", "data-key": "r", title: like.text },
          html("span", { class: "address" }, `@${like.at}`),
          html("span", { class: "text" }, html("b", {}, actor), ` ${like.text}`),
        ),
  );
}

/**
 * Loads an event's links, and gives the function that draws it.
 * @param {HTMLElement} root
 * @param {Side} side
 * @param {Side | undefined} other
 * @param {string} object The one that is shown.
 */
export async function prepareDetail(root, { run, now }, other, object) {
  const hidesOwn = now.object !== undefined && object !== (await objectShownAt(run, now));
  const [request, ...sections] = await Promise.all([
    now.hasRequest ? run.request(now.at) : "",
    missesOf(run, now).then((arrows) => linkSection(run, "Had not seen", arrows, "from")),
    chainTo(run, now, MOST_LINKS).then((arrows) => linkSection(run, "Came from", arrows, "from")),
    effectsOf(run, now).then((arrows) => linkSection(run, "Led to", arrows, "to")),
  ]);
  const actor = actorName(run.summary.lanes[now.lane], now.reconcile);
  return () => {
    refill(root, [
      html(
        "p",
        { class: "headline" },
        markIcon(now.mark),
        html("span", {}, html("b", {}, actor), ` ${now.text}`),
      ),
      hidesOwn &&
        html(
          "button",
          { class: "link unpin", "data-object": "" },
          "Another object is pinned. Show this event's.",
        ),
      ...sections,
      other && twinSection(now, other),
      request !== "" &&
        html(
          "section",
          { "aria-label": "Request" },
          html("h3", {}, "Request"),
          html("pre", {}, request),
        ),
    ]);
  };
}
