import type { Task } from "nhood";
import { searchByLoop } from "../compute/plain-loop.js";
import { formatCount } from "../lib/format.js";
import { clamp, rounded, spread } from "../lib/numbers.js";
import { forEachPaced, quiet } from "../lib/slices.js";
import type { Matrix, Space } from "./cells.js";

/** Checks the points, and measures them, so that the radius control starts at a useful value. */
export async function toSpace(given: Omit<Space, "reach">, task: Task): Promise<Space> {
  const { name, points } = given;
  await checkFinite(name, points, quiet(task));
  const probes = spread(points.shape[0], clamp(Math.floor(3e7 / points.data.length), 3, 51));
  const reaches: number[] = [];
  await searchByLoop(given, { k: 10 }, probes, task, (_, { distances }) => {
    reaches.push(distances.at(-1) ?? 0);
  });
  const positive = reaches.filter((reach) => reach > 0).sort((a, b) => a - b);
  return { ...given, reach: rounded(positive[positive.length >> 1] ?? 1, 2) };
}

export function checkFinite(name: string, { data, shape }: Matrix, task: Task): Promise<void> {
  const [rows, columns] = shape;
  if (rows === 0 || columns === 0) throw new Error("There are no cells in it.");
  return forEachPaced(rows, task, (row) => {
    for (let at = row * columns; at < (row + 1) * columns; at++) {
      if (Number.isFinite(data[at])) continue;
      throw new Error(`Cell ${formatCount(row)} has a missing or infinite value in ${name}.`);
    }
  });
}
