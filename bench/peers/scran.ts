// @ts-expect-error It has no declarations.
import * as scranJs from "scran.js";
import type { Run } from "./serve.js";

/** Its approximate search, which is Annoy. */
export async function scran({
  points,
  dims,
  k,
}: {
  points: Float32Array;
  dims: number;
  k: number;
}): Promise<Run> {
  await scranJs.initialize({ numberOfThreads: 1, localFile: true });
  const values = Float64Array.from(points);
  return () => {
    const index = scranJs.buildNeighborSearchIndex(values, {
      numberOfDims: dims,
      numberOfCells: points.length / dims,
      approximate: true,
    });
    const found = scranJs.findNearestNeighbors(index, k, { numberOfThreads: 1 });
    const { indices } = found.serialize();
    index.free();
    found.free();
    return { indices };
  };
}
