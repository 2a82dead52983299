import assert from "node:assert/strict";
import { test } from "node:test";
import { openDataset } from "nhood/io";
import { range } from "../support/data.mjs";
import { bytesOf } from "../support/io.mjs";

test("a join gives the event loop its turns while it matches ids", async (t) => {
  const rows = range(100_000).map((row) => `cell_${row},${row}\n`);
  const tables = [`cell_id,a\n${rows.join("")}`, `cell_id,b\n${rows.toReversed().join("")}`];

  // Time is made to pass only as ids are hashed, a millisecond for each, so that load cannot matter.
  let hashed = 0;
  const [{ set }, start] = [Map.prototype, performance.now()];
  Map.prototype.set = function (key, value) {
    hashed++;
    return set.call(this, key, value);
  };
  t.after(() => (Map.prototype.set = set));
  t.mock.method(performance, "now", () => start + hashed);
  const turns = [0];
  let watch;
  (function note() {
    turns.push(hashed);
    watch = setImmediate(note);
  })();

  const dataset = await openDataset(tables.map(bytesOf)).finally(() => clearImmediate(watch));
  const longest = [...turns, hashed].reduce(
    (most, now, at) => Math.max(most, now - (turns[at - 1] ?? 0)),
    0,
  );
  assert.ok(hashed >= rows.length && longest < rows.length / 5, `${longest} ids in one go`);
  assert.deepEqual((await dataset.column("b")).data, (await dataset.column("a")).data);
});

test("a column of many distinct texts has its categories in order", async () => {
  const texts = Array.from({ length: 40_000 }, (_, row) => `t${(row * 7919) % 30_011}`);
  const table = `x,y,note\n${texts.map((text, row) => `${row},0,${text}`).join("\n")}`;
  const { codes, categories } = await (await openDataset(new Blob([table]))).column("note");
  assert.deepEqual(categories, [...new Set(texts)].sort());
  assert.deepEqual(
    Array.from(codes, (code) => categories[code]),
    texts,
  );
});
