/** Neighbour graphs and indexes. */
import { type Backend, searcherOf } from "./backend.js";
import * as check from "./check.js";
import type { SearchIndex } from "./generated/core.bindings.js";
import { GraphBuilder } from "./graph-builder.js";
import { DenseInput } from "./inputs.js";
import type { Need } from "./instances.js";
import { Owned } from "./owned.js";
import { type Resource, resource } from "./resource.js";
import {
  GRAPH_KEYS,
  type GraphOptions,
  INDEX_KEYS,
  type IndexOptions,
  isCosine,
  NEAREST,
  type Nearest,
  planGraph,
  type SearchKind,
  WITHIN,
  type Within,
} from "./search-options.js";
import { Progress, TASK_KEYS, type Task } from "./task.js";
import type { Dense, Graph } from "./types.js";

/** `data` holds the distances. Each row is ordered by (distance, id). */
export interface SearchResult extends Graph {
  /** What ran. `recall` is 1 for exact search. */
  info: { backend: Backend["kind"]; method: string; recall: number };
}

/** Results have a row for each query and a column for each indexed point. */
export interface Index extends Resource {
  nearest(queries: Dense, options: Nearest & Task): Promise<SearchResult>;
  within(queries: Dense, options: Within & Task): Promise<SearchResult>;
}

/** The `k` nearest other points of each row of `points`. */
export function knnGraph(points: Dense, options: GraphOptions & Nearest): Promise<SearchResult> {
  return searchGraph(NEAREST, points, options);
}

/** The other points within `radius` of each row of `points`. */
export function radiusGraph(points: Dense, options: GraphOptions & Within): Promise<SearchResult> {
  return searchGraph(WITHIN, points, options);
}

/** Prepares a copy of `points` for any number of queries. */
export async function createIndex(points: Dense, options: IndexOptions = {}): Promise<Index> {
  const input = DenseInput.matrix("points", points);
  const given = check.options("options", options, INDEX_KEYS);
  const [cosine, progress] = [isCosine(given.metric), new Progress(given)];
  const { kind, open } = searcherOf(given.backend);
  const { lease, engine } = await open(needOf(input));
  const index = await Owned.build("index", lease, () =>
    progress.run<SearchIndex>(lease.kernel, () => engine.buildIndex(input, cosine)),
  );
  try {
    progress.report(1);
  } catch (error) {
    index.dispose();
    throw error;
  }
  return indexOver(index, input.rows, kind);
}

/** Apart from `createIndex`, whose variables its closures would otherwise keep alive. */
function indexOver(index: Owned<SearchIndex>, size: number, backend: Backend["kind"]): Index {
  const search = (kind: SearchKind) => async (queries: unknown, options: unknown) => {
    const input = DenseInput.matrix("queries", queries);
    const given = check.options("options", options, [...kind.keys, ...TASK_KEYS]);
    const [{ k, radius }, progress] = [kind.reach(given), new Progress(given)];
    const builder = new GraphBuilder(input.rows, size);
    const method = await progress.run<string>(index.lease.kernel, () =>
      index.call((handle) => handle.query(input, k, radius, builder)),
    );
    return finish(builder, { backend, method }, progress);
  };
  return { nearest: search(NEAREST), within: search(WITHIN), ...resource(() => index.dispose()) };
}

async function searchGraph(
  kind: SearchKind,
  points: unknown,
  options: unknown,
): Promise<SearchResult> {
  const input = DenseInput.matrix("points", points);
  const given = check.options("options", options, [...kind.keys, ...GRAPH_KEYS]);
  const [plan, progress] = [planGraph(kind, input, given), new Progress(given)];
  const builder = new GraphBuilder(input.rows, input.rows);
  const { kind: backend, open } = searcherOf(given.backend);
  const { lease, engine } = await open(needOf(input));
  const running = progress.run<string>(lease.kernel, () => engine.searchGraph(plan, builder));
  return finish(builder, { backend, method: await running.finally(lease.release) }, progress);
}

/** Each point takes its coordinates, its id, and two floats of scratch while the tree is built. */
function needOf({ rows, columns }: DenseInput): Need {
  return { what: "points", bytes: 4 * rows * (columns + 3) };
}

async function finish(
  builder: GraphBuilder,
  ran: { backend: Backend["kind"]; method: string },
  progress: Progress,
): Promise<SearchResult> {
  const graph = await builder.finish(progress);
  progress.report(1);
  return { ...graph, info: { ...ran, recall: 1 } };
}
