/** Transforms of graphs. They have a binary of their own, so that only those who use them load it. */
import { compile } from "./binary.js";
import * as check from "./check.js";
import { reject } from "./errors.js";
import type * as Bindings from "./generated/graph.bindings.js";
import { DenseInput, type SparseInput, sparseInput } from "./inputs.js";
import { instancesOf } from "./instances.js";
import { Results } from "./results.js";
import { type Job, Progress } from "./task.js";
import type { Graph, Sparse, Values } from "./types.js";

const KERNELS = ["binary", "row", "gaussian", "umap", "jaccard"] as const;

/**
 * "union" (the default) keeps an edge that runs in either direction, with the larger weight. "mutual"
 * keeps one that runs in both, with the smaller. Rows come in id order.
 */
export async function symmetrize(
  graph: Sparse,
  options: { mode?: "union" | "mutual" } = {},
): Promise<Graph> {
  const input = sparseInput("graph", graph);
  const { mode } = check.options("options", options, ["mode"]);
  const mutual = check.choice("mode", mode, ["union", "mutual"]) === "mutual";
  const arrays = await run(input, (wasm, out) => wasm.symmetrize(input, mutual, out));
  return toGraph(arrays, input);
}

/**
 * The same edges with new weights, except under "umap", which takes distances without self and gives
 * scanpy's connectivities. `sigma` is the width of "gaussian", by default the mean distance.
 */
export async function reweight(
  graph: Sparse,
  options: { kernel: (typeof KERNELS)[number]; sigma?: number },
): Promise<Graph> {
  const input = sparseInput("graph", graph);
  const given = check.options("options", options, ["kernel", "sigma"]);
  // There is no default kernel.
  const [kernel, { sigma }] = [check.choice("kernel", given.kernel ?? null, KERNELS), given];
  if (sigma !== undefined && !(kernel === "gaussian" && typeof sigma === "number" && sigma > 0)) {
    reject("sigma", sigma, 'a number above 0, and only with kernel: "gaussian"');
  }
  return toGraph(
    await run(input, (wasm, out) => wasm.reweight(input, kernel, sigma as number | undefined, out)),
    input,
  );
}

/** The edges among some distinct cells, which are renumbered in the order of `ids`. */
export async function subgraph(graph: Sparse, ids: Values): Promise<Graph> {
  const [input, cells] = [sparseInput("graph", graph), DenseInput.vector("ids", ids)];
  const arrays = await run(input, (wasm, out) => wasm.subgraph(input, cells, out));
  return toGraph(arrays, { rows: cells.rows, columns: cells.rows });
}

/** Source is the neighbour and target the row, as message-passing libraries expect. */
export async function toEdgeList(
  graph: Sparse,
): Promise<{ source: Int32Array; target: Int32Array; weight: Float32Array }> {
  const input = sparseInput("graph", graph);
  const [target, source, weight] = await run(input, (wasm, out) => wasm.listEdges(input, out));
  return { source, target, weight };
}

const leaseGraph = /* @__PURE__ */ instancesOf(() =>
  Promise.all([
    import("./generated/graph.js").then((glue) => glue.default),
    compile("graph", () => import("./generated/graph.base64.js")),
  ]),
);

type Parts = [Int32Array, Int32Array, Float32Array];

async function run(
  graph: SparseInput,
  start: (wasm: typeof Bindings, out: Results) => Job,
): Promise<Parts> {
  const { kernel, release } = await leaseGraph({
    what: "graph",
    bytes: 4 * graph.rows + 8 * graph.data.rows,
  });
  const out = new Results();
  await new Progress().run(kernel, () => start(kernel.exports, out)).finally(release);
  return out.buffers.map((buffer, at) => new (at < 2 ? Int32Array : Float32Array)(buffer)) as Parts;
}

function toGraph(
  [indptr, indices, data]: Parts,
  { rows, columns }: { rows: number; columns: number },
): Graph {
  return { format: "csr", data, indices, indptr, shape: [rows, columns] };
}
