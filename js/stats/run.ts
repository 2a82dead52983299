/** Runs a job of the binary with the statistics. Importing this file loads none of it. */
import { compile } from "../binary.js";
import type * as check from "../check.js";
import { reject } from "../errors.js";
import type * as Bindings from "../generated/stats.bindings.js";
import { type SparseInput, sparseInput } from "../inputs.js";
import { instancesOf, type Need } from "../instances.js";
import { Results } from "../results.js";
import { type Job, Progress } from "../task.js";

const leaseStats = /* @__PURE__ */ instancesOf(() =>
  Promise.all([
    import("../generated/stats.js").then((glue) => glue.default),
    compile("stats", () => import("../generated/stats.base64.js")),
  ]),
);

/** Gives what the job returned, and a function that takes the next of the arrays it handed over. */
export async function run<T>(
  need: Need,
  task: check.Fields,
  start: (wasm: typeof Bindings, out: Results) => Job,
): Promise<{ value: T; next: () => ArrayBuffer }> {
  const [progress, out] = [new Progress(task), new Results()];
  const { kernel, release } = await leaseStats(need);
  const value = await progress.run<T>(kernel, () => start(kernel.exports, out)).finally(release);
  progress.report(1);
  return { value, next: () => out.buffers.shift() as ArrayBuffer };
}

export function squareGraph(graph: unknown): SparseInput {
  const input = sparseInput("graph", graph);
  const { rows, columns } = input;
  return rows === columns ? input : reject("graph.shape", [rows, columns], "a square graph");
}

/** A lower bound on the bytes that a graph takes in wasm memory. */
export function graphBytes({ rows, indices }: SparseInput): number {
  return 4 * (rows + indices.rows);
}
