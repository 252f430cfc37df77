// The page as a user meets it: a gallery finding, and a log that `reckon serve` recorded.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { before, describe, test } = require("node:test");
const { gunzipSync } = require("node:zlib");
const { RECKON, record } = require("./harness.cjs");
const { CORE, WAYS, eventsOf, findInGallery, reckon, scratch, writesTo } = require("./pages.cjs");
const { arrivesAt, colourOf, open, press, search, texts, tree } = require("./pages.cjs");

const FINDING = `${scratch}/finding.log`;
const SERVED = `${scratch}/served.log`;
const MARKUP = `</script><img src=x onerror="document.title='ran'"><!--script-->`;
const PASSWORD = "correct-horse";

// Each log's events as `reckon log` gives them, so that no test depends on a sequence number.
let found, served;

async function recordServed(send) {
  const deployments = "/apis/apps/v1/namespaces/default/deployments";
  const labels = { app: "web" };
  await send("operator", "GET", `${CORE}/configmaps?watch=1`);
  await send("kubectl", "POST", deployments, {
    metadata: { name: "web" },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1" }] } },
    },
  });
  await send("kubectl", "POST", `${CORE}/secrets`, {
    metadata: { name: "login" },
    stringData: { password: "first-try" },
  });
  await send("kubectl", "PATCH", `${CORE}/secrets/login`, { stringData: { password: PASSWORD } });
  await send("<b>tool", "POST", `${CORE}/configmaps`, {
    metadata: { name: "page" },
    data: { html: MARKUP, mode: "draft" },
  });
  await send("operator", "PATCH", `${CORE}/configmaps/page`, { data: { mode: "live" } });
  // Enough for several of the page's loads.
  for (let n = 0; n < 1100; n++) await send("operator", "GET", `${CORE}/configmaps/page`);
  await send("operator", "PATCH", `${CORE}/configmaps/page`, {
    metadata: { resourceVersion: "1" },
    data: { html: MARKUP },
  });
  while (!(await send("kubectl", "GET", `${deployments}/web`)).status?.availableReplicas) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  await send("kubectl", "DELETE", `${CORE}/configmaps/page`);
}

before(async () => {
  findInGallery("unseen_create", FINDING);
  await record(SERVED, ["--workloads"], recordServed);
  [found, served] = [eventsOf(FINDING), eventsOf(SERVED)];
});

