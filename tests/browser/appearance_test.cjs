// The page in a narrow window, and the contrast of its text.

const assert = require("node:assert/strict");
const { before, test } = require("node:test");
const { WAYS, eventsOf, findInGallery, scratch } = require("./pages.cjs");
const { goTo, isInSight, open, search } = require("./pages.cjs");

const [RACE, STUCK] = ["race", "stuck"].map((name) => `${scratch}/${name}.log`);

before(() => {
  findInGallery("unseen_create", RACE);
  findInGallery("cleanup_needs_child", STUCK);
});

for (const [way, serve] of Object.entries(WAYS)) {
  test(`reckon ${way} keeps every button and the YAML in sight at 640 px`, async (t) => {
    const page = await open(t, await serve(t, RACE), { viewport: { width: 640, height: 800 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 640);
    const buttons = await page.locator("#top button").all();
    assert.equal(buttons.length, 11);
    const yaml = page.locator(".line").first();
    for (const each of [...buttons, yaml, page.locator("#run-0 .scrubber")]) {
      assert.ok(await isInSight(each), String(each));
    }
    await page.keyboard.press("s");
    await page.waitForSelector("#search:focus");
    assert.ok(await isInSight(page.locator("#search")));
    assert.ok(await isInSight(yaml));
  });
}

// In the page: each text whose WCAG contrast with the colours behind it is under 4.5.
function faintTexts() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminanceOver = (colours) => {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return [...document.body.querySelectorAll(":not(svg *)")]
    .filter((element) => element.checkVisibility() && hasText(element))
    .flatMap((element) => {
      const pair = [
        luminanceOver(behind(element)),
        luminanceOver([getComputedStyle(element).color]),
      ];
      const contrast = Math.max(...pair) / Math.min(...pair);
      return contrast < 4.5 ? [`${contrast.toFixed(2)} ${element.textContent}`] : [];
    });
}

for (const colorScheme of ["light", "dark"]) {
  test(`all text has a contrast of 4.5 in the ${colorScheme} theme`, async (t) => {
    for (const log of [RACE, STUCK]) {
      const page = await open(t, await WAYS.report(t, log, "--show-secrets"), { colorScheme });
      const events = eventsOf(log);
      const start = events.findIndex(({ type }) => type === "runStart");
      const coloured = events
        .slice(start)
        .filter(({ type }) => /write|choice|End|finding/.test(type));
      for (const event of coloured.slice(-6)) {
        await goTo(page, event);
        assert.deepEqual(await page.evaluate(faintTexts), []);
      }
      await page.keyboard.press("o");
      await search(page, "parent");
      assert.deepEqual(await page.evaluate(faintTexts), []);
    }
  });
}
