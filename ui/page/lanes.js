// A lane for each actor. Events are evenly spaced, since a clock's leaps would hide the races.

import { find, html, onDrag, refill, reveal, svg } from "./dom.js";
import { actorName, drawMark } from "./marks.js";

/** @import { Run, Stretch } from "./run.js" */
/** @import { Arrow, LogEvent, Span } from "./types.js" */

const LANE_HEIGHT = { least: 22, roomy: 27, most: 52 };
// In pixels an event. Within these, the whole run fits if it can.
const PITCH = { least: 14, most: 26 };
const ZOOM_STEP = 1.6;
const LETTER_WIDTH = 6.5;

/** @type {Record<Span["kind"], string>} */
const SPAN_NAMES = {
  reconcile: "reconcile",
  failed: "failed reconcile",
  lag: "its cache is behind",
  down: "the process is down",
};

/** @type {(low: number, value: number, high: number) => number} */
const between = (low, value, high) => Math.max(low, Math.min(value, high));

export class Lanes {
  #run;
  #scroller;
  #canvas;
  #axis;
  #names;
  #left = -Infinity;
  #count = 0;
  #pitch = PITCH.least;
  #height = LANE_HEIGHT.least;
  /** @type {number[]} Where each lane's middle is, in rows. */
  #rows = [];
  #dragging = false;

