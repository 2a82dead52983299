// Calls that overlap, with aborts and disposals at random moments.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { createIndex, createLoader, knnGraph, NhoodError, radiusGraph } from "nhood";
import { openDataset } from "nhood/io";
import { random, range, uniform } from "../support/data.mjs";
import { expected, fixture, toRows, toValues } from "../support/io.mjs";
import { checkSearch } from "../support/search-oracle.mjs";
import { backends, needsGpu } from "./support/backends.mjs";
import { capAt } from "./support/cap.mjs";

capAt({ mebibytes: 1500, seconds: 300 });

/** After some microtasks or some turns of the event loop, so as to land between any two steps. */
async function someMoment({ below, pick }) {
  const [wait, count] = pick(
    [async () => {}, below(40)],
    [setImmediate, below(6)],
    [setImmediate, below(300)],
  );
  for (const _ of range(count)) await wait();
}

/**
 * Starts `calls` at random moments, aborts some, and disposes of `victim`, if there is one. Each is
 * `[start, check]`, and must pass its check or fail for one of those two reasons.
 */
async function storm(calls, victim, draws, tally) {
  let isDisposed = false;
  const disposal = someMoment(draws).then(() => {
    victim?.dispose();
    isDisposed = victim !== undefined;
  });
  const outcomes = calls.map(async ([start, check]) => {
    const [controller, reason] = [new AbortController(), new Error("enough")];
    const abort = () => controller.abort(reason);
    const abortFrom = draws.pick(2, 2, draws.next());
    if (draws.next() < 0.2) someMoment(draws).then(abort);
    await someMoment(draws);
    const task = {
      signal: controller.signal,
      onProgress: (fraction) => fraction > abortFrom && abort(),
    };
    return start(task).then(
      (result) => Promise.resolve(check(result)).then(() => "answered"),
      (error) => {
        if (error === reason) return "aborted";
        if (isDisposed && error instanceof NhoodError && error.code === "DISPOSED")
          return "disposed";
        throw error;
      },
    );
  });
  for (const outcome of await Promise.all(outcomes)) tally[outcome] = (tally[outcome] ?? 0) + 1;
  await disposal;
}

async function eachStorm(t, rounds, round) {
  const tally = {};
  for (const seed of range(rounds)) {
    const draws = random(seed);
    await round(draws, (calls, victim) => storm(calls, victim, draws, tally));
  }
  t.diagnostic(JSON.stringify(tally));
  assert.ok(tally.answered > 0 && tally.disposed > 0);
}

// Large enough for a call to be suspended many times.
const clouds = [uniform(6000, 2), uniform(1200, 20)];

function drawSearch(points, index, backend, { below, pick }) {
  const reach = pick(
    { k: pick(1, 5) },
    { radius: points.shape[1] ** 2 / 300, maxNeighbors: pick(undefined, 5) },
  );
  const queries = pick(undefined, uniform(1 + below(500), points.shape[1], below(99)));
  const [whole, method] = reach.k ? [knnGraph, "nearest"] : [radiusGraph, "within"];
  const rows = range(3).map(() => below((queries ?? points).shape[0]));
  return [
    (task) =>
      queries
        ? index[method](queries, { ...reach, ...task })
        : whole(points, { ...reach, ...task, backend }),
    (result) => checkSearch(result, points, reach, { queries, rows }),
  ];
}

for (const [name, { open, skip }] of Object.entries(backends)) {
  test(`searches on ${name}`, { skip }, (t) =>
    eachStorm(t, 12, async (draws, storm) => {
      const [backend, points] = [await open(), draws.pick(...clouds)];
      const index = await createIndex(points, { backend });
      const build = [
        (task) => createIndex(points, { ...task, backend }),
        (built) => built.dispose(),
      ];
      const calls = () => [build, ...range(6).map(() => drawSearch(points, index, backend, draws))];
      await storm(calls());
      await storm(calls(), draws.pick(index, backend ?? index));
      backend?.dispose();
    }),
  );
}

const graph = await knnGraph(clouds[0], { k: 4 });
const options = { graph, neighbors: { x: clouds[0] }, batchSize: 50, shuffle: true };

function checkBatch({ ids, neighbors }) {
  const around = [...ids.data].flatMap((id) => [...graph.indices.subarray(4 * id, 4 * id + 4)]);
  assert.equal(new Set(ids.data).size, 50);
  assert.deepEqual(
    [...neighbors.x.data],
    around.flatMap((id) => [...clouds[0].data.subarray(2 * id, 2 * id + 2)]),
  );
}

test("loaders, while the memory that they share grows", (t) =>
  eachStorm(t, 12, async (draws, storm) => {
    const loader = await createLoader({ ...options, reuse: draws.pick(true, false) });
    const step = [async () => structuredClone(loader.batch(draws.below(99))), checkBatch];
    const another = [() => createLoader(options), (other) => checkBatch(other.batch(0))];
    const growth = [(task) => createIndex(uniform(50_000, 2), task), () => {}];
    await storm([growth, another, another, ...Array(8).fill(step)], loader);
  }));

test("loaders and searches on one GPU", needsGpu, (t) =>
  eachStorm(t, 12, async (draws, storm) => {
    const gpu = await backends["a GPU"].open();
    const loader = await gpu.createLoader({ ...options, reuse: draws.pick(true, false) });
    const index = await createIndex(clouds[0], { backend: gpu });
    const step = [async () => loader.batch(draws.below(99)).read(), checkBatch];
    const another = [async () => (await gpu.createLoader(options)).batch(0).read(), checkBatch];
    const search = drawSearch(clouds[0], index, gpu, draws);
    await storm([search, another, another, ...Array(6).fill(step)], draws.pick(gpu, loader));
    gpu.dispose();
  }),
);

const files = await Promise.all(["gzip.h5ad", "v3.zarr.zip"].map(fixture));

test("reads of one data set", (t) =>
  eachStorm(t, 30, async (draws, storm) => {
    const source = new Blob([draws.pick(...files)]);
    const dataset = await openDataset(source);
    const equals = (plain, value) => (result) => assert.deepEqual(plain(result), value);
    const matrix = [(task) => dataset.matrix(task), equals(toRows, expected.counts)];
    const calls = [
      ...[matrix, matrix],
      [() => dataset.coordinates(), equals(toRows, expected.coordinates)],
      [() => dataset.column("type"), equals(toValues, expected.columns.type)],
      [() => dataset.graph("ring"), equals(toRows, expected.ring)],
      [(task) => openDataset(source, task), (other) => other.dispose()],
    ];
    await storm(calls, dataset);
  }));
