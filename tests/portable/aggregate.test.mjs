import assert from "node:assert/strict";
import { test } from "node:test";
import { knnGraph, radiusGraph } from "nhood";
import { aggregate, diffuse } from "nhood/stats";
import {
  csc,
  csr,
  line,
  matrix,
  random,
  range,
  rejects,
  rowOf,
  uniform,
} from "../support/data.mjs";
import { aggregateOracle, assertClose, labelsOf } from "../support/stats.mjs";

function randomGraph({ below, pick, next }, rows, columns, least = 0) {
  const most = pick(2, 9, 20, 200);
  const weight = () => pick(0, Math.fround(least + 2 * next()), 1);
  return range(rows).map(() => range(columns && below(most)).map(() => [below(columns), weight()]));
}

/** A field in a random form, and its values. */
function randomField({ below, pick, next }, cells) {
  const width = pick(0, 1, 3, 4 + below(70), 4 + below(20));
  const form = pick("dense", "dense", "csr", "csc", "labels", "columns");
  if (form === "labels") {
    const codes = range(cells).map(() => below(width + 1) - 1);
    const values = codes.map((code) => range(width).map((at) => Number(at === code)));
    return { field: labelsOf(codes, width), values, width };
  }
  if (form === "csr" || form === "csc") {
    const entries = range(cells).map(() =>
      range(below(width)).map(() => [below(width), below(9) - 5]),
    );
    const values = entries.map((row) => {
      const dense = Array(width).fill(0);
      for (const [column, value] of row) dense[column] += value;
      return dense;
    });
    return { field: (form === "csr" ? csr : csc)(entries, width), values, width };
  }
  const values = range(cells).map(() => range(width).map(() => Math.fround(4 * next() - 0.9)));
  const source = matrix(
    cells,
    width,
    (row, at) => values[row][at],
    pick(Float32Array, Float64Array),
  );
  if (form === "dense") return { field: source, values, width };
  const columns = range(width && 5).map(() => below(width));
  const logs = values.map((row) => columns.map((at) => Math.log1p(row[at])));
  return { field: { source, columns, transform: "log1p" }, values: logs, width: columns.length };
}

test("every reduction of every kind of field is the oracle's", async () => {
  for (const seed of range(400)) {
    const dice = random(seed);
    const [rows, columns] = [dice.below(12), dice.below(30)];
    const reduce = dice.pick("mean", "sum", "max", "variance");
    const options = { reduce, weighted: dice.pick(false, true) };
    const graph = randomGraph(dice, rows, columns, reduce === "sum" || reduce === "max" ? -1 : 0);
    const { field, values, width } = randomField(dice, columns);
    const { data, shape } = await aggregate(dice.pick(csr, csc)(graph, columns), field, options);
    assert.deepEqual(shape, [rows, width]);
    const expected = aggregateOracle(graph, values, width, options).flat();
    assertClose(data, expected, 1e-5, 2e-5, `seed ${seed}`);
  }
});

test("a cell with no neighbours gets 0", async () => {
  const graph = await radiusGraph(line([0, 1, 100]), { radius: 2 });
  for (const reduce of ["mean", "sum", "max", "variance"]) {
    const { data } = await aggregate(graph, line([-3, -5, 7]), { reduce });
    assert.deepEqual([...data], reduce === "variance" ? [0, 0, 0] : [-5, -3, 0]);
  }
});

test("NaN passes through to the neighbours alone", async () => {
  const graph = csr([
    [
      [1, 1],
      [2, 1],
      [0, 1],
    ],
    [[1, 1]],
    [[2, 1]],
  ]);
  const field = matrix(3, 5, (row, column) => (row === 2 && column === 4 ? Number.NaN : 1));
  for (const reduce of ["mean", "sum", "max", "variance"]) {
    const { data } = await aggregate(graph, field, { reduce });
    assert.deepEqual(
      range(15).filter((at) => Number.isNaN(data[at])),
      [4, 14],
    );
  }
});

test("large means and long rows cost no precision", async () => {
  const cells = 300_000;
  const [indices, data] = [new Int32Array(cells).map((_, at) => at), new Float32Array(cells)];
  const hub = { indptr: [0, cells], indices, data, shape: [1, cells] };
  const field = matrix(cells, 4, (row) => 1e6 + (row % 2));
  assert.equal((await aggregate(hub, field)).data[3], 1e6 + 0.5);
  assert.equal((await aggregate(hub, field, { reduce: "variance" })).data[3], 0.25);
});

test("cells in no spatial order, which are visited in patches, get their own rows", async () => {
  const [cells, width] = [60_000, 130];
  const [graph, field] = [await knnGraph(uniform(cells, 2), { k: 5 }), uniform(cells, width, 2)];
  const [mean, walked] = [await aggregate(graph, field), await diffuse(graph, field, { steps: 1 })];
  for (let cell = 0; cell < cells; cell++) {
    const [column, weights] = [cell % width, rowOf(graph, cell, "data")];
    const values = rowOf(graph, cell).map((id) => [field.data[id * width + column]]);
    const edges = [weights.map((weight, slot) => [slot, weight])];
    const expected = [false, true].map(
      (weighted) => aggregateOracle(edges, values, 1, { weighted })[0][0],
    );
    assertClose(
      [mean, walked].map(({ data }) => data[cell * width + column]),
      expected,
      1e-5,
      0,
    );
  }
});

