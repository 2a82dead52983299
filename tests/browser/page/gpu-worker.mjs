// Import maps do not reach workers.
import { openGpu } from "/pkg/gpu/index.js";
import { knnGraph } from "/pkg/index.js";

async function search() {
  const gpu = await openGpu({
    device: await (await navigator.gpu.requestAdapter()).requestDevice(),
  });
  const graph = await knnGraph({ data: [0, 1, 3], shape: [3] }, { k: 1, backend: gpu });
  const { weights } = await (await gpu.createLoader({ graph, batchSize: 3 })).batch(0).read();
  return [graph.info.backend, ...weights.data];
}

postMessage(await search().catch(String));
