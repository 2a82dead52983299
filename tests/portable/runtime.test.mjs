// Wasm memory and instances.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, createLoader, knnGraph } from "nhood";
import { line, matrix, range, rowsOf, uniform } from "../support/data.mjs";
import { ring } from "../support/loader-cases.mjs";

const smallLoader = (value) =>
  createLoader({
    graph: ring(8),
    neighbors: { x: matrix(8, 4, () => value) },
    batchSize: 8,
    reuse: true,
  });

test("results outlive the growth of wasm memory", async () => {
  const graph = await knnGraph(uniform(100, 2), { k: 3 });
  const loaders = [
    await createLoader({ graph, batchSize: 10 }),
    await createLoader({ graph, batchSize: 10, reuse: true }),
  ];
  const held = [graph, ...loaders.map((loader) => loader.batch(0))];
  const copies = JSON.stringify(held);
  // Each is small enough to share an instance with the first loader.
  const indexes = await Promise.all(range(4).map((seed) => createIndex(uniform(500_000, 2, seed))));
  assert.equal(JSON.stringify(held), copies);
  assert.equal(JSON.stringify([graph, ...loaders.map((loader) => loader.batch(0))]), copies);
  for (const resource of [...indexes, ...loaders]) resource.dispose();
});

test("after 100,000 failing calls, a good one works", async () => {
  const [bad, loader] = [line([0, Number.NaN]), await smallLoader(1)];
  const held = loader.batch(0);
  let failures = 0;
  for (let round = 0; round < 50_000; round++) {
    await knnGraph(bad, { k: 1 }).catch(({ code }) => (failures += code === "NON_FINITE"));
    try {
      loader.gather([8]);
    } catch ({ code }) {
      failures += code === "OUT_OF_RANGE";
    }
  }
  assert.equal(failures, 100_000);
  assert.deepEqual([...held.ids.data], range(8));
  assert.deepEqual(rowsOf(await knnGraph(line([0, 1, 3]), { k: 1 })), [[1], [0], [1]]);
  assert.deepEqual([...loader.gather([7]).neighborIds.data], [0]);
});

test("500 loaders can be alive at once, each with its batch", async () => {
  const [loaders, batches] = [[], []];
  for (const value of range(500)) {
    loaders.push(await smallLoader(value));
    batches.push(loaders[value].batch(0));
  }
  for (const [value, batch] of batches.entries())
    assert.deepEqual([...batch.neighbors.x.data], Array(32).fill(value));
  for (const loader of loaders) loader.dispose();
});

for (const dispose of [true, false]) {
  test(`2,000 loaders come and go, ${dispose ? "disposed of" : "forgotten"}`, async () => {
    for (const value of range(2000)) {
      const loader = await smallLoader(value);
      assert.equal(loader.batch(0).neighbors.x.data[31], value);
      if (dispose) loader[Symbol.dispose ?? Symbol.for("Symbol.dispose")]();
    }
  });
}
