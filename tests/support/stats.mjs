// Plain float64 statements of the statistics. A graph is rows of [id, weight], and a field rows of numbers.
import assert from "node:assert/strict";
import { range } from "./data.mjs";

const sum = (values) => values.reduce((a, b) => a + b, 0);

export function aggregateOracle(graph, field, width, { reduce = "mean", weighted = false } = {}) {
  return graph.map((edges) =>
    range(width).map((column) => {
      const weights = edges.map(([, weight]) => (weighted ? weight : 1));
      const values = edges.map(([id]) => field[id][column]);
      const [terms, total] = [values.map((value, at) => weights[at] * value), sum(weights)];
      if (reduce === "sum") return sum(terms);
      if (reduce === "max") return edges.length > 0 ? Math.max(...terms) : 0;
      if (total === 0) return 0;
      const mean = sum(terms) / total;
      if (reduce === "mean") return mean;
      return sum(values.map((value, at) => weights[at] * (value - mean) ** 2)) / total;
    }),
  );
}

/** NaN matches only NaN, or the null that stands for it in JSON. */
export function assertClose(actual, expected, relative, absolute, what = "") {
  assert.equal(actual.length, expected.length, `${what} length`);
  for (let at = 0; at < actual.length; at++) {
    const [a, b] = [actual[at], expected[at] ?? Number.NaN];
    if (!(Object.is(a, b) || Math.abs(a - b) <= absolute + relative * Math.abs(b))) {
      assert.fail(`${what}[${at}] is ${a}, not ${b}`);
    }
  }
}

export const labelsOf = (codes, types = Math.max(-1, ...codes) + 1) => ({
  codes,
  categories: range(types).map(String),
});

export const normal = (next) =>
  Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
