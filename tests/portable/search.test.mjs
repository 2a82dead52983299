import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, knnGraph, radiusGraph } from "nhood";
import { line, matrix, random, range, rejects, uniform } from "../support/data.mjs";
import { searchCases } from "../support/search-cases.mjs";
import { checkSearch } from "../support/search-oracle.mjs";

searchCases("wasm");

test("the tree is chosen where it prunes, in any dimension, and the flat scan elsewhere", async () => {
  const flatSheet = uniform(4000, 2).data;
  const sheet = matrix(
    4000,
    30,
    (row, axis) => flatSheet[2 * row] * axis + flatSheet[2 * row + 1] * (30 - axis),
  );
  for (const [points, method] of [
    [uniform(4000, 3), "kd-tree"],
    [sheet, "kd-tree"],
    [uniform(4000, 30), "flat"],
  ]) {
    const graph = await knnGraph(points, { k: 10 });
    assert.deepEqual(graph.info, { backend: "wasm", method, recall: 1 });
    checkSearch(graph, points, { k: 10 }, { rows: range(40).map((at) => 100 * at) });
  }
});

test("the flat scan settles ties with a pile that is nearest to everyone", async () => {
  const { below } = random(1);
  const points = matrix(1500, 41, (row) => (row % 4 ? below(9) - 4 : 0));
  for (const options of [{ k: 7 }, { k: 400, includeSelf: true }, { radius: 16 }]) {
    const graph = await ("k" in options ? knnGraph : radiusGraph)(points, options);
    assert.equal(graph.info.method, "flat");
    checkSearch(graph, points, options, { exact: true, rows: range(100).map((at) => 15 * at) });
  }
});

test("the flat scan skips far blocks, but not one whose box is just in reach", async () => {
  // Copies of one cloud, 8 apart along the first axis. Each point's twins lie on the faces of boxes.
  const { below } = random(2);
  const cloud = matrix(512, 30, () => below(5)).data;
  const points = matrix(5000, 30, (row, axis) =>
    axis === 0 ? 8 * (row >> 9) : cloud[30 * (row % 512) + axis],
  );
  for (const options of [{ k: 3 }, { k: 700 }, { radius: 8 }]) {
    const graph = await ("k" in options ? knnGraph : radiusGraph)(points, options);
    assert.equal(graph.info.method, "flat");
    checkSearch(graph, points, options, { exact: true, rows: range(200).map((at) => 25 * at) });
  }
});

test("the flat scan finds points and queries too long for its sketch", async () => {
  const { next } = random(3);
  const points = matrix(
    1500,
    41,
    (row) => (next() - 0.5) * (row % 30 ? 1 : 1 + row / 100) + (row > 1480 ? 50 : 0),
  );
  const graph = await knnGraph(points, { k: 7 });
  assert.equal(graph.info.method, "flat");
  checkSearch(graph, points, { k: 7 });
});

test("a subnormal distance, used as the radius, finds its point", async () => {
  const points = line([0, 1.23456e-42, 2e-38], Float64Array);
  const [radius] = (await knnGraph(points, { k: 1 })).data;
  assert.deepEqual([...(await radiusGraph(points, { radius })).indices], [1, 0]);
});

test("the result depends on the values, not on their type or layout", async () => {
  const { below } = random(2);
  const points = matrix(200, 3, () => 60 + below(60));
  const expected = await knnGraph(points, { k: 5 });
  const values = [...points.data];
  const types = [
    Float64Array,
    Int8Array,
    Int16Array,
    Int32Array,
    Uint8Array,
    Uint16Array,
    Uint32Array,
  ];
  const layouts = [
    ...[values, ...types.map((Type) => Type.from(values))].map((data) => ({ data })),
    ...[BigInt64Array, BigUint64Array].map((Type) => ({ data: Type.from(values, BigInt) })),
    { data: Float32Array.of(9, ...values, 9).subarray(1, -1) },
    {
      data: range(600).map((at) => values[(at % 200) * 3 + Math.floor(at / 200)]),
      stride: [1, 200],
    },
    { data: Float32Array.from(values.flatMap((value) => [value, Number.NaN])), stride: [6, 2] },
  ];
  for (const layout of layouts)
    assert.deepEqual(await knnGraph({ ...layout, shape: [200, 3] }, { k: 5 }), expected);
  assert.deepEqual([...points.data], values);
});

test("a result is plain data that owns its buffers", async () => {
  const graph = await knnGraph(uniform(50, 2), { k: 3 });
  const copy = structuredClone(graph);
  assert.deepEqual(
    structuredClone(graph, {
      transfer: [graph.data.buffer, graph.indices.buffer, graph.indptr.buffer],
    }),
    copy,
  );
  assert.equal(copy.data.buffer.byteLength, 4 * 150);
});

