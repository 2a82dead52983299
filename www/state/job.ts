/** Async work as state. Starting a job again aborts its stale run, whose result is never seen. */
import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import type { Task } from "nhood";
import { messageOf } from "../lib/format.js";

export type Work<T> = (task: Task) => Promise<T>;

export interface Job<T> {
  /** The last result. It stays while the job runs again, and if that run fails. */
  result: ReadonlySignal<T | undefined>;
  running: ReadonlySignal<boolean>;
  progress: ReadonlySignal<number>;
  error: ReadonlySignal<string | undefined>;
  /** Whether the last run was cancelled by hand. */
  stopped: ReadonlySignal<boolean>;
  cancel(): void;
  /** Runs the last work again. */
  retry(): void;
}

/** `release` frees a result that is replaced, or that came too late. */
export function createJob<T>(release?: (result: T) => void) {
  const result = signal<T>();
  const error = signal<string>();
  const progress = signal(0);
  const stopped = signal(false);
  const current = signal<AbortController>();
  let last: Work<T> | undefined;

  function begin(next?: AbortController): void {
    current.peek()?.abort();
    batch(() => {
      current.value = next;
      progress.value = 0;
      error.value = undefined;
      stopped.value = false;
    });
  }

  function replace(value: T | undefined): void {
    const old = result.peek();
    result.value = value;
    if (old !== undefined) release?.(old);
  }

  async function run(work: Work<T>): Promise<void> {
    last = work;
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress = (fraction: number) => {
      if (!signal.aborted) progress.value = fraction;
    };
    begin(controller);
    try {
      const value = await work({ signal, onProgress });
      if (signal.aborted) return release?.(value);
      batch(() => {
        current.value = undefined;
        replace(value);
      });
    } catch (cause) {
      if (signal.aborted) return;
      batch(() => {
        current.value = undefined;
        error.value = messageOf(cause);
      });
    }
  }

  return {
    result,
    error,
    progress,
    stopped,
    running: computed(() => current.value !== undefined),
    run,
    retry: () => void (last && run(last)),
    dismiss: () => begin(),
    cancel() {
      begin();
      stopped.value = true;
    },
    clear() {
      last = undefined;
      begin();
      replace(undefined);
    },
  };
}

/**
 * A job that runs again whenever `subject`, or a signal that `plan` reads, changes. A result is
 * shown only while its subject is the current one, so that no index meets another data set's arrays.
 */
export function follow<S, T>(
  subject: ReadonlySignal<S | undefined>,
  plan: (subject: S) => Work<T> | undefined,
  release?: (result: T) => void,
): Job<T> {
  const job = createJob<{ of: S; value: T }>(({ value }) => release?.(value));
  effect(() => {
    const of = subject.value;
    const work = of === undefined ? undefined : plan(of);
    untracked(() => {
      if (of === undefined || !work) job.clear();
      else job.run(async (task) => ({ of, value: await work(task) }));
    });
  });
  const result = computed(() => {
    const latest = job.result.value;
    return latest && latest.of === subject.value ? latest.value : undefined;
  });
  return { ...job, result };
}
