import assert from "node:assert/strict";
import { test } from "node:test";
import { createSampler } from "nhood";
import { random, range, rejects, throws } from "../support/data.mjs";

const lists = (batches) => Array.from(batches, (ids) => [...ids]);
const sorted = (ids) => [...ids].sort((a, b) => a - b);
const steps = (sampler, count) => lists(range(count).map((step) => sampler.batch(step)));

function assertPasses(stream, population) {
  for (let at = 0; at + population.length <= stream.length; at += population.length) {
    assert.deepEqual(sorted(stream.slice(at, at + population.length)), population);
  }
}

test("10 ids in batches of 4, under each tail policy", async () => {
  const epoch = async (last) => lists(await createSampler(10, { batchSize: 4, last }));
  const whole = [
    [0, 1, 2, 3],
    [4, 5, 6, 7],
  ];
  assert.deepEqual(await epoch(undefined), [...whole, [8, 9]]);
  assert.deepEqual(await epoch("drop"), whole);
  assert.deepEqual(await epoch("pad"), [...whole, [8, 9, -1, -1]]);
  assert.deepEqual(await epoch("wrap"), [...whole, [8, 9, 0, 1]]);
});

test("a batch size over the population is clamped, except under pad", async () => {
  for (const last of ["short", "drop", "wrap"]) {
    assert.deepEqual(lists(await createSampler(3, { batchSize: 2 ** 40, last })), [[0, 1, 2]]);
  }
  assert.deepEqual(lists(await createSampler(3, { batchSize: 5, last: "pad" })), [
    [0, 1, 2, -1, -1],
  ]);
});

test("600 wrapped passes of 1,000 ids never repeat one in a batch of 128", async () => {
  const batches = steps(
    await createSampler(1000, { batchSize: 128, shuffle: true, last: "wrap" }),
    4688,
  );
  assert.ok(batches.every((ids) => new Set(ids).size === 128));
  assertPasses(batches.flat(), range(1000));
});

test("wrapping holds for every small population and batch size, and take agrees", async () => {
  for (let n = 1; n <= 20; n++) {
    for (let batchSize = 1; batchSize <= n; batchSize++) {
      const sampler = await createSampler(n, { batchSize, shuffle: true, seed: n, last: "wrap" });
      const batches = steps(sampler, 4 * n);
      assert.ok(
        batches.every((ids) => new Set(ids).size === batchSize),
        `${n}, ${batchSize}`,
      );
      assertPasses(batches.flat(), range(n));
      assert.deepEqual(lists(batches.map(() => sampler.take())), batches);
      sampler.dispose();
    }
  }
});

test("take gives whole passes, and no repeat within a call that fits in one", async () => {
  const [{ below }, population] = [random(1), range(37).map((at) => 3 * at)];
  const sampler = await createSampler(population, { batchSize: 5, shuffle: true });
  const taken = lists(range(500).map(() => sampler.take(below(45))));
  assert.ok(taken.every((ids) => ids.length > 37 || new Set(ids).size === ids.length));
  assertPasses(taken.flat(), population);
});

test("shards share out every pass", async () => {
  for (const seed of range(60)) {
    const { below, pick } = random(seed);
    const [n, count] = [1 + below(60), 1 + below(5)];
    const options = {
      batchSize: 1 + below(12),
      shuffle: pick(true, true, false),
      seed,
      last: pick("short", "pad", "wrap"),
    };
    const passes = range(6).map(() => []);
    for (const rank of range(count)) {
      const sampler = await createSampler(n, { ...options, shard: { rank, count } });
      const [share, batches] = [Math.ceil((n - rank) / count), steps(sampler, 6 * sampler.length)];
      const stream = batches.flat().filter((id) => id >= 0);
      for (const [at, pass] of passes.entries())
        pass.push(...stream.slice(at * share, (at + 1) * share));
      assert.ok(batches.every((ids) => ids.every((id, at) => id < 0 || ids.indexOf(id) === at)));
    }
    assertPasses(passes.flat(), range(n));
    assert.equal(passes.flat().length, 6 * n);
  }
});

test("a batch depends only on the options and the step", async () => {
  const make = (seed) => createSampler(100, { batchSize: 30, shuffle: true, seed });
  const [first, second] = [await make(7), await make(7)];
  const inOrder = steps(first, 12);
  second.take(11);
  for (const step of [9, 2, 11, 2]) assert.deepEqual([...second.batch(step)], inOrder[step]);
  const epoch = first.epoch(2);
  assert.deepEqual(
    [lists(epoch), lists(epoch), lists(first)],
    [inOrder.slice(8), inOrder.slice(8), inOrder.slice(0, 4)],
  );
  assert.ok(
    `${inOrder[0]}` !== `${inOrder[4]}` && `${inOrder[0]}` !== `${(await make(8)).batch(0)}`,
  );
});