test("an index keeps its own copy, and serves overlapping queries", async () => {
  const [points, queries] = [uniform(30_000, 3), uniform(30_000, 3, 2)];
  const index = await createIndex(points);
  const expected = await index.nearest(queries, { k: 8 });
  points.data.fill(0);
  const running = [index.nearest(queries, { k: 8 }), index.nearest(queries, { k: 8 })];
  index.dispose();
  for (const result of await Promise.all(running)) assert.deepEqual(result, expected);
  await rejects(index.nearest(queries, { k: 8 }), "DISPOSED", /index/);
  index.dispose();
});

test("bad arguments are named", async () => {
  const points = uniform(10, 2);
  const index = await createIndex(points);
  const cases = [
    [() => knnGraph(points), /options is undefined/],
    [() => knnGraph(points, {}), /k is undefined/],
    ...[0, -1, 1.5, Number.NaN, "3", null].map((k) => [
      () => knnGraph(points, { k }),
      /k is .*; expected an integer of at least 1/,
    ]),
    [() => knnGraph(points, { k: 1, radius: 2 }), /unknown key "radius"/],
    [
      () => knnGraph(points, { k: 1, metric: "manhattan" }),
      /metric is "manhattan"; expected "euclidean" or "cosine"/,
    ],
    [() => knnGraph(points, { k: 1, maxDistance: -1 }), /maxDistance is -1/],
    [() => knnGraph(points, { k: 1, recall: 0 }), /recall is 0/],
    [() => knnGraph(points, { k: 1, includeSelf: 1 }), /includeSelf is 1/],
    [() => knnGraph(points, { k: 1, signal: {} }), /signal/],
    [() => knnGraph(points, { k: 1, onProgress: 1 }), /onProgress/],
    [() => knnGraph(points, { k: 1, groups: [0, 1] }), /groups has 2 rows; expected 10/],
    [() => knnGraph(points, { k: 1, groups: Array(10).fill("a") }), /groups\[0\] is "a"/],
    [() => knnGraph([[0, 0]], { k: 1 }), /points is an array .*\{ data, shape \}/],
    [() => knnGraph({ data: [0, null], shape: [2] }, { k: 1 }), /points.data\[1\] is null/],
    [
      () => knnGraph({ ...points, shape: [10, 3] }, { k: 1 }),
      /points.data.length is 20; expected 30/,
    ],
    [
      () => knnGraph({ ...points, shape: [5, 2] }, { k: 1 }),
      /points.data.length is 20; expected 10/,
    ],
    [() => knnGraph({ ...points, shape: [5, 2, 2] }, { k: 1 }), /points.shape is \[5, 2, 2\]/],
    [() => knnGraph({ ...points, stride: [3, 1] }, { k: 1 }), /expected at least 29/],
    [() => knnGraph({ ...points, strides: [1, 10] }, { k: 1 }), /points.strides/],
    [() => knnGraph({ data: [], shape: [4, 0] }, { k: 1 }), /0 columns/],
    [() => radiusGraph(points, { radius: Number.NaN }), /radius is NaN/],
    [() => radiusGraph(points, { radius: 1, maxNeighbors: 0 }), /maxNeighbors is 0/],
    [() => createIndex(points, { k: 1 }), /unknown key "k"/],
    [() => index.nearest(uniform(3, 3), { k: 1 }), /queries has 3 columns; expected 2/],
    [() => index.within(points, { radius: 1, metric: "cosine" }), /unknown key "metric"/],
  ];
  for (const [call, message] of cases) await rejects(call(), "INVALID_ARGUMENT", message);
  await rejects(
    knnGraph(line([0, 1]), { k: 1, groups: { codes: [0, 2], categories: ["a"] } }),
    "OUT_OF_RANGE",
    /groups.codes\[1\] is 2/,
  );
  await rejects(
    knnGraph(line([0, 1]), { k: 1, groups: [0, Number.NaN] }),
    "NON_FINITE",
    /groups\[1\]/,
  );
  await rejects(
    knnGraph(line([0, 1]), { k: 1, groups: BigInt64Array.of(2n ** 60n, 2n ** 60n + 1n) }),
    "OUT_OF_RANGE",
    /groups\[0\]/,
  );
  for (const far of [1e300, 1e-300])
    await rejects(knnGraph(line([0, far], Float64Array), { k: 1 }), "OUT_OF_RANGE", /float32/);
  await rejects(
    knnGraph({ data: [1], shape: [2e9, 2], stride: [0, 0] }, { k: 1 }),
    "TOO_LARGE",
    /points/,
  );
});
