// Starts the page.

import { bindActions } from "./actions.js";
import { App, showError } from "./app.js";
import { drawFirstDifference } from "./comparison.js";
import { find, refill } from "./dom.js";
import { drawHeader } from "./header.js";
import { markLegend } from "./marks.js";
import { Run } from "./run.js";
import { openSource } from "./source.js";

/** @import { Summary } from "./types.js" */

async function start() {
  const source = await openSource();
  const summary = /** @type {Summary} */ (await source.get("summary"));
  const app = new App(summary.runs.map((run, number) => new Run(source, number, run)));
  drawHeader(app, summary);
  await drawFirstDifference(app);
  refill(find("#all-marks"), markLegend());
  refill(
    find("#main-marks"),
    markLegend(["create", "change", "remove", "refusal", "stale", "fault", "crash"]),
  );
  bindActions(app);
  app.go({});
}

start().catch(showError);