for (const [way, serve] of Object.entries(WAYS)) {
  describe(`reckon ${way}`, () => {
    test("opens a finding at its event, beside the fault-free run", async (t) => {
      const page = await open(t, await serve(t, FINDING));
      const [first, second] = writesTo(found, "pods");
      const [, status] = writesTo(found, "parents.example.com");
      await arrivesAt(page, second);
      assert.match(await page.textContent(".finding-row"), /END\/pods\/extra.*one too many/);
      assert.deepEqual(await texts(page, ".run h2"), ["Failing run", "Fault-free run"]);
      assert.deepEqual(await texts(page, "#run-0 .lane-names li"), [
        "user",
        "operator",
        "parent",
        "simulator",
      ]);
      const pods = [first, second].map(({ key }) => `  Pod ${key.name} InProgress`);
      assert.deepEqual((await tree(page)).slice(0, 3), ["Parent a Current", ...pods.toSorted()]);
      assert.deepEqual(
        (await tree(page, 1)).filter((row) => row.includes("Pod")),
        [pods[0]],
      );
      assert.notEqual(
        await colourOf(page, '[data-status="Current"] .dot'),
        await colourOf(page, '[data-status="InProgress"] .dot'),
      );
      assert.equal(await page.textContent("#object h2"), `Pod default/${second.key.name}`);

      // The cause is on the page: a reconcile that the status woke had not seen the first Pod.
      const arrows = await page.$$eval("#run-0 .arrow.current", (all) =>
        all.map((arrow) => `${arrow.classList[1]} ${arrow.dataset.from}`),
      );
      assert.deepEqual(arrows, [
        `woke ${status.sequence}`,
        `missed ${first.sequence}`,
        `woke ${second.sequence}`,
      ]);
      assert.match(
        await page.textContent("#run-0 .span.lag"),
        new RegExp(`from @${first.sequence} `),
      );
      await page.click('[aria-label="Had not seen"] button');
      await arrivesAt(page, first);
      assert.equal(
        await page.textContent(".headline"),
        `parent #1 created Pod default/${first.key.name}`,
      );
      assert.equal(await page.textContent("#object h2"), `Pod default/${first.key.name}`);
      await page.goBack();
      await arrivesAt(page, second);
    });

    test("moves by scrubber, lanes and keys, and its address names the view", async (t) => {
      const page = await open(t, await serve(t, FINDING));
      const [first, second] = writesTo(found, "pods");
      const [parent, status] = writesTo(found, "parents.example.com");
      const start = found.find((event) => event.type === "runStart");
      const box = await page.locator("#run-0 .scrubber").boundingBox();
      await page.mouse.move(box.x + box.width - 1, box.y + 5);
      await page.mouse.down();
      await arrivesAt(page, found.at(-1));
      await page.mouse.move(box.x - 5, box.y + 5, { steps: 5 });
      await page.mouse.up();
      await arrivesAt(page, start);
      assert.deepEqual(await tree(page), ["CRD parents.example.com Current"]);

      await press(page, "ArrowRight", start.sequence + 1);
      await press(page, "Shift+ArrowRight", parent);
      assert.equal((await tree(page))[0], "Parent a Current");
      await page.click(`#run-0 .mark[data-at="${first.sequence}"]`);
      await arrivesAt(page, first);
      await press(page, "f", second);
      await press(page, "c", status);
      await page.click('#run-0 .node[data-object="parents.example.com/default/a"]');
      await page.waitForSelector(".line.added");
      assert.deepEqual(await texts(page, ".line.added code"), ["status:", "  started: true"]);
      assert.deepEqual(await texts(page, ".yaml .author"), [
        `@${parent.sequence}user`,
        `@${status.sequence}parent #1`,
      ]);

      // The other run takes over at its like of that write.
      const [, like] = writesTo(eventsOf(`${FINDING}/fault-free`), "parents.example.com");
      await press(page, "r", like, 1);
      const hash = `#at=${like.sequence}&run=beside&object=parents.example.com/default/a`;
      await page.waitForURL((url) => url.hash === hash);
      const shared = await open(t, page.url());
      await arrivesAt(shared, like, 1);
      assert.match(await shared.textContent(".headline"), /patched the status of Parent/);
      await press(shared, "b", status);
      assert.equal(await shared.isVisible("#run-1"), false);
    });

    test("shows a served log, with text as text and Secrets hidden", async (t) => {
      const url = await serve(t, SERVED);
      const page = await open(t, url);
      const [made, edited, deleted] = writesTo(served, "configmaps").filter(
        ({ key }) => key.name === "page",
      );
      await arrivesAt(page, served.at(-1));
      assert.match(
        (await tree(page)).join("\n"),
        /^Deployment web Current\n {2}ReplicaSet \S+ Current\n {4}Pod \S+ Current$/m,
      );
      assert.ok((await texts(page, ".lane-names li")).includes("<b>tool"));

      await press(page, "g", served.at(-1));
      await page.keyboard.type(String(deleted.resourceVersion));
      await press(page, "Enter", deleted);
      assert.ok((await tree(page)).includes("ConfigMap page Gone"));
      await press(
        page,
        "p",
        served.findLast((event) => event.refusal?.code === 409),
      );
      assert.match(await page.textContent('[aria-label="Request"] pre'), /<img src=x/);
      await press(page, "[", edited);
      assert.deepEqual(await texts(page, ".line.removed code"), ["  mode: draft"]);
      assert.deepEqual(await texts(page, ".line.added code"), ["  mode: live"]);
      assert.equal(
        await page.locator(".line", { hasText: "</script><img" }).getAttribute("data-by"),
        String(made.sequence),
      );
      assert.match(
        await page.textContent('[aria-label="Came from"] button'),
        /probably <b>tool created ConfigMap/,
      );
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.title(), "served.log · reckon");

      const secret = `#at=${writesTo(served, "secrets").at(-1).sequence}`;
      const hidden = await open(t, url + secret);
      assert.deepEqual(await texts(hidden, ".line.added code"), ["  password: (hidden)"]);
      assert.match(await hidden.textContent("pre"), /password: \(hidden\)/);
      for (const guess of [PASSWORD, btoa(PASSWORD), "correct", "first-try", "hidden#"]) {
        assert.deepEqual(await search(hidden, guess), [], guess);
      }
      assert.equal((await search(hidden, "secret/login password")).length, 2);
      assert.ok((await search(hidden, "</script><img")).includes(made.sequence));
      assert.equal(await hidden.locator("img").count(), 0);
      const shown = await open(t, (await serve(t, SERVED, "--show-secrets")) + secret);
      assert.deepEqual(await texts(shown, ".line.added code"), [`  password: ${btoa(PASSWORD)}`]);
      assert.ok(await shown.isVisible("#secrets"));
      assert.deepEqual(await search(shown, btoa(PASSWORD)), [
        writesTo(served, "secrets").at(-1).sequence,
      ]);
    });
  });
}

