// Findings beside their fault-free runs: the demo's, and those with crashes and failed requests.

const assert = require("node:assert/strict");
const { before, describe, test } = require("node:test");
const { WAYS, eventsOf, find, findInGallery, scratch, writesTo } = require("./pages.cjs");
const { arrivesAt, goTo, momentOf, open, press, search, texts } = require("./pages.cjs");

const [DEMO, CRASH, FAILED] = ["demo", "crash", "failed"].map((name) => `${scratch}/${name}.log`);
let failing, faultFree;

before(() => {
  find("database/database", "examples/database/scenario.yaml", "racy", DEMO);
  findInGallery("stand_in_progress", CRASH);
  findInGallery("unrecorded_id", FAILED);
  [failing, faultFree] = [DEMO, `${DEMO}/fault-free`].map((log) => eventsOf(log));
});

const jobsMade = () => writesTo(failing, "jobs.batch").filter(({ ask }) => ask?.verb === "CREATE");
const row = (run, { key }) => `#run-${run} .node[data-object$="/${key.name}"]`;
const idle = (page) => page.waitForSelector('body[aria-busy="false"]');

for (const [way, serve] of Object.entries(WAYS)) {
  describe(`reckon ${way}`, () => {
    test("marks the first difference, and flags the objects that differ", async (t) => {
      const page = await open(t, await serve(t, DEMO));
      const lag = failing.find(({ type }) => type === "choice");
      const [own, other] = await texts(page, "#difference .link");
      assert.match(own, new RegExp(`^Failing run@${lag.sequence}simulator chose lag`));
      assert.match(other, new RegExp(`^Fault-free run@${lag.sequence}operator heard that Job`));
      const [first, extra] = jobsMade();
      assert.deepEqual(await texts(page, ".node .unlike"), ["only here"]);
      assert.equal(await page.textContent(`${row(0, extra)} .unlike`), "only here");
      assert.match(await page.textContent('[aria-label="In the other run"]'), /no such event/);

      await press(page, "d", lag);
      assert.equal(await momentOf(page, 1), lag.sequence);
      assert.equal(await page.locator(".canvas .parting").count(), 2);
      assert.equal(await page.locator(".scrubber .parting").count(), 2);
      assert.deepEqual(await texts(page, ".node .unlike"), []);

      // The held watch event comes much later, when the Job has moved on.
      await page.click("#difference button >> nth=1");
      await arrivesAt(page, lag, 1);
      assert.equal(await page.textContent(`${row(1, first)} .unlike`), "differs");
    });

    test("pairs each write with its twin, however the runs interleave", async (t) => {
      const page = await open(t, await serve(t, DEMO));
      const [first, extra] = jobsMade();
      const about = (events, holds) =>
        events.filter(({ type, key }) => type === "write" && holds(key));
      for (const holds of [
        ({ name }) => name === first.key.name,
        ({ name }) => name.startsWith(`${first.key.name}-`),
      ]) {
        const [own, twins] = [about(failing, holds), about(faultFree, holds)];
        assert.ok(own.length > 3);
        for (const [n, write] of own.entries()) {
          await goTo(page, write);
          assert.equal(await momentOf(page, 1), twins[n].sequence, `@${write.sequence}`);
        }
      }
      // So is the stale list that led to the extra Job.
      const list = (events) =>
        events.find(({ reconcile, ask }) => reconcile === extra.reconcile && ask?.verb === "LIST");
      await goTo(page, list(failing));
      assert.equal(await momentOf(page, 1), list(faultFree).sequence);
      assert.match(await page.textContent('[aria-label="In the other run"]'), /1 found/);
    });

    test("keeps the moment while the other run is looked at", async (t) => {
      const page = await open(t, await serve(t, DEMO));
      const [first, extra] = jobsMade();
      const moments = async () => [await momentOf(page, 0), await momentOf(page, 1)];
      const opening = await moments();
      await page.focus("#run-0 .tree");
      for (let n = 0; n < 3; n++) await page.keyboard.press("Tab");
      assert.ok(await page.$("#run-1 .tree:focus"));
      await page.click(row(1, first));
      await page.waitForSelector(`#object h2:text("${first.key.name}")`);
      await idle(page);
      assert.deepEqual(await moments(), opening);
      assert.equal(await page.textContent(".compared"), `Fault-free run @${opening[1]}`);

      await page.click(row(0, extra));
      await page.keyboard.press("v");
      await page.waitForSelector('.compared .unlike:text-is("missing here")');
      assert.deepEqual(await moments(), opening);
      await page.focus("#run-1 .scrubber");
      await press(page, "ArrowRight", opening[1] + 1, 1);
    });

    test("follows what was not seen to its object, and goes Back after any click", async (t) => {
      const [first, extra] = jobsMade();
      const pinned = `#at=${extra.sequence}&object=jobs.batch/default/${extra.key.name}`;
      const page = await open(t, (await serve(t, DEMO)) + pinned);
      const view = async () => `${await momentOf(page, 0)} ${await page.textContent("#object h2")}`;
      const leaves = async (earlier) => {
        for (const end = Date.now() + 60_000; (await view()) === earlier;) {
          assert.ok(Date.now() < end, `the page stays at ${earlier}`);
          await page.waitForTimeout(5);
        }
      };
      const views = [];
      for (const target of [
        '[aria-label="Had not seen"] button',
        `#event-${first.sequence + 1}`,
        '#run-0 .node[data-object="services/default/orders"]',
        `#run-0 .mark[data-at="${first.sequence - 2}"]`,
        '[aria-label="Next event"]',
        "#run-0 .scrubber",
      ]) {
        views.push(await view());
        await page.click(target);
        await leaves(views.at(-1));
        await idle(page);
      }
      assert.equal(views[1], `${first.sequence} Job default/${first.key.name}`);
      // A run of one key is one step.
      views.push(await view());
      const at = await momentOf(page, 0);
      for (const n of [1, 2, 3]) await press(page, "ArrowRight", at + n);
      for (const earlier of views.toReversed()) {
        const later = await view();
        await page.goBack();
        await leaves(later);
        assert.equal(await view(), earlier);
      }
    });

    test("shows a finding that needs a crash", async (t) => {
      const page = await open(t, await serve(t, CRASH));
      const events = eventsOf(CRASH);
      const crash = events.find(({ fault }) => fault?.kind === "crash");
      const restart = events.find(
        ({ type, sequence }) => type === "lifecycle" && sequence > crash.sequence,
      );
      assert.match(await page.textContent("#run-0 .note"), /crash/);
      assert.match(await page.textContent("#difference .link"), /FAULT crash/);
      await press(
        page,
        "Home",
        events.find(({ type }) => type === "runStart"),
      );
      await press(page, "n", crash);
      assert.equal(
        await page.locator(`#run-0 .mark.crash[data-at="${crash.sequence}"]`).count(),
        1,
      );
      assert.equal(
        await page.textContent("#run-0 .span.down"),
        `the process is down, from @${crash.sequence} to @${restart.sequence}`,
      );
      assert.equal(await page.locator("#run-1 :is(.span.down, .mark.crash)").count(), 0);
      assert.equal(await page.textContent(`#event-${crash.sequence} .unlike`), "only here");
      await press(page, "End", events.at(-1));
      assert.ok((await texts(page, ".node .unlike")).includes("differs"));
    });

    test("shows a finding that needs a failed request", async (t) => {
      const page = await open(t, await serve(t, FAILED));
      const events = eventsOf(FAILED);
      const fault = events.find(({ fault }) => fault?.kind === "server-error");
      const failure = events.find(({ reconcileEnd }) => reconcileEnd?.error);
      await press(page, "d", fault);
      assert.match(await page.textContent(".headline"), /FAULT server-error on its request to/);
      assert.match(await page.textContent("#object h2"), new RegExp(`/${fault.key.name}$`));
      // Beside it is the same request, which succeeded.
      const like = eventsOf(`${FAILED}/fault-free`)[(await momentOf(page, 1)) - 1];
      assert.deepEqual([like.type, like.key, like.ask.verb], ["write", fault.key, fault.ask.verb]);
      await press(page, "n", failure);
      assert.equal(await page.locator("#run-0 .span.failed.current").count(), 1);
      assert.deepEqual(await search(page, "--refusals"), [fault.sequence]);
    });
  });
}
