import assert from "node:assert/strict";
import { test } from "node:test";
import { createLoader, createPool, knnGraph } from "nhood";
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

test("every row of a graph that is written through buckets ends up in its place", async () => {
  // The integers, in no order: a point's neighbours lie at 1, 1, 2, 2 and so on.
  const [cells, k] = [1_200_007, 15];
  const places = new Float32Array(cells).map((_, id) => (id * 765_433) % cells);
  const pool = await createPool({ threads: 2 });
  for (const backend of [undefined, pool]) {
    const { indices, data } = await knnGraph({ data: places, shape: [cells, 1] }, { k, backend });
    const wrong = data.findIndex((distance, edge) => {
      const [place, slot] = [places[Math.floor(edge / k)], edge % k];
      const room = Math.min(place, cells - 1 - place);
      const expected = slot < 2 * room ? 1 + (slot >> 1) : slot + 1 - room;
      return distance !== expected || Math.abs(places[indices[edge]] - place) !== expected;
    });
    assert.equal(wrong, -1);
  }
  pool.dispose();
});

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
