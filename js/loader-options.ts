/** The options of a loader, and their checks. `src/wasm/loader_options.rs` reads the outcome. */
import * as check from "./check.js";
import { reject } from "./errors.js";
import { DenseInput, expectRows, labelsInput, type SparseInput, sparseInput } from "./inputs.js";
import {
  batchRows,
  planSampling,
  SAMPLING_KEYS,
  type Sampling,
  type SamplingPlan,
} from "./sampler.js";
import type { Dense, Labels, Sparse, Values } from "./types.js";

/** Features with a row for each cell. `columns` picks some, in the order given. */
export type Field =
  Dense | Sparse | Labels | { source: Dense | Sparse; columns?: Values; transform?: "log1p" };

export interface LoaderOptions<C extends string, N extends string> extends Sampling {
  graph: Sparse;
  /** Each becomes [B, F]. */
  cells?: Record<C, Field>;
  /** Each becomes [B, K, F]. */
  neighbors?: Record<N, Field>;
  /** K. Default: the largest degree. */
  maxNeighbors?: number;
  /**
   * For rows longer than K. Default "error", raised by `createLoader`. "first" keeps the first K in
   * slot order, and "sample" a seeded choice that changes with the epoch.
   */
  overflow?: "error" | "first" | "sample";
  /** Slot order: as stored (default), by neighbour id, or by weight. */
  order?: "stored" | "index" | "ascending" | "descending";
  /** The cells to draw. Their neighbours may lie outside it. */
  subset?: Values;
  /** Default false: every batch owns fresh arrays. If true, the next batch overwrites this one. */
  reuse?: boolean;
}

const KEYS = [
  "graph",
  "cells",
  "neighbors",
  "maxNeighbors",
  "overflow",
  "order",
  "subset",
  "reuse",
];

export interface FieldPlan {
  key: string;
  /** F. */
  width: number;
  /** A matrix, or the codes of labels. */
  dense?: DenseInput;
  sparse?: SparseInput;
  categories?: number;
  columns?: DenseInput | undefined;
  log1p?: boolean;
}

export interface LoaderPlan {
  graph: SparseInput;
  cells: FieldPlan[];
  neighbors: FieldPlan[];
  maxNeighbors: number | undefined;
  overflow: string;
  order: string;
  subset: DenseInput | undefined;
  sampling: SamplingPlan;
  reuse: boolean;
}

export function planLoader(options: unknown): LoaderPlan {
  const given = check.options("options", options, [...KEYS, ...SAMPLING_KEYS]);
  const { maxNeighbors, subset } = given;
  const graph = sparseInput("graph", given.graph);
  return {
    graph,
    cells: planFields("cells", given.cells, graph.rows, "row of the graph"),
    neighbors: planFields("neighbors", given.neighbors, graph.columns, "column of the graph"),
    maxNeighbors:
      maxNeighbors === undefined ? undefined : check.size("maxNeighbors", maxNeighbors, 1),
    overflow: check.choice("overflow", given.overflow, ["error", "first", "sample"]),
    order: check.choice("order", given.order, ["stored", "index", "ascending", "descending"]),
    subset: subset === undefined ? undefined : DenseInput.vector("subset", subset),
    sampling: planSampling(given),
    reuse: check.flag("reuse", given.reuse),
  };
}

function planFields(name: string, fields: unknown, rows: number, each: string): FieldPlan[] {
  if (fields === undefined) return [];
  if (!check.isRecord(fields) || Array.isArray(fields.shape)) {
    reject(name, fields, "an object that names its fields, such as { x: matrix }");
  }
  return Object.entries(fields).map(([key, field]) => {
    const plan = planField(`${name}.${key}`, field);
    expectRows((plan.sparse ?? plan.dense) as DenseInput | SparseInput, rows, each);
    return { key, ...plan };
  });
}

function planField(name: string, field: unknown): Omit<FieldPlan, "key"> {
  if (!check.isObject(field)) reject(name, field, "a dense or sparse matrix, labels or { source }");
  if (!("source" in field)) {
    // These would otherwise be ignored, and the batch silently wrong.
    const stray = ["columns", "transform"].find((key) => field[key] !== undefined);
    if (stray) reject(`${name}.${stray}`, field[stray], `it beside a source: { source, ${stray} }`);
    if (!("codes" in field)) return planMatrix(name, field);
    const { codes, categories } = labelsInput(name, field);
    return { dense: codes, categories, width: categories };
  }
  const given = check.options(name, field, ["source", "columns", "transform"]);
  const matrix = planMatrix(`${name}.source`, given.source);
  const columns =
    given.columns === undefined ? undefined : DenseInput.vector(`${name}.columns`, given.columns);
  const log1p = given.transform !== undefined;
  check.choice(`${name}.transform`, given.transform, ["log1p"]);
  return { ...matrix, columns, log1p, width: columns?.rows ?? matrix.width };
}

function planMatrix(name: string, matrix: unknown): Omit<FieldPlan, "key"> {
  if (check.isObject(matrix) && ("indptr" in matrix || "indices" in matrix)) {
    const sparse = sparseInput(name, matrix);
    return { sparse, width: sparse.columns };
  }
  const dense = DenseInput.matrix(name, matrix);
  return { dense, width: dense.columns };
}

/** A lower bound on the wasm memory that the loader takes. */
export function loaderBytes({ graph, cells, neighbors, ...plan }: LoaderPlan): number {
  const sum = (fields: FieldPlan[], of: (field: FieldPlan) => number) =>
    fields.reduce((total, field) => total + of(field), 0);
  const stored = sum([...cells, ...neighbors], ({ dense, sparse, categories, width }) => {
    if (sparse) return sparse.rows + (width < sparse.columns ? 0 : 2 * sparse.data.rows);
    return (dense?.rows ?? 0) * (categories === undefined ? width : 1);
  });
  const slots = plan.maxNeighbors ?? graph.data.rows / Math.max(graph.rows, 1);
  const row = sum(cells, ({ width }) => width) + slots * (3 + sum(neighbors, ({ width }) => width));
  const batch = batchRows(plan.sampling, plan.subset?.rows ?? graph.rows) * row;
  return 4 * (graph.rows + 2 * graph.data.rows + stored + batch);
}
