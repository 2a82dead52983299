// node examples/umap.mjs: lays out the PBMC sample with umap-js, on a graph from nhood.
import { readFile } from "node:fs/promises";
import { knnGraph } from "nhood";
import { UMAP } from "umap-js";

const { pcs, types } = JSON.parse(
  await readFile(new URL("../samples/pbmc.json", import.meta.url), "utf8"),
);
const [[cells, dims], k] = [pcs.shape, 15];

/** umap-js takes an array for each row. @param {ArrayLike<number>} values @param {number} width */
const rows = (values, width) =>
  Array.from({ length: cells }, (_, row) =>
    Array.prototype.slice.call(values, row * width, (row + 1) * width),
  );

// umap-js counts each cell among its own neighbours.
const graph = await knnGraph(pcs, { k, includeSelf: true });
const umap = new UMAP({ nNeighbors: k });
umap.setPrecomputedKNN(rows(graph.indices, k), rows(graph.data, k));
const layout = umap.fit(rows(pcs.data, dims));

const { indices } = await knnGraph({ data: layout.flat(), shape: [cells, 2] }, { k: 1 });
const alike = indices.filter((nearest, cell) => types.codes[nearest] === types.codes[cell]).length;
console.log(
  `In the layout, ${Math.round((100 * alike) / cells)}% of ${cells} cells lie next to one of their own type.`,
);
