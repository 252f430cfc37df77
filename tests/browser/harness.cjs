// Starting reckon and Chromium, for the tests and the measurement.

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const https = require("node:https");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { chromium } = require("playwright-core");

const RECKON = process.env.RECKON_BIN;

function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

function start(args) {
  const child = spawn(RECKON, args, { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill();
    const [status] = await ended;
    return status;
  };
  return { child, stop };
}

async function startUi(...args) {
  const { child, stop } = start(["ui", ...args]);
  for await (const url of createInterface(child.stdout)) return { url, stop, pid: child.pid };
  throw new Error("reckon ui printed no address");
}

// Serves a new log while `work` runs. That gets `send(actor, method, path, body)`, which gives the
// answer's JSON, or for a watch nothing.
async function record(log, flags, work) {
  const kubeconfig = `${log}.kubeconfig`;
  const { child, stop } = start(["serve", log, "--kubeconfig", kubeconfig, ...flags]);
  while (!fs.existsSync(kubeconfig) && child.exitCode === null) await sleep(20);
  const field = (name) =>
    new RegExp(`${name}: "?([^"\n]+)`).exec(fs.readFileSync(kubeconfig, "utf8"))[1];
  const [server, token] = [field("server"), field("token")];
  const agent = new https.Agent({ keepAlive: true, ca: atob(field("certificate-authority-data")) });
  const send = async (actor, method, path, body) => {
    const headers = {
      authorization: `Bearer ${token}`,
      "user-agent": actor,
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const request = https.request(server + path, { agent, method, headers });
    const [response] = await once(request.end(body && JSON.stringify(body)), "response");
    if (path.includes("watch=")) return void response.destroy();
    return JSON.parse(Buffer.concat(await response.toArray()));
  };
  try {
    await work(send);
  } finally {
    agent.destroy();
    await stop();
  }
}

module.exports = { RECKON, launchBrowser, record, startUi };
