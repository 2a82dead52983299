// Brute force in f64, sharing nothing with the kernels.
import assert from "node:assert/strict";
import { range, rowOf } from "./data.mjs";

function vectors({ data, shape: [rows, dims = 1] }, metric) {
  return range(rows).map((row) => {
    const vector = range(dims).map((axis) => Number(data[row * dims + axis]));
    const length = metric === "cosine" ? Math.hypot(...vector) : 1;
    return vector.map((value) => value / length);
  });
}

function distance(a, b, metric) {
  let sum = 0;
  for (let axis = 0; axis < a.length; axis++) sum += (a[axis] - b[axis]) ** 2;
  return metric === "cosine" ? sum / 2 : Math.sqrt(sum);
}

function extent(points) {
  const side = (axis) => {
    const values = points.map((point) => point[axis]);
    return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
  };
  return Math.max(0, ...(points[0] ?? []).map((_, axis) => side(axis)));
}

/**
 * Checks a result against the contract. `queries` is for an index; `rows` limits the check to some;
 * with `exact`, for data on which f32 makes no error, the ids must be the oracle's too.
 */
export function checkSearch(graph, points, options, { queries, rows, exact } = {}) {
  const { metric, groups, includeSelf } = options;
  const k = options.k ?? options.maxNeighbors ?? Infinity;
  const radius = options.radius ?? options.maxDistance ?? Infinity;
  const all = vectors(points, metric);
  const from = queries ? vectors(queries, metric) : all;
  assert.deepEqual(graph.shape, [from.length, all.length]);
  assert.equal(graph.indptr.length, from.length + 1);
  assert.deepEqual([graph.indptr[0], graph.indices.length], [0, graph.indptr.at(-1)]);
  assert.equal(graph.data.length, graph.indices.length);

  const floors = new Map();
  for (const row of rows ?? range(from.length)) {
    const group = groups?.[row];
    const members = range(all.length).filter((id) => groups?.[id] === group);
    if (!floors.has(group)) floors.set(group, 2e-7 * extent(members.map((id) => all[id])));
    const slack = (value) => 1e-5 * value + floors.get(group) + (metric === "cosine" ? 1e-15 : 0);
    const to = (id) => distance(from[row], all[id], metric);
    const others = members.filter((id) => queries || id !== row).map((id) => [to(id), id]);
    const ranked = others.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    if (includeSelf) ranked.unshift([0, row]);

    const [ids, distances] = [rowOf(graph, row), rowOf(graph, row, "data")];
    const within = (limit) => Math.min(k, ranked.filter(([value]) => value <= limit).length);
    const margin = exact || radius === Infinity ? 0 : slack(radius);
    const fail = (why) =>
      assert.fail(
        `row ${row} ${why}: ${ids} at ${distances}; oracle ${ranked.slice(0, ids.length + 1).join(" ")}`,
      );
    if (ids.length < within(radius - margin) || ids.length > within(radius + margin))
      fail("has the wrong length");
    if (new Set(ids).size < ids.length) fail("repeats an id");
    for (const [slot, id] of ids.entries()) {
      const [expected, expectedId] = ranked[slot];
      if (groups?.[id] !== group || !(id in all)) fail("has a stranger");
      if (!queries && (id === row) !== (includeSelf === true && slot === 0))
        fail("misplaces itself");
      if (!(Math.abs(distances[slot] - expected) <= slack(expected))) fail("has a wrong distance");
      if (!(Math.abs(distances[slot] - to(id)) <= slack(expected))) fail("has a wrong id");
      if (exact && id !== expectedId) fail("breaks a tie wrongly");
      const ordered =
        distances[slot - 1] < distances[slot] ||
        (distances[slot - 1] === distances[slot] && ids[slot - 1] < id);
      if (slot > (includeSelf ? 1 : 0) && !ordered) fail("is out of order");
    }
  }
}
