// Progress, abort and turns for the event loop.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndex, knnGraph, radiusGraph } from "nhood";
import { rejects, uniform } from "../support/data.mjs";

const [tissue, embedding] = [uniform(100_000, 2), uniform(5000, 40)];
const calls = {
  tree: (task) => knnGraph(tissue, { k: 10, ...task }),
  flat: (task) => knnGraph(embedding, { k: 10, ...task }),
  radius: (task) => radiusGraph(tissue, { radius: 0.005, ...task }),
  build: (task) => createIndex(tissue, task),
  query: async (task) => (await createIndex(tissue)).nearest(tissue, { k: 10, ...task }),
};

for (const [name, call] of Object.entries(calls)) {
  test(`${name}: progress rises from 0 to 1`, async () => {
    const seen = [];
    await call({ onProgress: (fraction) => seen.push(fraction) });
    assert.deepEqual([seen[0], seen.at(-1)], [0, 1]);
    assert.ok(
      seen.length > 4 && seen.every((fraction, at) => at === 0 || fraction > seen[at - 1]),
      `${seen}`,
    );
  });

  test(`${name}: an abort, before or during, rejects with its reason and stops the work`, async () => {
    const reason = new Error("enough");
    await assert.rejects(call({ signal: AbortSignal.abort(reason) }), (error) => error === reason);
    const [controller, seen] = [new AbortController(), []];
    const onProgress = (fraction) => seen.push(fraction) === 2 && controller.abort(reason);
    await assert.rejects(
      call({ signal: controller.signal, onProgress }),
      (error) => error === reason,
    );
    assert.equal(seen.length, 2);
  });
}

test("a timer gets its turn in the middle of a long search", async () => {
  const controller = new AbortController();
  const onProgress = (fraction) => fraction === 0 && setTimeout(() => controller.abort("timer"));
  const endless = knnGraph(uniform(200_000, 40), { k: 10, signal: controller.signal, onProgress });
  await assert.rejects(endless, (reason) => reason === "timer");
});

test("a timer gets its turn in a run of short calls", async () => {
  const [points, controller] = [uniform(50, 2), new AbortController()];
  setTimeout(() => controller.abort("timer"));
  const run = async () => {
    for (let call = 0; call < 200_000; call++)
      await knnGraph(points, { k: 3, signal: controller.signal });
  };
  await assert.rejects(run(), (reason) => reason === "timer");
});

test("an error in onProgress comes back as it is", async () => {
  const error = new TypeError("mine");
  const onProgress = () => {
    throw error;
  };
  await assert.rejects(calls.tree({ onProgress }), (thrown) => thrown === error);
});

test("points that are transferred in mid-call are an error", async () => {
  const points = uniform(100, 2);
  const running = knnGraph(points, { k: 1 });
  structuredClone(points.data, { transfer: [points.data.buffer] });
  await rejects(running, "INVALID_ARGUMENT", /points was transferred/);
});
