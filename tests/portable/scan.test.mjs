import assert from "node:assert/strict";
import { test } from "node:test";
import { scan } from "nhood/arrays";
import { counting, scattered, TYPES, volume } from "../support/arrays.mjs";
import { random, range, rejects } from "../support/data.mjs";

const vector = (...data) => ({ data, shape: [data.length] });

const fibonacci = ({ keep, stop, ...options }) =>
  scan({
    outputs: { f: { initial: vector(0, 1), taps: [-2, -1], keep } },
    step({ f }, out, t) {
      out.f[0] = f[0][0] + f[1][0];
      return t === stop;
    },
    ...options,
  });

test("the result has the rows that were computed, in time order", async () => {
  for (const [options, steps, rows] of [
    [{ steps: 5 }, 5, [1, 2, 3, 5, 8]],
    [{ steps: 0 }, 0, []],
    [{ steps: 0, keep: 3 }, 0, []],
    [{ steps: 2, keep: 1e12 }, 2, [1, 2]],
    [{ steps: 9, stop: 0 }, 1, [1]],
    [{ steps: 9, keep: 3, stop: 1 }, 2, [1, 2]],
    [{ steps: 9, keep: 3, stop: 2 }, 3, [1, 2, 3]],
    [{ steps: 9, keep: 3, stop: 4 }, 5, [3, 5, 8]],
    [{ steps: 1e15, keep: 1, stop: 4 }, 5, [8]],
  ]) {
    const f = { data: Float64Array.from(rows), shape: [rows.length] };
    assert.deepEqual(await fibonacci(options), { steps, outputs: { f } }, JSON.stringify(options));
  }
});

test("a sequence's taps range over 0 too, and the shortest sequence sets the steps", async () => {
  const read = async (taps, others) => {
    const step = ({ x }, { y }) => y.set(x.map(([value]) => value));
    const sequences = { x: { source: counting([5]), taps }, ...others };
    return [
      ...(await scan({ sequences, outputs: { y: { shape: [taps.length] } }, step })).outputs.y.data,
    ];
  };
  assert.deepEqual(await read([2]), [2, 3, 4]);
  assert.deepEqual(await read([-2]), [0, 1, 2]);
  assert.deepEqual(await read([2, -1]), [3, 0, 4, 1]);
  assert.deepEqual(await read([-1e9]), []);
  assert.deepEqual(await read([0], { short: { source: counting([2]) } }), [0, 1]);
});

/** Keeps every row of every series, in arrays of its own. */
function naiveScan({ sequences, outputs, steps, step }) {
  const rowsOf = ({ data, shape }) => {
    const width = volume(shape.slice(1));
    return range(shape[0]).map((row) => data.slice(row * width, (row + 1) * width));
  };
  const [x, y] = [rowsOf(sequences.x.source), rowsOf(outputs.y.initial)];
  const [depth, back, z] = [y.length, -Math.min(0, ...sequences.x.taps), []];
  for (let t = 0, stopped = false; t < steps && !stopped; t++) {
    const out = { y: [...y[0]], z: new Array(volume(outputs.z.shape)).fill(0) };
    const taps = {
      x: sequences.x.taps.map((tap) => [...x[t + back + tap]]),
      y: outputs.y.taps.map((tap) => [...y[t + depth + tap]]),
    };
    stopped = step(taps, out, t);
    y.push(out.y);
    z.push(out.z);
  }
  const kept = (rows, { keep = Infinity }, rowShape) => ({
    data: Float64Array.from(rows.slice(-keep).flat()),
    shape: [Math.min(keep, rows.length), ...rowShape],
  });
  return {
    steps: z.length,
    outputs: {
      y: kept(y.slice(depth), outputs.y, outputs.y.initial.shape.slice(1)),
      z: kept(z, outputs.z, outputs.z.shape),
    },
  };
}

