/** The statistics of pairs of types. They are computed only once their tab has been opened. */
import { computed, effect } from "@preact/signals";
import { cellsOfPair, fitCouplings, type Pair, testEnrichment } from "../compute/pairs.js";
import { genes, space, types } from "./data.js";
import { graph } from "./graph.js";
import { follow } from "./job.js";
import { tab } from "./page.js";
import { scoped } from "./scoped.js";

const subject = computed(() => {
  return graph.value && types.value && { graph: graph.value, types: types.value };
});

const wanted = scoped(subject, () => false);
effect(() => {
  if (subject.value && tab.value === "results") wanted.value = true;
});

export const enriching = follow(subject, ({ graph, types }) => {
  const slides = space.peek()?.slides;
  return wanted.value ? (task) => testEnrichment(graph, types, slides, task) : undefined;
});

export const fitting = follow(subject, ({ graph, types }) => {
  const panel = genes.value;
  return wanted.value && panel ? (task) => fitCouplings(graph, types, panel, task) : undefined;
});

export const pair = scoped(types, (): Pair | undefined => undefined);

/** Choosing the chosen pair again lets go of it. */
export function choosePair(next: Pair): void {
  const same = next.receiver === pair.value?.receiver && next.sender === pair.value.sender;
  pair.value = same ? undefined : next;
}

export const pairCells = follow(subject, ({ graph, types }) => {
  const chosen = pair.value;
  return chosen && ((task) => cellsOfPair(graph, types.labels, chosen, task));
});

/** The chosen pair's cells are on the map only while their tab is open. */
export const shownPair = computed(() =>
  tab.value === "results" ? pairCells.result.value : undefined,
);
