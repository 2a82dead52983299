// How much memory is held. Import this before any wasm is instantiated.
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";

// Otherwise V8 drops megabytes of idle code at some collection, which would hide a leak.
setFlagsFromString("--no-flush-bytecode");

const memories = new Set();

const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const made = await instantiate(...args);
  const exported = Object.values((made.instance ?? made).exports);
  const memory = exported.find((value) => value instanceof WebAssembly.Memory);
  if (memory) memories.add(new WeakRef(memory));
  return made;
};

/** Finalizers run in a later turn, and what they release takes another collection. */
export async function collectGarbage() {
  for (let round = 0; round < 3; round++) {
    await setTimeout();
    gc();
  }
}

/** Of the wasm memories on this thread that have not been collected. */
export function wasmBytes() {
  for (const memory of memories) if (!memory.deref()) memories.delete(memory);
  return [...memories].reduce((total, memory) => total + memory.deref().buffer.byteLength, 0);
}

/** Unlike the resident size, this does not depend on when the system's allocator gives pages back. */
export async function liveBytes() {
  await collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers + wasmBytes();
}
