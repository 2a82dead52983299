// Real cells, against the answers of scanpy, squidpy and scipy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createLoader, knnGraph, radiusGraph } from "nhood";
import { range, rowOf } from "../support/data.mjs";
import { needsData, reference } from "../support/references.mjs";

function assertSameEdges(actual, expected, extent = 0) {
  const byId = (graph, row) => {
    const distances = rowOf(graph, row, "data");
    return rowOf(graph, row)
      .map((id, slot) => [Number(id), distances[slot]])
      .sort(([a], [b]) => a - b);
  };
  assert.deepEqual(actual.shape, expected.shape);
  for (const row of range(expected.shape[0])) {
    const [ours, theirs] = [byId(actual, row), byId(expected, row)];
    assert.deepEqual(
      ours.map(([id]) => id),
      theirs.map(([id]) => id),
      `row ${row}`,
    );
    assert.ok(
      ours.every(
        ([, distance], slot) =>
          Math.abs(distance - theirs[slot][1]) <= 1e-5 * distance + 2e-7 * extent,
      ),
    );
  }
}

test("scanpy's stored PBMC graph is the 9 nearest on 30 PCs", needsData, async () => {
  const { pcs, distances } = reference("graphs", "pbmc");
  assertSameEdges(
    await knnGraph({ data: pcs.data, shape: [700, 30], stride: [50, 1] }, { k: 9 }),
    distances,
  );
});

test("squidpy's kNN and radius graphs of three MERFISH slides", needsData, async () => {
  const { coordinates, slides, knn, radius, within } = reference("graphs", "merfish");
  const slideWidth = 1800;
  assertSameEdges(await knnGraph(coordinates, { k: 6, groups: slides }), knn, slideWidth);
  assertSameEdges(await radiusGraph(coordinates, { radius, groups: slides }), within, slideWidth);
});

test("ncem's dense-row batch of sparse MERFISH expression", needsData, async () => {
  const { within, expression, expressionByColumn, batch } = reference("graphs", "merfish");
  const neighbors = { byRow: expression, byColumn: expressionByColumn };
  const loader = await createLoader({ graph: within, neighbors, order: "index", batchSize: 64 });
  const actual = loader.gather(batch.ids.data);
  assert.deepEqual(actual.weights, batch.weights);
  assert.deepEqual(actual.neighbors, { byRow: batch.x, byColumn: batch.x });
});
