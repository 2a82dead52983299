// Data past a device's limits is tiled.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createIndex, createLoader, knnGraph, radiusGraph } from "nhood";
import { openGpu } from "nhood/gpu";
import { csr, matrix, random, range, rejects, throws } from "../support/data.mjs";
import { destroyDevices, newDevice, watched } from "../support/gpu.mjs";
import { ring } from "../support/loader-cases.mjs";
import { randomLoader } from "../support/loader-oracle.mjs";

const real = await newDevice();
after(destroyDevices);

async function withLimits(limits, body) {
  const { device, log } = watched(real, limits);
  const gpu = await openGpu({ device });
  await body(gpu);
  await real.queue.onSubmittedWorkDone();
  assert.deepEqual(log.faults, []);
  gpu.dispose();
}

/** On whole numbers both backends are exact, so they must agree to the bit. */
const grid = (rows, dims, side, { below } = random(rows)) => matrix(rows, dims, () => below(side));
const edges = ({ info, ...graph }) => graph;

async function assertSameSearch(backend, points, options) {
  const search = "k" in options ? knnGraph : radiusGraph;
  assert.deepEqual(
    edges(await search(points, { ...options, backend })),
    edges(await search(points, options)),
  );
}

const LOWERED = [
  { maxStorageBufferBindingSize: 8192 },
  { maxBufferSize: 65_536 },
  { maxComputeWorkgroupsPerDimension: 2 },
];

for (const limits of LOWERED) {
  const [name] = Object.keys(limits);

  test(`search under a low ${name}`, () =>
    withLimits(limits, async (gpu) => {
      for (const [rows, dims, side] of [
        [6000, 2, 300],
        [1300, 12, 9],
      ]) {
        await assertSameSearch(gpu, grid(rows, dims, side), { k: 6 });
        await assertSameSearch(gpu, grid(rows, dims, side), { radius: 8, includeSelf: true });
        const groups = range(rows).map((row) => (row % 2 ? row % 80 : 0));
        await assertSameSearch(gpu, grid(rows, dims, side), { k: 6, groups });
      }
    }));

  test(`batches under a low ${name}`, () =>
    withLimits(limits, async (gpu) => {
      const { below } = random(1);
      const sparse = (width, most) =>
        csr(
          range(9000).map(() => range(below(most)).map(() => [below(width), 1 + below(9)])),
          width,
        );
      const labels = { codes: range(9000).map(() => below(6) - 1), categories: [..."abcde"] };
      const fields = {
        odd: grid(9000, 7, 99),
        even: grid(9000, 6, 99),
        quads: grid(9000, 8, 99),
        sparse: sparse(9, 7),
        labels,
      };
      for (const reuse of [false, true]) {
        const options = {
          graph: sparse(9000, 9),
          cells: fields,
          neighbors: fields,
          maxNeighbors: 5,
          overflow: "sample",
          batchSize: 333,
          shuffle: true,
          reuse,
        };
        const [here, there] = [await createLoader(options), await gpu.createLoader(options)];
        for (const step of [0, here.length - 1])
          assert.deepEqual(await there.batch(step).read(), here.batch(step));
      }
    }));
}

test("each limit can be crossed by one", async () => {
  // 128 queries fill two workgroups; 256 points the largest piece; 1,024 words a page of a table.
  await withLimits(
    { maxStorageBufferBindingSize: 4096, maxComputeWorkgroupsPerDimension: 2 },
    async (gpu) => {
      for (const rows of [127, 128, 129, 255, 256, 257])
        await assertSameSearch(gpu, grid(rows, 2, 99), { k: 2 });
      for (const rows of [511, 512, 513, 959, 960, 961, 1023, 1024, 1025]) {
        const options = { graph: ring(rows), neighbors: { x: grid(rows, 1, 99) }, batchSize: rows };
        assert.deepEqual(
          await (await gpu.createLoader(options)).batch(0).read(),
          (await createLoader(options)).batch(0),
        );
      }
      for (const seed of range(6)) {
        const { options, expectedBatch, someIds } = randomLoader(seed);
        assert.deepEqual(
          await (await gpu.createLoader(options)).gather(someIds).read(),
          expectedBatch(someIds),
        );
      }
    },
  );
});

test("a tensor must be one buffer, so one past the limit is refused", () =>
  withLimits({ maxBufferSize: 4096 }, async (gpu) => {
    const options = { graph: ring(300), neighbors: { x: grid(300, 4, 9) } };
    const loader = await gpu.createLoader({ ...options, batchSize: 256 });
    assert.equal(loader.batch(0).neighbors.x.data.size, 4096);
    await rejects(gpu.createLoader({ ...options, batchSize: 257 }), "TOO_LARGE", /one GPU buffer/);
    throws(() => loader.gather(range(257)), "TOO_LARGE", /one GPU buffer/);
    await rejects(knnGraph(grid(300, 100, 9), { k: 1, backend: gpu }), "TOO_LARGE", /100 columns/);
  }));

test("features, a batch and an index that are each really past 128 MiB", () =>
  withLimits({}, async (gpu) => {
    assert.equal(real.limits.maxStorageBufferBindingSize, 128 * 2 ** 20);
    const rows = 700_000;
    const points = grid(rows, 50, 200);
    const graph = {
      indptr: new Int32Array(rows + 1).map((_, row) => row),
      indices: new Int32Array(rows).map((_, row) => rows - 1 - row),
      data: new Float32Array(rows),
      shape: [rows, rows],
    };
    const loader = await gpu.createLoader({ graph, neighbors: { x: points }, batchSize: rows });
    const { data } = (await loader.batch(0).read()).neighbors.x;
    assert.ok(
      data.every(
        (value, at) => value === points.data[(rows - 1 - Math.floor(at / 50)) * 50 + (at % 50)],
      ),
    );
    loader.dispose();

    const queries = grid(8, 50, 200);
    const [here, there] = [await createIndex(points), await createIndex(points, { backend: gpu })];
    assert.deepEqual(
      edges(await there.nearest(queries, { k: 5 })),
      edges(await here.nearest(queries, { k: 5 })),
    );
    here.dispose();
  }));
