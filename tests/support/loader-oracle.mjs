// Random loader options, and their batches by the plainest possible loops.
import { csc, csr, matrix, random, range } from "./data.mjs";

/** Gives the field, and its rows as plain arrays. */
function randomField(rows, { below, next, pick }) {
  const width = pick(1, 2, 3, 4, 7, 16, 17, 23, 30, 50);
  const kind = pick("dense", "dense", "csr", "csc", "labels");
  if (kind === "labels") {
    const codes = range(rows).map(() => below(width + 1) - 1);
    const table = codes.map((code) => range(width).map((column) => Number(column === code)));
    return { field: { codes, categories: range(width).map(String) }, table };
  }
  // Eighths add up exactly, in any order.
  const entries = range(rows).map(() =>
    range(below(2 * width)).map(() => [below(width), below(40) / 8]),
  );
  const sum = (row, column) =>
    entries[row].reduce((total, [at, value]) => total + (at === column ? value : 0), 0);
  const source =
    kind === "dense"
      ? matrix(rows, width, sum, pick(Float32Array, Float64Array))
      : { csr, csc }[kind](entries, width);
  const columns = next() < 0.4 ? range(below(6)).map(() => below(width)) : undefined;
  const transform = pick(undefined, undefined, "log1p");
  const value = (row, column) => (transform ? Math.log1p(sum(row, column)) : sum(row, column));
  const table = range(rows).map((row) =>
    (columns ?? range(width)).map((column) => value(row, column)),
  );
  return { field: columns || transform ? { source, columns, transform } : source, table };
}

export function randomLoader(seed) {
  const draws = random(seed);
  const { below, pick } = draws;
  const rows = 1 + below(40);
  const columns = pick(rows, 1 + below(40));
  const edges = range(rows).map(() =>
    range(below(pick(3, 12))).map(() => [below(columns), below(5) - 2]),
  );
  const [own, theirs] = [randomField(rows, draws), range(2).map(() => randomField(columns, draws))];
  const options = {
    graph: csr(edges, columns),
    cells: { own: own.field },
    neighbors: { a: theirs[0].field, b: theirs[1].field },
    ...pick({}, { maxNeighbors: 13 }, { maxNeighbors: 1 + below(6), overflow: "first" }),
    order: pick(undefined, "stored", "index", "ascending", "descending"),
    subset: pick(
      undefined,
      range(rows)
        .filter((id) => id % 3 === 0)
        .reverse(),
    ),
    batchSize: 1 + below(20),
    shuffle: pick(true, false),
    seed,
    last: pick("short", "drop", "pad", "wrap"),
    reuse: pick(true, false),
  };

  const key = {
    index: ([id]) => id,
    ascending: ([, weight]) => weight,
    descending: ([, weight]) => -weight,
  }[options.order];
  const slots = options.maxNeighbors ?? Math.max(...edges.map((row) => row.length));
  const rowOf = (id) =>
    (edges[id] ?? []).toSorted((a, b) => (key ? key(a) - key(b) : 0)).slice(0, slots);
  const features = ({ table }, id) => table[id] ?? table[0].map(() => 0);

  function expectedBatch(ids) {
    const tensor = (Type, values, ...shape) => ({
      data: Type.from(values.flat(2)),
      shape: [ids.length, ...shape],
    });
    const padded = (pickValue, padding) =>
      ids
        .map(rowOf)
        .map((row) => range(slots).map((slot) => (row[slot] ? pickValue(row[slot]) : padding)));
    const neighborIds = padded(([id]) => id, -1);
    const around = (field) =>
      tensor(
        Float32Array,
        neighborIds.map((row) => row.map((id) => features(field, id))),
        slots,
        field.table[0].length,
      );
    return {
      size: ids.filter((id) => id >= 0).length,
      ids: tensor(Int32Array, ids),
      counts: tensor(
        Int32Array,
        ids.map((id) => rowOf(id).length),
      ),
      neighborIds: tensor(Int32Array, neighborIds, slots),
      weights: tensor(
        Float32Array,
        padded(([, weight]) => weight, 0),
        slots,
      ),
      mask: tensor(
        Float32Array,
        padded(() => 1, 0),
        slots,
      ),
      cells: {
        own: tensor(
          Float32Array,
          ids.map((id) => features(own, id)),
          own.table[0].length,
        ),
      },
      neighbors: { a: around(theirs[0]), b: around(theirs[1]) },
    };
  }
  return { options, expectedBatch, someIds: range(below(50)).map(() => below(rows)) };
}
