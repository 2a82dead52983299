/** The graph's settings, and the graph that follows them. */
import { computed, signal } from "@preact/signals";
import {
  type Availability,
  type BackendKind,
  openBackend,
  probeGpu,
  probeWorkers,
} from "../compute/backends.js";
import { countDegrees, nearest, type Query, rowLimit, search } from "../compute/search.js";
import { quiet } from "../lib/slices.js";
import { space } from "./data.js";
import { follow } from "./job.js";
import { scoped } from "./scoped.js";

export const method = signal<"knn" | "radius">("knn");
export const backend = signal<BackendKind>("wasm");
export const radius = scoped(space, (space) => space?.reach ?? 1);
export const chosenK = signal(10);

export const mostK = computed(() => Math.min(100, space.value ? rowLimit(space.value) : Infinity));
export const k = computed(() => Math.min(chosenK.value, mostK.value));

export const query = computed<Query | undefined>(() => {
  if (!space.value) return undefined;
  if (method.value === "knn") return nearest(k.value, space.value);
  return { radius: radius.value, maxNeighbors: rowLimit(space.value) };
});

/** A backend is missing from here until it has been probed. */
export const availability = signal<Partial<Record<BackendKind, Availability>>>({
  wasm: { available: true, detail: "one thread, with SIMD" },
});

export const probed = Promise.all([probeWorkers(), probeGpu()]).then(([workers, webgpu]) => {
  availability.value = { ...availability.value, workers, webgpu };
});

export const building = follow(space, (space) => {
  const [wanted, kind] = [query.value, backend.value];
  if (!wanted) return undefined;
  return async (task) => {
    const built = await search(space, wanted, await openBackend(kind), task);
    return { ...built, degrees: await countDegrees(built.graph, quiet(task)) };
  };
});

export const graph = computed(() => building.result.value?.graph);
/** The number of cells with each number of neighbours. */
export const degrees = computed(() => building.result.value?.degrees.outgoing);
