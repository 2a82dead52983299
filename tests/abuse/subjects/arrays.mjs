import assert from "node:assert/strict";
import { createSparseVector, createWindows, inverseSoftplus, scan, softplus } from "nhood/arrays";
import { offsets, volume } from "../../support/arrays.mjs";
import { range } from "../../support/data.mjs";
import { drawValues } from "../support/draw.mjs";
import * as read from "../support/read.mjs";

const { sum } = read;

const drawArray = (shape, draws) => ({
  data: drawValues(
    range(volume(shape)).map(() => draws.below(99)),
    draws,
  ),
  shape,
});

function readArray({ data, shape: given }) {
  const [values, shape] = [read.numbers(data), read.sizes(given)];
  assert.equal(values.length, volume(shape));
  return { values, shape };
}

const asMultiset = (values) => Array.from(values, String).sort();

/** The cut of the source, whatever the order of the axes. tests/node compares that with xbatcher's. */
const windowsSubject = {
  name: "createWindows",
  draw(draws) {
    const { below, pick } = draws;
    const shape = range(1 + below(3)).map(() => 1 + below(6));
    const dims = ["t", "y", "x"].slice(0, shape.length);
    const options = {
      dims,
      inputDims: {},
      inputOverlap: {},
      batchDims: {},
      reuse: pick(undefined, true),
    };
    for (const [axis, dim] of dims.entries()) {
      const [option, size] = [pick(undefined, "inputDims", "batchDims"), 1 + below(shape[axis])];
      if (option) [options[option][dim], options.inputOverlap[dim]] = [size, below(size)];
    }
    return { source: drawArray(shape, draws), options };
  },
  async call({ source, options }) {
    const windows = await createWindows(source, options);
    return Array.from(windows, (batch) => structuredClone(batch));
  },
  check({ source, options }, batches) {
    const given = {
      dims: read.ANY,
      inputDims: read.ANY,
      inputOverlap: read.ANY,
      batchDims: read.ANY,
    };
    const { dims } = read.options(options, { ...given, reuse: read.FLAG });
    const { values, shape } = readArray(source);
    assert.ok(dims.length === shape.length && new Set(dims).size === dims.length);
    const [inputs, overlaps, outer] = ["inputDims", "inputOverlap", "batchDims"].map((name) => {
      const { [name]: sizes = {} } = options;
      const pairs = new Map(Symbol.iterator in sizes ? sizes : Object.entries(read.record(sizes)));
      assert.ok([...pairs.keys()].every((dim) => dims.includes(dim)));
      return pairs;
    });
    const stride = shape.map((_, axis) => volume(shape.slice(axis + 1)));
    const box = dims.map((dim, axis) => inputs.get(dim) ?? outer.get(dim) ?? shape[axis]);
    const cut = [...[...outer.keys()].filter((dim) => !inputs.has(dim)), ...inputs.keys()];
    const axes = cut.map((dim) => dims.indexOf(dim));
    const steps = axes.map(
      (axis) => read.integer(box[axis], 1) - read.integer(overlaps.get(dims[axis]) ?? 0, 0),
    );
    const counts = axes.map((axis, at) => Math.floor((shape[axis] - box[axis]) / steps[at]) + 1);
    const firsts = offsets(
      counts,
      axes.map((axis, at) => steps[at] * stride[axis]),
    );
    const windows = firsts.map((first) =>
      asMultiset(offsets(box, stride, first).map((at) => values[at])),
    );
    assert.deepEqual(
      batches.map(({ data }) => asMultiset(data)),
      windows,
    );
    assert.ok(batches.every(({ data, shape }) => data.length === volume(shape)));
  },
};

/** Sums all that it reads. */
function step({ x, total }, out) {
  for (const at of out.total.keys())
    out.total[at] = sum([...x, ...total].map((row) => row[at] ?? 0));
}

