/** Statistics of pairs of cell types. */
import * as check from "../check.js";
import { reject } from "../errors.js";
import { groupsInput, matrixInput, sourceOf } from "../field.js";
import { expectRows, type LabelsInput, labelsInput, type SparseInput } from "../inputs.js";
import { TASK_KEYS, type Task } from "../task.js";
import type { Dense, Labels, Sparse, Tensor, Values } from "../types.js";
import { graphBytes, run, squareGraph } from "./run.js";

/**
 * Counts the graph's edges by pair of types, as squidpy's `nhood_enrichment` does, and compares them
 * with those under shuffled labels. Both results are [types, types]: the row is the cell's type, and
 * the column its neighbour's. A z-score is NaN if every shuffle gave the same count.
 */
export async function enrichment(
  graph: Sparse,
  labels: Labels,
  options: Task & {
    /** Default 1000. */
    permutations?: number;
    /** Default 0. */
    seed?: number;
    /** The slide of each cell. Labels are shuffled within each. */
    groups?: Labels | Values;
  } = {},
): Promise<{ counts: Tensor<Float64Array>; zScores: Tensor<Float64Array> }> {
  const edges = squareGraph(graph);
  const cells = cellTypes(edges, labels);
  const given = check.options("options", options, ["permutations", "seed", "groups", ...TASK_KEYS]);
  const { permutations = 1000 } = given;
  const [count, seed] = [check.size("permutations", permutations, 1), check.seed(given.seed)];
  const groups = groupsInput(given.groups);
  if (groups) expectRows(groups.codes, edges.rows, "cell");

  const types = cells.categories;
  const bytes = graphBytes(edges) + 44 * edges.rows + 64 * types ** 2;
  const { next } = await run({ what: `the counts of ${types} types`, bytes }, given, (wasm, out) =>
    wasm.enrichment(edges, cells, groups, count, seed, out),
  );
  const table = () => ({ data: new Float64Array(next()), shape: [types, types] });
  return { counts: table(), zScores: table() };
}

/**
 * Fits the linear interaction model of ncem: a cell's expression is a baseline for its type, plus a
 * coupling for each sender type that is present among its neighbours.
 */
export async function fitNcem(
  graph: Sparse,
  labels: Labels,
  expression: Dense | Sparse,
  options: Task = {},
): Promise<{
  /** [receiver, gene] */
  baseline: Tensor<Float64Array>;
  /** [receiver, sender, gene]. Of the solutions that fit equally well, that of least norm. */
  couplings: Tensor<Float64Array>;
  /** [receiver, sender, gene], from each regression's residual variance. */
  standardErrors: Tensor<Float64Array>;
  /** [receiver, sender, gene], by Benjamini-Hochberg. NaN marks a coupling that cannot be tested. */
  qValues: Tensor<Float64Array>;
  /** [receiver, sender]: the receiver cells that have such a neighbour. */
  support: Tensor<Int32Array>;
}> {
  const edges = squareGraph(graph);
  const [cells, matrix] = [cellTypes(edges, labels), matrixInput("expression", expression)];
  expectRows(sourceOf(matrix), edges.rows, "cell");
  const given = check.options("options", options, TASK_KEYS);

  const [types, genes] = [cells.categories, matrix.width];
  const need = {
    what: `the couplings of ${types} types in ${genes} genes`,
    bytes: graphBytes(edges) + types ** 2 * (4 + 48 * genes),
  };
  const { next } = await run(need, given, (wasm, out) => wasm.fitNcem(edges, cells, matrix, out));
  const cube = () => ({ data: new Float64Array(next()), shape: [types, types, genes] });
  return {
    baseline: { data: new Float64Array(next()), shape: [types, genes] },
    couplings: cube(),
    standardErrors: cube(),
    qValues: cube(),
    support: { data: new Int32Array(next()), shape: [types, types] },
  };
}

function cellTypes(graph: SparseInput, labels: unknown): LabelsInput {
  if (!check.isObject(labels)) reject("labels", labels, "{ codes, categories }");
  const input = labelsInput("labels", labels);
  expectRows(input.codes, graph.rows, "cell");
  return input;
}
