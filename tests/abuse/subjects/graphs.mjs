import assert from "node:assert/strict";
import { reweight, subgraph, symmetrize, toEdgeList } from "nhood";
import { csr, range, rowsOf } from "../../support/data.mjs";
import { drawIds, drawSparse } from "../support/draw.mjs";
import * as read from "../support/read.mjs";

const { sum } = read;

function drawGraph(draws) {
  const size = draws.below(draws.pick(4, 25));
  return drawSparse(size, size, draws);
}

/** For each row, a Map from neighbour to weight, in which repeated edges have been added up. */
function merged(graph, { square }) {
  const { rows, columns, entries, at } = read.sparse(graph);
  assert.ok(!square || rows === columns);
  return entries.map((row, id) => new Map(row.map(([to]) => [to, Math.fround(at(id, to))])));
}

/** The edges to which `weigh(forth, back)` gives a weight, in id order. */
const combined = (rows, weigh) =>
  rows.map((row, id) =>
    range(rows.length)
      .map((to) => [to, weigh(row.get(to), rows[to].get(id))])
      .filter(([, weight]) => weight !== undefined),
  );

function assertEdges(graph, expected, tolerance) {
  assert.deepEqual(
    rowsOf(graph),
    expected.map((row) => row.map(([to]) => to)),
  );
  read.assertClose(
    graph.data,
    expected.flat().map(([, weight]) => weight),
    tolerance,
  );
}

/** Each gives a weight from the old one, its row, the neighbour's row and the width. */
const formulas = {
  binary: () => 1,
  row: (weight, row) => weight && weight / sum([...row.values()]),
  gaussian: (weight, _row, _other, sigma) => (weight ? Math.exp(-((weight / sigma) ** 2) / 2) : 1),
  jaccard(_weight, row, other) {
    const either = new Set([...row.keys(), ...other.keys()]).size;
    return (row.size + other.size - either) / either;
  },
};

/** tests/portable has the formula. Here: symmetric, in (0, 1], and only where there was an edge. */
function checkUmap(rows, result) {
  const weights = merged(result, { square: true });
  for (const [id, row] of weights.entries()) {
    for (const [to, weight] of row) {
      assert.ok(weight > 0 && weight <= 1 && weights[to].get(id) === weight);
      assert.ok(rows[id].has(to) || rows[to].has(id));
    }
    const least = Math.min(...rows[id].values());
    for (const [to, distance] of rows[id]) {
      if (distance === least && to !== id) read.assertClose([row.get(to)], [1]);
    }
  }
}

export const graphSubjects = [
  {
    name: "symmetrize",
    draw: (draws) => ({
      graph: drawGraph(draws),
      options: { mode: draws.pick(undefined, "union", "mutual") },
    }),
    call: ({ graph, options }) => symmetrize(graph, options),
    check({ graph, options = {} }, result) {
      const { mode } = read.options(options, { mode: ["union", "mutual"] });
      const weigh = (...both) => {
        const there = both.filter((weight) => weight !== undefined);
        if (mode === "mutual") return there.length === 2 ? Math.min(...there) : undefined;
        return there.length > 0 ? Math.max(...there) : undefined;
      };
      assertEdges(result, combined(merged(graph, { square: true }), weigh));
    },
  },
  {
    name: "reweight",
    draw(draws) {
      const kernel = draws.pick(...Object.keys(formulas), "umap");
      const sigma = kernel === "gaussian" ? draws.pick(undefined, 2) : undefined;
      const graph = drawGraph(draws);
      // "umap" takes no edge from a cell to itself.
      return { graph: kernel === "umap" ? withoutLoops(graph) : graph, options: { kernel, sigma } };
    },
    call: ({ graph, options }) => reweight(graph, options),
    check({ graph, options }, result) {
      const { kernel, sigma } = read.options(options, {
        kernel: [...Object.keys(formulas), "umap"],
        sigma: (value) => options.kernel === "gaussian" && read.DISTANCE(value) && value > 0,
      });
      const rows = merged(graph, { square: ["jaccard", "umap"].includes(kernel) });
      if (kernel === "umap") return checkUmap(rows, result);
      const all = rows.flatMap((row) => [...row.values()]);
      const weigh = (row) =>
        Array.from(row, ([to, weight]) => [
          to,
          formulas[kernel](weight, row, rows[to], sigma ?? sum(all) / all.length),
        ]);
      assertEdges(result, rows.map(weigh));
    },
  },
  {
    name: "subgraph",
    draw(draws) {
      const graph = drawGraph(draws);
      return { graph, ids: drawIds(graph.shape[0], draws) };
    },
    call: ({ graph, ids }) => subgraph(graph, ids),
    check({ graph, ids }, result) {
      const { rows, columns, entries } = read.sparse(graph);
      const kept = read.ids(ids, rows);
      assert.ok(rows === columns && new Set(kept).size === kept.length);
      const renumbered = (id) =>
        entries[id].map(([to, weight]) => [kept.indexOf(to), weight]).filter(([to]) => to >= 0);
      assertEdges(result, kept.map(renumbered));
    },
  },
  {
    name: "toEdgeList",
    draw: (draws) => ({ graph: drawSparse(draws.below(20), draws.below(20), draws) }),
    call: ({ graph }) => toEdgeList(graph),
    check({ graph }, { source, target, weight }) {
      const edges = read
        .sparse(graph)
        .entries.flatMap((row, id) => row.map((edge) => [id, ...edge]));
      assert.deepEqual(
        Array.from(target, (id, at) => [id, source[at], weight[at]]),
        edges,
      );
    },
  },
];

function withoutLoops(graph) {
  return csr(read.sparse(graph).entries.map((row, id) => row.filter(([to]) => to !== id)));
}
