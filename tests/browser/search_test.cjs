// The event list and its search, held to the answers of `reckon log`.

const assert = require("node:assert/strict");
const { before, describe, test } = require("node:test");
const { record } = require("./harness.cjs");
const { CORE, WAYS, eventsOf, scratch } = require("./pages.cjs");
const { arrivesAt, goTo, listed, open, press, search, texts } = require("./pages.cjs");

const LOG = `${scratch}/search.log`;
const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";
let events;

async function recordLog(send) {
  const labels = { "app.example.com/name": "web" };
  const template = (image) => ({
    metadata: { labels },
    spec: {
      containers: [
        { name: "proxy", image: "proxy:1" },
        { name: "web", image, args: ["-v"] },
      ],
    },
  });
  await send("kubectl", "POST", "/api/v1/namespaces", { metadata: { name: "shop" } });
  await send("kubectl", "POST", "/api/v1/namespaces/shop/configmaps", {
    metadata: { name: "early" },
    data: { greeting: "Grüße aus Köln", odd: "a+b (c)" },
  });
  await send("janitor", "DELETE", "/api/v1/namespaces/shop/configmaps/early");
  await send("kubectl", "POST", DEPLOYMENTS, {
    metadata: { name: "web" },
    spec: { selector: { matchLabels: labels }, template: template("web:1") },
  });
  await send("kubectl", "POST", `${CORE}/configmaps`, { metadata: { name: "web" } });
  // More than a page of the report, and than the list makes at once.
  for (let n = 0; n < 600; n++) await send("poller", "GET", `${CORE}/configmaps/web`);
  for (const patch of [
    { spec: { replicas: 3 } },
    { spec: { template: template("web:2") } },
    { spec: { typo: { inner: 1 } } },
    { metadata: { resourceVersion: "1" } },
  ]) {
    await send("Operator", "PATCH", `${DEPLOYMENTS}/web`, patch);
  }
  await send("Operator", "GET", DEPLOYMENTS);
}

before(async () => {
  await record(LOG, [], recordLog);
  events = eventsOf(LOG);
  // The page leaves out those that made the cluster.
  events = events.slice(events.findIndex(({ actor }) => actor !== events[0].actor));
});

const numbers = (some) => some.map(({ sequence }) => sequence);

for (const [way, serve] of Object.entries(WAYS)) {
  describe(`reckon ${way}`, () => {
    test("lists every event", async (t) => {
      const page = await open(t, await serve(t, LOG), { viewport: { width: 1200, height: 3000 } });
      assert.deepEqual(await listed(page), numbers(events));
      assert.equal(await page.textContent("#found"), `${events.length} in all`);
    });

    test("has the filters of reckon log", async (t) => {
      const page = await open(t, await serve(t, LOG));
      const scaled = events.find(({ actor }) => actor === "Operator");
      for (const query of [
        "deploy/web",
        "deployments.v1.apps/web --refusals",
        "cm/early",
        "--kind all",
        "--kind ns -n shop",
        "--kind cm,deploy --writes --refusals",
        "--namespace=shop",
        "--actor operator --actor janitor",
        `--writes --from ${scaled.resourceVersion}`,
        "--from @510 --to @515",
        "--field spec.replicas --field data",
        "--field spec.template.spec.containers[web].image",
        "--field spec.template.spec.containers[name=proxy].image",
        "--field {.spec.template.spec.containers[1].args[*]}",
        "--field spec.template.spec.containers.im*",
        '--field spec.selector.matchLabels["app.example.com/name"]',
        "--field spec.selector.matchLabels.app.example.com/name",
        "--field spec.typo.inner",
      ]) {
        const flags = query.replace("--kind ", "").split(" ");
        const wanted = numbers(eventsOf(LOG, ...flags)).filter((at) => at >= events[0].sequence);
        assert.notDeepEqual(wanted, [], query);
        assert.deepEqual(await search(page, query), wanted, query);
      }
    });

    test("finds text anywhere, in a deleted object too, and steps through it", async (t) => {
      const page = await open(t, await serve(t, LOG));
      const [made, deleted] = eventsOf(LOG, "cm/early");
      for (const query of ["KÖLN", '"grüße aus"', "a+b (c)", "shop/early created"]) {
        assert.deepEqual(await search(page, query), [made.sequence], query);
      }
      assert.deepEqual(await search(page, '"aus grüße"'), []);
      assert.equal(await page.textContent("#no-events"), "No event matches.");

      assert.deepEqual(await search(page, "early"), numbers([made, deleted]));
      assert.deepEqual(await texts(page, "#events mark"), ["early", "early"]);
      await press(page, "Enter", made);
      assert.match(await page.textContent(".yaml"), /Grüße aus Köln/);
      await page.keyboard.press("Escape");
      await press(page, ".", deleted);
      assert.deepEqual(await listed(await open(t, page.url())), numbers([made, deleted]));
      await page.selectOption("#filters", "--actor janitor");
      await page.waitForSelector('#found:text-is("1 found")');
      assert.equal(await page.inputValue("#search"), "early --actor janitor");

      for (const [query, complaint] of [
        ["--actor nobody", /no actor "nobody"/],
        ["--kind constructor", /no kind "constructor"/],
        ["--wrtes", /The filters are/],
        ["--from @99999", /goes from @/],
        ["--field", /value after --field/],
      ]) {
        assert.deepEqual(await search(page, query), []);
        assert.match(await page.textContent("#no-events"), complaint);
      }
    });

    test("goes to a resourceVersion however it is written, and to earlier problems", async (t) => {
      const page = await open(t, await serve(t, LOG));
      const write = events.find(({ actor }) => actor === "janitor");
      for (const form of ["rv N", "RV=N", "rvN", 'resourceVersion: "N"', " N "]) {
        await goTo(page, events.at(-1));
        await page.fill("#goto", form.replace("N", write.resourceVersion));
        await press(page, "Enter", write);
      }
      await goTo(page, events.at(-1));
      await page.getByRole("button", { name: "Previous problem" }).click();
      await arrivesAt(page, eventsOf(LOG, "--refusals").at(-1));
    });
  });
}
