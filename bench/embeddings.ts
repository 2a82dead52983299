/** Search in many dimensions, exact and approximate, and on workers. */
import assert from "node:assert/strict";
import { createIndex } from "nhood";
import type { Contender, Problem, Workload } from "./lib/contest.js";
import { npyValues, simulatedPcs, uniform } from "./lib/points.js";
import { exactProblem } from "./search.js";

const [K, RECALL] = [15, 0.95];

const nhood: Contender = { label: "nhood", entry: "search.ts:nhood" };
const pynndescent = (target?: number): Contender => ({
  label: "pynndescent",
  entry: "search.py:pynndescent",
  target,
});
const pool: Contender[] = [
  { label: "nhood, 2 workers", entry: "search.ts:pooled" },
  { ...nhood, label: "nhood, one thread", target: 1.5 },
];

const H1 = {
  name: "H1",
  title: "15,848 MERFISH cells on 50 PCs",
  dims: 50,
  load: () => npyValues("merfish_hypothalamus_3slides/pca50.npy"),
};
const H2 = {
  name: "H2",
  title: "69,672 MIBI cells on 22 markers",
  dims: 22,
  load: () => npyValues("mibi_breast_70k_markers/markers.npy"),
};

export const embeddingWorkloads: Workload[] = [
  ...[H1, H2].flatMap(({ name, title, dims, load }): Workload[] => [
    {
      name,
      title: `exact graph of ${title}, k = ${K}`,
      contenders: [nhood, { label: "faiss, flat", entry: "search.py:faiss", target: 1.5 }],
      prepare: async () => exactProblem(load(), { dims, k: K }),
    },
    {
      name: `${name}-approximate`,
      title: `the same at recall ${RECALL}`,
      long: true,
      contenders: [
        nhood,
        pynndescent(1.2),
        { label: "scran.js", entry: "scran.ts:scran", target: 8 },
      ],
      prepare: () => approximateProblem(load(), dims),
    },
  ]),
  {
    name: "unstructured",
    title: `exact graph of 20,000 uniform 50-D points, where nothing can be pruned, k = ${K}`,
    contenders: [nhood, { label: "faiss, flat", entry: "search.py:faiss", target: 1 / 1.15 }],
    prepare: async () => exactProblem(uniform(1e6, 1), { dims: 50, k: K }),
  },
  {
    name: "scale",
    title: `1,000,000 simulated cells on 50 PCs, k = ${K}, at recall ${RECALL}`,
    long: true,
    contenders: [
      nhood,
      pynndescent(1),
      { ...nhood, label: "nhood on 100,000", input: 1, target: 1 / 15 },
    ],
    prepare: async () => [
      await approximateProblem(simulatedPcs(1e6, 50), 50),
      await approximateProblem(simulatedPcs(1e5, 50), 50),
    ],
  },
  {
    name: "S2-workers",
    title: "S2 on a pool",
    contenders: pool,
    prepare: async () => exactProblem(uniform(2e6, 1), { dims: 2, k: K }),
  },
  {
    name: "H2-workers",
    title: "exact H2 on a pool",
    contenders: pool,
    prepare: async () => exactProblem(H2.load(), { dims: H2.dims, k: K }),
  },
];

/** Recall is counted by distance, on 1,000 rows. nhood must reach its own; the peers run as they come. */
async function approximateProblem(
  points: Float32Array | undefined,
  dims: number,
): Promise<Problem | undefined> {
  if (points === undefined) return undefined;
  const [cells, sampled] = [points.length / dims, 1000];
  const rows = Array.from({ length: sampled }, (_, at) => Math.floor((at * cells) / sampled));
  const point = (row: number) => points.subarray(row * dims, (row + 1) * dims);
  const queries = Float32Array.from(rows.flatMap((row) => [...point(row)]));
  using index = await createIndex({ data: points, shape: [cells, dims] });
  const exact = await index.nearest({ data: queries, shape: [sampled, dims] }, { k: K + 1 });
  return {
    arrays: { points },
    settings: { dims, k: K, recall: RECALL },
    check({ indices = assert.fail("no indices") }, first) {
      const width = indices.length / cells;
      let found = 0;
      for (const [at, row] of rows.entries()) {
        const limit = 1.00001 * (exact.data[(at + 1) * (K + 1) - 1] as number);
        const distance = (id: number) =>
          Math.hypot(
            ...point(id).map((value, axis) => value - (points[row * dims + axis] as number)),
          );
        const ids = [...new Set(indices.subarray(row * width, (row + 1) * width))];
        found += Math.min(K, ids.filter((id) => id !== row && distance(id) <= limit).length);
      }
      const recall = found / (K * sampled);
      assert.ok(recall >= (first ? 0.5 : RECALL), `recall ${recall}`);
      return `recall ${recall.toFixed(3)}`;
    },
  };
}
