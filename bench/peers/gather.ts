/** Padded batches in JavaScript. Each run makes one batch for each row of `ids`. */
import { createLoader, type Dense, type Sparse } from "nhood";
import type { Arrays } from "../lib/exchange.js";
import type { Expression } from "../lib/tissues.js";
import type { Run } from "./serve.js";

export interface Gather {
  indptr: Int32Array;
  indices: Int32Array;
  weights: Float32Array;
  features: Float32Array;
  ids: Int32Array;
  rows: number;
  slots: number;
  width: number;
  steps: number;
}

function eachStep({ steps }: Gather, gather: (step: number) => Arrays): Run {
  return () => {
    for (let step = 0; step < steps - 1; step++) gather(step);
    return gather(steps - 1);
  };
}

/** nhood also draws the ids, and fills in the mask, counts and neighbour ids. The peers do not. */
async function nhood(
  problem: Gather,
  x: Omit<Dense, "shape"> | Omit<Sparse, "shape">,
  reuse: boolean,
): Promise<Run> {
  const { indptr, indices, weights, rows, slots, width } = problem;
  const cells = indptr.length - 1;
  const loader = await createLoader({
    graph: { indptr, indices, data: weights, shape: [cells, cells] },
    neighbors: { x: { ...x, shape: [cells, width] } },
    maxNeighbors: slots,
    batchSize: rows,
    shuffle: true,
    last: "drop",
    reuse,
  });
  return eachStep(problem, (step) => {
    const batch = loader.batch(step);
    return { weights: batch.weights.data, x: batch.neighbors.x.data };
  });
}

const dense = (reuse: boolean) => (problem: Gather) =>
  nhood(problem, { data: problem.features }, reuse);
const sparse = (reuse: boolean) => (problem: Gather & Expression) =>
  nhood(
    problem,
    { data: problem.xData, indices: problem.xIndices, indptr: problem.xIndptr },
    reuse,
  );

export const [reused, fresh, sparseReused, sparseFresh] = [
  dense(true),
  dense(false),
  sparse(true),
  sparse(false),
];

/** New arrays are already zero, so only real neighbours are written, each with one `set`. */
export function gatherByLoop(problem: Gather, step: number): Arrays {
  const { indptr, indices, features, ids, rows, slots, width } = problem;
  const [weights, x] = [new Float32Array(rows * slots), new Float32Array(rows * slots * width)];
  for (let row = 0; row < rows; row++) {
    const cell = ids[step * rows + row] as number;
    const end = indptr[cell + 1] as number;
    for (let edge = indptr[cell] as number, slot = row * slots; edge < end; edge++, slot++) {
      const start = (indices[edge] as number) * width;
      weights[slot] = problem.weights[edge] as number;
      x.set(features.subarray(start, start + width), slot * width);
    }
  }
  return { weights, x };
}

export const loop = (problem: Gather): Run =>
  eachStep(problem, (step) => gatherByLoop(problem, step));

/** The floor: one plain copy of as many bytes as a batch has. */
export function copy(problem: Gather): Run {
  const length = problem.rows * problem.slots * (problem.width + 1);
  const [from, to] = [new Float32Array(length).fill(1), new Float32Array(length)];
  return eachStep(problem, () => {
    to.set(from);
    return {};
  });
}
