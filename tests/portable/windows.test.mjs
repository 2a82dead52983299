import assert from "node:assert/strict";
import { test } from "node:test";
import { createSampler } from "nhood";
import { createWindows } from "nhood/arrays";
import { counting, lazy, offsets, scattered, TYPES, typed } from "../support/arrays.mjs";
import { random, range, rejects, throws } from "../support/data.mjs";

const series = (length, options) => createWindows(counting([length]), { dims: ["t"], ...options });
const starts = ({ data, shape }) => range(shape[0]).map((window) => data[window * shape[1]]);
const FOURS = { dims: ["t"], inputDims: { t: 4 } };

test("windows step by their size less their overlap, and only whole ones count", async () => {
  const windows = await series(10, { inputDims: { t: 4 }, inputOverlap: { t: 1 } });
  const window = (t) => ({ data: Int32Array.of(t, t + 1, t + 2, t + 3), shape: [4], dims: ["t"] });
  assert.deepEqual([...windows], [0, 3, 6].map(window));
  assert.equal((await series(11, FOURS)).length, 2);
});

test("a batch size on an input dimension groups the joined windows", async () => {
  const joined = (length, size, overlap, batch) =>
    series(length, {
      inputDims: { t: size },
      inputOverlap: { t: overlap },
      batchDims: { t: batch },
      concatInputDims: true,
    });
  const windows = await joined(20, 4, 2, 10);
  assert.deepEqual(windows.batch(0).dims, ["input_batch", "t_input"]);
  assert.deepEqual([...windows].map(starts), [
    [0, 2, 4, 6, 8],
    [10, 12, 14, 16],
  ]);
  // xbatcher counts a fourth batch here, which has no windows.
  assert.deepEqual([...(await joined(30, 6, 0, 7))].map(starts), [[0, 6], [12, 18], [24]]);
});

test("batchDims cuts the data", async () => {
  const windows = await createWindows(counting([2, 3, 6]), {
    dims: ["a", "b", "c"],
    batchDims: { c: 2 },
  });
  const data = Int32Array.from(offsets([2, 3, 2], [18, 6, 1], 4));
  assert.deepEqual(
    [windows.length, windows.batch(2)],
    [3, { data, shape: [12], dims: ["sample"] }],
  );
});

test("pairs and Maps keep an order that an object would lose, and any name will do", async () => {
  const pairs = [
    ["__proto__", 1],
    ["1", 1],
    ["0", 1],
  ];
  const order = async (inputDims) => {
    const options = { dims: ["0", "1", "__proto__"], inputDims };
    return [...(await createWindows(counting([2, 2, 2]), options))].map(({ data }) => data[0]);
  };
  assert.deepEqual(await order(pairs), [0, 4, 2, 6, 1, 5, 3, 7]);
  assert.deepEqual(await order(new Map(pairs)), [0, 4, 2, 6, 1, 5, 3, 7]);
  assert.deepEqual(await order(Object.fromEntries(pairs)), range(8));
});

test("any element type, strides and offset give the same batches, dense or lazy", async () => {
  for (let seed = 0; seed < 240; seed++) {
    const [rng, Type] = [random(seed), TYPES[seed % TYPES.length]];
    const shape = rng.pick([2, 40, 20], [3, 4, 500], [4, 8, 16], [70, 3, 2]);
    const dims = ["a", "b", "c"];
    const size = (dim) => Math.ceil(shape[dims.indexOf(dim)] / rng.pick(1, 2, 3));
    const sizes = (...choices) => [...rng.pick(...choices)].map((dim) => [dim, size(dim)]);
    const options = {
      dims,
      inputDims: sizes("", "c", "bc", "cb", "ab", "abc", "cab"),
      batchDims: sizes("", "a", "c"),
      concatInputDims: rng.pick(false, true),
    };
    // The batches of plain positions, whose copy shares no loop with that of typed arrays.
    const positions = await createWindows(counting(shape, Array), options);
    const data = range(shape[0] * shape[1] * shape[2]).map(() => rng.below(99));
    const source = scattered({ data, shape }, Type, rng);
    const given = rng.pick(source, source, lazy(source));
    const windows = await createWindows(given, { ...options, reuse: rng.pick(false, true) });
    for (const index of [positions.length - 1, 0, rng.below(positions.length)]) {
      const expected = positions.batch(index);
      expected.data = typed(
        Type,
        expected.data.map((at) => data[at]),
      );
      assert.deepEqual(await windows.batch(index), expected, `seed ${seed}`);
    }
  }
});

test("64-bit integers keep every bit, even those of a signalling NaN", async () => {
  const data = BigUint64Array.of(0x7ff0000000000001n, 2n ** 64n - 1n, 2n ** 53n + 1n, 0n);
  const windows = await createWindows({ data, shape: [2], stride: [2] }, { dims: ["t"] });
  assert.deepEqual([...windows.batch(0).data], [data[0], data[2]]);
});

