// The object's panel: which object it shows, why that is stuck, and its diff and blame.

const assert = require("node:assert/strict");
const { before, describe, test } = require("node:test");
const { record } = require("./harness.cjs");
const { CORE, WAYS, eventsOf, reckon, scratch } = require("./pages.cjs");
const { arrivesAt, goTo, isInSight, open, press, texts } = require("./pages.cjs");

const LOG = `${scratch}/objects.log`;
const FILE = Array.from({ length: 120 }, (_, n) => (n % 4 === 3 ? "}" : `line ${n}`));
FILE[1] = "launch 🚀 ";
FILE[2] = "\tindented <b>";
const edited = (changes) => `${Object.assign([...FILE], changes).join("\n")}\n`;
const COMPLAINT = `${"the volume is still attached to another node, ".repeat(4)}so it waits`;

async function recordLog(send) {
  const maps = `${CORE}/configmaps`;
  await send("author", "POST", maps, {
    metadata: { name: "file" },
    data: { "app.conf": edited({}), motto: "ship it 🚀" },
  });
  await send("editor", "PATCH", `${maps}/file`, { data: { "app.conf": edited({ 20: "one" }) } });
  await send("reviser", "PATCH", `${maps}/file`, {
    data: { "app.conf": edited({ 4: "top", 20: "one", 116: "bottom" }) },
  });
  await send("editor", "POST", maps, { metadata: { name: "bad" }, data: { "no spaces": "" } });
  await send("editor", "GET", `${maps}?labelSelector=%3D%3D`);

  await send("kubectl", "POST", `${CORE}/pods`, {
    metadata: { name: "slow" },
    spec: { containers: [{ name: "c", image: "i" }] },
  });
  await send("kubelet", "PATCH", `${CORE}/pods/slow/status`, {
    status: { conditions: [{ type: "Stalled", status: "True", message: COMPLAINT }] },
  });

  const held = "/api/v1/namespaces/shop/configmaps";
  await send("kubectl", "POST", "/api/v1/namespaces", { metadata: { name: "shop" } });
  await send("kubectl", "POST", held, { metadata: { name: "held" } });
  await send("<i>keeper", "PATCH", `${held}/held`, { metadata: { finalizers: ["a.io/keep"] } });
  await send("kubectl", "DELETE", "/api/v1/namespaces/shop");
  while (!(await send("kubectl", "GET", `${held}/held`)).metadata.deletionTimestamp);
}

before(() => record(LOG, [], recordLog));

// "text @N" for each reason, as `reckon why` gives them and as the page does.
function reasonsAt(at, ...object) {
  const flat = (reasons = []) =>
    reasons.flatMap(({ message, event, causes }) => [
      event ? `${message} @${event}` : message,
      ...flat(causes),
    ]);
  return flat(JSON.parse(reckon("why", LOG, ...object, "--at", `@${at}`, "-o", "json")).reasons);
}
async function reasonsShown(page) {
  await page.waitForSelector('#why[open][aria-busy="false"]');
  return page.$$eval("#why li", (items) =>
    items.map((item) =>
      [...item.childNodes]
        .filter((node) => node.nodeName !== "UL")
        .reduce((text, node) => text + node.textContent, "")
        .trim(),
    ),
  );
}

for (const [way, serve] of Object.entries(WAYS)) {
  describe(`reckon ${way}`, () => {
    test("says why an object is stuck, as reckon why does at each moment", async (t) => {
      const page = await open(t, `${await serve(t, LOG)}#object=namespaces/shop`);
      const last = eventsOf(LOG).at(-1).sequence;
      const deleted = eventsOf(LOG, "ns/shop").find(({ ask }) => ask?.verb === "DELETE").sequence;
      assert.match(reasonsAt(last, "ns/shop").join(), /a.io\/keep holds it; <i>keeper added it/);
      assert.notDeepEqual(reasonsAt(deleted, "ns/shop"), reasonsAt(last, "ns/shop"));
      for (const at of [last, deleted, deleted + 1, last]) {
        await goTo(page, at);
        assert.deepEqual(await reasonsShown(page), reasonsAt(at, "ns/shop"));
      }
      assert.equal(await page.textContent("#why summary"), "Why it is Terminating");
      const [added] = eventsOf(LOG, "--actor", "<i>keeper");
      await page.click(`#why [data-cited="${added.sequence}"]`);
      await arrivesAt(page, added);
      assert.equal(await page.textContent("#object h2"), "ConfigMap shop/held");
      await page.click("#why summary");
      assert.deepEqual(await reasonsShown(page), reasonsAt(added.sequence, "cm/held"));

      await goTo(page, eventsOf(LOG, "pod/slow").at(-1));
      const reason = page.locator(".readiness .reason");
      assert.ok((await reason.textContent()).includes(COMPLAINT));
      assert.ok(await reason.evaluate((text) => text.scrollWidth <= text.clientWidth));
    });

    test("shows a refusal beside its own object", async (t) => {
      const [made] = eventsOf(LOG, "cm/file");
      const [invalid, list] = eventsOf(LOG, "--refusals");
      const pinned = `#at=${made.sequence}&object=configmaps/default/file`;
      const page = await open(t, (await serve(t, LOG)) + pinned);
      await press(page, "n", invalid);
      assert.equal(await page.textContent("#object h2"), "configmaps/default/bad");
      assert.deepEqual(await reasonsShown(page), reasonsAt(invalid.sequence, "cm/bad"));
      await press(page, "n", list);
      assert.equal(await page.textContent("#object h2"), "Object");

      await page.click('.node[data-object="configmaps/default/file"]');
      await press(page, "ArrowLeft", invalid);
      await page.getByRole("button", { name: "Another object is pinned" }).click();
      await page.waitForSelector('#object h2:text-is("configmaps/default/bad")');
    });

    test("diffs and blames a file line by line, emoji and all", async (t) => {
      const [made, first, second] = eventsOf(LOG, "cm/file").map(({ sequence }) => sequence);
      const page = await open(t, `${await serve(t, LOG)}#at=${first}`);
      assert.deepEqual(await texts(page, ".line.removed"), ["    line 20"]);
      assert.deepEqual(await texts(page, ".line.added"), ["    one"]);
      const lines = await texts(page, ".line");
      assert.deepEqual(lines.slice(2, 7), [
        "  app.conf: |",
        ...FILE.slice(0, 4).map((line) => `    ${line}`),
      ]);
      assert.ok(lines.includes('  motto: "ship it 🚀"'));

      await press(page, "]", second);
      const line = (text) => page.locator(".line", { hasText: new RegExp(`^ +${text}$`) });
      assert.deepEqual(await texts(page, ".line.added"), ["    top", "    bottom"]);
      for (const [text, by] of Object.entries({ "line 5": made, one: first, top: second })) {
        assert.equal(await line(text).getAttribute("data-by"), String(by));
      }
      assert.ok(await isInSight(line("top")));
      assert.equal(await isInSight(line("bottom")), false);

      // The middle of a long stretch by one author still names it.
      await page.click("[data-next-change]");
      assert.ok(await isInSight(line("bottom")));
      assert.equal(await isInSight(line("line 21")), false);
      const author = page.locator(".block", { has: line("line 21") }).locator(".author");
      assert.equal(await author.textContent(), `@${made}author`);
      assert.ok(await isInSight(author));
    });
  });
}