  /**
   * @param {HTMLElement} root
   * @param {Run} run
   * @param {(at: number) => void} pick
   */
  constructor(root, run, pick) {
    this.#run = run;
    this.#scroller = find(".lanes", root);
    this.#canvas = find(".canvas", root);
    this.#axis = find(".axis", root);
    this.#names = run.summary.lanes.map((name) =>
      html("li", { title: name }, html("span", {}, name)),
    );
    refill(find(".lane-names", root), this.#names);
    root.style.setProperty("--lanes", String(this.#names.length));
    onDrag(this.#canvas, (x) => {
      this.#dragging = true;
      pick(this.#left + between(0, Math.floor(x / this.#pitch), this.#count - 1));
    });
    this.#canvas.addEventListener("lostpointercapture", () => (this.#dragging = false));
  }

  /**
   * Loads what lies around the event, and gives the function that draws it.
   * @param {LogEvent} now
   * @param {number} zoom
   * @param {string} object
   */
  async prepare(now, zoom, object) {
    this.#frame(now.at, zoom);
    const stretch = await this.#run.stretch(this.#left, this.#left + this.#count);
    return () => this.#draw(stretch, now, object);
  }

  /**
   * The lanes hold still until the cursor nears an edge.
   * @param {number} at
   * @param {number} zoom
   */
  #frame(at, zoom) {
    const { first, last } = this.#run.summary;
    const width = this.#canvas.clientWidth;

    this.#pitch = between(PITCH.least, width / (last - first + 2), PITCH.most) * ZOOM_STEP ** zoom;
    this.#count = Math.max(1, Math.floor(width / this.#pitch));
    const margin = this.#dragging ? 0 : this.#count / 8;
    if (at < this.#left + margin || at >= this.#left + this.#count - margin) {
      this.#left = at - Math.floor(this.#count * 0.6);
    }
    this.#left = between(first, this.#left, last - this.#count + 1);
  }

  /**
   * Gives the lanes' total height. If room is short, those with nothing in sight are hidden.
   * @param {Stretch} stretch
   */
  #stack({ events, spans }) {
    const room = this.#scroller.clientHeight;
    const crowded = room < this.#names.length * LANE_HEIGHT.roomy;
    const busy = new Set([...events, ...spans].map(({ lane }) => lane));
    let rows = 0;
    this.#rows = this.#names.map((name, lane) => {
      name.hidden = crowded && !busy.has(lane);
      return name.hidden ? rows : rows++ + 0.5;
    });
    this.#height = between(LANE_HEIGHT.least, Math.floor(room / rows), LANE_HEIGHT.most);
    this.#scroller.style.setProperty("--lane-height", `${this.#height}px`);
    return rows * this.#height;
  }

  /** @param {number} at Kept near the canvas, since a far point is drawn imprecisely. */
  #x(at) {
    return between(-this.#count, at - this.#left + 0.5, 2 * this.#count) * this.#pitch;
  }

  /** @param {number} lane */
  #y(lane) {
    return this.#rows[lane] * this.#height;
  }

  /**
   * @param {Stretch} stretch
   * @param {LogEvent} now
   * @param {string} object
   */
  #draw({ events, spans, arrows }, now, object) {
    const height = this.#stack({ events, spans, arrows });
    const x = this.#x(now.at);
    const steps = events.filter((event) => event.label !== undefined);
    // The current event, and those of its reconcile that came before.
    const pass = new Set([now.at]);
    for (const { at, began } of events)
      if (began && began === now.began && at < now.at) pass.add(at);
    this.#names.forEach((name, lane) => name.classList.toggle("current", lane === now.lane));
    const drawing = svg("svg", { width: "100%", height });
    refill(drawing, [
      ...steps.map(({ at }) => svg("path", { class: "rule", d: `M${this.#x(at)} 0V${height}` })),
      ...events
        .filter(({ at }) => at === this.#run.summary.firstDifference)
        .map(({ at }) =>
          svg(
            "rect",
            { class: "parting", x: this.#x(at - 0.5), width: this.#pitch, height },
            svg("title", {}, `The runs first differ at @${at}`),
          ),
        ),
      ...spans.map((span) => this.#span(span, now)),
      svg("path", { class: "cursor", d: `M${x} 0V${height}` }),
      ...arrows.map((arrow) => this.#arrow(arrow, now, pass)),
      svg("circle", { class: "halo", cx: x, cy: this.#y(now.lane), r: 9.5 }),
      ...events.map((event) => this.#event(event, now, object)),
    ]);
    refill(this.#canvas, [drawing]);
    refill(this.#axis, [this.#labels(steps, now)]);
    reveal(this.#scroller, this.#y(now.lane) - this.#height / 2, this.#height);
  }

  /**
   * The cursor's address, and each step's label that has room.
   * @param {LogEvent[]} steps
   * @param {LogEvent} now
   */
  #labels(steps, now) {
    const address = `@${now.at}`;
    const half = (address.length * LETTER_WIDTH) / 2 + 7;
    const width = this.#canvas.clientWidth;
    const x = between(half, this.#x(now.at), width - half);
    const labels = [];
    let taken = -Infinity;
    for (const { at, label = "" } of steps) {
      const start = this.#x(at) - 3;
      const end = start + label.length * LETTER_WIDTH + 6;
      if (start < taken || end > width || (end > x - half && start < x + half)) continue;
      labels.push(svg("text", { x: start, y: 14 }, label));
      taken = end;
    }
    return svg(
      "svg",
      { width: "100%", height: 20 },
      ...labels,
      svg("rect", { class: "flag", x: x - half, y: 2, width: 2 * half, height: 18, rx: 5 }),
      svg("text", { class: "address", x, y: 15 }, address),
    );
  }

  /**
   * @param {Span} span
   * @param {LogEvent} now
   */
  #span({ kind, from, to, lane, reconcile }, now) {
    const pad = reconcile === undefined ? 0 : this.#pitch * 0.42;
    const [top, height] = kind === "lag" ? [9, 3] : [-9, 18];
    const current = reconcile !== undefined && reconcile === now.reconcile;
    return svg(
      "rect",
      {
        class: `span ${kind}${current ? " current" : ""}${from > now.at ? " later" : ""}`,
        x: this.#x(from) - pad,
        y: this.#y(lane) + top,
        width: this.#x(to) - this.#x(from) + 2 * pad,
        height,
        rx: Math.min(5, height / 2),
      },
      svg("title", {}, `${actorName(SPAN_NAMES[kind], reconcile)}, from @${from} to @${to}`),
    );
  }

  /**
   * @param {Arrow} arrow
   * @param {LogEvent} now
   * @param {Set<number>} pass The events whose arrows stand out.
   */
  #arrow({ kind, from, to, fromLane, toLane }, now, pass) {
    // It lands upright, on the side that faces its source; within a lane, on top.
    const side = toLane < fromLane ? 1 : -1;
    const level = toLane === fromLane;
    const [x1, y1] = [this.#x(from), this.#y(fromLane) + (level ? -6 : -6 * side)];
    const [x2, y2] = [this.#x(to), this.#y(toLane) + 9 * side];
    const bend = level ? 11 : Math.max(12, Math.abs(y2 - y1) / 2);
    const leaving = level ? y1 - bend - 3 : y1 - bend * side;
    const current = from === now.at || pass.has(to);
    return svg(
      "g",
      {
        class: `arrow ${kind}${current ? " current" : to > now.at ? " later" : ""}`,
        "data-from": from,
        "data-to": to,
      },
      svg("path", { d: `M${x1} ${y1}C${x1} ${leaving} ${x2} ${y2 + bend * side} ${x2} ${y2}` }),
      svg("path", { class: "head", d: `M${x2} ${y2 - side}l-3 ${5 * side}h6Z` }),
    );
  }

  /**
   * @param {LogEvent} event
   * @param {LogEvent} now
   * @param {string} object
   */
  #event(event, now, object) {
    const mark = drawMark(event.mark, this.#x(event.at), this.#y(event.lane));
    mark.classList.toggle("later", event.at > now.at);
    mark.classList.toggle("chosen", event.object === object);
    mark.classList.toggle("now", event.at === now.at);
    if (this.#run.summary.findings.some(({ at }) => at === event.at)) {
      mark.prepend(svg("circle", { class: "found", r: 9.5 }));
    }
    mark.setAttribute("data-at", String(event.at));
    mark.append(
      svg("rect", { x: -this.#pitch / 2, y: -12, width: this.#pitch, height: 24 }),
      svg("title", {}, `@${event.at} ${event.text}`),
    );
    return mark;
  }
}
