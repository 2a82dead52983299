/** Flattens points of many dimensions, for files that hold no 2-D embedding to draw on. */
import type { Task } from "nhood";
import { spread } from "../lib/numbers.js";
import { forEachPaced, quiet } from "../lib/slices.js";
import type { Matrix } from "./cells.js";

const ITERATIONS = 40;
const SAMPLED_VALUES = 200_000;

/** The first two principal components, whose axes are found by power iteration on a sample. */
export async function principalPlane({ data, shape }: Matrix, task: Task): Promise<Matrix> {
  const [rows, columns] = shape;
  const rowAt = (row: number) => data.subarray(row * columns, (row + 1) * columns);
  const chosen = spread(rows, Math.min(2000, Math.ceil(SAMPLED_VALUES / columns)));
  const sample = chosen.map((row) => new Float64Array(rowAt(row)));
  const mean = new Float64Array(columns);
  for (const row of sample) addScaled(mean, row, 1 / sample.length);
  for (const row of sample) addScaled(row, mean, -1);

  const findAxis = async () => {
    let axis = mean.map((_, at) => 1 / (1 + at));
    await forEachPaced(ITERATIONS, quiet(task), () => {
      const next = new Float64Array(columns);
      for (const row of sample) addScaled(next, row, dot(row, axis));
      const length = Math.sqrt(dot(next, next)) || 1;
      axis = next.map((value) => value / length);
    });
    for (const row of sample) addScaled(row, axis, -dot(row, axis));
    return axis;
  };
  const [first, second] = [await findAxis(), await findAxis()];

  const plane = new Float64Array(2 * rows);
  await forEachPaced(rows, task, (row) => {
    const point = rowAt(row);
    plane[2 * row] = dot(point, first);
    plane[2 * row + 1] = dot(point, second);
  });
  return { data: plane, shape: [rows, 2] };
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function addScaled(target: Float64Array, values: Float64Array, factor: number): void {
  for (let at = 0; at < target.length; at++) {
    (target[at] as number) += factor * (values[at] as number);
  }
}
