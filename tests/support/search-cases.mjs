// What every search backend must get right. `extra` gives the options that select the backend.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, createLoader, knnGraph, radiusGraph } from "nhood";
import { line, matrix, random, range, rejects, rowOf, rowsOf, uniform } from "./data.mjs";
import { checkSearch } from "./search-oracle.mjs";

export function searchCases(name, extra = () => ({})) {
  const it = (title, body) => test(`${name}: ${title}`, body);
  const search = async (points, options) =>
    ("k" in options ? knnGraph : radiusGraph)(points, { ...options, ...(await extra()) });
  const rows = async (points, options) => rowsOf(await search(points, options));
  async function check(points, options, how) {
    const graph = await search(points, options);
    checkSearch(graph, points, options, how);
    return graph;
  }
  async function checkQueries(points, queries, { metric, ...options }, how) {
    const index = await createIndex(points, { metric, ...(await extra()) });
    const graph = await index["k" in options ? "nearest" : "within"](queries, options);
    index.dispose();
    checkSearch(graph, points, { metric, ...options }, { queries, ...how });
    return graph;
  }

  it("duplicates pick each other at distance 0, and the mask shows it", async () => {
    const graph = await search(line([0, 0, 5]), { k: 1 });
    assert.deepEqual(rowsOf(graph), [[1], [0], [0]]);
    const { weights, mask } = (await createLoader({ graph, batchSize: 3 })).batch(0);
    assert.deepEqual([...weights.data, ...mask.data], [0, 0, 5, 1, 1, 1]);
  });

  it("a row lists its own neighbours, not the transpose", async () => {
    assert.deepEqual(await rows(line([0, 1, 3]), { k: 1 }), [[1], [0], [1]]);
  });

  it("two piles of 100,000 identical points give the lowest other ids", async () => {
    const graph = await search(
      matrix(200_000, 1, (row) => (row < 100_000 ? 1 : 2)),
      { k: 6 },
    );
    for (let row = 0; row < 200_000; row += row % 100_000 < 10 ? 1 : 99) {
      const lowest = range(7).map((at) => at + (row < 100_000 ? 0 : 100_000));
      assert.deepEqual(rowOf(graph, row), lowest.filter((id) => id !== row).slice(0, 6));
    }
  });

  it("exact ties go by id on a line, a lattice and a run given twice", async () => {
    const lattice = matrix(900, 2, (row, axis) => (axis ? row % 30 : Math.floor(row / 30)));
    for (const points of [line(range(500)), lattice, line([...range(300), ...range(300)])]) {
      for (const options of [
        { k: 1 },
        { k: 6 },
        { k: 15, includeSelf: true },
        { radius: 2 },
        { radius: 3, maxNeighbors: 7 },
      ]) {
        await check(points, options, { exact: true });
      }
    }
  });

  it("a hexagonal lattice has the oracle's distances", async () => {
    const at = (row, axis) =>
      axis ? Math.floor(row / 30) * Math.sqrt(0.75) : (row % 30) + (Math.floor(row / 30) % 2) / 2;
    for (const Type of [Float32Array, Float64Array])
      for (const k of [4, 6, 10]) await check(matrix(900, 2, at, Type), { k });
  });

  it("every n up to 130 gives short rows when k is near or past it", async () => {
    for (const n of range(131)) {
      for (const k of [1, n - 1, n, n + 1].filter((k) => k >= 1))
        await check(uniform(n, 2, n), { k });
    }
  });

  it("no edge joins two groups, and a cell alone or unlabelled has none", async () => {
    const points = line([0, 0, 1, 1, 0, 0, 0]);
    const expected = [[2], [3], [0], [1], [], [], []];
    assert.deepEqual(await rows(points, { k: 1, groups: [0, 1, 0, 1, -0.25, 7, 1e12] }), expected);
    const groups = {
      codes: Int8Array.of(0, 1, 0, 1, 3, -1, -1),
      categories: ["a", "b", "unused", "c"],
    };
    assert.deepEqual(await rows(points, { k: 1, groups }), expected);
    assert.deepEqual(await rows(points, { radius: 1, groups }), expected);
    assert.deepEqual(
      await rows(points, { k: 2, groups, includeSelf: true }),
      expected.map((row, id) => [id, ...row]),
    );
  });

  it("each group keeps its precision, however far from the others", async () => {
    const [{ next }, groups] = [random(1), range(300).map((row) => row % 3)];
    await check(
      matrix(300, 2, (row) => [next() * 1e-9, 1e9 + next(), next() * 1e20][row % 3], Float64Array),
      { k: 5, groups },
    );
  });

  it("maxDistance and maxNeighbors cut rows", async () => {
    assert.deepEqual(await rows(line([0, 1, 2, 9]), { k: 1, maxDistance: 3 }), [[1], [0], [1], []]);
    assert.deepEqual((await rows(line([0, 3, 2, 1]), { radius: 5, maxNeighbors: 2 }))[0], [3, 2]);
  });

  it("a radius is inclusive", async () => {
    const pair = (x, y) => ({ data: [0, 0, x, y], shape: [2, 2] });
    const [returned] = (await search(pair(1, 1), { k: 1 })).data;
    for (const [points, radius] of [
      [pair(1, 1), returned],
      [pair(1, 1), Math.SQRT2],
      [pair(3, 4), 5],
      [pair(0, 0), 0],
    ]) {
      assert.deepEqual(await rows(points, { radius }), [[1], [0]]);
    }
    assert.deepEqual(await rows(pair(3, 4), { radius: 4.999999 }), [[], []]);
  });

  it("a returned distance, used as the radius, finds that point", async () => {
    for (const [dims, metric] of [[2], [3, "cosine"], [20], [20, "cosine"]]) {
      const points = uniform(300, dims);
      const nearest = await search(points, { k: 5, metric });
      for (const row of range(8)) {
        const within = await search(points, { radius: rowOf(nearest, row, "data")[4], metric });
        assert.deepEqual(rowOf(within, row), rowOf(nearest, row));
      }
    }
  });

  it("wide input is centred before it is narrowed", async () => {
    assert.deepEqual(
      await rows(
        line(
          [0.1, 0.3, 0.35].map((x) => 1e7 + x),
          Float64Array,
        ),
        { k: 1 },
      ),
      [[1], [2], [1]],
    );
    const { next, below } = random(2);
    for (const Type of [Float32Array, Float64Array])
      await check(
        matrix(400, 50, () => 20_000 + next(), Type),
        { k: 10 },
      );
    await check(
      matrix(300, 2, () => 2 ** 32 - 1 - below(50), Uint32Array),
      { k: 6 },
      { exact: true },
    );
    await check(
      matrix(300, 2, () => BigInt(2 ** 50 + below(50)), BigInt64Array),
      { k: 6 },
      { exact: true },
    );
  });

  it("tiny and huge coordinates neither underflow nor overflow", async () => {
    const { next } = random(3);
    for (const scale of [1e-30, 1e-20, 1e25, 1e37]) {
      for (const dims of [2, 20]) {
        const points = matrix(300, dims, () => scale * next());
        await check(points, { k: 6 });
        await check(points, { radius: scale * (dims === 2 ? 0.1 : 1.3) });
        await check(points, { k: 6, metric: "cosine" });
      }
    }
  });

  it("distances keep their precision over tens of thousands of axes", async () => {
    const { below } = random(6);
    const points = matrix(6, 20_000, (row) => [0.01, 0.7][row] ?? Math.LN2 * below(2));
    for (const metric of ["euclidean", "cosine"]) await check(points, { k: 5, metric });
  });

  it("one far outlier costs the other points no precision", async () => {
    for (const dims of [2, 30]) {
      const near = uniform(400, dims);
      const withOutlier = {
        data: Float64Array.from([...near.data, ...Array(dims).fill(1e12)]),
        shape: [401, dims],
      };
      assert.deepEqual(
        (await rows(withOutlier, { k: 5 })).slice(0, 400),
        await rows(near, { k: 5 }),
      );
    }
  });

  it("a NaN, an infinity, or a zero vector under cosine names its row", async () => {
    for (const bad of [Number.NaN, Infinity]) {
      await rejects(
        search(
          matrix(21, 2, (row) => (row === 17 ? bad : row)),
          { k: 3 },
        ),
        "NON_FINITE",
        /points .*row 17\b/,
      );
    }
    await rejects(
      search(line([0, 1, Number.NaN]), { k: 1, groups: [0, 0, 1] }),
      "NON_FINITE",
      /row 2\b/,
    );
    await rejects(
      search(
        matrix(9, 2, (row) => row - 4),
        { k: 3, metric: "cosine" },
      ),
      "NON_FINITE",
      /row 4\b.*cosine/,
    );
  });

  it("a graph that cannot fit is refused", async () => {
    const points = uniform(100_000, 2);
    for (const options of [
      { radius: 2 },
      { radius: Infinity },
      { k: 99_999 },
      { radius: 2, groups: range(100_000).map((row) => row % 10) },
    ]) {
      await rejects(search(points, options), "TOO_LARGE", /edges/);
    }
  });

  it("k = 300, and 5 vectors copied 100 times, give full rows with no id twice", async () => {
    const vectors = uniform(5, 20).data;
    await check(
      matrix(500, 20, (row, axis) => vectors[(row % 5) * 20 + axis]),
      { k: 150, recall: 0.9 },
    );
    for (const dims of [2, 20]) await check(uniform(500, dims), { k: 300 });
  });

  it("cosine spans 0 to 2, whatever the lengths", async () => {
    const graph = await search(
      { data: [1, 2, 3, 6, -2, 1, -1e30, -2e30], shape: [4, 2] },
      { radius: 2, metric: "cosine" },
    );
    assert.deepEqual(rowOf(graph, 0), [1, 2, 3]);
    assert.deepEqual(
      rowOf(graph, 0, "data").map((value) => Number(value.toFixed(6))),
      [0, 1, 2],
    );
  });

  it("an index answers queries near and far, and does not drop a match", async () => {
    for (const dims of [2, 40]) {
      const [points, { next }] = [uniform(600, dims), random(4)];
      assert.deepEqual(rowsOf(await checkQueries(points, points, { k: 1 })).flat(), range(600));
      const queries = matrix(90, dims, (row) => next() * 10 ** ((row % 30) - 2));
      for (const options of [{ k: 4 }, { radius: 1e12, maxNeighbors: 3 }, { radius: 2 }])
        await checkQueries(points, queries, options);
    }
  });

  it("an index of no points, or of one spot, still answers", async () => {
    const queries = line([0, 1e-30, 7, -1e30]);
    for (const points of [line([]), line([0]), line([7, 7, 7])]) {
      for (const options of [{ k: 2 }, { radius: 7 }]) await checkQueries(points, queries, options);
    }
    await checkQueries(line([1, 2]), line([]), { k: 1 });
  });

  it("random problems agree with brute force", async () => {
    for (const seed of range(name === "wasm" ? 150 : 50)) {
      const { next, below, pick } = random(seed);
      const [n, dims, grid] = [
        pick(5, 40, 300, 700),
        pick(1, 2, 2, 3, 5, 9, 17, 33),
        pick(0, 0, 3, 20),
      ];
      const metric = pick("euclidean", "euclidean", "cosine");
      const spread = (row) => (seed % 3 ? 1 : 10 ** -(row % 4));
      const value = (row) => (grid ? 1 + below(grid) : (row % 4) + (next() - 0.5) * spread(row));
      const points = matrix(n, dims, value, pick(Float32Array, Float64Array));
      const [k, radius] = [
        pick(1, 3, 15, 40, 110),
        metric === "cosine" ? next() / 4 : grid ? below(4) : next() * Math.sqrt(dims),
      ];
      const options = {
        metric,
        ...pick({ k }, { k }, { k, maxDistance: radius }, { radius }, { radius, maxNeighbors: k }),
      };
      const how = { exact: grid > 0 && metric === "euclidean" };
      if (seed % 4 === 0)
        await checkQueries(points, matrix(pick(1, 33, 200), dims, value), options, how);
      else
        await check(
          points,
          {
            ...options,
            includeSelf: pick(true, false),
            groups: pick(
              undefined,
              range(n).map(() => below(3)),
            ),
          },
          how,
        );
    }
  });

  it("clustered tissue with a pile of duplicates agrees with brute force", async () => {
    const { next } = random(5);
    const points = matrix(
      20_000,
      2,
      (row) => (row % 5 ? (row % 7) + next() ** 3 * 10 ** -(row % 7) : 1),
      Float32Array,
    );
    await check(points, { k: 15 }, { rows: range(60).map((at) => at * 331) });
  });
}