test("two billion ids and the last safe step cost nothing", async () => {
  for (const last of ["drop", "wrap"]) {
    const sampler = await createSampler(2 ** 31 - 1, { batchSize: 1000, shuffle: true, last });
    const ids = sampler.batch(Number.MAX_SAFE_INTEGER);
    assert.equal(new Set(ids).size, 1000);
    assert.ok(Math.min(...ids) >= 0 && Math.max(...ids) > 2e9);
  }
});

/** Pearson's statistic against equal counts, in standard deviations from its mean. */
function excess(draws, kinds) {
  const counts = new Map();
  for (const draw of draws) counts.set(draw, (counts.get(draw) ?? 0) + 1);
  assert.equal(counts.size, kinds);
  const expected = draws.length / kinds;
  const statistic = [...counts.values()].reduce(
    (sum, count) => sum + (count - expected) ** 2 / expected,
    0,
  );
  return Math.abs(statistic - (kinds - 1)) / Math.sqrt(2 * (kinds - 1));
}

test("shuffles are uniform: over whole orders, and over pairs of neighbours", async () => {
  const tiny = await createSampler(5, { batchSize: 5, shuffle: true });
  assert.ok(excess(steps(tiny, 12_000).map(String), 120) < 4);
  const larger = await createSampler(300, { batchSize: 2, shuffle: true });
  const gaps = range(60_000)
    .map((epoch) => larger.batch(150 * epoch))
    .map(([a, b]) => (a - b + 300) % 300);
  assert.ok(excess(gaps, 299) < 4);
});

test("with replacement, draws are uniform, repeat, and stay in their shard", async () => {
  const draws = steps(await createSampler(50, { batchSize: 25, replacement: true }), 400);
  assert.ok(excess(draws.flat(), 50) < 4);
  assert.ok(new Set(draws[0]).size < 25);
  const shard = await createSampler([4, 4, 9, 9], {
    batchSize: 2,
    replacement: true,
    shard: { rank: 1, count: 4 },
  });
  assert.deepEqual([...shard.take(20)], Array(20).fill(4));
});

test("an empty population has no batches", async () => {
  const sampler = await createSampler(0, { batchSize: 4, last: "pad", shuffle: true });
  assert.deepEqual([sampler.length, lists(sampler), [...sampler.take(0)]], [0, [], []]);
  throws(() => sampler.batch(0), "OUT_OF_RANGE", /no ids/);
  throws(() => sampler.take(), "OUT_OF_RANGE", /no ids/);
});

test("bad sampler arguments are named", async () => {
  const cases = [
    [10, { batchSize: 0 }, /batchSize is 0/],
    [10, { batchSize: 1, last: "keep" }, /last is "keep"/],
    [10, { batchSize: 1, seed: 0.5 }, /seed is 0.5/],
    [
      10,
      { batchSize: 1, shard: { rank: 2, count: 2 } },
      /shard.rank is 2; expected an integer from 0 to 1/,
    ],
    [10, { batchsize: 1 }, /unknown key "batchsize"/],
    ["10", { batchSize: 1 }, /population is "10"/],
    [-1, { batchSize: 1 }, /population is -1/],
    [[2e9, 2, 2e9], { batchSize: 1 }, /population\[2\] repeats id 2000000000/],
    [[1, 2, 1], { batchSize: 1 }, /population\[2\] repeats id 1/],
  ];
  for (const [population, options, message] of cases)
    await rejects(createSampler(population, options), "INVALID_ARGUMENT", message);
  await rejects(createSampler([0, -1], { batchSize: 1 }), "OUT_OF_RANGE", /population\[1\] is -1/);
  await rejects(createSampler(2 ** 31, { batchSize: 1 }), "TOO_LARGE", /population/);
  await rejects(createSampler(1, { batchSize: 2 ** 40, last: "pad" }), "TOO_LARGE", /sampler/);
  const sampler = await createSampler(10, { batchSize: 4 });
  throws(() => sampler.batch(-1), "INVALID_ARGUMENT", /step is -1/);
  throws(() => sampler.epoch(0.5), "INVALID_ARGUMENT", /epoch is 0.5/);
  throws(() => sampler.take(2 ** 30), "TOO_LARGE", /count/);
  sampler.dispose();
  throws(() => sampler.batch(0), "DISPOSED", /sampler/);
});
