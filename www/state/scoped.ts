import { computed, type ReadonlySignal, signal } from "@preact/signals";

export interface Setting<T> {
  value: T;
}

/** A setting that goes back to its initial value whenever `owner` changes. */
export function scoped<O, T>(owner: ReadonlySignal<O>, initial: (owner: O) => T): Setting<T> {
  const current = computed(() => signal(initial(owner.value)));
  return {
    get value() {
      return current.value.value;
    },
    set value(next) {
      current.peek().value = next;
    },
  };
}
