import { ParityError, convert, init, normalize, results, slug } from "parity-evidence";

async function codeOf(call) {
  try {
    return await call();
  } catch (error) {
    return error instanceof ParityError && error.code;
  }
}

async function main() {
  const early = await codeOf(() => slug("a"));
  const missing = await codeOf(() => init("./absent.wasm"));
  await Promise.all([init(), init()]);
  const lcov = new TextEncoder().encode("SF:src/é.js\nDA:1,1\nDA:2,0\nend_of_record\n");
  const { files } = normalize(convert(lcov, { to: "cobertura" }), { test: "T" });
  const latin = `<?xml version="1.0" encoding="windows-1252"?><testsuite><testcase classname="a" name="\x80\xe9"/></testsuite>`;
  const [{ test_id: id }] = results(Uint8Array.from(latin, (character) => character.charCodeAt(0)));
  return { early, missing, files, id, empty: await codeOf(() => convert("", { to: "lcov" })) };
}

window.outcome = main();
