// Small builders and seeded generators.
import assert from "node:assert/strict";
import { NhoodError } from "nhood";

/** Mulberry32. */
export function random(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (bound) => Math.floor(next() * bound);
  return { next, below, pick: (...choices) => choices[below(choices.length)] };
}

export const range = (length) => Array.from({ length }, (_, at) => at);

export const line = (values, Type = Float32Array) => ({
  data: Type.from(values),
  shape: [values.length, 1],
});

export function matrix(rows, columns, valueAt, Type = Float32Array) {
  const data = new Type(rows * columns);
  for (let at = 0; at < data.length; at++)
    data[at] = valueAt(Math.floor(at / columns), at % columns);
  return { data, shape: [rows, columns] };
}

export const uniform = (rows, columns, seed = 1) => matrix(rows, columns, random(seed).next);

/** A CSR matrix from rows of [column, value]. */
export function csr(rows, columns = rows.length) {
  let end = 0;
  return {
    data: Float32Array.from(rows.flat(), ([, value]) => value),
    indices: Int32Array.from(rows.flat(), ([column]) => column),
    indptr: Int32Array.from([0, ...rows.map((row) => (end += row.length))]),
    shape: [rows.length, columns],
  };
}

/** The same matrix as `csr(rows, columns)`, stored by column. */
export function csc(rows, columns = rows.length) {
  const byColumn = range(columns).map(() => []);
  for (const [at, row] of rows.entries())
    for (const [column, value] of row) byColumn[column].push([at, value]);
  return { ...csr(byColumn), format: "csc", shape: [rows.length, columns] };
}

export const rowOf = (graph, row, part = "indices") => [
  ...graph[part].subarray(graph.indptr[row], graph.indptr[row + 1]),
];
export const rowsOf = (graph, part) => range(graph.shape[0]).map((row) => rowOf(graph, row, part));

const nhoodError = (code, message) => (error) => {
  assert.ok(error instanceof NhoodError, `not a NhoodError: ${error?.stack}`);
  assert.equal(error.code, code, `${error.code}, not ${code}: ${error.message}`);
  assert.match(error.message, message);
  return true;
};

export const rejects = (promise, code, message) =>
  assert.rejects(promise, nhoodError(code, message));
export const throws = (call, code, message) => assert.throws(call, nhoodError(code, message));
