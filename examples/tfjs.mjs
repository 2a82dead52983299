// Trains a small tfjs model on GPU batches: a cell's markers from its neighbours' phenotypes.
// Nothing comes back to the CPU but the validation loss.
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-webgpu";
import { createSampler, knnGraph } from "nhood";
import { openGpu } from "nhood/gpu";

/** @typedef {import("nhood/gpu").GpuBatch<"markers", "types">} Batch */

const EPOCHS = 4;

/** @param {import("./main-job.mjs").Sample} sample @param {(line: string) => void} print */
export async function compareGraphs({ coordinates, types, markers }, print) {
  await tf.setBackend("webgpu");
  const { device } = /** @type {import("@tensorflow/tfjs-backend-webgpu").WebGPUBackend} */ (
    tf.backend()
  );
  const gpu = await openGpu({ device });

  const graph = await knnGraph(coordinates, { k: 10, backend: gpu });
  const [cells = 0] = graph.shape;
  const sampler = await createSampler(cells, { batchSize: cells, shuffle: true });
  const [split, renamed] = [sampler.batch(0), sampler.batch(1)];
  // The control has the same shape, but each neighbour is a cell from anywhere in the tissue.
  const shuffled = { ...graph, indices: graph.indices.map((id) => renamed[id] ?? id) };

  for (const [name, edges] of Object.entries({ spatial: graph, shuffled })) {
    const fields = { graph: edges, cells: { markers }, neighbors: { types }, reuse: true };
    const training = await gpu.createLoader({
      ...fields,
      subset: split.subarray(2048),
      batchSize: 512,
      shuffle: true,
      last: "drop",
    });
    const validation = await gpu.createLoader({
      ...fields,
      subset: split.subarray(0, 2048),
      batchSize: 2048,
    });
    const lossOf = createModel(types.categories.length, markers.shape[1] ?? 1);
    const optimizer = tf.train.adam(0.03);
    for (let step = 0; step < EPOCHS * training.length; step++) {
      optimizer.minimize(() => lossOf(training.batch(step)));
    }
    const [loss] = await tf.tidy(() => lossOf(validation.batch(0))).data();
    print(
      `Validation loss on the ${name} graph, after ${EPOCHS * training.length} steps: ${loss?.toFixed(5)}`,
    );
    for (const resource of [training, validation, optimizer]) resource.dispose();
    tf.disposeVariables();
  }
  gpu.dispose();
  print("Done.");
}

/** One hidden layer on the share of each phenotype among the neighbours. @param {number} types @param {number} markers */
function createModel(types, markers) {
  /** @param {number} inputs @param {number} outputs */
  const layer = (inputs, outputs) => {
    const weights = tf.variable(tf.randomNormal([inputs, outputs], 0, 0.2, "float32", 1));
    const bias = tf.variable(tf.zeros([outputs]));
    return (/** @type {tf.Tensor} */ x) => x.matMul(weights).add(bias);
  };
  const [hidden, output] = [layer(types, 16), layer(16, markers)];
  return (/** @type {Batch} */ batch) => {
    const niche = toTensor(batch.neighbors.types).sum(1).div(toTensor(batch.mask).sum(1, true));
    return output(hidden(niche).relu())
      .squaredDifference(toTensor(batch.cells.markers))
      .mean()
      .asScalar();
  };
}

/**
 * tfjs copies the buffer on the GPU and submits that copy at once, so the loader is free to overwrite
 * it. With `zeroCopy` it would not be, since tfjs submits its kernels later.
 * @param {import("nhood").Tensor<GPUBuffer>} tensor
 */
function toTensor({ data, shape }) {
  return tf.tensor({ buffer: data }, shape, "float32");
}
