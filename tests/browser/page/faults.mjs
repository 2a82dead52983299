// What can go wrong only in a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createLoader, createPool, knnGraph } from "nhood";
import { line, matrix, range, rejects, rowsOf, uniform } from "../../support/data.mjs";
import { ring } from "../../support/loader-cases.mjs";

/** A pool and its workers, each of which runs `prelude` before nhood's script. */
async function poolWithWorkers(prelude) {
  const [workers, Stock] = [[], Worker];
  globalThis.Worker = function capture(url) {
    const source = new Blob([`${prelude}; importScripts("${url}");`], { type: "text/javascript" });
    workers.push(new Stock(URL.createObjectURL(source)));
    return workers.at(-1);
  };
  const backend = await createPool({ threads: 2 }).finally(() => (globalThis.Worker = Stock));
  return { backend, workers };
}

/** Has a worker run `code` when it is sent "die". */
const onDie = (code) =>
  `addEventListener("message", (event) => { if (event.data === "die") { event.stopImmediatePropagation(); ${code} } })`;

const deaths = {
  "is terminated": ["", (worker) => worker.terminate()],
  "closes itself": [onDie("close()"), (worker) => worker.postMessage("die")],
  throws: [onDie('throw new Error("oops")'), (worker) => worker.postMessage("die")],
};

const [endless, few] = [uniform(150_000, 40), line([0, 1, 3])];

for (const [how, [prelude, kill]] of Object.entries(deaths)) {
  test(`a worker that ${how} in mid-call is an error, then and afterwards`, async () => {
    const { backend, workers } = await poolWithWorkers(prelude);
    const onProgress = (fraction) => fraction > 0 && kill(workers[1]);
    await rejects(knnGraph(endless, { k: 5, backend, onProgress }), "INTERNAL", /worker died/);
    await rejects(knnGraph(few, { k: 1, backend }), "INTERNAL", /worker died/);
  });
}

test("a worker that dies while idle fails the next call, and a new pool works", async () => {
  const { backend, workers } = await poolWithWorkers("");
  workers[0].terminate();
  await rejects(knnGraph(few, { k: 1, backend }), "INTERNAL", /worker died/);
  const fresh = await createPool({ threads: 2 });
  assert.deepEqual(rowsOf(await knnGraph(few, { k: 1, backend: fresh })), [[1], [0], [1]]);
  fresh.dispose();
});

// Each such batch keeps a wasm memory alive. This uses up the page's allowance, so it comes last.
test("reuse loaders still work while batches of 500 disposed ones are kept", async () => {
  const kept = [];
  for (const value of range(500)) {
    const neighbors = { x: matrix(8, 4, () => value) };
    const loader = await createLoader({ graph: ring(8), neighbors, batchSize: 8, reuse: true });
    kept.push(loader.batch(0));
    assert.equal(kept[value].neighbors.x.data[31], value);
    loader.dispose();
  }
});