test("long scans of any widths, types and strides equal a naive one", async () => {
  for (let seed = 0; seed < 96; seed++) {
    const rng = random(seed);
    const { below, pick } = rng;
    const rowShape = () => pick([], [], [3], [2, 9], [40], [0]);
    const rows = (count) => {
      const shape = [count, ...rowShape()];
      return { data: range(volume(shape)).map(() => below(99)), shape };
    };
    const [steps, depth, stop] = [1 + below(1200), pick(1, 2, 5, 700), pick(-1, below(1200))];
    const keep = () => pick(undefined, 1, 7, 1 + below(1200));
    const x = { source: rows(steps + 400), taps: pick([0], [3, -2], [-1, -1], [200, 0, -200]) };
    const y = {
      initial: rows(depth),
      taps: [...new Set([-1 - below(depth), -depth])],
      keep: keep(),
    };
    const z = { shape: rowShape(), keep: keep() };
    function step(taps, out, t) {
      let hash = t;
      for (const row of [...taps.x, ...taps.y]) {
        for (const value of row) hash = (31 * hash + value) % 1_000_003;
        // Scribbling on a tap must not reach later steps.
        row.fill(-1);
      }
      for (const row of [out.y, out.z]) for (let at = 0; at < row.length; at++) row[at] = hash++;
      return t === stop;
    }
    const store = (dense) => scattered(dense, TYPES[seed % TYPES.length], rng);
    const source = store(x.source);
    const before = source.data.slice();
    const result = await scan({
      sequences: { x: { ...x, source } },
      outputs: { y: { ...y, initial: store(y.initial) }, z },
      steps,
      step,
    });
    const expected = naiveScan({ sequences: { x }, outputs: { y, z }, steps, step });
    assert.deepEqual(result, expected, `seed ${seed}`);
    assert.deepEqual(source.data, before);
  }
});

test("every step gets the same arrays, under any name", async () => {
  const seen = new Set();
  const name = "__proto__";
  const { outputs } = await scan({
    sequences: { 0: { source: counting([5000]), taps: [0, 1] } },
    outputs: { [name]: { initial: vector(0) }, constructor: { shape: [] } },
    step(taps, out) {
      for (const part of [taps, out, taps[0], ...taps[0], ...taps[name], out[name]]) seen.add(part);
      out[name][0] = taps[name][0][0] + 1 + taps.constructor.length;
    },
  });
  assert.deepEqual([seen.size, outputs[name].data.at(-1)], [7, 4999]);
});

test("only true stops; an error in step passes through; step cannot be async", async () => {
  assert.equal((await fibonacci({ steps: 3, step: () => 1 })).steps, 3);
  const failure = new Error("diverged");
  const step = () => {
    throw failure;
  };
  await assert.rejects(fibonacci({ steps: 3, step }), (error) => error === failure);
  await rejects(fibonacci({ steps: 3, step: async () => step() }), "INVALID_ARGUMENT", /async/);
  const assign = (_, out) => Object.assign(out, { f: 1 });
  await assert.rejects(
    fibonacci({ steps: 3, step: assign }),
    (error) => error instanceof TypeError,
  );
});

test("a timer can abort an endless scan, and progress ends at 1", async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort("timer"));
  const endless = fibonacci({ steps: 1e15, keep: 1, signal: controller.signal });
  await assert.rejects(endless, (reason) => reason === "timer");
  const seen = [];
  await fibonacci({ steps: 9, stop: 2, onProgress: (fraction) => seen.push(fraction) });
  assert.deepEqual([seen[0], seen.at(-1)], [0, 1]);
});

test("bad settings name the tap or the series", async () => {
  const [initial, source] = [vector(0, 1), counting([4])];
  const output = (f) => ({ outputs: { f } });
  for (const [options, message] of [
    [output({ initial, taps: [-2, 0] }), /outputs.f.taps\[1\] is 0; expected a negative/],
    [output({ initial, taps: [-2, -2] }), /outputs.f.taps\[1\] is -2; expected each tap only once/],
    [output({ initial, taps: [-1.5] }), /outputs.f.taps\[0\] is -1.5/],
    [output({ initial, taps: [] }), /outputs.f.taps is \[\]/],
    [output({ initial, taps: [-3] }), /outputs.f.initial.shape is \[2\]; .* tap -3/],
    [output({ initial }), /outputs.f.initial.shape is \[2\]; expected a first axis of 1/],
    [output({ initial, shape: [] }), /outputs.f has both/],
    [output({}), /outputs.f has neither/],
    [output({ shape: [], taps: [-1] }), /outputs.f.taps is \[-1\]/],
    [output({ shape: [-1] }), /outputs.f.shape\[0\] is -1/],
    [{ keep: 0 }, /outputs.f.keep is 0/],
    [{ sequences: { f: { source } } }, /output is "f"; expected one that no sequence has/],
    [{ sequences: { x: source } }, /sequences.x has an unknown key "data"/],
    [{ sequences: { x: { source: counting([]) } } }, /sequences.x.source.shape is \[\]/],
    [{ sequences: { x: { source, taps: [2] } } }, /steps is 3; expected at most 2, .*sequences.x/],
    [{ sequences: new Map() }, /sequences is an object of type Map/],
    [{ steps: undefined }, /steps is undefined/],
    [{ step: undefined }, /step is undefined/],
    [{ until: 1 }, /unknown key "until"/],
  ]) {
    await rejects(fibonacci({ steps: 3, ...options }), "INVALID_ARGUMENT", message);
  }
  await rejects(fibonacci({ steps: 1e12 }), "TOO_LARGE", /outputs.f.*keep/);
});
