// The cases that every backend must pass.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createLoader, knnGraph } from "nhood";
import { openGpu } from "nhood/gpu";
import { uniform } from "../support/data.mjs";
import { destroyDevices, newDevice } from "../support/gpu.mjs";
import { loaderCases } from "../support/loader-cases.mjs";
import { randomLoader } from "../support/loader-oracle.mjs";
import { searchCases } from "../support/search-cases.mjs";
import { checkSearch } from "../support/search-oracle.mjs";

const gpu = await openGpu({ device: await newDevice() });
after(destroyDevices);

searchCases("webgpu", () => ({ backend: gpu }));
loaderCases("webgpu", gpu.createLoader, (batch) => batch.read());

test("info names the GPU and its method, in few dimensions and in hundreds", async () => {
  for (const [dims, method] of [
    [3, "kd-tree"],
    [22, "flat"],
    [150, "flat"],
  ]) {
    const points = uniform(400, dims);
    const graph = await knnGraph(points, { k: 128, backend: gpu });
    assert.deepEqual(graph.info, { backend: "webgpu", method, recall: 1 });
    checkSearch(graph, points, { k: 128 });
  }
});

test("sampled, sharded and replaced batches are the CPU's", async () => {
  for (let seed = 100; seed < 112; seed++) {
    const sampling = { replacement: seed % 2 === 0, shard: { rank: 0, count: 1 + (seed % 3) } };
    const options = {
      ...randomLoader(seed).options,
      ...sampling,
      maxNeighbors: 2,
      overflow: "sample",
    };
    const [here, there] = [await createLoader(options), await gpu.createLoader(options)];
    for (const step of [0, 1, 50, 2])
      assert.deepEqual(await there.batch(step).read(), here.batch(step));
    assert.deepEqual(await there.gather([0, 0]).read(), here.gather([0, 0]));
  }
});
