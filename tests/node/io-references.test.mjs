// Every real data set, against what anndata, scanpy, pandas and scipy read from it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { openAsBlob, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openDataset, readMatrix } from "nhood/io";
import { toRows, toValues } from "../support/io.mjs";
import { needsData, reference } from "../support/references.mjs";

const inData = (path) => join(process.env.NHOOD_DATA, path);

function assertSameMatrix(actual, expected) {
  assert.deepEqual(actual.shape, expected.shape);
  assert.deepEqual(toRows(actual), toRows(expected));
}

async function assertAgrees(dataset, expected) {
  const entries = (slot) => Object.entries(expected[slot] ?? {});
  assert.equal(dataset.size, expected.ids.length);
  assert.deepEqual(await dataset.cellIds(), expected.ids);
  for (const slot of ["embeddings", "graphs", "layers"]) {
    const keys = expected[`${slot}Keys`];
    if (keys) assert.deepEqual(dataset.keys[slot].toSorted(), keys);
  }
  for (const [name, column] of entries("columns")) {
    assert.deepEqual(toValues(await dataset.column(name)), toValues(column), name);
  }
  for (const [key, matrix] of entries("embeddings"))
    assertSameMatrix(await dataset.coordinates(key), matrix);
  for (const [key, matrix] of entries("graphs")) assertSameMatrix(await dataset.graph(key), matrix);
  for (const [layer, matrix] of entries("layers"))
    assertSameMatrix(await dataset.matrix({ layer }), matrix);
  if (expected.raw) assertSameMatrix(await dataset.matrix({ layer: "raw" }), expected.raw);
  if (expected.coordinates) assertSameMatrix(await dataset.coordinates(), expected.coordinates);
  if (expected.features) assert.deepEqual(await dataset.featureNames(), expected.features);
  if (!expected.matrix) return;

  const matrix = await dataset.matrix();
  assertSameMatrix(matrix, expected.matrix);
  if (expected.matrix.indptr) assert.ok(matrix.indptr, "sparse stays sparse");
  const picks = [expected.features.length - 1, 0, 2];
  assert.deepEqual(
    toRows(await dataset.matrix({ features: picks.map((at) => expected.features[at]) })),
    toRows(expected.matrix).map((row) => picks.map((at) => row[at])),
  );
}

test("the real data sets agree with the reference tools", needsData, async (t) => {
  for (const [at, path] of reference("files", "cases").entries()) {
    await t.test(path, async () => {
      const expected = reference("files", `${at}`);
      if (expected.array) return assertSameMatrix(await readMatrix(inData(path)), expected.array);
      const dataset = await openDataset(inData(path));
      await assertAgrees(dataset, expected);
      dataset.dispose();
    });
  }
});

test("an h5ad of many pages reads the same from a File", needsData, async () => {
  const at = reference("files", "cases").findIndex((path) => path.startsWith("cycif"));
  const blob = await openAsBlob(inData(reference("files", "cases")[at]));
  await assertAgrees(await openDataset(blob), reference("files", `${at}`));
});

test("each real file also opens alone", needsData, async () => {
  const paths = readdirSync(inData(""), { recursive: true })
    .map(inData)
    .filter((path) => statSync(path).isFile() && !/\.(md|json)$/.test(path));
  assert.ok(paths.length > 0);
  for (const path of paths) {
    const dataset = await openDataset(path);
    assert.ok(dataset.size > 0, path);
    dataset.dispose();
  }
});

test("the example runs the main job on slides that overlap", needsData, () => {
  const path = inData("merfish_hypothalamus_3slides/merfish_hypothalamus.h5ad");
  const args = ["examples/open-file.mjs", path, "--groups", "samples", "--labels", "Cell_class"];
  const output = execFileSync(process.execPath, args, { encoding: "utf8" });
  assert.match(output, /15848 cells, 237720 edges.*types +\[1024,15,15\].*An epoch of 15848/s);
});
