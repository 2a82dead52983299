import { reweight } from "nhood";
import type { Run } from "./serve.js";

export function nhood({
  indices,
  data,
  k,
}: {
  indices: Int32Array;
  data: Float32Array;
  k: number;
}): Run {
  const cells = indices.length / k;
  const graph = {
    indptr: new Int32Array(cells + 1).map((_, row) => row * k),
    indices,
    data,
    shape: [cells, cells],
  };
  return async () => {
    const weighted = await reweight(graph, { kernel: "umap" });
    return { indptr: weighted.indptr, indices: weighted.indices, data: weighted.data };
  };
}
