import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, createPool, knnGraph } from "nhood";
import { matrix, range, rowOf } from "../support/data.mjs";
import { embedding } from "../support/embeddings.mjs";

test("so many cells that the centres are grouped in turn still reach the recall", async () => {
  const [cells, dims, k] = [170_000, 20, 6];
  const points = embedding(cells, dims, 1, 3);
  const graph = await knnGraph(points, { k, recall: 0.9 });
  assert.equal(graph.info.method, "k-means");

  const rows = range(1000).map((at) => 170 * at);
  const queries = matrix(1000, dims, (at, axis) => points.data[rows[at] * dims + axis]);
  const exact = await (await createIndex(points)).nearest(queries, { k: k + 1 });
  const found = rows.flatMap((row, at) =>
    rowOf(graph, row, "data").filter((distance) => distance <= rowOf(exact, at, "data")[k]),
  );
  assert.ok(found.length >= 0.9 * 1000 * k && found.length < 1000 * k, `${found.length}`);

  // Every row, since a few do not find the cell itself, which must not shift their distances.
  for (let at = 0; at < cells * k; at++) {
    const [row, id] = [Math.floor(at / k), graph.indices[at]];
    let squared = 0;
    for (let axis = 0; axis < dims; axis++) {
      squared += (points.data[row * dims + axis] - points.data[id * dims + axis]) ** 2;
    }
    assert.ok(id !== row && Math.abs(Math.sqrt(squared) / graph.data[at] - 1) < 1e-5);
  }

  const backend = await createPool({ threads: 2 });
  const shared = await knnGraph(points, { k, recall: 0.9, backend }).finally(() =>
    backend.dispose(),
  );
  assert.deepEqual([shared.indices, shared.data], [graph.indices, graph.data]);
});
