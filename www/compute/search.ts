/** The neighbour graph. */
import {
  type Backend,
  type Graph,
  knnGraph,
  radiusGraph,
  type SearchResult,
  type Task,
} from "nhood";
import type { Space } from "../data/cells.js";
import { clamp } from "../lib/numbers.js";

/** The options of `knnGraph`, or of `radiusGraph`. */
export type Query = { k: number; recall?: number } | { radius: number; maxNeighbors: number };

export interface Built {
  graph: SearchResult;
  query: Query;
  milliseconds: number;
}

/** The longest row that the page allows, which keeps a graph under 400 MB. */
export function rowLimit({ points }: Space): number {
  return clamp(Math.floor(50e6 / points.shape[0]), 10, 500);
}

export function nearest(k: number, { points: { shape } }: Space): Query {
  // An exact search of so many cells in so many dimensions would take minutes.
  return shape[0] > 100_000 && shape[1] > 8 ? { k, recall: 0.95 } : { k };
}

export async function search(
  { points, slides }: Pick<Space, "points" | "slides">,
  query: Query,
  backend: Backend | undefined,
  task: Task,
): Promise<Built> {
  const options = { groups: slides, backend, ...task };
  const start = performance.now();
  const graph = await ("k" in query
    ? knnGraph(points, { ...query, ...options })
    : radiusGraph(points, { ...query, ...options }));
  return { graph, query, milliseconds: performance.now() - start };
}

export interface Neighbors {
  ids: ArrayLike<number>;
  distances: ArrayLike<number>;
}

export function neighborsOf({ indptr, indices, data }: Graph, cell: number) {
  const [start, stop] = [indptr[cell], indptr[cell + 1]];
  return { ids: indices.subarray(start, stop), distances: data.subarray(start, stop) };
}

/** The number of cells with 0, 1, 2 and so on neighbours, up to the most that any has. */
export function countDegrees({ indptr }: Graph): number[] {
  const counts: number[] = [];
  for (let cell = 1; cell < indptr.length; cell++) {
    const degree = (indptr[cell] as number) - (indptr[cell - 1] as number);
    while (counts.length <= degree) counts.push(0);
    (counts[degree] as number)++;
  }
  return counts;
}
