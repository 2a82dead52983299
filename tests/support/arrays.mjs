// Arrays of many axes, and plain oracles over them.
import assert from "node:assert/strict";
import { range } from "./data.mjs";

export const TYPES = [
  Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

export const volume = (shape) => shape.reduce((a, b) => a * b, 1);

export const typed = (Type, values) =>
  Type.from(values, Type.name.startsWith("Big") ? BigInt : Number);

/** 0, 1, 2 and so on, row-major. */
export const counting = (shape, Type = Int32Array) => ({
  data: typed(Type, range(volume(shape))),
  shape,
});

const rowMajor = (shape) => shape.map((_, axis) => volume(shape.slice(axis + 1)));

/** Where each element of a shape lies, in row-major order. */
export const offsets = (shape, stride, first = 0) =>
  shape.reduce(
    (starts, extent, axis) =>
      starts.flatMap((at) => range(extent).map((n) => at + n * stride[axis])),
    [first],
  );

/** The same values with their axes stored in a random order, maybe with gaps and a byte offset. */
export function scattered({ data, shape }, Type, { below, pick }) {
  const [axes, stride] = [range(shape.length), []];
  let length = pick(1, 1, 1, 2);
  while (axes.length > 0) {
    const [axis] = axes.splice(pick(-1, -1, below(axes.length)), 1);
    stride[axis] = length;
    length = length * shape[axis] + pick(0, 0, 1, 4);
  }
  const skip = Type === Array ? 0 : below(5);
  const values = new Array(skip + length).fill(99);
  for (const [at, offset] of offsets(shape, stride, skip).entries()) values[offset] = data[at];
  const stored = typed(Type, values);
  return { data: skip ? stored.subarray(skip) : stored, shape, stride };
}

/** A lazy array that copies out each box, and logs it. */
export function lazy({ data, shape, stride = rowMajor(shape) }) {
  return {
    shape,
    reads: [],
    async read(start, stop) {
      this.reads.push([start, stop]);
      const part = stop.map((end, axis) => end - start[axis]);
      const first = start.reduce((sum, at, axis) => sum + at * stride[axis], 0);
      const values = offsets(part, stride, first).map((at) => data[at]);
      return { data: data.constructor.from(values), shape: part };
    },
  };
}

/** That `got` is the float32 nearest to `exact`, or as good where that lies almost halfway. */
export function assertRounded(got, exact, input) {
  const near = [1 - 1e-9, 1 + 1e-9].map((factor) => Math.fround(exact * factor));
  assert.ok(near.includes(got), `${input} gave ${got}, not ${exact}`);
}
