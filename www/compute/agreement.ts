/** Whether two searches found the same neighbours, within the tolerance that nhood documents. */
import type { Task } from "nhood";
import type { Matrix } from "../data/cells.js";
import { forEachPaced } from "../lib/slices.js";
import { squaredDistance } from "./plain-loop.js";
import type { Neighbors, Query } from "./search.js";

export type RowCheck = (cell: number, expected: Neighbors, found: Neighbors) => boolean;

export async function rowCheck(points: Matrix, query: Query, task: Task): Promise<RowCheck> {
  const { data, shape } = points;
  const apart = (a: number, b: number) => Math.sqrt(squaredDistance(data, shape[1], a, b));
  // The points' extent is at most twice the distance from any one of them to the furthest.
  let furthest = 0;
  await forEachPaced(shape[0], task, (cell) => {
    furthest = Math.max(furthest, apart(0, cell));
  });
  const slack = 4e-7 * furthest;
  const close = (a: number, b: number) => Math.abs(a - b) <= 2 * (1e-5 * Math.max(a, b) + slack);
  // A neighbour at the very radius may fall on either side of it.
  const edge = "radius" in query ? query.radius : Number.NaN;

  return (cell, expected, found) => {
    for (let slot = 0; slot < Math.max(expected.ids.length, found.ids.length); slot++) {
      const distance = found.distances[slot] ?? edge;
      if (!close(expected.distances[slot] ?? edge, distance)) return false;
      const id = found.ids[slot];
      if (id === undefined || id === expected.ids[slot]) continue;
      // Neighbours may swap places only if they are as far away as each other.
      const repeated = found.ids.indexOf(id) !== found.ids.lastIndexOf(id);
      if (id === cell || repeated || !close(apart(cell, id), distance)) return false;
    }
    return true;
  };
}
