// The main job, for Node and browsers alike: cells -> kNN graph -> one epoch of padded batches.
import { createLoader, knnGraph } from "nhood";

/**
 * @typedef {object} Sample One of the files in samples/.
 * @property {string} name
 * @property {string} credit
 * @property {import("nhood").Dense} coordinates
 * @property {import("nhood").Labels} types
 * @property {import("nhood").Dense} markers
 */

/**
 * @typedef {object} Cells A sample, or parts of a data set.
 * @property {string} name
 * @property {string} [credit]
 * @property {import("nhood").Dense} coordinates
 * @property {import("nhood").Field} markers
 * @property {import("nhood").Field} [types]
 * @property {import("nhood").GraphOptions["groups"]} [groups]
 */

/** @param {Cells} cells @param {(line: string) => void} print */
export async function mainJob({ name, credit, coordinates, types, markers, groups }, print) {
  print(credit ? `${name}\n${credit}\n` : `${name}\n`);

  let start = performance.now();
  const graph = await knnGraph(coordinates, { k: 15, groups });
  print(`Graph: ${graph.shape[0]} cells, ${graph.indices.length} edges, by ${graph.info.method}`);
  print(`  built in ${since(start)}, loading nhood included`);
  print(`  nearest to cell 0: ${graph.indices.slice(0, 5).join(", ")}, ...`);
  print(
    `  at distances:      ${Array.from(graph.data.slice(0, 5), (d) => d.toFixed(1)).join(", ")}, ...\n`,
  );

  /** @type {Record<string, import("nhood").Field>} */
  const neighbors = types ? { markers, types } : { markers };
  const loader = await createLoader({
    graph,
    cells: { markers },
    neighbors,
    batchSize: 1024,
    shuffle: true,
    reuse: true,
  });
  const first = loader.batch(0);
  print(`Batches: ${loader.length} in an epoch. The first has`);
  print(`  ids                [${first.ids.shape}]  ${first.ids.data.slice(0, 5).join(", ")}, ...`);
  print(`  weights, mask      [${first.weights.shape}]`);
  print(`  cells.markers      [${first.cells.markers.shape}]`);
  for (const [field, { shape }] of Object.entries(first.neighbors)) {
    print(`  neighbors.${field.padEnd(8)} [${shape}]`);
  }

  let cells = 0;
  start = performance.now();
  for (const batch of loader) cells += batch.size;
  print(`  An epoch of ${cells} cells took ${since(start)}`);
  loader.dispose();
}

/** @param {number} start */
function since(start) {
  return `${(performance.now() - start).toFixed(1)} ms`;
}
