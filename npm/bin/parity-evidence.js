#!/usr/bin/env node
// `parity-evidence view`: serves the viewer to this machine only.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = `Serve the Parity viewer on 127.0.0.1. The files that you open in it stay in the browser.

Usage: parity-evidence view [--port NUMBER]

Options:
      --port NUMBER  The port to listen on [default: any that is free]
  -h, --help         Print this help

Examples:
  npx parity-evidence view
  npx parity-evidence view --port 8080`;

const MEDIA_TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".json", "application/json"],
  [".wasm", "application/wasm"],
]);

const port = portArgument();
const files = viewerFiles();
const server = createServer(({ url = "/" }, response) => {
  const path = url.split("?")[0];
  const file = files.get(path === "/viewer/" ? "/viewer/index.html" : path);
  if (path === "/") response.writeHead(302, { Location: "/viewer/" }).end();
  else if (!file) response.writeHead(404).end("Not found\n");
  else
    response
      .writeHead(200, { "Content-Type": file.type, "Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff" })
      .end(file.bytes);
});
server.on("error", (error) =>
  refuse(`cannot listen on port ${port}: ${error.message}\n  help: leave out --port to take a free one`),
);
server.listen(port, "127.0.0.1", () => {
  const { address, port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The viewer is at http://${address}:${port}/viewer/ (Ctrl-C stops it)`);
});

function portArgument() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { port: { type: "string" }, help: { type: "boolean", short: "h" } },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const { port = "0" } = values;
    if (positionals.join(" ") !== "view")
      throw new Error("the only command is `view`, and files are opened in the browser");
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error("a port is a number up to 65535");
    return Number(port);
  } catch (error) {
    return refuse(`${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  }
}

/** All that can be served, by URL path. No request ever becomes a path on disk. */
function viewerFiles() {
  const root = fileURLToPath(new URL("..", import.meta.url));
  if (!existsSync(join(root, "dist/renderer"))) refuse("the package is not built\n  help: run `npm run build` in it");
  const paths = ["viewer", "src", "dist"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, String(name))),
  );
  return new Map(
    paths.flatMap((path) => {
      const type = MEDIA_TYPES.get(extname(path));
      return type ? [[`/${path.replaceAll("\\", "/")}`, { type, bytes: readFileSync(join(root, path)) }]] : [];
    }),
  );
}

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}
