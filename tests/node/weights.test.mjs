import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { reweight } from "nhood";
import { range, rowOf } from "../support/data.mjs";
import { needsData, reference } from "../support/references.mjs";

const entries = (graph, row) => {
  const weights = rowOf(graph, row, "data");
  return rowOf(graph, row).map((id, slot) => [Number(id), weights[slot]]);
};

for (const name of ["pbmc", "merfish", "mibi"]) {
  test(`umap weights are scanpy's connectivities on ${name}`, needsData, async () => {
    const { distances, connectivities } = reference("weights", name);
    const graph = await reweight(distances, { kernel: "umap" });
    for (const row of range(distances.shape[0])) {
      const [ours, theirs] = [new Map(entries(graph, row)), new Map(entries(connectivities, row))];
      for (const id of [...ours.keys(), ...theirs.keys()]) {
        const [a, b] = [ours.get(id) ?? 0, theirs.get(id) ?? 0];
        assert.ok(Math.abs(a - b) <= 1e-4, `${row}, ${id}: ${a}, not ${b}`);
      }
    }
  });
}

test("umap-js lays out the PBMCs by type, from a nhood graph", () => {
  const printed = execFileSync(process.execPath, ["examples/umap.mjs"], { encoding: "utf8" });
  // By chance it would be about 20%.
  assert.ok(Number(/(\d+)% of 700/.exec(printed)[1]) > 55, printed);
});
