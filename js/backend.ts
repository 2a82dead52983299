/** Where a search runs. A `Backend` is opaque to the caller: what it can do is kept here. */
import { leaseCore } from "./core.js";
import { reject } from "./errors.js";
import type { GraphBuilder } from "./graph-builder.js";
import type { DenseInput } from "./inputs.js";
import type { Lease, Need } from "./instances.js";
import type { Resource } from "./resource.js";
import type { GraphPlan } from "./search-options.js";
import type { Job } from "./task.js";

export interface Backend extends Resource {
  readonly kind: "wasm" | "workers" | "webgpu";
}

/** The search bindings that every binary has (`src/wasm/search.rs`). */
interface Engine {
  searchGraph(plan: GraphPlan, sink: GraphBuilder): Job;
  buildIndex(points: DenseInput, cosine: boolean): Job;
}

export interface Searcher {
  kind: Backend["kind"];
  open(need: Need): Promise<{ lease: Lease<unknown>; engine: Engine }>;
}

const callingThread: Searcher = {
  kind: "wasm",
  async open(need) {
    const lease = await leaseCore(need);
    return { lease, engine: lease.kernel.exports };
  },
};

export const searchers = /* @__PURE__ */ new WeakMap<object, Searcher>();

export function searcherOf(backend: unknown): Searcher {
  if (backend === undefined) return callingThread;
  return (
    searchers.get(backend as object) ?? reject("backend", backend, "the result of await openGpu()")
  );
}
