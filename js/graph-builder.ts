/**
 * Receives a graph from the kernels in blocks of rows (`src/graph/rows.rs`), and writes each row to
 * its place in the result. This is in JS so that the graph, by far the largest array of a search, is
 * written once and never occupies wasm memory.
 */
import { expectLargeArrays } from "./allocator.js";
import { NhoodError } from "./errors.js";
import type { Progress } from "./task.js";
import type { Graph } from "./types.js";

type Block = [
  ids: Uint32Array,
  degrees: Uint32Array,
  neighbors: Uint32Array,
  distances: Float32Array,
];

export class GraphBuilder {
  #graph: Graph | undefined;
  /** Blocks that came while the lengths of the rows were unknown. */
  readonly #waiting: Block[] = [];

  constructor(
    private readonly rows: number,
    private readonly columns: number,
  ) {
    expectLargeArrays();
  }

  /** Called by the kernels, with a view of their memory. */
  reserve(indptr: Uint32Array): void {
    this.#graph = this.#allocate(new Int32Array(indptr));
  }

  /** Called by the kernels, with views of their memory. */
  accept(
    ids: Uint32Array,
    degrees: Uint32Array,
    neighbors: Uint32Array,
    distances: Float32Array,
  ): void {
    if (this.#graph) scatter(this.#graph, ids, neighbors, distances);
    else this.#waiting.push([ids.slice(), degrees.slice(), neighbors.slice(), distances.slice()]);
  }

  async finish(progress: Progress): Promise<Graph> {
    if (this.#graph) return this.#graph;
    const indptr = new Int32Array(this.rows + 1);
    for (const [ids, degrees] of this.#waiting) {
      for (let at = 0; at < ids.length; at++)
        indptr[(ids[at] as number) + 1] = degrees[at] as number;
      await progress.breathe();
    }
    for (let row = 0, end = 0; row <= this.rows; row++) indptr[row] = end += indptr[row] as number;
    const graph = this.#allocate(indptr);
    for (let block = this.#waiting.pop(); block; block = this.#waiting.pop()) {
      scatter(graph, block[0], block[2], block[3]);
      await progress.breathe();
    }
    return graph;
  }

  #allocate(indptr: Int32Array): Graph {
    const edges = indptr[this.rows] as number;
    try {
      const [data, indices] = [new Float32Array(edges), new Int32Array(edges)];
      return { format: "csr", data, indices, indptr, shape: [this.rows, this.columns] };
    } catch (cause) {
      const message = `a graph of ${edges} edges does not fit in memory; lower k or radius`;
      throw new NhoodError("TOO_LARGE", message, { cause });
    }
  }
}

function scatter(
  graph: Graph,
  ids: Uint32Array,
  neighbors: Uint32Array,
  distances: Float32Array,
): void {
  const { indptr, indices, data } = graph;
  // The rows lie all over the result. Touching their ends first, in a loop this short, lets the
  // cache misses overlap, which saves a third of the time for a million cells.
  for (let at = 0; at < ids.length; at++) {
    const row = ids[at] as number;
    const first = indptr[row] as number;
    const last = (indptr[row + 1] as number) - 1;
    if (first <= last) indices[first] = indices[last] = data[first] = data[last] = 0;
  }
  copyRows(indptr, ids, bytesOf(neighbors), bytesOf(indices), bytesOf(distances), bytesOf(data));
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/**
 * Moves two values at a time, as a float64. Engines may alter a NaN, but no pair reads as one: ids
 * and finite distances both stay below the bits 0x7ff00000.
 */
function copyRows(
  indptr: Int32Array,
  ids: Uint32Array,
  neighbors: DataView,
  indices: DataView,
  distances: DataView,
  data: DataView,
): void {
  for (let at = 0, from = 0; at < ids.length; at++) {
    const row = ids[at] as number;
    const end = 4 * (indptr[row + 1] as number);
    let to = 4 * (indptr[row] as number);
    for (; to + 8 <= end; to += 8, from += 8) {
      indices.setFloat64(to, neighbors.getFloat64(from, true), true);
      data.setFloat64(to, distances.getFloat64(from, true), true);
    }
    if (to < end) {
      indices.setInt32(to, neighbors.getInt32(from, true), true);
      data.setInt32(to, distances.getInt32(from, true), true);
      from += 4;
    }
  }
}
