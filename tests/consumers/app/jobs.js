// What every consumer runs. The caller does the importing, since that is what differs between them.
const points = { data: new Float32Array([0, 1, 3, 7]), shape: [4, 1] };
const marker = { data: new Float32Array([10, 20, 30, 40]), shape: [4, 1] };

const summary = ({ info, indices, data }) => ({
  backend: info.backend,
  nearest: [...indices],
  distances: [...data],
});

export async function onCpu({ createLoader, createPool, knnGraph, symmetrize }) {
  const backend = await createPool({ threads: 2 });
  const [graph, onWorkers] = [
    await knnGraph(points, { k: 1 }),
    await knnGraph(points, { k: 1, backend }),
  ];
  backend.dispose();
  const loader = await createLoader({ graph, neighbors: { marker }, batchSize: 4 });
  return {
    search: summary(graph),
    workers: summary(onWorkers),
    batch: [...loader.batch(0).neighbors.marker.data],
    mutual: [...(await symmetrize(graph, { mode: "mutual" })).indices],
  };
}

/** The entries that have a binary of their own. */
export async function ofEntries({ aggregate, knnGraph }) {
  const graph = await knnGraph(points, { k: 2 });
  return { stats: [...(await aggregate(graph, marker)).data] };
}

export async function onGpu({ knnGraph, openGpu }) {
  const gpu = await openGpu();
  const graph = await knnGraph(points, { k: 1, backend: gpu });
  const loader = await gpu.createLoader({ graph, neighbors: { marker }, batchSize: 4 });
  const batch = await loader.batch(0).read();
  gpu.dispose();
  return { search: summary(graph), batch: [...batch.neighbors.marker.data] };
}

/** One file for each library that nhood/io imports. */
export async function fromFiles({ openDataset }, folder) {
  const read = async (name) => [...(await (await openDataset(folder + name)).coordinates()).data];
  return {
    h5ad: await read("lzf.h5ad"),
    zarr: await read("v3.zarr.zip"),
    parquet: await read("zstd.parquet"),
  };
}
