/** The inspector's settings, its loader, and the batch on show. */
import { computed, effect, signal } from "@preact/signals";
import { type BatchSettings, openBatches } from "../compute/batches.js";
import { cellsInside, type Point } from "../compute/lasso.js";
import { cells, layout } from "./data.js";
import { degrees, graph } from "./graph.js";
import { follow } from "./job.js";
import { tab } from "./page.js";
import { scoped } from "./scoped.js";

export const MOST_BATCH_SIZE = 4096;
export const MOST_SLOTS = 128;
const PLAY_INTERVAL_MS = 250;

export const batchSize = signal(64);
export const shuffle = signal(true);
export const last = signal<BatchSettings["last"]>("pad");
export const gather = signal<BatchSettings["gather"]>("cpu");
export const chosenSlots = signal<number>();

/** K. Until it is chosen, it leaves room past the longest row, so that there is padding to see. */
export const slots = computed(() => {
  const longest = (degrees.value?.length ?? 1) - 1;
  return chosenSlots.value ?? Math.min(4 * Math.floor(longest / 4) + 4, 64);
});

/** The closed path of the lasso, in map units. */
export const outline = scoped(layout, (): readonly Point[] | undefined => undefined);

export const lassoing = follow(layout, ({ positions }) => {
  const path = outline.value;
  return path && ((task) => cellsInside(positions, path, task));
});

export const subset = computed(() => {
  const ids = lassoing.result.value;
  return ids?.length ? ids : undefined;
});

export const loader = follow(
  cells,
  (cells) => {
    const edges = graph.value;
    const settings: BatchSettings = {
      batchSize: batchSize.value,
      maxNeighbors: slots.value,
      shuffle: shuffle.value,
      last: last.value,
      gather: gather.value,
      subset: subset.value,
    };
    return edges && ((task) => openBatches(edges, cells, settings, task));
  },
  (batches) => batches.dispose(),
);

/** A step keeps its meaning only while the same cells are dealt into batches of the same size. */
const deal = computed(() => [layout.value, subset.value, batchSize.value]);

/** It runs on across epochs. */
export const step = scoped(deal, () => 0);
export const chosenRow = scoped(deal, () => 0);
export const playing = scoped(layout, () => false);

/** Whether the map fades the cells that are not in the batch. */
export const spotlight = scoped(layout, () => false);

export const gathering = follow(cells, () => {
  const [batches, at] = [loader.result.value, step.value];
  if (!batches?.length || loader.error.value) return undefined;
  return async () => ({ ...(await batches.read(at)), step: at });
});

export const batch = gathering.result;
export const row = computed(() => Math.min(chosenRow.value, (batch.value?.rows ?? 1) - 1));

export function goTo(next: number): void {
  step.value = Math.max(0, next);
  spotlight.value = true;
}

export function togglePlaying(): void {
  playing.value = !playing.value;
  spotlight.value = true;
}

// The next step waits for the last to arrive, so a slow gather cannot fall behind.
effect(() => {
  const shown = batch.value;
  if (!playing.value || tab.value !== "batches" || shown?.step !== step.value) return;
  const timer = setTimeout(() => {
    step.value = shown.step + 1;
  }, PLAY_INTERVAL_MS);
  return () => clearTimeout(timer);
});
