/** What a pool's worker runs. The build bundles it into one script, which is started from a string. */
import { NhoodError } from "../errors.js";
import createGlue from "../generated/core.js";
import type { RowSink } from "../graph-builder.js";
import { DenseInput } from "../inputs.js";
import { instancesOf } from "../instances.js";
import { kernelSearcher } from "../kernel-searcher.js";
import type { PreparedIndex, Searcher, SearchInfo } from "../searcher.js";
import { Progress } from "../task.js";
import { nodeModule, type Reply, type Request, type Work } from "./protocol.js";

/** Rows are sent in messages of about this many words. */
const MESSAGE_WORDS = 1 << 18;

const parent = nodeModule()?.parentPort;
const reply = (message: Reply, transfer: ArrayBuffer[] = []) =>
  (parent ?? globalThis).postMessage(message, { transfer });

let searcher: Searcher;
let share: { rank: number; ranks: number };
const indexes = new Map<number, PreparedIndex>();
const running = new Map<number, AbortController>();

function handle(request: Request): void {
  if (request.type === "start") start(request);
  else if (request.type === "work") run(request.call, request.work);
  else if (request.type === "abort") running.get(request.call)?.abort();
  else {
    indexes.get(request.index)?.dispose();
    indexes.delete(request.index);
  }
}

function start({ module, rank, ranks, lock }: Request & { type: "start" }): void {
  const leaseCore = instancesOf(async () => [createGlue, module]);
  share = { rank, ranks };
  searcher = kernelSearcher("workers", async (need) => {
    const lease = await leaseCore(need);
    return { lease, engine: lease.kernel.exports };
  });
  const ready = () => reply({ type: "ready" });
  // Held for life, since a browser tells of a worker's death in no other way.
  if (parent || !navigator.locks) ready();
  else navigator.locks.request(lock, () => new Promise(ready)).catch(ready);
}

async function run(call: number, work: Work): Promise<void> {
  const controller = new AbortController();
  const onProgress = (fraction: number) => reply({ type: "progress", call, fraction });
  const [progress, sink] = [
    new Progress({ signal: controller.signal, onProgress }),
    new Sender(call),
  ];
  running.set(call, controller);
  try {
    const info = await perform(work, sink, progress);
    sink.flush();
    reply({ type: "done", call, info });
  } catch (error) {
    const { code, message } =
      error instanceof NhoodError
        ? error
        : { code: "INTERNAL" as const, message: `a worker failed (${error})` };
    reply({ type: "failed", call, code, message });
  } finally {
    running.delete(call);
  }
}

async function perform(
  work: Work,
  sink: RowSink,
  progress: Progress,
): Promise<SearchInfo | undefined> {
  if (work.type === "graph") {
    const inputs = {
      points: DenseInput.of(work.points),
      groups: work.groups && { ...work.groups, codes: DenseInput.of(work.groups.codes) },
    };
    return searcher.graph({ ...work.plan, ...inputs }, sink, progress);
  }
  if (work.type === "query") {
    return indexes.get(work.index)?.query(DenseInput.of(work.queries), work.reach, sink, progress);
  }
  indexes.set(work.index, await searcher.index(DenseInput.of(work.points), work.cosine, progress));
  return undefined;
}

class Sender implements RowSink {
  readonly rank = share.rank;
  readonly ranks = share.ranks;
  #words = new Uint32Array(0);
  #filled = 0;

  constructor(private readonly call: number) {}

  reserve(indptr: Uint32Array): void {
    if (this.rank > 0) return;
    const copy = indptr.slice();
    reply({ type: "indptr", call: this.call, indptr: copy }, [copy.buffer]);
  }

  accept(
    ids: Uint32Array,
    degrees: Uint32Array,
    neighbors: Uint32Array,
    distances: Float32Array,
  ): void {
    const bits = new Uint32Array(distances.buffer, distances.byteOffset, distances.length);
    const needed = 2 * (1 + ids.length + neighbors.length);
    if (this.#filled + needed > this.#words.length) {
      // The first is no larger than it must be, since for a small search it is the only one.
      const length = Math.max(needed, this.#filled && MESSAGE_WORDS);
      this.flush();
      this.#words = new Uint32Array(length);
    }
    for (const part of [[ids.length, neighbors.length], ids, degrees, neighbors, bits]) {
      this.#words.set(part, this.#filled);
      this.#filled += part.length;
    }
  }

  flush(): void {
    const words = this.#words.subarray(0, this.#filled);
    if (words.length > 0) reply({ type: "blocks", call: this.call, words }, [words.buffer]);
    this.#filled = 0;
  }
}

if (parent) parent.on("message", handle);
else globalThis.onmessage = ({ data }) => handle(data);
