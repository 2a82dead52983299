// Compiled, not run.
import { createLoader, knnGraph, NhoodError } from "nhood";
import { openDataset } from "nhood/io";

using cells = await openDataset("cells.h5ad");
const graph = await knnGraph(await cells.coordinates(), { k: 6 });
using loader = await createLoader({
  graph,
  neighbors: { genes: await cells.matrix() },
  batchSize: 8,
});
for (const batch of loader) {
  batch.neighbors.genes.data satisfies Float32Array;
  // @ts-expect-error A batch has only the fields that were asked for.
  batch.neighbors.proteins;
}
// @ts-expect-error `k` is required.
await knnGraph(await cells.coordinates(), {}).catch((error) => error instanceof NhoodError);
