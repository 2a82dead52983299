// Against xbatcher, PyTensor and exact arithmetic, as tests/reference/arrays_fixtures.py ran them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { createWindows, inverseSoftplus, scan, softplus } from "nhood/arrays";
import { assertRounded, counting, lazy } from "../support/arrays.mjs";

const fixture = (name) =>
  JSON.parse(readFileSync(new URL(`../fixtures/arrays-${name}.json`, import.meta.url), "utf8"));

for (const [kind, wrap] of Object.entries({ dense: (source) => source, lazy })) {
  test(`${kind} windows are the batches that xbatcher can read`, async () => {
    const cases = fixture("windows");
    assert.ok(cases.some(({ counted, readable }) => counted > readable));
    for (const { shape, options, readable, first, checksum } of cases) {
      const windows = await createWindows(wrap(counting(shape)), options);
      const context = JSON.stringify({ shape, options });
      assert.equal(windows.length, readable, context);
      const { data, ...layout } = await windows.batch(0);
      assert.deepEqual(layout, first, context);
      let sum = 0;
      for await (const batch of windows) {
        sum = crc32(Int32Array.from([...batch.shape, ...batch.data]), sum);
      }
      assert.equal(sum, checksum, context);
    }
  });
}

test("scan gives PyTensor's outputs", async () => {
  const named = (prefix, items) => Object.fromEntries(items.map((item, at) => [prefix + at, item]));
  for (const { sequences, outputs, steps, stop, expected } of fixture("scan")) {
    const result = await scan({
      sequences: named("s", sequences),
      outputs: named("o", outputs),
      steps,
      step(taps, out, t) {
        const tapped = Object.values(taps).flat();
        for (const [n, row] of Object.values(out).entries()) {
          const total = (at) =>
            tapped.reduce((sum, tap, place) => sum + (place + n + 1) * tap[at], t);
          row.set(row.map((_, at) => total(at) % 101));
        }
        return t === stop;
      },
    });
    const got = Object.values(result.outputs).map(({ data, shape }) => ({
      data: [...data],
      shape,
    }));
    assert.deepEqual(got, expected, JSON.stringify({ sequences, outputs, steps, stop }));
    assert.equal(result.steps, expected[0].shape[0]);
  }
});

test("softplus and its inverse round as their definitions do", async () => {
  for (const [name, call] of Object.entries({ softplus, inverseSoftplus })) {
    const pairs = fixture("softplus")[name];
    const results = await call(pairs.map(([input]) => input));
    for (const [at, [input, exact]] of pairs.entries()) assertRounded(results[at], exact, input);
  }
});
