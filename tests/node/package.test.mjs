// The package as a user gets it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as nhood from "nhood";
import * as gpu from "nhood/gpu";
import { rejects } from "../support/data.mjs";

const node = (args, cwd) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });

test("the exports are these", () => {
  const names = [
    "NhoodError",
    "autoBackend",
    "configure",
    "createIndex",
    "createLoader",
    "createPool",
    "createSampler",
    "knnGraph",
    "radiusGraph",
    "reweight",
    "subgraph",
    "symmetrize",
    "toEdgeList",
  ];
  assert.deepEqual(Object.keys(nhood), names);
  assert.deepEqual(Object.keys(gpu), ["openGpu"]);
});

test("without WebGPU, or without an adapter, openGpu says so", async (t) => {
  await rejects(gpu.openGpu(), "GPU_UNAVAILABLE", /navigator.gpu is missing/);
  globalThis.navigator ??= {};
  navigator.gpu = { requestAdapter: async () => null };
  t.after(() => delete navigator.gpu);
  await rejects(gpu.openGpu(), "GPU_UNAVAILABLE", /no adapter/);
});

test("importing touches no wasm", () => {
  const script =
    'delete globalThis.WebAssembly; console.log(typeof (await import("nhood")).knnGraph)';
  assert.equal(node(["--input-type=module", "--eval", script]), "function\n");
});

test("the README's example runs from the tarball, which holds no samples", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "nhood-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const packed = execFileSync("npm", [
    "pack",
    "--json",
    "--ignore-scripts",
    "--pack-destination",
    folder,
  ]);
  const [{ filename, files }] = JSON.parse(packed);
  assert.deepEqual(
    files.map(({ path }) => path).filter((path) => !path.startsWith("pkg/")),
    ["LICENSE", "README.md", "package.json"],
  );
  const installed = join(folder, "node_modules/nhood");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", join(folder, filename), "--strip-components=1", "-C", installed]);
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync("README.md", "utf8"));
  assert.match(node(["--input-type=module", "--eval", example], folder), /\[ 256, 15, 30 \]/);
});

test("the Node example runs the main job on the tissue sample", () => {
  assert.match(
    node(["examples/node.mjs"]),
    /11201 cells, 168015 edges.*\[1024,15,8\].*An epoch of 11201 cells/s,
  );
});
