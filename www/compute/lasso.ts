import type { Task } from "nhood";
import { forEachPaced } from "../lib/slices.js";

export type Point = readonly [x: number, y: number];

const BANDS = 256;

/** The cells inside a closed outline, by the even-odd rule. */
export async function cellsInside(
  positions: Float32Array,
  outline: readonly Point[],
  task: Task,
): Promise<Int32Array> {
  const ys = outline.map(([, y]) => y);
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  const bandOf = (y: number) => Math.floor((BANDS * (y - top)) / (bottom - top));
  // Each cell is tested only against the few sides that cross its horizontal band.
  const bands = Array.from({ length: BANDS + 1 }, () => [] as [Point, Point][]);
  for (const [at, to] of outline.entries()) {
    const from = outline.at(at - 1) as Point;
    const last = bandOf(Math.max(from[1], to[1]));
    for (let band = bandOf(Math.min(from[1], to[1])); band <= last; band++) {
      bands[band]?.push([from, to]);
    }
  }

  const ids = new Int32Array(positions.length / 2);
  let count = 0;
  await forEachPaced(ids.length, task, (cell) => {
    const [x, y] = [positions[2 * cell] as number, positions[2 * cell + 1] as number];
    if (!(y >= top && y < bottom)) return;
    let inside = false;
    for (const [[x0, y0], [x1, y1]] of bands[bandOf(y)] ?? []) {
      if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
    }
    if (inside) ids[count++] = cell;
  });
  return ids.slice(0, count);
}