const scanSubject = {
  name: "scan",
  draw(draws) {
    const { below, pick } = draws;
    const [width, taps] = [1 + below(3), pick([-1], [-2, -1], [-3])];
    const x = { source: drawArray([below(12), width], draws), taps: pick([0], [-1, 1], [2]) };
    const total = {
      initial: drawArray([-taps[0], width], draws),
      taps,
      keep: pick(undefined, 1 + below(4)),
    };
    return { x, total, options: { steps: undefined, signal: new AbortController().signal } };
  },
  call: ({ x, total, options }) => scan({ sequences: { x }, outputs: { total }, step, ...options }),
  check({ x, total, options }, result) {
    const rowsOf = (array) => {
      const { values, shape } = readArray(array);
      const width = volume(shape.slice(1));
      return range(shape[0]).map((row) => values.slice(row * width, (row + 1) * width));
    };
    const { source, taps: given = [0] } = read.options(x, { source: read.ANY, taps: read.ANY });
    const {
      initial,
      taps = [-1],
      keep,
    } = read.options(total, { initial: read.ANY, taps: read.ANY, keep: read.COUNT });
    const [sequence, rows, across] = [rowsOf(source), rowsOf(initial), read.numbers(given)];
    const past = read.numbers(taps).map((tap) => read.integer(tap, -rows.length, -1));
    const [first, back] = [rows.length, -Math.min(0, ...across)];
    const allowed = Math.max(0, sequence.length - back - Math.max(0, ...across));
    const { steps = allowed } = read.options({ ...options }, { steps: read.ANY, ...read.TASK });
    for (const t of range(read.integer(steps, 0, allowed))) {
      const taken = [
        ...across.map((tap) => sequence[back + t + tap]),
        ...past.map((tap) => rows.at(tap)),
      ];
      rows.push(rows[0].map((_, at) => sum(taken.map((row) => row[at] ?? 0))));
    }
    assert.equal(result.steps, steps + 0);
    assert.deepEqual(
      [...result.outputs.total.data],
      rows
        .slice(first)
        .slice(-(keep ?? Infinity))
        .flat(),
    );
  },
};

const vectorSubject = {
  name: "createSparseVector",
  draw(draws) {
    const { below, pick } = draws;
    const [first, gap] = [pick(0, -9, 2 ** 40), pick(1, 7, 2 ** 33)];
    const all = range(1 + below(20)).map((at) => first + at * gap);
    const some = range(below(9)).map(() => pick(...all));
    const [ids, changed, asked] = [all, some, some.toReversed()].map((list) =>
      drawValues(list, draws),
    );
    const [values, changes] = [all, some].map((list) =>
      drawValues(
        list.map(() => below(99) / 8),
        draws,
      ),
    );
    return { ids, values, changed, changes, asked };
  },
  async call({ ids, values, changed, changes, asked }) {
    const vector = await createSparseVector(ids, values);
    vector.set(changed, changes);
    return { size: vector.size, got: vector.get(asked) };
  },
  check({ ids, values, changed, changes, asked }, { size, got }) {
    const listOf = (given) =>
      ["number", "bigint"].includes(typeof given) ? [Number(given)] : read.numbers(given);
    const pairs = (keys, items) => {
      assert.ok(keys.length === items.length && keys.every(Number.isSafeInteger));
      return keys.map((key, at) => [key, items[at]]);
    };
    const initial = pairs(read.numbers(ids), read.numbers(values));
    const map = new Map([...initial, ...pairs(listOf(changed), listOf(changes))]);
    assert.deepEqual([new Map(initial).size, map.size, size], Array(3).fill(initial.length));
    read.assertClose(
      listOf(got),
      listOf(asked).map((id) => map.get(id) ?? assert.fail("an unknown id")),
    );
  },
};

const elementwise = (call, formula) => ({
  name: call.name,
  draw: (draws) => ({
    values: drawValues(
      range(draws.below(20)).map(() => draws.below(999) / 8),
      draws,
    ),
  }),
  call: ({ values }) => call(values),
  check: ({ values }, result) => read.assertClose(result, read.numbers(values).map(formula)),
});

export const arraySubjects = [
  windowsSubject,
  scanSubject,
  vectorSubject,
  elementwise(softplus, (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)))),
  elementwise(inverseSoftplus, (y) =>
    y < 0 ? assert.fail("negative") : y + Math.log(-Math.expm1(-y)),
  ),
];
