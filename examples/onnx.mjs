// Runs an ONNX model on GPU batches with onnxruntime-web, with no copy in between.
import { knnGraph } from "nhood";
import { openGpu } from "nhood/gpu";
import * as ort from "onnxruntime-web/webgpu";

/**
 * The model (see niche_model.py) averages the markers of a cell's neighbours, nearer ones counting more.
 * @param {import("./main-job.mjs").Sample} sample
 * @returns {Promise<Float32Array>} [cells, markers]
 */
export async function smoothMarkers({ coordinates, markers }) {
  const model = new URL("niche.onnx", import.meta.url).href;
  const session = await ort.InferenceSession.create(model, { executionProviders: ["webgpu"] });
  // onnxruntime has a device only once it has a session.
  const gpu = await openGpu({ device: await ort.env.webgpu.device });
  const graph = await knnGraph(coordinates, { k: 10, maxDistance: 40, backend: gpu });
  const loader = await gpu.createLoader({ graph, neighbors: { markers }, batchSize: 4096 });

  const smoothed = new Float32Array(markers.data.length);
  let filled = 0;
  for (const batch of loader) {
    const feeds = {
      markers: toTensor(batch.neighbors.markers),
      distances: toTensor(batch.weights),
      mask: toTensor(batch.mask),
    };
    const values = /** @type {Float32Array} */ (await (await session.run(feeds)).niche?.getData());
    // The tensors only borrowed the batch's buffers, and the run is over.
    batch.dispose();
    smoothed.set(values, filled);
    filled += values.length;
  }
  gpu.dispose();
  await session.release();
  return smoothed;
}

/** @param {import("nhood").Tensor<GPUBuffer>} tensor */
function toTensor({ data, shape }) {
  return ort.Tensor.fromGpuBuffer(data, { dataType: "float32", dims: shape });
}
