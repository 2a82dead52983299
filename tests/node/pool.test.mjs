import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { autoBackend, createPool, knnGraph } from "nhood";
import { rejects, uniform } from "../support/data.mjs";

const endless = uniform(150_000, 40);

async function poolWithWorkers(t) {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  t.after(() => process.off("worker", note));
  return { backend: await createPool({ threads: 2 }), workers };
}

test("a pool keeps Node alive while it works, and not when it is idle", () => {
  const script = `import { createPool, knnGraph } from "nhood";
    const backend = await createPool();
    knnGraph({ data: new Float32Array(4e5).map(Math.random), shape: [2e5, 2] }, { k: 1, backend }).then(({ data }) => console.log(data.length));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", script], {
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.equal(printed, "200000\n");
});

test("a worker that dies is an error, then and afterwards", async (t) => {
  const { backend, workers } = await poolWithWorkers(t);
  const onProgress = (fraction) => fraction > 0 && workers[1].terminate();
  await rejects(knnGraph(endless, { k: 5, backend, onProgress }), "INTERNAL", /worker died/);
  await rejects(knnGraph(uniform(5, 2), { k: 1, backend }), "INTERNAL", /worker died/);
});

test("an abort stops the workers, not only the waiting", async (t) => {
  const { backend, workers } = await poolWithWorkers(t);
  const [controller, ended] = [new AbortController(), []];
  for (const worker of workers)
    worker.on("message", ({ type }) => ["failed", "done"].includes(type) && ended.push(type));
  const onProgress = (fraction) => fraction > 0 && controller.abort();
  await assert.rejects(
    knnGraph(endless, { k: 5, backend, onProgress, signal: controller.signal }),
    { name: "AbortError" },
  );
  while (ended.length < 2) await setTimeout(10);
  assert.deepEqual(ended, ["failed", "failed"]);
  backend.dispose();
});

test("where workers cannot start, autoBackend takes the calling thread", async (t) => {
  const { getBuiltinModule } = process;
  t.mock.method(process, "getBuiltinModule", (name) =>
    name.includes("worker") ? undefined : getBuiltinModule(name),
  );
  const backend = await autoBackend();
  assert.match(backend.reason, /no WebGPU, and workers could not start/);
  assert.deepEqual(
    [backend.kind, (await knnGraph(uniform(5, 2), { k: 1, backend })).info.backend],
    ["wasm", "wasm"],
  );
});
