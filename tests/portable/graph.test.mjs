import assert from "node:assert/strict";
import { test } from "node:test";
import { knnGraph, reweight, subgraph, symmetrize, toEdgeList } from "nhood";
import { csc, csr, line, random, range, rejects, rowOf, rowsOf } from "../support/data.mjs";

/** Rows of [id, weight] with no id twice. Weights are often 0 or equal, and rows often empty. */
function randomEdges(seed, { loops = true } = {}) {
  const { below, next, pick } = random(seed);
  const [n, density, scale] = [below(30), next() ** 2, pick(1, 1, 2 ** -60, 2 ** 60)];
  const weight = pick(
    () => below(4),
    () => Math.fround(next()),
    () => Math.fround(100 + next()),
  );
  const ids = (row) => range(n).filter((id) => next() < density && (loops || id !== row));
  return range(n).map((row) =>
    ids(row)
      .map((id) => [id, scale * weight()])
      .reverse(),
  );
}

const weightIn = (edges, row, id) => edges[row].find(([other]) => other === id)?.[1];
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** The graph that has `weigh(forth, back)` wherever that gives a weight. */
const combine = (edges, weigh) =>
  edges.map((_, row) =>
    edges
      .map((_, id) => [id, weigh(weightIn(edges, row, id), weightIn(edges, id, row))])
      .filter(([, weight]) => weight !== undefined),
  );

function assertEdges(graph, expected, tolerance = 0) {
  assert.deepEqual([graph.format, graph.shape[0]], ["csr", expected.length]);
  assert.deepEqual(
    rowsOf(graph),
    expected.map((row) => row.map(([id]) => id)),
  );
  const weights = expected.flat().map(([, weight]) => weight);
  assert.ok(
    graph.data.every((weight, at) => Math.abs(weight - weights[at]) <= tolerance),
    `${graph.data}, not ${weights}`,
  );
}

test("symmetrize joins or intersects the two directions, and keeps zeros", async () => {
  const graph = await knnGraph(line([0, 1, 3]), { k: 1 });
  assert.deepEqual(rowsOf(await symmetrize(graph)), [[1], [0, 2], [1]]);
  assert.deepEqual(rowsOf(await symmetrize(graph, { mode: "mutual" })), [[1], [0], []]);
  for (const edges of range(60).map((seed) => randomEdges(seed))) {
    const union = combine(edges, (a, b) => (a === undefined ? b : Math.max(a, b ?? a)));
    const mutual = combine(edges, (a, b) =>
      a === undefined || b === undefined ? undefined : Math.min(a, b),
    );
    assertEdges(await symmetrize(csr(edges)), union);
    assertEdges(await symmetrize(csc(edges), { mode: "mutual" }), mutual);
  }
});

test("binary, row, gaussian and jaccard weights follow their formulas", async () => {
  for (const edges of range(60).map((seed) => randomEdges(seed))) {
    const mean = sum(edges.flat().map(([, weight]) => weight)) / edges.flat().length;
    const gaussian = (sigma) => (_row, _id, weight) =>
      weight ? Math.exp(-((weight / sigma) ** 2) / 2) : 1;
    const formulas = [
      [{ kernel: "binary" }, () => 1],
      [
        { kernel: "row" },
        (row, _id, weight) => weight && weight / sum(row.map(([, other]) => other)),
      ],
      [{ kernel: "gaussian" }, gaussian(mean)],
      [{ kernel: "gaussian", sigma: 2 }, gaussian(2)],
      [
        { kernel: "jaccard" },
        (row, id) => {
          const all = new Set([...row, ...edges[id]].map(([other]) => other)).size;
          return (row.length + edges[id].length - all) / all;
        },
      ],
    ];
    for (const [options, formula] of formulas) {
      const expected = edges.map((row) =>
        row.map(([id, weight]) => [id, formula(row, id, weight)]),
      );
      assertEdges(await reweight(csr(edges), options), expected, 1e-6);
    }
  }
});

