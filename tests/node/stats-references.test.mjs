// The statistics against scipy, squidpy, numpy and statsmodels.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { aggregate, diffuse, enrichment, fitNcem } from "nhood/stats";
import { csc, csr, matrix } from "../support/data.mjs";
import { needsData, reference } from "../support/references.mjs";
import { assertClose, labelsOf } from "../support/stats.mjs";

function assertFit(fit, expectedOf, what) {
  for (const [part, relative, absolute] of [
    ["baseline", 1e-8, 1e-8],
    ["couplings", 1e-8, 1e-8],
    ["standardErrors", 1e-7, 1e-7],
    ["qValues", 1e-6, 1e-30],
    ["support", 0, 0],
  ]) {
    assertClose(fit[part].data, expectedOf(part), relative, absolute, `${what} ${part}`);
  }
}

test("small fits, most of them rank deficient, are numpy's and statsmodels'", async () => {
  const cases = JSON.parse(readFileSync(new URL("../fixtures/ncem.json", import.meta.url)));
  for (const [at, { rows, codes, types, x, ...expected }] of cases.entries()) {
    const graph = csr(rows.map((ids) => ids.map((id) => [id, 0])));
    // Each value is stored as two halves, which must add up before they are squared.
    const entries = x.map((row) =>
      [0, 1].flatMap(() => [...row.entries()].filter(([, value]) => value !== 0)),
    );
    const halves = (form) => {
      const places = form(
        entries.map((row, cell) => row.map(([gene]) => [gene, 4 * cell + gene])),
        4,
      );
      return {
        ...places,
        data: Float64Array.from(places.data, (place) => x[place >> 2][place & 3] / 2),
      };
    };
    for (const expression of [
      matrix(x.length, 4, (cell, gene) => x[cell][gene], Float64Array),
      halves(csr),
      halves(csc),
    ]) {
      assertFit(
        await fitNcem(graph, labelsOf(codes, types), expression),
        (part) => expected[part],
        `case ${at}`,
      );
    }
  }
});

for (const name of ["merfish", "cycif"]) {
  test(`means, niches and diffusion are scipy's on ${name}`, needsData, async () => {
    const { graph, labels, expression, mean, niches, diffused } = reference("stats", name);
    assertClose((await aggregate(graph, expression)).data, mean.data, 1e-6, 0);
    assertClose((await aggregate(graph, labels)).data, niches.data, 1e-6, 0);
    const { data } = await diffuse(graph, expression, { steps: 5, restart: 0.2 });
    assertClose(data, diffused.data, 1e-5, 0);
  });

  test(`enrichment is squidpy's on ${name}`, needsData, async () => {
    const { graph, labels, slides, counts, zScores } = reference("stats", name);
    const result = await enrichment(graph, labels, { groups: slides });
    assert.deepEqual([...result.counts.data], [...counts.data]);
    // Each side has its own 1,000 shuffles. Those of a pair that is seldom adjacent vary the most.
    const common = (z) => z.filter((_, pair) => counts.data[pair] >= 20);
    assertClose(common(result.zScores.data), common(zScores.data), 0.15, 0.2);
  });

  test(`the fit is numpy's and statsmodels' on ${name}`, needsData, async () => {
    const { graph, labels, expression, ncem } = reference("stats", name);
    assertFit(await fitNcem(graph, labels, expression), (part) => ncem[part].data, name);
  });
}
