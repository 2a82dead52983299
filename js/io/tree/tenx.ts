/** The HDF5 matrices of Cell Ranger, Space Ranger and Xenium. */
import { ambiguous, badFile, extent, listed } from "../faults.js";
import type { Pace } from "../pace.js";
import { type Layer, type Part, shelf } from "../part.js";
import { readSparse, readTexts, readVector } from "./stored.js";
import { arrayIn, type Group, groupIn } from "./tree.js";

/** Since version 3 there is one group. Before, there was one for each genome. */
export async function openTenx(root: Group, pace: Pace): Promise<Part> {
  const keys = (await root.keys()) ?? [];
  const groups = new Map<string, Group>();
  for (const key of keys) {
    const group = await groupIn(root, key);
    if (group && (await group.get("barcodes"))) groups.set(key, group);
  }
  const [first] = groups.values();
  if (!first) badFile(root.where, `is neither AnnData nor a 10x matrix; it holds ${listed(keys)}`);
  const barcodes = await arrayIn(first, "barcodes");
  const size = extent(barcodes.where, barcodes.shape[0], "cells");
  const ids = (pace: Pace) => readTexts(barcodes, pace);
  const part = { name: root.where, size, kind: "experiment", ids, columns: new Map() } as const;
  if (groups.size === 1) return { ...part, main: layerOf(first, size) };

  const expected = (await ids(pace)).join();
  for (const group of groups.values()) {
    if ((await readTexts(await arrayIn(group, "barcodes"), pace)).join() !== expected) {
      ambiguous(
        `${root.where} holds ${listed(groups.keys())}, with different cells. Save one alone.`,
      );
    }
  }
  const choose = async () =>
    ambiguous(`${root.where} holds the genomes ${listed(groups.keys())}. Choose with { layer }.`);
  return {
    ...part,
    layers: shelf([...groups].map(([genome, group]) => [genome, layerOf(group, size)])),
    main: { names: choose, read: choose },
  };
}

function layerOf(group: Group, cells: number): Layer {
  const features = async (current: string, old: string) => {
    const table = await groupIn(group, "features");
    return table ? arrayIn(table, current) : arrayIn(group, old);
  };
  return {
    names: async (pace) => readTexts(await features("name", "gene_names"), pace),
    aliases: async (pace) => readTexts(await features("id", "genes"), pace),
    async read(picks, pace) {
      const count = (await features("name", "gene_names")).shape[0];
      const claimed = await readVector(await arrayIn(group, "shape"), () => pace(0));
      const shape: [number, number] = [
        extent(group.where, claimed[1], "cells"),
        extent(group.where, claimed[0], "features"),
      ];
      if (shape[0] !== cells || shape[1] !== count) {
        badFile(
          group.where,
          `claims ${claimed.join(" by ")}, but has ${count} features and ${cells} barcodes`,
        );
      }
      // Features by cells, stored by column, is cells by features, stored by row.
      return readSparse(group, { format: "csr", shape }, picks, pace);
    },
  };
}
