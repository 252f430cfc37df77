// Times `reckon ui` on the million events of busy_log.cc. docs/ui.md has the figures.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const { launchBrowser, startUi } = require("./harness.cjs");

const EVENTS = 1_000_000;

// In the page: the milliseconds from each key or address until it has been drawn and laid out.
async function timeMoves(moves) {
  const times = [];
  for (const move of moves) {
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (document.body.ariaBusy === "false") resolve(observer.disconnect());
      });
      observer.observe(document.body, { attributeFilter: ["aria-busy"] });
    });
    const began = performance.now();
    if (move.startsWith("#")) location.hash = move;
    else document.body.dispatchEvent(new KeyboardEvent("keydown", { key: move, bubbles: true }));
    await drawn;
    document.body.getBoundingClientRect();
    times.push(performance.now() - began);
    await new Promise(requestAnimationFrame);
  }
  times.sort((left, right) => left - right);
  return `median ${Math.round(times[times.length >> 1])} ms, slowest ${Math.round(times.at(-1))} ms`;
}

async function measure(log) {
  if (!fs.existsSync(log)) execFileSync("bazel-bin/tests/browser/busy_log", [log]);
  const began = performance.now();
  const ui = await startUi(log);
  console.log(`start: ${((performance.now() - began) / 1000).toFixed(1)} s`);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${ui.url}#at=${EVENTS / 2}`);
    await page.waitForSelector('body[aria-busy="false"]');
    console.log(await page.textContent(".position"));
    console.log("600 steps:", await page.evaluate(timeMoves, Array(600).fill("ArrowRight")));
    const jumps = Array.from(
      { length: 50 },
      (_, n) => `#at=${1 + (((n + 1) * 618_034) % EVENTS)}&object=configmaps/default/hot`,
    );
    console.log("50 jumps:", await page.evaluate(timeMoves, jumps));
    console.log(/VmHWM.*/.exec(fs.readFileSync(`/proc/${ui.pid}/status`, "utf8"))[0]);
  } finally {
    await Promise.all([browser.close(), ui.stop()]);
  }
}

const scratch = fs.mkdtempSync(`${os.tmpdir()}/reckon-scale-`);
measure(process.argv[2] ?? `${scratch}/million.log`).finally(() =>
  fs.rmSync(scratch, { recursive: true }),
);
