// What the jobs of ../app must give, worked out by hand for cells at 0, 1, 3 and 7.
import { expected } from "../../support/io.mjs";

const [nearest, distances] = [
  [1, 0, 1, 2],
  [1, 1, 2, 4],
];

export const onCpu = {
  search: { backend: "wasm", nearest, distances },
  workers: { backend: "workers", nearest, distances },
  batch: [20, 10, 20, 30],
  mutual: [1, 0],
};

export const onGpu = { search: { backend: "webgpu", nearest, distances }, batch: onCpu.batch };

const coordinates = expected.coordinates.flat();

export const fromFiles = { h5ad: coordinates, zarr: coordinates, parquet: coordinates };

/** Of `app/bundled.js`. */
export const bundled = {
  page: onCpu,
  worker: onCpu,
  entries: { stats: [25, 20, 15, 25] },
  gpu: onGpu,
  files: fromFiles,
};
