import { createSparseVector, createWindows, scan, softplus } from "nhood/arrays";
import type { Run } from "./serve.js";

interface WindowProblem {
  layout: string;
  probe: number;
}

function windowSource({ layout }: WindowProblem) {
  const { type, sizes, ...cuts } = JSON.parse(layout);
  const shape: number[] = Object.values(sizes);
  const data = new (type === "float64" ? Float64Array : Float32Array)(
    shape.reduce((a, b) => a * b),
  );
  for (let at = 0; at < data.length; at++) data[at] = at;
  return { source: { data, shape }, options: { dims: Object.keys(sizes), ...cuts } };
}

function windowRun(problem: WindowProblem, reuse: boolean): Run {
  const { source, options } = windowSource(problem);
  return async () => {
    const probes: number[] = [];
    using windows = await createWindows(source, { ...options, reuse });
    for (const { data } of windows) {
      for (let at = 0; at < data.length; at += problem.probe) probes.push(data[at] as number);
    }
    return { probes: Float32Array.from(probes) };
  };
}

export const reusedWindows = (problem: WindowProblem) => windowRun(problem, true);
export const freshWindows = (problem: WindowProblem) => windowRun(problem, false);

/** A yardstick for memory. */
export function sourceAlone(problem: WindowProblem): Run {
  const { data } = windowSource(problem).source;
  return () => ({ last: Float32Array.from(data.subarray(-1)) });
}

/** A yardstick for the speed of memory: the whole source, in runs as long as a patch. */
export function straightCopy(problem: WindowProblem): Run {
  const [{ data }, out] = [windowSource(problem).source, new Float32Array(64 * 64 * 8)];
  return () => {
    for (let at = 0; at < data.length; at += out.length)
      out.set(data.subarray(at, at + out.length));
    return { out };
  };
}

type Row = [Float64Array, ...Float64Array[]];
type Taps = Record<"u" | "v" | "y" | "z", readonly Float64Array[]>;

/** A second-order filter of u, and a moving average of its product with v. */
function step(taps: Taps, out: Record<"y" | "z", Float64Array>): void {
  const { u, v, y, z } = taps as Record<keyof Taps, Row>;
  const [older, newer] = [y[0][0] as number, (y[1] as Float64Array)[0] as number];
  out.y[0] = 0.5 * newer - 0.05 * older + (u[0][0] as number);
  out.z[0] = 0.9 * (z[0][0] as number) + newer * (v[0][0] as number);
}

type ScanProblem = Record<"u" | "v", Float32Array>;

/** Only the first run's answer is read, and as float32, so only that one pays to narrow it. */
function narrowedOnce(run: () => Promise<Record<"y" | "z", Float64Array>>): Run {
  let answer: Record<string, Float32Array> | undefined;
  return async () => {
    const { y, z } = await run();
    answer ??= { y: new Float32Array(y), z: new Float32Array(z) };
    return answer;
  };
}

export function nhoodScan({ u, v }: ScanProblem): Run {
  const vector = (values: ArrayLike<number>) => ({
    data: Float64Array.from(values),
    shape: [values.length],
  });
  const sequences = { u: { source: vector(u) }, v: { source: vector(v) } };
  const outputs = { y: { initial: vector([0, 1]), taps: [-2, -1] }, z: { initial: vector([0]) } };
  return narrowedOnce(async () => {
    const { y, z } = (await scan({ sequences, outputs, step })).outputs;
    return { y: y.data, z: z.data };
  });
}

/** The same `step`. A new array for each row takes no longer than a `subarray`. */
export function freshTaps(problem: ScanProblem): Run {
  const [u, v] = [Float64Array.from(problem.u), Float64Array.from(problem.v)];
  const row = (values: Float64Array, at: number) => {
    const fresh = new Float64Array(1);
    fresh[0] = values[at] as number;
    return fresh;
  };
  return narrowedOnce(async () => {
    const [y, z] = [new Float64Array(u.length + 2), new Float64Array(u.length + 1)];
    const out = { y: new Float64Array(1), z: new Float64Array(1) };
    y[1] = 1;
    for (let t = 0; t < u.length; t++) {
      step({ u: [row(u, t)], v: [row(v, t)], y: [row(y, t), row(y, t + 1)], z: [row(z, t)] }, out);
      y[t + 2] = out.y[0] as number;
      z[t + 1] = out.z[0] as number;
    }
    return { y: y.subarray(2), z: z.subarray(1) };
  });
}

interface LookupProblem {
  ids: Int32Array;
  values: Float32Array;
  queries: Int32Array;
}

export async function sparseVector({ ids, values, queries }: LookupProblem): Promise<Run> {
  const vector = await createSparseVector(ids, values);
  return () => ({ found: vector.get(queries) });
}

export function map({ ids, values, queries }: LookupProblem): Run {
  const byId = new Map<number, number>();
  for (let at = 0; at < ids.length; at++) byId.set(ids[at] as number, values[at] as number);
  return () => {
    const found = new Float32Array(queries.length);
    for (let at = 0; at < found.length; at++) found[at] = byId.get(queries[at] as number) as number;
    return { found };
  };
}

export function nhoodSoftplus({ x }: { x: Float32Array }): Run {
  return async () => ({ y: await softplus(x) });
}

export function softplusLoop({ x }: { x: Float32Array }): Run {
  return () => {
    const y = new Float32Array(x.length);
    for (let at = 0; at < y.length; at++) {
      const value = x[at] as number;
      y[at] = Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
    }
    return { y };
  };
}
