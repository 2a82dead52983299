// The package's surface. tests/consumers installs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import * as gpu from "nhood/gpu";
import { rejects } from "../support/data.mjs";

const node = (args) => execFileSync(process.execPath, args, { encoding: "utf8" });
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

const entries = Object.entries(readJson("package.json").exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => [posix.join("nhood", path), types]);

/** The names that an entry's declarations export, which are the values and the types. */
function declaredIn(path) {
  const exported = /^export (?:type )?\{([^}]*)\}|^export (?:declare )?(?:async )?\w+ (\w+)/gm;
  const lists = Array.from(
    readFileSync(path, "utf8").matchAll(exported),
    ([, list, one]) => list ?? one,
  );
  return lists.flatMap((list) => list.match(/\w+(?=\s*(,|$))/g) ?? []);
}

test("the exports are those of the snapshot, from which nothing may be removed", async () => {
  const actual = {};
  for (const [name, declarations] of entries) {
    const values = Object.keys(await import(name));
    actual[name] = {
      values,
      types: declaredIn(declarations)
        .filter((it) => !values.includes(it))
        .sort(),
    };
  }
  assert.deepEqual(actual, readJson("tests/fixtures/exports.json"));
});

test("without WebGPU, or without an adapter, openGpu says so", async (t) => {
  await rejects(gpu.openGpu(), "GPU_UNAVAILABLE", /navigator.gpu is missing/);
  globalThis.navigator ??= {};
  navigator.gpu = { requestAdapter: async () => null };
  t.after(() => delete navigator.gpu);
  await rejects(gpu.openGpu(), "GPU_UNAVAILABLE", /no adapter/);
});

test("importing any entry touches no wasm, and sets no global", () => {
  const script = `delete globalThis.WebAssembly;
    const before = Reflect.ownKeys(globalThis).length;
    for (const [name] of ${JSON.stringify(entries)}) await import(name);
    console.log(Reflect.ownKeys(globalThis).length - before);`;
  assert.equal(node(["--input-type=module", "--eval", script]), "0\n");
});

test("the Node example runs the main job on the tissue sample", () => {
  assert.match(
    node(["examples/node.mjs"]),
    /11201 cells, 168015 edges.*\[1024,15,8\].*An epoch of 11201 cells/s,
  );
});
