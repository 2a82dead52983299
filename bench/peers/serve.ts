/** Runs one JavaScript contender for `bench/lib/contest.ts`. */
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { type Arrays, readArrays, writeArrays } from "../lib/exchange.js";

/** A contender does its untimed set-up and returns this. */
export type Run = () => Promise<Arrays> | Arrays;

const [entry = "", settings = "", input = "", answer = ""] = process.argv.slice(2);
const [file, name = ""] = entry.split(":");
const run: Run = await (await import(`./${file}`))[name]({
  ...JSON.parse(settings),
  ...readArrays(input),
});

/** Frees the last result, as Python does at once, and waits for the threads that help with that. */
async function collect(): Promise<void> {
  gc?.();
  await setTimeout(50);
}

writeArrays(answer, await run());
await collect();
console.log("ready");

for await (const _ of createInterface(process.stdin)) {
  const start = performance.now();
  await run();
  const seconds = (performance.now() - start) / 1000;
  await collect();
  console.log(seconds);
}
