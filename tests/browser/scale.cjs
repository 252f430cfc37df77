// Times `reckon ui` on the million events of busy_log.cc.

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
  const [ui, browser] = await Promise.all([startUi(log), launchBrowser()]);
  try {
    // In milliseconds. Unlike the time that passes, these depend little on what else is running.
    const serverCpu = () =>
      Number.parseInt(fs.readFileSync(`/proc/${ui.pid}/schedstat`, "utf8")) / 1e6;
    console.log(`start: ${Math.round(serverCpu())} ms of CPU`);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(120_000);
    const session = await page.context().newCDPSession(page);
    const pageCpu = async () => {
      const { metrics } = await session.send("Performance.getMetrics");
      return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
    };
    await page.goto(`${ui.url}#at=${EVENTS / 2}`);
    await page.waitForSelector('body[aria-busy="false"]');
    await session.send("Performance.enable");
    console.log(await page.textContent(".last"));
    const jumps = Array.from(
      { length: 15 },
      (_, n) => `#at=${((n + 1) * 618_034) % EVENTS}&object=configmaps/default/hot`,
    );
    for (const [name, moves] of Object.entries({ jumps, steps: Array(40).fill("ArrowRight") })) {
      const [server, drawing] = [serverCpu(), await pageCpu()];
      const times = await page.evaluate(timeMoves, moves);
      const each = (total) => Math.round(total / moves.length);
      console.log(
        `${moves.length} ${name}: ${times}; CPU for each: ${each(serverCpu() - server)} ms in reckon, ${each((await pageCpu()) - drawing)} ms in the page`,
      );
    }
    // These carry on in the background, so each is timed until it shows something and until it ends.
    const timeWork = async (name, begin, first, last) => {
      const [began, server] = [performance.now(), serverCpu()];
      const waitFor = async (holds) => {
        await page.waitForFunction(holds, undefined, { polling: 20 });
        return Math.round(performance.now() - began);
      };
      await begin();
      const times = `first ${await waitFor(first)} ms, all ${await waitFor(last)} ms`;
      console.log(`${name}: ${times}; ${Math.round(serverCpu() - server)} ms of CPU in reckon`);
    };
    for (const query of ["cm/child-7 --writes", "--field data.round", "199999"]) {
      await page.fill("#search", "");
      await page.waitForSelector('#found:text("in all")');
      await timeWork(
        `search for ${query}`,
        () => page.fill("#search", query),
        () => /^[1-9][\d,]* found/.test(document.getElementById("found").textContent),
        () => document.getElementById("found").textContent.endsWith("found"),
      );
    }
    await page.goto(`${ui.url}#at=${EVENTS}&object=configmaps/default/hot`);
    await page.waitForSelector(`[aria-busy="false"] [aria-valuenow="${EVENTS}"]`);
    await timeWork(
      "why at the end",
      () => page.click("#why summary"),
      () => document.querySelector("#why .reasons *"),
      () => document.querySelector("#why li"),
    );
    console.log(/VmHWM.*/.exec(fs.readFileSync(`/proc/${ui.pid}/status`, "utf8"))[0]);
  } finally {
    await Promise.all([browser.close(), ui.stop()]);
  }
}

const scratch = fs.mkdtempSync(`${os.tmpdir()}/reckon-scale-`);
measure(process.argv[2] ?? `${scratch}/million.log`).finally(() =>
  fs.rmSync(scratch, { recursive: true }),
);
