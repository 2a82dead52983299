/** The page's own long loops, paced as nhood's are: with progress, abort and turns for the browser. */
import type { Task } from "nhood";

const SLICE_MS = 15;

/** Lets the browser draw and handle input. `setTimeout` would wait a second in a background tab. */
export async function breathe({ signal }: Task): Promise<void> {
  await new Promise<void>((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
  signal?.throwIfAborted();
}

/** Waits a short while for the browser to finish drawing, which would otherwise be timed too. */
export function idle(): Promise<unknown> {
  return new Promise((resolve) => {
    if ("requestIdleCallback" in globalThis) requestIdleCallback(resolve, { timeout: 500 });
    else setTimeout(resolve);
  });
}

/** Calls `visit` for 0 to `count` - 1. The clock is read after runs that grow while they are quick. */
export async function forEachPaced(
  count: number,
  task: Task,
  visit: (index: number) => void,
): Promise<void> {
  let run = 1;
  for (let index = 0; index < count; ) {
    await breathe(task);
    const start = performance.now();
    for (let now = start; index < count && now - start < SLICE_MS; ) {
      for (const stop = Math.min(count, index + run); index < stop; index++) visit(index);
      const before = now;
      now = performance.now();
      run = now - before < 1 ? Math.min(2 * run, 4096) : Math.ceil(run / 2);
    }
    task.onProgress?.(index / count);
  }
}

/** The part of `task` whose progress runs between two fractions. */
export function part({ signal, onProgress }: Task, from: number, to: number): Task {
  return { signal, onProgress: (fraction) => onProgress?.(from + fraction * (to - from)) };
}

/** A side job of `task`, which can be aborted but is no part of its progress. */
export function quiet({ signal }: Task): Task {
  return { signal };
}