test("float32 values keep their bits beside an unusual NaN", async () => {
  const bits = Uint32Array.from(range(120), (at) => (at % 2 ? 0x7ff00000 : at + 1));
  const source = { data: new Float32Array(bits.buffer), shape: [3, 40] };
  const windows = await createWindows(source, { dims: ["y", "x"], inputDims: { x: 20 } });
  const expected = Uint32Array.from(offsets([3, 20], [40, 1], 20), (at) => bits[at]);
  assert.deepEqual(new Uint32Array(windows.batch(1).data.buffer), expected);
});

test("arrays with no axes, or no elements", async () => {
  const only = async (source, dims) => [...(await createWindows(source, { dims }))];
  assert.deepEqual(await only({ data: [7], shape: [] }, []), [{ data: [7], shape: [], dims: [] }]);
  assert.deepEqual(await only(counting([0, 3]), ["a", "b"]), [
    { data: new Int32Array(), shape: [0], dims: ["sample"] },
  ]);
});

test("a batch owns its array, unless reuse is set", async () => {
  const source = counting([4]);
  const whole = await createWindows(source, FOURS);
  whole.batch(0).data.fill(9);
  assert.deepEqual([source, whole.batch(0).data], [counting([4]), source.data]);

  const options = { ...FOURS, batchDims: { t: 5 }, concatInputDims: true, reuse: true };
  const windows = await series(15, options);
  const { buffer } = windows.batch(0).data;
  for (const [index, expected] of [
    [1, [8]],
    [0, [0, 4]],
  ]) {
    const batch = windows.batch(index);
    assert.ok(batch.data.buffer === buffer && batch.data.length === 4 * expected.length);
    assert.deepEqual(starts(batch), expected);
  }
  structuredClone(buffer, { transfer: [buffer] });
  assert.deepEqual(starts(windows.batch(0)), [0, 4]);
});

test("a lazy source of 10^15 windows is read one box at a time", async () => {
  const reads = [];
  const read = async (start, stop) => {
    reads.push([start, stop]);
    return counting([3, 4, 2]);
  };
  const windows = await createWindows(
    { shape: [3e5, 2e10 + 2, 2], read },
    { dims: ["y", "x", "c"], inputDims: { y: 3, x: 4 }, inputOverlap: { x: 2 } },
  );
  assert.deepEqual([windows.length, reads], [1e15, []]);
  await windows.batch(1e15 - 1);
  assert.deepEqual(reads, [
    [
      [3e5 - 3, 2e10 - 2, 0],
      [3e5, 2e10 + 2, 2],
    ],
  ]);
});

test("joined windows of a lazy source come from one read of just their extent", async () => {
  const source = lazy(counting([21]));
  const options = { ...FOURS, inputOverlap: { t: 2 }, batchDims: { t: 10 }, concatInputDims: true };
  for await (const batch of await createWindows(source, options)) assert.equal(batch.shape[1], 4);
  assert.deepEqual(source.reads, [
    [[0], [12]],
    [[10], [20]],
  ]);
});

test("a large lazy batch, which is copied in pieces", async () => {
  const shape = [2, 700, 1001];
  const columnMajor = { ...counting(shape), stride: [1, 2, 1400] };
  const windows = await createWindows(
    { shape, read: async () => columnMajor },
    { dims: [..."abc"] },
  );
  const { data } = await windows.batch(0);
  assert.deepEqual(data, Int32Array.from(offsets(shape, columnMajor.stride)));
});

test("under reuse, lazy reads that overlap never share an array", async () => {
  const windows = await createWindows(lazy(counting([16])), { ...FOURS, reuse: true });
  const first = (await windows.batch(0)).data;
  assert.ok((await windows.batch(1)).data === first);
  const batches = await Promise.all([3, 0, 2].map(windows.batch));
  assert.deepEqual(
    batches.map(({ data }) => data[0]),
    [12, 0, 8],
  );
});

test("a read that fails or gives the wrong box spoils only its own batch", async () => {
  const failure = new Error("offline");
  const parts = [Promise.resolve(counting([3])), undefined, counting([4])];
  const read = ([start]) => (start === 12 ? Promise.reject(failure) : parts[start / 4]);
  const windows = await createWindows({ shape: [16], read }, FOURS);
  await rejects(
    windows.batch(0),
    "INVALID_ARGUMENT",
    /read\(\[0\], \[4\]\).shape is \[3\]; .* \[4\]/,
  );
  await rejects(windows.batch(1), "INVALID_ARGUMENT", /read\(\[4\], \[8\]\) is undefined/);
  await assert.rejects(windows.batch(3), (error) => error === failure);
  assert.deepEqual((await windows.batch(2)).data, counting([4]).data);
});

