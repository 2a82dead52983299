import assert from "node:assert/strict";
import { aggregate, diffuse, enrichment, fitNcem } from "nhood/stats";
import { range } from "../../support/data.mjs";
import { aggregateOracle } from "../../support/stats.mjs";
import { drawField, drawLabels, drawMatrix, drawSparse } from "../support/draw.mjs";
import * as read from "../support/read.mjs";

const { sum } = read;
const REDUCTIONS = ["mean", "sum", "max", "variance"];

/** A square graph, and what `others` draws for as many cells. */
const onGraph = (others) => (draws) => {
  const cells = draws.below(draws.pick(4, 20));
  return { graph: drawSparse(cells, cells, draws), ...others(cells, draws) };
};

function readSquare(graph) {
  const { rows, columns, entries } = read.sparse(graph);
  assert.equal(rows, columns);
  return entries;
}

function readTable(given, rows) {
  const { columns, at } = read.field(given, rows);
  const table = range(rows).map((row) =>
    range(columns).map((column) => Math.fround(at(row, column))),
  );
  return { table, width: columns };
}

/** Float32 sums have no one right answer once their terms overflow or cancel. */
const isModest = (...nested) => nested.flat(3).every((value) => Math.abs(value) < 1000);

const isMany = (count) => Number.isSafeInteger(count) && count > 99;

function assertTable({ data, shape }, rows, width, modest) {
  assert.deepEqual([...shape, data.length], [rows.length, width, rows.length * width]);
  if (modest) read.assertClose(data, rows.flat(), 1e-4);
}

export const statsSubjects = [
  {
    name: "aggregate",
    draw: onGraph((cells, draws) => ({
      field: drawField(cells, draws),
      options: {
        reduce: draws.pick(undefined, ...REDUCTIONS),
        weighted: draws.pick(undefined, true),
      },
    })),
    call: ({ graph, field, options }) => aggregate(graph, field, options),
    check({ graph, field, options = {} }, result) {
      read.options(options, { reduce: REDUCTIONS, weighted: read.FLAG, ...read.TASK });
      const { columns, entries } = read.sparse(graph);
      const { table, width } = readTable(field, columns);
      assertTable(
        result,
        aggregateOracle(entries, table, width, options),
        width,
        isModest(table, entries),
      );
    },
  },
  {
    name: "diffuse",
    draw: onGraph((cells, draws) => ({
      field: drawField(cells, draws),
      options: {
        steps: draws.below(5),
        restart: draws.pick(undefined, 0.25),
        tolerance: draws.pick(undefined, 0.1),
      },
    })),
    call: ({ graph, field, options }) => diffuse(graph, field, options),
    isEndless: ({ options }) => isMany(options?.steps),
    check({ graph, field, options }, result) {
      const {
        steps,
        restart = 0,
        tolerance,
      } = read.options(options, {
        steps: read.ANY,
        restart: (value) => read.DISTANCE(value) && value <= 1,
        tolerance: read.DISTANCE,
        ...read.TASK,
      });
      assert.ok(tolerance ? result.steps <= read.integer(steps, 0) : result.steps === steps);
      const entries = readSquare(graph);
      const { table, width } = readTable(field, entries.length);
      const step = (now) =>
        aggregateOracle(entries, now, width, { weighted: true }).map((means, row) =>
          means.map((mean, column) => (1 - restart) * mean + restart * table[row][column]),
        );
      assertTable(result, range(result.steps).reduce(step, table), width, isModest(table, entries));
    },
  },
  {
    name: "enrichment",
    draw: onGraph((cells, draws) => ({
      labels: drawLabels(cells, draws),
      options: {
        permutations: 1 + draws.below(9),
        seed: draws.below(9),
        groups: draws.pick(undefined, drawLabels(cells, draws)),
      },
    })),
    call: ({ graph, labels, options }) => enrichment(graph, labels, options),
    isEndless: ({ options }) => isMany(options?.permutations) && options.permutations < 2 ** 31,
    check({ graph, labels, options = {} }, { counts, zScores }) {
      read.options(options, {
        permutations: read.COUNT,
        seed: Number.isSafeInteger,
        groups: read.ANY,
        ...read.TASK,
      });
      const [entries, { codes, columns: types }] = [readSquare(graph), read.labels(labels)];
      assert.equal(codes.length, entries.length);
      read.groups(options.groups, codes.length);
      const pairs = entries.flatMap((row, id) => row.map(([to]) => [codes[id], codes[to]]));
      const count = (a, b) => pairs.filter(([own, other]) => own === a && other === b).length;
      assertTable(
        counts,
        range(types).map((a) => range(types).map((b) => count(a, b))),
        types,
        true,
      );
      assert.ok(
        zScores.data.length === types ** 2 && zScores.data.every((z) => Math.abs(z) !== Infinity),
      );
    },
  },
  {
    name: "fitNcem",
    draw: onGraph((cells, draws) => ({
      labels: drawLabels(cells, draws),
      expression: drawMatrix(cells, draws),
      options: {},
    })),
    call: ({ graph, labels, expression, options }) => fitNcem(graph, labels, expression, options),
    check({ graph, labels, expression, options = {} }, { baseline, couplings, qValues, support }) {
      read.options(options, read.TASK);
      const [entries, { codes, columns: types }] = [readSquare(graph), read.labels(labels)];
      const { table, width } = readTable(expression, entries.length);
      assert.equal(codes.length, entries.length);
      assert.ok(qValues.data.every((q) => !(q < 0 || q > 1)));
      const senders = (cell) =>
        range(types).filter((type) => entries[cell].some(([to]) => codes[to] === type));
      for (const receiver of range(types)) {
        const cells = range(codes.length).filter((cell) => codes[cell] === receiver);
        const exposed = range(types).map((type) =>
          cells.filter((cell) => senders(cell).includes(type)),
        );
        const supported = support.data.subarray(receiver * types, (receiver + 1) * types);
        assert.deepEqual(
          [...supported],
          exposed.map(({ length }) => length),
        );
        // A fit is least squares exactly if its residuals are orthogonal to each column of the design.
        for (const gene of isModest(table) ? range(width) : []) {
          const effect = (sender) => couplings.data[(receiver * types + sender) * width + gene];
          const residual = (cell) =>
            table[cell][gene] -
            baseline.data[receiver * width + gene] -
            sum(senders(cell).map(effect));
          const products = [cells, ...exposed].map((column) => sum(column.map(residual)));
          read.assertClose(
            products,
            products.map(() => 0),
            1e-5,
          );
        }
      }
    },
  },
];
