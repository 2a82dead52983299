// The data that samples in the docs take for granted. Nothing here loads a binary, which `configure`
// must come before.
const CELLS = 300;

const list = (length, valueAt) => Array.from({ length }, (_, at) => valueAt(at));

const dense = (rows, columns) => ({
  data: Float32Array.from(list(rows * columns, (at) => 1 + 99 * Math.sin(at * at) ** 2)),
  shape: [rows, columns],
});

const labels = (...categories) => ({
  codes: list(CELLS, (cell) => cell % categories.length),
  categories,
});

Object.assign(globalThis, {
  points: dense(CELLS, 2),
  coordinates: dense(CELLS, 2),
  atlas: dense(CELLS, 10),
  queries: dense(20, 10),
  genes: dense(CELLS, 20),
  counts: dense(CELLS, 20),
  types: labels("T", "B", "Tumour"),
  slides: labels("1", "2"),
  tumourIds: [2, 5, 8],
  /** A ring. */
  graph: {
    data: list(CELLS, () => 1),
    indices: list(CELLS, (cell) => (cell + 1) % CELLS),
    indptr: list(CELLS + 1, (cell) => cell),
    shape: [CELLS, CELLS],
  },
});
