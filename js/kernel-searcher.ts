/** Search in a wasm instance on this thread: the core binary's, or the one that drives a GPU. */
import type { SearchIndex } from "./generated/core.bindings.js";
import type { RowSink } from "./graph-builder.js";
import type { DenseInput } from "./inputs.js";
import type { Lease, Need } from "./instances.js";
import { Owned } from "./owned.js";
import type { GraphPlan } from "./search-options.js";
import type { PreparedIndex, Searcher, SearchInfo } from "./searcher.js";
import type { Job } from "./task.js";

/** The bindings of `src/wasm/search.rs`. */
interface Engine {
  searchGraph(plan: GraphPlan, sink: RowSink): Job;
  buildIndex(points: DenseInput, cosine: boolean): Job;
}

type Report = [method: string, recall: number];

export function kernelSearcher(
  backend: SearchInfo["backend"],
  open: (need: Need) => Promise<{ lease: Lease<unknown>; engine: Engine }>,
): Searcher {
  return {
    async graph(plan, sink, progress) {
      const { lease, engine } = await open(needOf(plan.points));
      const running = progress.run<Report>(lease.kernel, () => engine.searchGraph(plan, sink));
      const [method, recall] = await running.finally(lease.release);
      return { backend, method, recall };
    },
    async index(points, cosine, progress) {
      const { lease, engine } = await open(needOf(points));
      const build = () =>
        progress.run<SearchIndex>(lease.kernel, () => engine.buildIndex(points, cosine));
      return prepared(backend, await Owned.build("index", lease, build));
    },
  };
}

/** For instances of the core binary, whose exports are the engine. */
export function coreSearcher(
  backend: SearchInfo["backend"],
  leaseCore: (need: Need) => Promise<Lease<Engine>>,
): Searcher {
  return kernelSearcher(backend, async (need) => {
    const lease = await leaseCore(need);
    return { lease, engine: lease.kernel.exports };
  });
}

/** Apart from `index`, whose variables its closures would otherwise keep alive. */
function prepared(backend: SearchInfo["backend"], index: Owned<SearchIndex>): PreparedIndex {
  return {
    async query(queries, reach, sink, progress) {
      const start = () => index.call((handle) => handle.query(queries, reach, sink));
      const [method, recall] = await progress.run<Report>(index.lease.kernel, start);
      return { backend, method, recall };
    },
    dispose: () => index.dispose(),
  };
}

/** Each point takes its coordinates, its id, and two floats of scratch while the tree is built. */
function needOf({ rows, columns }: DenseInput): Need {
  return { what: "points", bytes: 4 * rows * (columns + 3) };
}
