// Puts what the viewer shares with the rest of the repository into dist/: the renderer and the sample.

import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));
cpSync(join(repository, "core/src/show/page/renderer"), join(repository, "npm/dist/renderer"), { recursive: true });

const sample = join(repository, "fixtures/sample");
const paths = readdirSync(sample, { recursive: true }).map(String).sort();
const files = paths.filter((path) => !/^(\.parity|node_modules)/.test(path) && statSync(join(sample, path)).isFile());
const texts = files.map((path) => [`rail-tickets/${path}`, readFileSync(join(sample, path), "utf8")]);
writeFileSync(join(repository, "npm/dist/sample.json"), JSON.stringify(Object.fromEntries(texts)));
