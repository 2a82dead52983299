// Random valid data, in every form that the API takes.
import { csc, csr, range } from "../../support/data.mjs";

/** `numbers` in a random type that holds them exactly, often as part of a longer buffer. */
export function drawValues(numbers, { pick }) {
  const types = [Float32Array, Float64Array, Int8Array, Uint8Array, Int16Array, Uint32Array];
  const fitting = types.filter((Type) => Type.from(numbers).every((it, at) => it === numbers[at]));
  const forms = fitting.map((Type) => () => Type.from([9, ...numbers]).subarray(1));
  if (numbers.every(Number.isInteger)) forms.push(() => BigInt64Array.from(numbers, BigInt));
  return pick(...forms, () => Object.freeze([...numbers]))();
}

export function drawDense(rows, columns, value, draws) {
  const data = drawValues(range(rows * columns).map(value), draws);
  const shape = [rows, columns];
  const vector = columns === 1 ? [{ data, shape: [rows] }] : [];
  return draws.pick({ data, shape }, { data, shape, stride: [1, rows] }, ...vector);
}

/** Rows are ragged and unsorted, with repeats and zeros. Eighths add up exactly, in any order. */
export function drawSparse(rows, columns, draws) {
  const { below, pick } = draws;
  const entry = () => [below(columns), below(24) / 8];
  const entries = range(rows).map(() => range(columns && below(pick(2, 7))).map(entry));
  const matrix = pick(csr, csr, csc)(entries, columns);
  const parts = ["data", "indices", "indptr"].map((key) => [
    key,
    drawValues([...matrix[key]], draws),
  ]);
  return { ...matrix, ...Object.fromEntries(parts) };
}

export function drawLabels(rows, draws) {
  const count = 1 + draws.below(4);
  const codes = range(rows).map(() => draws.below(count + 1) - 1);
  return { codes: drawValues(codes, draws), categories: range(count).map(String) };
}

export function drawMatrix(rows, draws) {
  const width = draws.pick(1, 2, 5, 17);
  return draws.next() < 0.5
    ? drawSparse(rows, width, draws)
    : drawDense(rows, width, () => draws.below(24) / 8, draws);
}

export function drawField(rows, draws) {
  const { below, pick } = draws;
  const source = drawMatrix(rows, draws);
  const columns = drawValues(
    range(below(4)).map(() => below(source.shape[1] ?? 1)),
    draws,
  );
  const chosen = { source, columns: pick(undefined, columns), transform: pick(undefined, "log1p") };
  return pick(source, chosen, drawLabels(rows, draws));
}

/** Distinct ids below `count`, in any order. */
export function drawIds(count, draws) {
  const keyed = range(count).map((id) => [draws.next(), id]);
  const kept = keyed.filter(([key]) => key < 0.6).sort(([a], [b]) => a - b);
  return drawValues(
    kept.map(([, id]) => id),
    draws,
  );
}
