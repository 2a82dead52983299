import assert from "node:assert/strict";
import { test } from "node:test";
import { createLoader } from "nhood";
import { csr, matrix, random, range, rejects } from "../support/data.mjs";
import { loaderCases, ring } from "../support/loader-cases.mjs";

loaderCases("wasm", createLoader);

const arraysOf = ({ size, cells, neighbors, ...tensors }) =>
  Object.values({ ...tensors, ...cells, ...neighbors }).map(({ data }) => data);
const numbered = (rows, width = 6) => matrix(rows, width, (row) => row);

test("by default every array of every batch owns a buffer", async () => {
  const loader = await createLoader({
    graph: ring(10),
    neighbors: { x: numbered(10) },
    batchSize: 4,
  });
  const batches = [...loader];
  loader.dispose();
  const arrays = batches.flatMap(arraysOf);
  assert.equal(new Set(arrays.map(({ buffer }) => buffer)).size, 18);
  assert.ok(arrays.every(({ buffer, byteLength }) => buffer.byteLength === byteLength));
  assert.deepEqual(
    batches.flatMap(({ ids }) => [...ids.data]),
    range(10),
  );
});

test("with reuse, steps write to the same buffers, whatever the caller did to them", async () => {
  const options = {
    graph: ring(10),
    neighbors: { x: numbered(10) },
    batchSize: 4,
    maxNeighbors: 3,
    last: "wrap",
    shuffle: true,
  };
  const [loader, fresh] = [
    await createLoader({ ...options, reuse: true }),
    await createLoader(options),
  ];
  const buffers = arraysOf(loader.batch(0)).map(({ buffer }) => buffer);
  for (const step of range(20)) {
    const batch = loader.batch(step);
    assert.deepEqual(batch, fresh.batch(step));
    assert.ok(arraysOf(batch).every(({ buffer }, at) => buffer === buffers[at]));
    for (const array of arraysOf(batch)) array.fill(77);
  }
});

test("a batch's own neighbour ids can be gathered, for a second hop", async () => {
  const graph = csr(range(9).map((id) => [1, 2].map((hop) => [(id + hop) % 9, hop])));
  const loader = await createLoader({ graph, batchSize: 3, reuse: true });
  const second = loader.gather(loader.batch(1).neighborIds.data);
  assert.deepEqual([...second.ids.data], [4, 5, 5, 6, 6, 7]);
  assert.deepEqual([...second.neighborIds.data], [5, 6, 6, 7, 6, 7, 7, 8, 7, 8, 8, 0]);
});

test("features too large for the cache are gathered right", async () => {
  const [n, { below }] = [40_000, random(1)];
  const graph = csr(range(n).map(() => range(below(4)).map(() => [below(n), 1])));
  const loader = await createLoader({
    graph,
    neighbors: { x: matrix(n, 50, (row, column) => 64 * row + column) },
    batchSize: 500,
    shuffle: true,
  });
  const { neighborIds, neighbors } = loader.batch(3);
  const expected = matrix(1500, 50, (slot, column) =>
    neighborIds.data[slot] < 0 ? 0 : 64 * neighborIds.data[slot] + column,
  );
  assert.deepEqual(neighbors.x.data, expected.data);
});

test("sparse features stay sparse", async () => {
  const [n, width] = [20_000, 1_000_000];
  const x = csr(
    range(n).map((row) => [[50 * row, row]]),
    width,
  );
  const { data } = (await createLoader({ graph: ring(n), cells: { x }, batchSize: 2 })).gather([
    7, 19_999,
  ]).cells.x;
  assert.deepEqual(
    [data[350], data[width + 999_950], data.reduce((a, b) => a + b)],
    [7, 19_999, 20_006],
  );
});

test("one hub that would make the batch too large is refused", async () => {
  const graph = csr([range(50_000).map((id) => [id, 1]), ...range(49_999).map(() => [])]);
  await rejects(
    createLoader({ graph, neighbors: { x: numbered(50_000) }, batchSize: 5000 }),
    "TOO_LARGE",
    /maxNeighbors/,
  );
});