test("a timer gets its turn while a source that never waits is iterated", async () => {
  let fired = false;
  setTimeout(() => {
    fired = true;
  });
  const source = { shape: [4e6], read: async () => counting([4]) };
  for await (const _ of await createWindows(source, FOURS)) if (fired) return;
  assert.fail("the timer never ran");
});

test("a sampler shuffles the batches", async () => {
  const windows = await series(400, FOURS);
  const order = await createSampler(windows.length, { batchSize: 100, shuffle: true });
  const ids = order.batch(0);
  assert.deepEqual(
    ids.map((index) => windows.batch(index).data[0] / 4),
    ids,
  );
});

test("bad settings name the dimension", async () => {
  const twice = [
    ["x", 1],
    ["x", 2],
  ];
  for (const [options, message] of [
    [{ inputDims: { z: 2 } }, /inputDims is "z"; expected one of dims, \[y, x\]/],
    [{ batchDims: { z: 2 } }, /batchDims is "z"/],
    [{ inputDims: { x: 7 } }, /inputDims.x is 7; expected at most 6/],
    [{ batchDims: { y: 5 } }, /batchDims.y is 5; expected at most 4/],
    [{ inputDims: { x: 0 } }, /inputDims.x is 0/],
    [{ inputDims: { x: 1.5 } }, /inputDims.x is 1.5/],
    [{ inputDims: { x: 2 }, inputOverlap: { x: 2 } }, /inputOverlap.x is 2; .* from 0 to 1/],
    [{ inputDims: { x: 2 }, inputOverlap: { x: -1 } }, /inputOverlap.x is -1/],
    [{ inputDims: { x: 2 }, inputOverlap: { y: 1 } }, /inputOverlap.y is 1/],
    [{ inputDims: twice }, /inputDims\[1\]\[0\] is "x"/],
    [{ inputDims: ["x", 2] }, /inputDims\[0\] is "x"/],
    [{ inputDims: null }, /inputDims is null/],
    [{ dims: ["x"] }, /dims is \["x"\]; expected 2 names/],
    [{ dims: ["x", "x"] }, /dims\[1\] is "x"/],
    [{ input_dims: {} }, /unknown key "input_dims"/],
  ]) {
    const windows = createWindows(counting([4, 6]), { dims: ["y", "x"], ...options });
    await rejects(windows, "INVALID_ARGUMENT", message);
  }
  const clash = { dims: ["a", "b", "sample"], inputDims: { sample: 1 } };
  await rejects(createWindows(counting([1, 1, 1]), clash), "INVALID_ARGUMENT", /"sample"/);
});

test("bad sources and indexes", async () => {
  for (const [source, message] of [
    [{ shape: [4] }, /source is .* or a lazy one/],
    [{ data: [1, 2, 3], shape: [4] }, /source.data.length is 3; expected 4/],
    [{ ...counting([4]), stride: [2] }, /expected at least 7/],
    [{ ...counting([4]), stride: [1, 1] }, /source.stride is \[1, 1\]/],
  ]) {
    await rejects(createWindows(source, FOURS), "INVALID_ARGUMENT", message);
  }
  const source = counting([8]);
  const windows = await createWindows(source, FOURS);
  for (const index of [-1, 2]) throws(() => windows.batch(index), "OUT_OF_RANGE", /from 0 to 1/);
  throws(() => windows.batch(0.5), "INVALID_ARGUMENT", /index is 0.5/);
  structuredClone(source.data.buffer, { transfer: [source.data.buffer] });
  throws(() => windows.batch(0), "INVALID_ARGUMENT", /source was transferred/);
});

test("impossible batches are refused at once", async () => {
  const dims = ["y", "x"];
  const broadcast = (data, side) => ({ data, shape: [side, side], stride: [0, 0] });
  await rejects(
    createWindows(broadcast(new Float64Array(1), 3e4), { dims }),
    "TOO_LARGE",
    /a batch/,
  );
  await rejects(createWindows(broadcast([0], 1e4), { dims }), "TOO_LARGE", /plain array/);
  const [huge, inputDims] = [lazy(broadcast([0], 1e9)), { y: 1, x: 1 }];
  await rejects(createWindows(huge, { dims }), "TOO_LARGE", /a batch/);
  await rejects(createWindows(huge, { dims, inputDims }), "TOO_LARGE", /number of batches/);
});

test("dispose ends later calls, and a read under way", async () => {
  const [dense, later] = [await series(8, FOURS), await createWindows(lazy(counting([8])), FOURS)];
  const pending = later.batch(0);
  for (const windows of [dense, dense, later]) windows.dispose();
  throws(() => dense.batch(0), "DISPOSED", /windows/);
  await rejects(pending, "DISPOSED", /windows/);
  await rejects(later.batch(0), "DISPOSED", /windows/);
});
