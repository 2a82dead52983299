import assert from "node:assert/strict";
import { createIndex, knnGraph, radiusGraph } from "nhood";
import { matrix, range } from "../../support/data.mjs";
import { checkSearch } from "../../support/search-oracle.mjs";
import { drawDense, drawLabels, drawValues } from "../support/draw.mjs";
import * as read from "../support/read.mjs";

const METRICS = ["euclidean", "cosine"];

const reaches = {
  nearest: {
    graph: knnGraph,
    rules: {
      k: read.COUNT,
      maxDistance: read.DISTANCE,
      recall: (value) => typeof value === "number" && value > 0 && value <= 1,
      seed: Number.isSafeInteger,
    },
    required: "k",
    draw: ({ below, next, pick }) => ({
      k: 1 + below(pick(4, 60)),
      maxDistance: pick(undefined, 3 * next()),
      recall: pick(undefined, 0.9),
      seed: pick(undefined, 7),
    }),
  },
  within: {
    graph: radiusGraph,
    rules: { radius: read.DISTANCE, maxNeighbors: read.COUNT },
    required: "radius",
    draw: ({ below, next, pick }) => ({
      radius: pick(0, 3 * next(), Infinity),
      maxNeighbors: pick(undefined, 1 + below(9)),
    }),
  },
};

/** Lattices have ties and duplicates. No value is 0, for cosine's sake. */
function drawPoints(dims, draws) {
  const { below, next, pick } = draws;
  const value = pick(
    () => 1 + below(3),
    () => 0.1 + next(),
    () => 1e7 + next(),
  );
  return drawDense(below(pick(4, 50)), dims, value, draws);
}

const drawDims = ({ pick }) => pick(1, 2, 2, 3, 5, 9, 20);

const drawTask = ({ pick }) => ({
  signal: pick(undefined, new AbortController().signal),
  onProgress: pick(undefined, () => {}),
});

function readPoints(given) {
  const { rows, columns, at } = read.dense(given);
  const points = matrix(rows, columns, at, Float64Array);
  assert.ok(points.data.every(Number.isFinite));
  return points;
}

/** The four kinds of search, on one backend. */
export function searchSubjects(backend) {
  const common = { metric: METRICS, backend: [backend], ...read.TASK };
  const drawCommon = (draws) => ({
    metric: draws.pick(undefined, ...METRICS),
    backend,
    ...drawTask(draws),
  });
  return Object.entries(reaches).flatMap(([method, { graph, rules, required, draw }]) => [
    {
      name: graph.name,
      draw(draws) {
        const points = drawPoints(drawDims(draws), draws);
        const [rows] = points.shape;
        const numbered = drawValues(
          range(rows).map(() => draws.below(3) / 2),
          draws,
        );
        const groups = draws.pick(undefined, drawLabels(rows, draws), numbered);
        const includeSelf = draws.pick(undefined, ...read.FLAG);
        return { points, options: { ...draw(draws), ...drawCommon(draws), groups, includeSelf } };
      },
      call: ({ points, options }) => graph(points, options),
      check({ points, options }, result) {
        read.options(options, { ...rules, ...common, groups: read.ANY, includeSelf: read.FLAG });
        assert.ok(options[required] !== undefined);
        const plain = readPoints(points);
        checkSearch(result, plain, {
          ...options,
          groups: read.groups(options.groups, plain.shape[0]),
        });
      },
    },
    {
      name: `createIndex, ${method}`,
      draw(draws) {
        const dims = drawDims(draws);
        const [points, queries] = [drawPoints(dims, draws), drawPoints(dims, draws)];
        return {
          points,
          options: drawCommon(draws),
          queries,
          reach: { ...draw(draws), ...drawTask(draws) },
        };
      },
      async call({ points, options, queries, reach }) {
        const index = await createIndex(points, options);
        return index[method](queries, reach).finally(index.dispose);
      },
      check({ points, options = {}, queries, reach }, result) {
        const given = {
          ...read.options(options, common),
          ...read.options(reach, { ...rules, ...read.TASK }),
        };
        const [plain, from] = [readPoints(points), readPoints(queries)];
        assert.ok(given[required] !== undefined && plain.shape[1] === from.shape[1]);
        checkSearch(result, plain, given, { queries: from });
      },
    },
  ]);
}
