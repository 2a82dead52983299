import assert from "node:assert/strict";
import { test } from "node:test";
import { createLoader, knnGraph } from "nhood";
import { rowOf, uniform } from "../support/data.mjs";
import { capAt } from "./support/cap.mjs";

capAt({ mebibytes: 2048, seconds: 120 });

/** The `k` least distances from `row` to another point, in one pass. */
function leastDistances({ data, shape: [rows] }, row, k) {
  const least = Array(k).fill(Infinity);
  for (let other = 0; other < rows; other++) {
    const squared =
      (data[2 * other] - data[2 * row]) ** 2 + (data[2 * other + 1] - data[2 * row + 1]) ** 2;
    if (other === row || squared >= least[k - 1]) continue;
    least[k - 1] = squared;
    least.sort((a, b) => a - b);
  }
  return least.map(Math.sqrt);
}

test("10,000,000 cells go from points to batches", async () => {
  const [cells, k] = [10_000_000, 6];
  const points = uniform(cells, 2);
  const graph = await knnGraph(points, { k });
  assert.equal(graph.indices.length, cells * k);
  const loader = await createLoader({ graph, neighbors: { points }, batchSize: 10, shuffle: true });
  const { ids, neighbors } = loader.batch(loader.length - 1);
  for (const [at, id] of ids.data.entries()) {
    const [x, y] = points.data.subarray(2 * id);
    for (const [slot, expected] of leastDistances(points, id, k).entries()) {
      const [u, v] = neighbors.points.data.subarray(2 * (k * at + slot));
      for (const actual of [rowOf(graph, id, "data")[slot], Math.hypot(u - x, v - y)]) {
        assert.ok(
          Math.abs(actual - expected) <= 1e-5 * expected + 2e-7,
          `cell ${id}: ${actual}, not ${expected}`,
        );
      }
    }
  }
});
