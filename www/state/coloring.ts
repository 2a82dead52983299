/** How the map is coloured, and which of its cells are picked out. */
import { computed, signal } from "@preact/signals";
import { byDiffusion, byGene, byMean, byShare, byType, type Shading } from "../compute/shading.js";
import { spotlight, subset } from "./batches.js";
import { genes, layout, types } from "./data.js";
import { graph } from "./graph.js";
import { follow, type Work } from "./job.js";

import { shownPair } from "./results.js";
import { scoped } from "./scoped.js";

export type ColorMode = "type" | "gene" | "mean" | "diffused" | "share";

const chosenMode = scoped(layout, (): ColorMode => "type");
export const chosenGene = signal<string>();
export const shareType = scoped(types, () => 0);
/** The types that the legend has singled out. */
export const isolated = scoped(types, (): readonly number[] => []);

export const modes = computed<ColorMode[]>(() => [
  ...(types.value ? (["type"] as const) : []),
  ...(genes.value ? (["gene", "mean", "diffused"] as const) : []),
  ...(types.value ? (["share"] as const) : []),
]);

export const mode = computed(() => {
  return modes.value.includes(chosenMode.value) ? chosenMode.value : (modes.value[0] ?? "type");
});

export const gene = computed(() => {
  return Math.max(0, genes.value?.names.indexOf(chosenGene.value ?? "") ?? 0);
});

export function colorBy(next: ColorMode): void {
  chosenMode.value = next;
  spotlight.value = false;
}

export function toggleIsolated(type: number): void {
  const others = isolated.value.filter((other) => other !== type);
  isolated.value = others.length < isolated.value.length ? others : [...others, type];
  spotlight.value = false;
}

export const coloring = follow(layout, ({ positions }): Work<Shading> | undefined => {
  const [how, labels] = [mode.value, types.value];
  if (how === "type") return async () => byType(positions.length / 2, labels);
  const [panel, column] = [genes.value, gene.value];
  if (how === "gene") return panel && ((task) => byGene(panel, column, task));
  const [edges, type] = [graph.value, shareType.value];
  if (!edges) return undefined;
  if (how === "share") return labels && ((task) => byShare(edges, labels, type, task));
  return panel && ((task) => (how === "mean" ? byMean : byDiffusion)(edges, panel, column, task));
});

/** 1 for each cell that is drawn at full strength, unless all are. */
export const focus = computed<Uint8Array | undefined>(() => {
  if (shownPair.value) return shownPair.value.mask;
  const codes = types.value?.labels.codes;
  if (codes && isolated.value.length > 0 && mode.value === "type") {
    const wanted = new Uint8Array(256);
    for (const type of isolated.value) wanted[type] = 1;
    return new Uint8Array(codes).map((code) => wanted[code] as number);
  }
  if (!subset.value || !layout.value) return undefined;
  const mask = new Uint8Array(layout.value.positions.length / 2);
  for (const cell of subset.value) mask[cell] = 1;
  return mask;
});
