// What the tests share: making logs, opening their pages, and reading those.

const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const { after, before } = require("node:test");
const { pathToFileURL } = require("node:url");
const { RECKON, launchBrowser, startUi } = require("./harness.cjs");

const CORE = "/api/v1/namespaces/default";
const scratch = fs.mkdtempSync(`${os.tmpdir()}/reckon-browser-`);

let browser;
before(async () => {
  browser = await launchBrowser();
});
after(async () => {
  await browser?.close();
  fs.rmSync(scratch, { recursive: true });
});

const reckon = (...args) =>
  execFileSync(RECKON, args, { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
const eventsOf = (log, ...filters) =>
  reckon("log", log, "-o", "json", ...filters)
    .split("\n")
    .slice(0, -1)
    .map(JSON.parse);
const writesTo = (events, resource) =>
  events.filter((each) => each.type === "write" && each.key.resource === resource);

// Saves the first finding of an example's search.
function find(program, scenario, controllers, log) {
  const flags = ["--controllers", controllers, "--stop-at-first", "--log", log];
  assert.equal(
    spawnSync(`bazel-bin/examples/${program}`, ["explore", scenario, ...flags]).status,
    1,
  );
}
const findInGallery = (pair, log) =>
  find("gallery/gallery", `examples/gallery/scenarios/${pair}.yaml`, `${pair}/buggy`, log);

// Each gives the address of a log's page, for the length of a test.
const WAYS = {
  async ui(t, log, ...flags) {
    const { url, stop } = await startUi(log, ...flags);
    t.after(async () => assert.equal(await stop(), 0));
    return url;
  },
  async report(t, log, ...flags) {
    const file = `${scratch}/report.html`;
    reckon("report", log, file, ...flags);
    return pathToFileURL(file).href;
  },
};

// The test fails if the page throws, breaks its policy, or asks for anything but its documents.
async function open(t, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 120_000));
  const complaints = [];
  const own = url.startsWith("file:") ? url.split("#")[0] : new URL(url).origin;
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(own) || complaints.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(url);
  await page.waitForSelector('body[aria-busy="false"]');
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const arrivesAt = (page, event, run = 0) =>
  page.waitForSelector(
    `body[aria-busy="false"] #run-${run}.leading [aria-valuenow="${event.sequence ?? event}"]`,
  );
async function press(page, key, event, run) {
  await page.keyboard.press(key);
  await arrivesAt(page, event, run);
}
// "  Pod a InProgress" for each row, indented by its depth.
const tree = (page, run = 0) =>
  page.$$eval(`#run-${run} .node`, (rows) =>
    rows.map((row) => {
      const [kind, name] = [".kind", ".name"].map((part) => row.querySelector(part).textContent);
      return `${"  ".repeat(row.ariaLevel - 1)}${kind} ${name} ${row.dataset.status}`;
    }),
  );
const colourOf = (page, selector) =>
  page.$eval(selector, (element) => getComputedStyle(element).backgroundColor);

async function goTo(page, event) {
  await page.fill("#goto", `@${event.sequence ?? event}`);
  await press(page, "Enter", event);
}
const momentOf = async (page, run) =>
  Number(await page.getAttribute(`#run-${run} .scrubber`, "aria-valuenow"));

// The events in the list, read by scrolling through all of it.
function listed(page) {
  return page.$eval("#events", async (list) => {
    const until = async (holds) => {
      while (!holds()) await new Promise((resolve) => setTimeout(resolve, 2));
    };
    await until(() => document.body.ariaBusy === "false" && list.ariaBusy === "false");
    const [extent, rows] = [list.querySelector(".extent"), list.querySelector(".rows")];
    const seen = new Set();
    for (
      let top = 0;
      top < extent.offsetHeight;
      top = rows.offsetTop - extent.offsetTop + rows.offsetHeight
    ) {
      list.scrollTop = top;
      await until(() => {
        const start = rows.offsetTop - extent.offsetTop;
        return start <= top && start + rows.offsetHeight > top;
      });
      for (const row of rows.children) seen.add(Number(row.dataset.at));
    }
    return [...seen];
  });
}

// Types a query, and gives the events that it finds.
async function search(page, query) {
  await page.fill("#search", query);
  await page.waitForFunction(
    (typed) => (new URLSearchParams(location.hash.slice(1)).get("search") ?? "") === typed,
    query,
  );
  return listed(page);
}

// Whether an element's middle is on the screen, and neither scrolled away nor covered.
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

module.exports = {
  ...{ CORE, WAYS, eventsOf, find, findInGallery, reckon, scratch, writesTo },
  ...{ arrivesAt, colourOf, goTo, isInSight, listed, momentOf, open, press, search, texts, tree },
};
