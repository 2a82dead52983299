// The limits of docs/api.md, from both sides. A refusal counts as quick if it takes no memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, createLoader, createSampler, knnGraph, radiusGraph } from "nhood";
import { aggregate, enrichment } from "nhood/stats";
import { line, range, rejects, rowsOf, uniform } from "../support/data.mjs";
import { capAt } from "./support/cap.mjs";
import { collectGarbage, wasmBytes } from "./support/footprint.mjs";

capAt({ mebibytes: 1000, seconds: 60 });

/** Any number of identical rows, from one value. */
const constant = (rows, columns) => ({ data: [1], shape: [rows, columns], stride: [0, 0] });

const edgeless = (rows) => ({
  data: [],
  indices: [],
  indptr: new Uint8Array(rows + 1),
  shape: [rows, rows],
});

async function assertRefused(call, message) {
  await collectGarbage();
  const before = wasmBytes();
  await rejects(call(), "TOO_LARGE", message);
  assert.ok(wasmBytes() - before < 2 ** 25, `it took ${wasmBytes() - before} bytes first`);
}

/** That `call` reports some progress, by when its result is reserved, and is then aborted. */
function assertStarts(call) {
  const controller = new AbortController();
  const onProgress = (fraction) => fraction > 0 && controller.abort("started");
  return assert.rejects(
    call({ signal: controller.signal, onProgress }),
    (reason) => reason === "started",
  );
}

/** That `call` gets `bytes` of wasm memory. It is aborted before it has touched much of that. */
async function assertReserves(call, bytes) {
  await collectGarbage();
  const controller = new AbortController();
  const watch = setInterval(() => wasmBytes() > bytes && controller.abort("reserved"));
  const running = call({ signal: controller.signal }).finally(() => clearInterval(watch));
  await assert.rejects(running, (reason) => reason === "reserved");
}

test("a result has at most 500,000,000 edges", async () => {
  const points = uniform(50_000, 2);
  await assertStarts((task) => knnGraph(points, { k: 10_000, ...task }));
  await assertRefused(() => knnGraph(points, { k: 10_001 }), /500000000 edges/);
  await assertRefused(() => radiusGraph(points, { radius: 0.5 }), /500000000 edges/);
  const index = await createIndex(points);
  await assertStarts((task) => index.nearest(constant(10_000, 2), { k: 50_000, ...task }));
  await assertRefused(() => index.nearest(constant(10_001, 2), { k: 50_000 }), /500000000 edges/);
});

test("points have at most 65,536 dimensions", async () => {
  const points = { data: range(3 * 65_536).map((at) => [0, 1, 3][at >> 16]), shape: [3, 65_536] };
  assert.deepEqual(rowsOf(await knnGraph(points, { k: 1 }), "data"), [[256], [256], [512]]);
  await assertRefused(() => knnGraph(constant(3, 65_537), { k: 1 }), /65536/);
});

test("points span from 1.2e-38 to 3.4e38", async () => {
  const across = (span) => knnGraph(line([0, span], Float64Array), { k: 1 });
  for (const span of [1.2e-38, 3.4e38])
    assert.equal((await across(span)).data[0], Math.fround(span));
  for (const span of [1.1e-38, 3.5e38]) await rejects(across(span), "OUT_OF_RANGE", /float32/);
});

for (const [dims, most] of [
  [2, 178_000_000],
  [50, 10_500_000],
]) {
  test(`${most} points or queries in ${dims} dimensions fill one array`, async () => {
    await assertReserves((task) => createIndex(constant(most, dims), task), 2e9);
    const [more, index] = [constant(1.01 * most, dims), await createIndex(uniform(9, dims))];
    await assertRefused(() => createIndex(more), /points.*2048 MiB/);
    await assertRefused(() => knnGraph(more, { k: 1 }), /points.*2048 MiB/);
    await assertRefused(() => index.nearest(more, { k: 1 }), /queries.*2048 MiB/);
  });
}

// tests/node/memory.test.mjs has a loader that is within these, and above 2 GiB.
test("a loader takes at most 2 GiB for a field, and 4 GiB in all", async () => {
  const load =
    (...widths) =>
    () => {
      const cells = Object.fromEntries(widths.map((width, at) => [at, constant(2 ** 20, width)]));
      return createLoader({ graph: edgeless(2 ** 20), cells, batchSize: 1 });
    };
  await assertRefused(load(400, 512), /cells.1 .*2048 MiB/);
  await assertRefused(load(400, 400, 224), /4096 MiB/);
});

test("a sampler draws from at most 2^31 - 1 ids", async () => {
  const sampler = await createSampler(2 ** 31 - 1, { batchSize: 2 });
  assert.deepEqual([...sampler.batch(sampler.length - 1)], [2 ** 31 - 2]);
  await assertRefused(() => createSampler(2 ** 31, { batchSize: 2 }), /2147483647/);
});

test("statistics past their limits are refused", async () => {
  await assertRefused(() => aggregate(edgeless(1e6), constant(1e6, 501)), /500000000 values/);
  const labels = { codes: [0], categories: range(8200).map(String) };
  await assertRefused(() => enrichment(edgeless(1), labels), /8200 types/);
});
