import { matrix, random, range, rowOf } from "./data.mjs";

/** Gaussian clusters whose spread falls off with the axis, as principal components do. */
export function embedding(rows, dims, seed, clusters = 12) {
  const [{ next }, shape] = [random(seed), random(clusters)];
  const normal = (draw) => Math.sqrt(-2 * Math.log(1 - draw())) * Math.cos(2 * Math.PI * draw());
  const centers = range(clusters).map(() => range(dims).map(() => 2 * normal(shape.next)));
  return matrix(
    rows,
    dims,
    (row, axis) => (centers[row % clusters][axis] + normal(next)) / (1 + axis / 6),
  );
}

/** The share of `exact`'s neighbours that `graph` has, counting one as near as the last as found. */
export function recallOf(graph, exact) {
  const found = range(exact.shape[0]).map((row) => {
    const last = exact.data[exact.indptr[row + 1] - 1];
    return rowOf(graph, row, "data").filter((distance) => distance <= last).length;
  });
  return found.reduce((a, b) => a + b) / exact.data.length;
}
