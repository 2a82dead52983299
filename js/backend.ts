/** Where a search runs. A `Backend` is opaque to the caller: what it can do is kept here. */
import { leaseCore } from "./core.js";
import { reject } from "./errors.js";
import { coreSearcher } from "./kernel-searcher.js";
import type { Resource } from "./resource.js";
import type { Searcher } from "./searcher.js";

export interface Backend extends Resource {
  readonly kind: "wasm" | "workers" | "webgpu";
}

export const callingThread = /* @__PURE__ */ coreSearcher("wasm", leaseCore);

export const searchers = /* @__PURE__ */ new WeakMap<object, Searcher>();

export function searcherOf(backend: unknown): Searcher {
  if (backend === undefined) return callingThread;
  const expected = "the result of awaiting createPool(), autoBackend() or openGpu()";
  return searchers.get(backend as object) ?? reject("backend", backend, expected);
}