test("umap weights are those of a plain bisection, on ragged rows with ties and zeros", async () => {
  function memberships(row) {
    const distances = row.map(([, distance]) => distance);
    const [rho, mean] = [
      Math.min(...distances.filter((d) => d > 0)),
      sum(distances) / (row.length + 1),
    ];
    const at = (sigma) => distances.map((d) => (d > rho ? Math.exp((rho - d) / sigma) : 1));
    let [low, high] = [1e-3 * mean, 1e3 * mean];
    for (let step = 0; step < 60; step++) {
      const middle = Math.sqrt(low * high);
      [low, high] = sum(at(middle)) > Math.log2(row.length + 1) ? [low, middle] : [middle, high];
    }
    return at(low).map((weight, slot) => [row[slot][0], weight]);
  }
  for (const edges of range(60).map((seed) => randomEdges(seed, { loops: false }))) {
    const graph = await reweight(csr(edges), { kernel: "umap" });
    for (const [row, expected] of combine(
      edges.map(memberships),
      (a = 0, b = 0) => a + b - a * b,
    ).entries()) {
      const [ids, weights] = [rowOf(graph, row), rowOf(graph, row, "data")];
      assert.ok(ids.every((id, slot) => weights[slot] > 0 && !(id <= ids[slot - 1])));
      for (const [id, weight] of expected)
        assert.ok(Math.abs((weights[ids.indexOf(id)] ?? 0) - weight) < 1e-4, `${row}, ${id}`);
    }
  }
});

test("a subgraph is renumbered in the order of its ids", async () => {
  for (const seed of range(40)) {
    const [edges, { next }] = [randomEdges(seed), random(seed)];
    const ids = range(edges.length)
      .filter(() => next() < 0.6)
      .reverse();
    const expected = ids.map((row) =>
      edges[row].map(([id, weight]) => [ids.indexOf(id), weight]).filter(([id]) => id >= 0),
    );
    assert.deepEqual(await subgraph(csr(edges), ids), { format: "csr", ...csr(expected) });
  }
});

test("an edge list runs from the neighbour to the row", async () => {
  const edges = [
    [
      [1, 0],
      [3, 5],
    ],
    [],
    [[0, 7]],
  ];
  const expected = {
    source: Int32Array.of(1, 3, 0),
    target: Int32Array.of(0, 0, 2),
    weight: Float32Array.of(0, 5, 7),
  };
  for (const store of [csr, csc]) assert.deepEqual(await toEdgeList(store(edges, 4)), expected);
});

test("repeated edges add up before they are combined or weighed", async () => {
  const graph = csr([
    [
      [1, 1],
      [2, 4],
      [1, 3],
    ],
    [],
    [],
  ]);
  assertEdges(await symmetrize(graph), [
    [
      [1, 4],
      [2, 4],
    ],
    [[0, 4]],
    [[0, 4]],
  ]);
  assertEdges(await reweight(graph, { kernel: "row" }), [
    [
      [1, 0.5],
      [2, 0.5],
    ],
    [],
    [],
  ]);
});

test("bad graphs and options are named", async () => {
  const [pair, wide] = [(weight) => csr([[], [[0, weight]]]), csr([[[2, 1]]], 3)];
  const cases = [
    [() => symmetrize(wide), "INVALID_ARGUMENT", /graph.shape is \[1, 3\]; expected a square/],
    [() => subgraph(wide, [0]), "INVALID_ARGUMENT", /square/],
    [() => reweight(wide, { kernel: "jaccard" }), "INVALID_ARGUMENT", /square/],
    [() => symmetrize(pair(1), { mode: "max" }), "INVALID_ARGUMENT", /mode is "max"/],
    [() => symmetrize(pair(Number.NaN)), "NON_FINITE", /NaN .*row 1/],
    [() => reweight(pair(1), {}), "INVALID_ARGUMENT", /kernel is .*"binary" or/],
    [() => reweight(pair(1), { kernel: "gaussian", sigma: 0 }), "INVALID_ARGUMENT", /sigma is 0/],
    [() => reweight(pair(1), { kernel: "row", sigma: 1 }), "INVALID_ARGUMENT", /sigma is 1/],
    [() => reweight(pair(-1), { kernel: "gaussian" }), "OUT_OF_RANGE", /-1 in row 1/],
    [() => reweight(pair(Infinity), { kernel: "umap" }), "NON_FINITE", /Infinity in row 1/],
    [() => reweight(csr([[[0, 0]]]), { kernel: "umap" }), "INVALID_ARGUMENT", /cell 0 as its own/],
    [() => subgraph(pair(1), [1, 1]), "INVALID_ARGUMENT", /ids\[1\] repeats id 1/],
    [() => subgraph(pair(1), [2]), "OUT_OF_RANGE", /ids\[0\] is 2/],
    [() => toEdgeList({ ...pair(1), indices: [5] }), "OUT_OF_RANGE", /graph.indices\[0\] is 5/],
  ];
  for (const [call, code, message] of cases) await rejects(call(), code, message);
});
