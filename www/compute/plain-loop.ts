/** The search that one would write without a library: every cell against every other. */
import type { Task } from "nhood";
import type { Space } from "../data/cells.js";
import { forEachPaced } from "../lib/slices.js";
import type { Neighbors, Query } from "./search.js";

/** So many values are scanned between two looks at the clock. */
const BLOCK_VALUES = 200_000;

/** The nearest cells so far, in order. */
class Nearest {
  readonly ids: Int32Array;
  readonly squares: Float64Array;
  count = 0;

  constructor(
    most: number,
    /** The squared distance that a cell must not pass. */
    public bound: number,
  ) {
    this.ids = new Int32Array(most);
    this.squares = new Float64Array(most);
  }

  insert(id: number, square: number): void {
    const { ids, squares } = this;
    if (this.count < ids.length) this.count++;
    let at = this.count - 1;
    for (; at > 0 && (squares[at - 1] as number) > square; at--) {
      ids[at] = ids[at - 1] as number;
      squares[at] = squares[at - 1] as number;
    }
    ids[at] = id;
    squares[at] = square;
    if (this.count === ids.length) this.bound = squares[this.count - 1] as number;
  }
}

export function searchByLoop(
  space: Pick<Space, "points" | "slides">,
  query: Query,
  cells: readonly number[],
  task: Task,
  onRow: (cell: number, found: Neighbors) => void,
): Promise<void> {
  const [size, dimensions] = space.points.shape;
  const [most, radius] = "k" in query ? [query.k, Infinity] : [query.maxNeighbors, query.radius];
  const block = Math.ceil(BLOCK_VALUES / dimensions);
  const blocks = Math.ceil(size / block);
  let nearest = new Nearest(most, radius ** 2);

  return forEachPaced(cells.length * blocks, task, (step) => {
    const cell = cells[Math.floor(step / blocks)] as number;
    const start = (step % blocks) * block;
    scan(space, cell, Math.max(1, start), Math.min(size, start + block), nearest);
    if (start + block < size) return;
    const { ids, squares, count } = nearest;
    onRow(cell, { ids: ids.slice(0, count), distances: squares.slice(0, count).map(Math.sqrt) });
    nearest = new Nearest(most, radius ** 2);
  });
}

/**
 * Tries the cells from `start` to `stop` rows after `cell`, wrapping round. Files are often sorted
 * by place, and a scan from row 0 would then have to insert almost every cell on its way.
 */
function scan(
  { points, slides }: Pick<Space, "points" | "slides">,
  cell: number,
  start: number,
  stop: number,
  nearest: Nearest,
): void {
  const [size, dimensions] = points.shape;
  const groups = slides?.codes;
  // A cell of no slide has no neighbours.
  if (groups?.[cell] === -1) return;
  for (let row = cell + start; row < cell + stop; row++) {
    const other = row < size ? row : row - size;
    if (groups && groups[other] !== groups[cell]) continue;
    const square = squaredDistance(points.data, dimensions, cell, other);
    if (square <= nearest.bound) nearest.insert(other, square);
  }
}

export function squaredDistance(
  data: ArrayLike<number>,
  dimensions: number,
  a: number,
  b: number,
): number {
  let sum = 0;
  for (let axis = 0; axis < dimensions; axis++) {
    const gap = (data[a * dimensions + axis] as number) - (data[b * dimensions + axis] as number);
    sum += gap * gap;
  }
  return sum;
}