test("the page is light or dark, fits a phone, and works by keyboard alone", async (t) => {
  const url = await WAYS.report(t, FINDING);
  const page = await open(t, `${url}#at=x&zoom=99&run=y`, {
    colorScheme: "dark",
    viewport: { width: 390, height: 800 },
  });
  const red = async () => Number(/\d+/.exec(await colourOf(page, "body")));
  assert.ok((await red()) < 50);
  await page.keyboard.press("t");
  assert.ok((await red()) > 200);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

  await page.keyboard.press("/");
  await page.keyboard.type("parent a");
  await page.keyboard.press("Enter");
  await page.waitForSelector('#object h2:text-is("Parent default/a")');
  await page.keyboard.press("ArrowDown");
  await page.waitForSelector('#object h2:text("CustomResourceDefinition")');
  await page.keyboard.press("?");
  await page.waitForSelector("#help[open]");
  await page.keyboard.press("Escape");
  await page.keyboard.press("g");
  await page.keyboard.type("@9999");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#goto:invalid");
  assert.match(
    await page.$eval("#goto", (input) => input.validationMessage),
    new RegExp(`to @${found.at(-1).sequence} `),
  );
});

test("ui refuses a request without its token, or for another host", async (t) => {
  const url = new URL(await WAYS.ui(t, FINDING));
  const status = async (path, host) => {
    const [response] = await once(
      http.get(url.origin + path, { headers: { host }, agent: false }),
      "response",
    );
    return response.resume().statusCode;
  };
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal(await status(`/document${url.search}&name=summary`, url.host), 200);
  assert.equal(await status("/document?name=summary", url.host), 403);
  assert.equal(await status(`/${url.search}`, `example.test:${url.port}`), 403);
});

test("a report holds a Secret's value only if asked to", async (t) => {
  const contents = async (...flags) => {
    const html = fs.readFileSync(new URL(await WAYS.report(t, SERVED, ...flags)), "utf8");
    return html + gunzipSync(Buffer.from(/id="documents"[^>]*>([^<]+)/.exec(html)[1], "base64"));
  };
  const values = new RegExp(`${PASSWORD}|${btoa(PASSWORD)}|first-try|${btoa("first-try")}`);
  assert.doesNotMatch(await contents(), values);
  assert.match(await contents("--show-secrets"), values);
});

test("a report can hold a part, another log beside it, or an exported log", async (t) => {
  const part = await open(t, await WAYS.report(t, SERVED, "--from", "@600", "--to", "@700"));
  await arrivesAt(part, 700);
  await press(part, "Home", 600);
  assert.match(await part.textContent(".yaml"), /mode: live/);

  const early = await WAYS.report(t, SERVED, "--to", `@${writesTo(served, "secrets")[0].sequence}`);
  const later = await open(t, `${early}#object=configmaps/default/page`);
  assert.match(await later.textContent(".yaml"), /not exist between @\d+ and @\d+, the part/);
  assert.deepEqual(await search(later, "cm/page"), []);

  const pair = await open(t, await WAYS.report(t, `${FINDING}/fault-free`, "--beside", FINDING));
  assert.deepEqual(await texts(pair, ".run h2"), ["fault-free", "finding.log"]);

  reckon("export", FINDING, `${scratch}/finding.reckon`);
  const exported = await open(t, await WAYS.report(t, `${scratch}/finding.reckon`));
  assert.deepEqual(await texts(exported, ".run h2"), ["Failing run", "Fault-free run"]);
});

test("report says what is wrong with its arguments", () => {
  const refusal = (...args) => {
    const { status, stderr } = spawnSync(RECKON, ["report", ...args], { encoding: "utf8" });
    return `${status} ${stderr}`;
  };
  const file = `${scratch}/refused.html`;
  assert.match(refusal(FINDING, `${FINDING}/HEAD`), /^2 .*must end in \.html/);
  assert.match(refusal(`${scratch}/absent`, file), /^1 .*no log at/);
  assert.match(refusal(FINDING, file, "--to", "@9999"), /^1 .*the log ends at/);
  assert.match(refusal(FINDING, file, "--from", "@40", "--to", "@30"), /^2 .*--from must not/);
  assert.equal(fs.existsSync(file), false);
});
