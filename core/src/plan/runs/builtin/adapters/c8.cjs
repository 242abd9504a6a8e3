// Runs each test file in a Node process of its own, and has one c8 report on them all.
//
//     c8.cjs ARGUMENTS OF C8...

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createRequire } = require("node:module");
const { signals } = require("node:os").constants;
const path = require("node:path");

const { program, reply, requests, unfit } = require("./launch.cjs");

async function serve() {
  const fromC8 = createRequire(program("c8"));
  const { buildYargs } = fromC8("../lib/parse-args");
  const { outputReport } = fromC8("../lib/commands/report");
  if (!buildYargs || !outputReport) await unfit("this version of c8 cannot be kept running");
  const options = buildYargs().parse([...process.argv.slice(2), "node"]);
  for await (const { coverage, words } of requests()) {
    const tempDirectory = path.join(coverage, "raw");
    const child = spawn(process.execPath, words, {
      detached: true,
      stdio: ["ignore", "inherit", "inherit"],
      env: { ...process.env, NODE_V8_COVERAGE: tempDirectory },
    });
    const ended = once(child, "exit");
    await reply(`group ${child.pid}`);
    const [status, signal] = /** @type {[number, NodeJS.Signals | null]} */ (await ended);
    if (status === 0) {
      await outputReport({ ...options, tempDirectory, "reports-dir": coverage, reportsDir: coverage });
    }
    await reply(signal ? `signal ${signals[signal]}` : `exit ${status}`);
  }
}

serve();
