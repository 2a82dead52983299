// Runs before anything else has loaded the binary.
import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, knnGraph } from "nhood";
import { line, rejects, rowsOf } from "../../support/data.mjs";
import { runExample } from "./example.mjs";

test("configure loads the binary from the host, and a wrong address is not for ever", async () => {
  const search = () => knnGraph(line([0, 1, 3]), { k: 1 });
  configure({ wasmBaseUrl: "/nowhere" });
  await rejects(search(), "INVALID_ARGUMENT", /404.*\/nowhere\/core.wasm/);
  configure({ wasmBaseUrl: new URL("/pkg/wasm/", location.href) });
  assert.deepEqual(rowsOf(await search()), [[1], [0], [1]]);
  const fetched = performance.getEntriesByType("resource").map(({ name }) => name);
  assert.ok(!fetched.some((name) => name.includes("base64")));
});

test("the example page runs the main job", async () => {
  const { text } = await runExample("browser.html", /An epoch/);
  assert.match(text, /11201 cells, 168015 edges.*An epoch of 11201 cells/s);
});
