// Sparse vectors and softplus.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createSparseVector, inverseSoftplus, softplus } from "nhood/arrays";
import { assertRounded, TYPES, typed } from "../support/arrays.mjs";
import { random, range, rejects, throws } from "../support/data.mjs";

const SPREADS = {
  consecutive: (at) => at,
  "close, around 0": (at) => 3 * at - 5000,
  "multiples of 2^32": (at) => (at - 7) * 2 ** 32,
  "at both ends of the safe integers": (at) => (at % 2 ? 1 : -1) * (Number.MAX_SAFE_INTEGER - at),
};

for (const [name, idAt] of Object.entries(SPREADS)) {
  test(`a vector of ids that are ${name} behaves as a Map`, async () => {
    for (const size of [...range(20).map((size) => size + 1), 20_000]) {
      const { below, next, pick } = random(size);
      const ids = range(size).map(idAt).reverse();
      const model = new Map(ids.map((id) => [id, Math.fround(next())]));
      const store = (values) => typed(pick(Array, Float64Array, BigInt64Array), values);
      const vector = await createSparseVector(store(ids), [...model.values()]);
      assert.equal(vector.size, size);

      const changed = range(size).map(() => ids[below(size)]);
      const values = Float32Array.from(changed, next);
      vector.set(store(changed), values);
      for (const [at, id] of changed.entries()) model.set(id, values[at]);
      vector.set(ids[0], -2);
      model.set(ids[0], -2);
      assert.deepEqual(vector.get(store(ids)), Float32Array.from(model.values()));
      assert.equal(vector.get(changed[0]), model.get(changed[0]));

      for (const id of [0, -1, 1, -5001, ...range(9).map((more) => idAt(size + more))]) {
        if (!model.has(id)) throws(() => vector.get(id), "OUT_OF_RANGE", RegExp(`id is ${id};`));
      }
      vector.dispose();
    }
  });
}

test("ids and values of every type, as subarrays", async () => {
  for (const Type of TYPES) {
    const of = (...values) => (Type === Array ? values : typed(Type, [1, ...values]).subarray(1));
    const vector = await createSparseVector(of(9, 0, 120), of(1, 2, 3));
    vector.set(of(0, 0), of(5, 6));
    assert.deepEqual(vector.get(of(120, 0, 9, 9)), Float32Array.of(3, 6, 1, 1));
    assert.deepEqual(vector.get(of()), new Float32Array());
  }
});

test("64-bit ids are neither rounded nor confused across signs", async () => {
  const [top, big] = [2n ** 64n - 1n, 2n ** 60n];
  const unsigned = await createSparseVector(
    BigUint64Array.of(top, big, big + 1n, 5n),
    [1, 2, 3, 4],
  );
  assert.deepEqual([top, big, big + 1n, 5n, 5].map(unsigned.get), [1, 2, 3, 4, 4]);
  assert.deepEqual(unsigned.get(BigInt64Array.of(big + 1n, 5n)), Float32Array.of(3, 4));
  throws(() => unsigned.get([5, -1]), "OUT_OF_RANGE", /ids\[1\] is -1;/);
  throws(() => unsigned.get(-1), "OUT_OF_RANGE", /id is -1;/);

  const ends = BigInt64Array.of(-1n, -(2n ** 63n), 2n ** 63n - 1n);
  const signed = await createSparseVector(ends, [1, 2, 3]);
  assert.deepEqual([...ends].map(signed.get), [1, 2, 3]);
  throws(() => signed.get(BigUint64Array.of(top)), "OUT_OF_RANGE", /is 18446744073709551615;/);
  throws(() => signed.get(top + 1n), "INVALID_ARGUMENT", /id is 18446744073709551616n/);
});

test("a failed set changes nothing, however late it fails", async () => {
  const [ids, zeros] = [range(20_000), new Float32Array(20_000)];
  const vector = await createSparseVector(ids, zeros);
  const endingIn = (last) => [...ids.slice(1), last];
  throws(() => vector.set(endingIn(-3), ids), "OUT_OF_RANGE", /ids\[19999\] is -3;/);
  throws(() => vector.set(endingIn(0.5), ids), "INVALID_ARGUMENT", /ids\[19999\] is 0.5;/);
  throws(() => vector.set(ids, endingIn("1")), "INVALID_ARGUMENT", /values\[19999\] is "1"/);
  throws(() => vector.set(ids, [1]), "INVALID_ARGUMENT", /values has 1 rows; expected 20000/);
  throws(() => vector.set(ids, 1), "INVALID_ARGUMENT", /values is 1/);
  throws(() => vector.set(1, [1]), "INVALID_ARGUMENT", /value is \[1\]/);
  assert.deepEqual(vector.get(ids), zeros);
});

test("bad ids are named", async () => {
  for (const [ids, message] of [
    [[7, 2 ** 40, 2 ** 40], /ids\[2\] is 1099511627776, a repeat of ids\[1\]/],
    [[0, 1, -0], /ids\[2\] is 0, a repeat of ids\[0\]/],
    [[0, 1, NaN], /ids\[2\] is NaN/],
    [[0, 2 ** 53, 1], /ids\[1\] is 9007199254740992; expected a safe integer/],
    [[0, 1], /values has 3 rows; expected 2/],
  ]) {
    await rejects(createSparseVector(ids, [1, 2, 3]), "INVALID_ARGUMENT", message);
  }
  const empty = await createSparseVector([], []);
  throws(() => empty.get(0), "OUT_OF_RANGE", /id is 0/);
  throws(() => empty.get(1.5), "INVALID_ARGUMENT", /id is 1.5/);
  empty.dispose();
  throws(() => empty.get([]), "DISPOSED", /sparse vector/);
});

test("many vectors live at once, and keep their own values", async () => {
  const vectors = await Promise.all(range(300).map((value) => createSparseVector([1], [value])));
  assert.deepEqual(
    vectors.map((vector) => vector.get(1)),
    range(300),
  );
});

test("softplus and its inverse are right at every exponent of float32", async () => {
  const step = 21_391;
  const bits = Uint32Array.from(range(Math.floor(0x7f800000 / step)), (at) => 1 + at * step);
  const positive = new Float32Array(bits.buffer);
  const forward = (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
  const inverse = (y) => y + Math.log(-Math.expm1(-y));
  for (const [call, oracle, inputs] of [
    [softplus, forward, positive],
    [softplus, forward, positive.map((x) => -x)],
    [inverseSoftplus, inverse, positive],
  ]) {
    const results = await call(inputs);
    for (const [at, input] of inputs.entries()) assertRounded(results[at], oracle(input), input);
  }
});

test("softplus at the edges", async () => {
  const floats = (...values) => values.map(Math.fround);
  assert.deepEqual(
    [...(await softplus([89, -17, 0, -1e300, -Infinity, Infinity, NaN]))],
    floats(89, 4.1399376e-8, Math.LN2, 0, 0, Infinity, NaN),
  );
  assert.deepEqual(
    [...(await inverseSoftplus([1e-8, 100, 1e-300, 0, -0, Infinity, NaN]))],
    floats(Math.log(1e-8), 100, Math.log(1e-300), -Infinity, -Infinity, Infinity, NaN),
  );
  assert.deepEqual(await softplus([]), new Float32Array());
  assert.deepEqual(await softplus(BigInt64Array.of(50n)), Float32Array.of(50));
  await rejects(inverseSoftplus([1, -0.5]), "OUT_OF_RANGE", /values\[1\] is -0.5/);
  await rejects(softplus(1), "INVALID_ARGUMENT", /values is 1/);
});
