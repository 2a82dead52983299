/** Searches in JavaScript. Each run builds the index and answers every query. */
import Flatbush from "flatbush";
import KDBush from "kdbush";
import { type Backend, createIndex, createPool, type Dense, knnGraph, radiusGraph } from "nhood";
import type { Run } from "./serve.js";

interface Search {
  points: Float32Array;
  queries?: Float32Array;
  dims: number;
  k: number;
  radius?: number;
  recall?: number;
}

export function nhood(
  { points, queries, dims, k, radius, recall }: Search,
  backend?: Backend,
): Run {
  const dense = (data: Float32Array): Dense => ({ data, shape: [data.length / dims, dims] });
  async function search() {
    if (radius !== undefined) return radiusGraph(dense(points), { radius });
    if (queries === undefined) return knnGraph(dense(points), { k, recall, backend });
    using index = await createIndex(dense(points));
    return await index.nearest(dense(queries), { k });
  }
  return async () => {
    const { indptr, indices, data } = await search();
    return { indptr, indices, data };
  };
}

export async function pooled(search: Search): Promise<Run> {
  return nhood(search, await createPool({ threads: 2 }));
}

export function flatbush({ points, k }: Search): Run {
  const count = points.length / 2;
  const x = (row: number) => points[2 * row] as number;
  const y = (row: number) => points[2 * row + 1] as number;
  return () => {
    const index = new Flatbush(count, 16, Float32Array);
    for (let row = 0; row < count; row++) index.add(x(row), y(row));
    index.finish();
    const indices = new Int32Array(count * (k + 1));
    for (let row = 0; row < count; row++)
      indices.set(index.neighbors(x(row), y(row), k + 1), row * (k + 1));
    return { indices };
  };
}

/** The same graph as nhood's: without the cell itself, with distances, and in order. */
export function kdbush(search: Search): Run {
  const { points } = search;
  return radiusRows(search, (row, found, indices, data, start) => {
    let end = start;
    for (const id of found) {
      if (id === row) continue;
      const dx = (points[2 * id] as number) - (points[2 * row] as number);
      const dy = (points[2 * id + 1] as number) - (points[2 * row + 1] as number);
      const distance = Math.sqrt(dx * dx + dy * dy);
      let at = end++;
      for (; at > start && (data[at - 1] as number) > distance; at--) {
        data[at] = data[at - 1] as number;
        indices[at] = indices[at - 1] as number;
      }
      data[at] = distance;
      indices[at] = id;
    }
    return end;
  });
}

export function kdbushIds(search: Search): Run {
  return radiusRows(search, (_row, found, indices, _data, start) => {
    let end = start;
    for (const id of found) indices[end++] = id;
    return end;
  });
}

type Append = (
  row: number,
  found: number[],
  indices: Int32Array,
  data: Float32Array,
  start: number,
) => number;

function radiusRows({ points, radius = 0 }: Search, append: Append): Run {
  const count = points.length / 2;
  const x = (row: number) => points[2 * row] as number;
  const y = (row: number) => points[2 * row + 1] as number;
  return () => {
    const index = new KDBush(count, 64, Float32Array);
    for (let row = 0; row < count; row++) index.add(x(row), y(row));
    index.finish();
    // Ample for the workload, so that the peer never has to grow them.
    const [indices, data] = [new Int32Array(32 * count), new Float32Array(32 * count)];
    const indptr = new Int32Array(count + 1);
    for (let row = 0, edges = 0; row < count; row++) {
      edges = append(row, index.within(x(row), y(row), radius), indices, data, edges);
      indptr[row + 1] = edges;
    }
    return { indptr, indices };
  };
}
