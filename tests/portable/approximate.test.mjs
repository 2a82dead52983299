// Exact search is the oracle here: other tests hold it to brute force.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, knnGraph } from "nhood";
import { matrix, range, rowOf, uniform } from "../support/data.mjs";
import { embedding, recallOf } from "../support/embeddings.mjs";
import { checkSearch } from "../support/search-oracle.mjs";

const points = embedding(6000, 30, 1, 3);

function assertReaches(graph, exact, recall) {
  const reached = recallOf(graph, exact);
  assert.equal(graph.info.method, "k-means");
  assert.ok(reached >= recall && (reached < 1 || recall > 0.9), `recall ${reached}`);
  assert.ok(
    graph.info.recall >= recall &&
      Math.abs(graph.info.recall - reached) < 0.08 / Math.sqrt(Math.min(exact.indptr[1], 10)),
    `${graph.info.recall}, not ${reached}`,
  );
  for (const row of range(exact.shape[0])) {
    const [ids, distances] = [rowOf(graph, row), rowOf(graph, row, "data")];
    const known = new Map(
      rowOf(exact, row).map((id, slot) => [id, exact.data[exact.indptr[row] + slot]]),
    );
    assert.equal(new Set(ids).size, ids.length);
    for (const [slot, id] of ids.entries()) {
      assert.ok(
        known.has(id)
          ? known.get(id) === distances[slot]
          : distances[slot] >= Math.max(...known.values()),
      );
      assert.ok(
        slot === 0 ||
          distances[slot - 1] < distances[slot] ||
          ids[slot - 1] < id ||
          ids[slot - 1] === row,
      );
    }
  }
}

test("the recall that is named is reached, with full rows, under either metric", async () => {
  for (const options of [
    { k: 15 },
    { k: 1 },
    { k: 100, includeSelf: true },
    { k: 10, metric: "cosine" },
  ]) {
    const exact = await knnGraph(points, options);
    for (const recall of [0.6, 0.95]) {
      const graph = await knnGraph(points, { ...options, recall });
      assertReaches(graph, exact, recall);
      assert.deepEqual(graph.indptr, exact.indptr);
    }
  }
});

test("an index reaches it for queries unlike its points", async () => {
  const [index, queries] = [await createIndex(points), embedding(4000, 30, 2, 5)];
  const exact = await index.nearest(queries, { k: 10 });
  assertReaches(await index.nearest(queries, { k: 10, recall: 0.9 }), exact, 0.9);
  index.dispose();
});

test("groups, maxDistance and piles of duplicates keep their rules", async () => {
  const { data } = embedding(9000, 30, 1, 1);
  const piled = matrix(9000, 30, (row, axis) => data[(row % 7 ? row : row % 12) * 30 + axis]);
  const options = {
    k: 8,
    maxDistance: 2.2,
    groups: range(9000).map((row) => (row % 50 ? row % 2 : 2)),
  };
  const [exact, graph] = [
    await knnGraph(piled, options),
    await knnGraph(piled, { ...options, recall: 0.9 }),
  ];
  assertReaches(graph, exact, 0.9);
  assert.ok(graph.data.every((distance) => distance <= 2.2001));
  assert.ok(
    range(9000).every((row) =>
      rowOf(graph, row).every((id) => id !== row && options.groups[id] === options.groups[row]),
    ),
  );
});

test("a seed gives the same rows again", async () => {
  const search = (seed) => knnGraph(points, { k: 5, recall: 0.8, seed });
  assert.deepEqual(await search(3), await search(3));
  assert.ok((await search(3)).info.recall !== (await search(4)).info.recall);
});

test("where approximating would not pay, the search is exact and says so", async () => {
  for (const [data, recall] of [
    [uniform(5000, 2), 0.5],
    [uniform(5000, 60), 0.99],
    [points, 0.9999],
    [embedding(900, 30, 1), 0.5],
  ]) {
    assert.deepEqual(await knnGraph(data, { k: 10, recall }), await knnGraph(data, { k: 10 }));
  }
});

test("exact search that leaves tiles early on the leading axes is still exact", async () => {
  // The large axes come last here, so they have to be found.
  const falling = embedding(3000, 48, 3, 2).data;
  const rising = matrix(3000, 48, (row, axis) => falling[48 * row + 47 - axis]);
  const graph = await knnGraph(rising, { k: 12 });
  assert.equal(graph.info.method, "flat");
  checkSearch(graph, rising, { k: 12 }, { rows: range(200).map((at) => 15 * at) });
});

test("a search that cannot be checked goes back to the tree, not to a scan of everything", async () => {
  const data = uniform(30_000, 8);
  // So few edges that no sample could vouch for their recall.
  const options = { k: 15, maxDistance: 0.2 };
  const graph = await knnGraph(data, { ...options, recall: 0.95 });
  assert.deepEqual(graph, await knnGraph(data, options));
  assert.equal(graph.info.method, "kd-tree");
});

test("a small radius in many dimensions is left to the tree", async () => {
  const data = uniform(3000, 40);
  const method = async (maxDistance) => (await knnGraph(data, { k: 5, maxDistance })).info.method;
  assert.deepEqual([await method(0.01), await method(10)], ["kd-tree", "flat"]);
});
