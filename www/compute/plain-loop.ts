/** The search that one would write without a library: every cell against every other. */
import type { Task } from "nhood";
import type { Matrix, Space } from "../data/cells.js";
import { forEachPaced } from "../lib/slices.js";
import type { Query } from "./search.js";

interface Found {
  ids: number[];
  distances: number[];
}

/** So many values are scanned between two looks at the clock. */
const BLOCK_VALUES = 100_000;

export function searchByLoop(
  { points, slides }: Pick<Space, "points" | "slides">,
  query: Query,
  cells: readonly number[],
  task: Task,
  onRow: (cell: number, found: Found) => void,
): Promise<void> {
  const [size, dimensions] = points.shape;
  const [most, radius] = "k" in query ? [query.k, Infinity] : [query.maxNeighbors, query.radius];
  const block = Math.ceil(BLOCK_VALUES / dimensions);
  const blocks = Math.ceil(size / block);
  const groups = slides?.codes;
  let [ids, squares]: [number[], number[]] = [[], []];

  function scan(cell: number, start: number, stop: number): void {
    let bound = squares[most - 1] ?? radius * radius;
    for (let other = start; other < stop; other++) {
      if (groups && groups[other] !== groups[cell]) continue;
      const square = squaredDistance(points, cell, other);
      if (square > bound || other === cell) continue;
      const place = squares.findLastIndex((nearer) => nearer <= square) + 1;
      if (place === most) continue;
      ids.splice(place, 0, other);
      squares.splice(place, 0, square);
      ids.length = squares.length = Math.min(ids.length, most);
      bound = squares[most - 1] ?? bound;
    }
  }

  return forEachPaced(cells.length * blocks, task, (step) => {
    const cell = cells[Math.floor(step / blocks)] as number;
    const start = (step % blocks) * block;
    // A cell of no slide has no neighbours.
    if (groups?.[cell] !== -1) scan(cell, start, Math.min(size, start + block));
    if (start + block < size) return;
    onRow(cell, { ids, distances: squares.map(Math.sqrt) });
    [ids, squares] = [[], []];
  });
}

export function squaredDistance({ data, shape }: Matrix, a: number, b: number): number {
  const dimensions = shape[1];
  let sum = 0;
  for (let axis = 0; axis < dimensions; axis++) {
    const gap = (data[a * dimensions + axis] as number) - (data[b * dimensions + axis] as number);
    sum += gap * gap;
  }
  return sum;
}