test("in patches, a NaN with any bits reaches its own column and no other", async () => {
  const [cells, width] = [60_000, 131];
  const [graph, field] = [await knnGraph(uniform(cells, 2), { k: 5 }), uniform(cells, width, 2)];
  const clean = await aggregate(graph, field);
  const isMissing = (cell) => cell % 5000 === 0;
  const bits = new Uint32Array(field.data.buffer);
  for (const cell of range(cells).filter(isMissing)) bits[cell * width + 1] = 0xffffffff;
  for (const cell of range(cells)) {
    if (rowOf(graph, cell).some(isMissing)) clean.data[cell * width + 1] = Number.NaN;
  }
  const { data } = await aggregate(graph, field);
  assert.equal(
    data.findIndex((value, at) => !Object.is(value, clean.data[at])),
    -1,
  );
});

test("cells listed by position, which are streamed through a window, get their own rows", async () => {
  const [cells, width, { below }] = [300_007, 5, random(1)];
  const field = matrix(cells, width, (row, column) => (row * 7 + column) % 1000);
  const indptr = new Int32Array(cells + 1).map((_, row) => 2 * row);
  const data = new Float32Array(2 * cells).map((_, at) => 1 + (at % 2));
  // Past `lostAt`, neighbours are anywhere, and the window has to give up halfway.
  for (const lostAt of [cells, 200_000]) {
    const indices = new Int32Array(2 * cells).map((_, at) => {
      const anywhere = at >= 2 * lostAt || below(100) === 0;
      return anywhere ? below(cells) : Math.min(cells - 1, (at >> 1) + below(3000));
    });
    const graph = { indptr, indices, data, shape: [cells, cells] };
    const expected = matrix(cells, width, (row, column) => {
      const [first, second] = [0, 1].map(
        (slot) => field.data[indices[2 * row + slot] * width + column],
      );
      return (first + 2 * second) / 3;
    });
    assertClose((await aggregate(graph, field, { weighted: true })).data, expected.data, 1e-6, 0);
    indices[500_001] = cells;
    await rejects(aggregate(graph, field), "OUT_OF_RANGE", /graph.indices\[500001\] is 300007/);
  }
});

test("diffusion is the oracle's, and stops when it has settled", async () => {
  let stoppedEarly = 0;
  for (const seed of range(150)) {
    const dice = random(seed);
    const cells = dice.below(20);
    const [graph, { field, values, width }] = [
      randomGraph(dice, cells, cells),
      randomField(dice, cells),
    ];
    const [restart, tolerance] = [dice.pick(0, 0.25, 1), dice.pick(0, 0.0173)];
    const most = dice.pick(0, 1, 2, 15);
    let [x, steps] = [values, 0];
    for (let settled = false; steps < most && !settled; steps++) {
      const next = aggregateOracle(graph, x, width, { weighted: true }).map((row, cell) =>
        row.map((value, at) => (1 - restart) * value + restart * values[cell][at]),
      );
      const before = x.flat();
      settled =
        tolerance > 0 && next.flat().every((value, at) => Math.abs(value - before[at]) < tolerance);
      x = next;
    }
    const result = await diffuse(csr(graph), field, { steps: most, restart, tolerance });
    assert.deepEqual([result.steps, result.shape], [steps, [cells, width]], `seed ${seed}`);
    assertClose(result.data, x.flat(), 1e-5, 1e-5, `seed ${seed}`);
    stoppedEarly += steps < most;
  }
  assert.ok(stoppedEarly > 10);
});

test("bad arguments are named", async () => {
  const [graph, field] = [csr([[[1, -1]], [[0, 1]]]), line([1, 2])];
  await rejects(
    aggregate(graph, line([1, 2, 3])),
    "INVALID_ARGUMENT",
    /field has 3 rows; expected 2/,
  );
  await rejects(aggregate(graph, field, { reduce: "min" }), "INVALID_ARGUMENT", /reduce is "min"/);
  await rejects(aggregate(graph, field, { weights: true }), "INVALID_ARGUMENT", /unknown key/);
  await rejects(aggregate(graph, field, { weighted: true }), "OUT_OF_RANGE", /-1 in row 0/);
  await rejects(aggregate(graph, labelsOf([0, 2], 2)), "OUT_OF_RANGE", /field.codes\[1\] is 2/);
  const broken = { ...graph, indices: Int32Array.of(1, -1) };
  await rejects(aggregate(broken, field), "OUT_OF_RANGE", /graph.indices\[1\] is -1/);
  const unweighable = csr([[[1, Number.NaN]], []]);
  await rejects(
    aggregate(unweighable, field, { reduce: "sum", weighted: true }),
    "NON_FINITE",
    /row 0/,
  );
  await rejects(aggregate(graph, csr([[], []], 2 ** 30)), "TOO_LARGE", /\[2, 1073741824\]/);
  await rejects(diffuse(graph, field, { steps: 1 }), "OUT_OF_RANGE", /-1 in row 0/);
  await rejects(diffuse(graph, field, {}), "INVALID_ARGUMENT", /steps is undefined/);
  await rejects(
    diffuse(graph, field, { steps: 1, restart: 2 }),
    "INVALID_ARGUMENT",
    /restart is 2/,
  );
  await rejects(diffuse(csr([[]], 2), field, { steps: 1 }), "INVALID_ARGUMENT", /square/);
});
