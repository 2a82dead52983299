// node examples/fit-rates.mjs: fits a positive parameter for each cell of a subset, by mini-batches.
//
// A cell's model is that its distances to its neighbours are exponential, with a rate of its own: a
// measure of crowding. The best rate is one over their mean, which shows whether the fit has worked.
import { readFile } from "node:fs/promises";
import { createSampler, knnGraph } from "nhood";
import { createSparseVector, inverseSoftplus, softplus } from "nhood/arrays";

const { pcs, types } = JSON.parse(
  await readFile(new URL("../samples/pbmc.json", import.meta.url), "utf8"),
);
const k = 10;
const { data: distances } = await knnGraph(pcs, { k });
/** @param {number} cell */
const meanDistance = (cell) =>
  distances.subarray(cell * k, (cell + 1) * k).reduce((a, b) => a + b) / k;

const type = types.categories.indexOf("Dendritic");
const cells = Int32Array.from(types.codes.keys()).filter((cell) => types.codes[cell] === type);

// The vector holds free parameters. Their softplus is the rate, which so stays positive.
const free = await createSparseVector(
  cells,
  await inverseSoftplus(new Float32Array(cells.length).fill(1)),
);
const sampler = await createSampler(cells, { batchSize: 32, shuffle: true });
for (let epoch = 0; epoch < 30; epoch++) {
  for (const ids of sampler.epoch(epoch)) {
    const values = free.get(ids);
    const rates = await softplus(values);
    const updated = rates.map((rate, at) => {
      // Up the log likelihood, ln(rate) - rate * mean. The slope of softplus is 1 - e^-rate.
      const gradient = (1 / rate - meanDistance(Number(ids[at]))) * -Math.expm1(-rate);
      return Number(values[at]) + 0.5 * gradient;
    });
    free.set(ids, updated);
  }
}

const fitted = await softplus(free.get(cells));
const errors = fitted.map((rate, at) => Math.abs(rate * meanDistance(Number(cells[at])) - 1));
console.log(
  `The rates of ${free.size} dendritic cells are within ${(100 * Math.max(...errors)).toFixed(3)}% of the best.`,
);
