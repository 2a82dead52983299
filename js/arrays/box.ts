/**
 * Copies a strided part of an array into a contiguous one. This is in JS because the source may be
 * larger than wasm's memory, and is never copied into it.
 */
import type { Values } from "../types.js";
import { type TypedArray, typeName } from "./allocate.js";

export interface Axis {
  count: number;
  stride: number;
}

/** The elements at `offset` plus a multiple of each axis's stride, the last axis fastest. */
export interface Box {
  offset: number;
  axes: readonly Axis[];
}

export function volume({ axes }: Box): number {
  return axes.reduce((product, { count }) => product * count, 1);
}

export function isContiguous({ axes }: Box): boolean {
  return merge(axes).every(({ stride }, axis) => axis === 0 && stride === 1);
}

/** Cuts a box into consecutive ones of at most `most` elements. */
export function* pieces(box: Box, most: number): Generator<Box> {
  const [outer, ...inner] = box.axes;
  if (outer === undefined || volume(box) <= most) return yield box;
  const step = Math.max(1, Math.floor(most / (volume(box) / outer.count)));
  for (let first = 0; first < outer.count; first += step) {
    const part = { count: Math.min(step, outer.count - first), stride: outer.stride };
    const axes = step === 1 ? inner : [part, ...inner];
    yield* pieces({ offset: box.offset + first * outer.stride, axes }, most);
  }
}

/** Writes the box into `out`, which has the source's element type, from position `at`. */
export function copyBox(source: Values, box: Box, out: Values, at = 0): void {
  if (volume(box) === 0) return;
  if (ArrayBuffer.isView(source)) copyTyped(source, box, out as TypedArray, at);
  else copyPlain(source, box.offset, merge(box.axes), out as number[], at);
}

/** The same elements by as few axes as possible. */
function merge(axes: readonly Axis[]): Axis[] {
  const merged: Axis[] = [];
  for (const { count, stride } of axes) {
    const outer = merged.at(-1);
    if (count === 1) continue;
    if (outer?.stride === count * stride)
      [outer.count, outer.stride] = [outer.count * count, stride];
    else merged.push({ count, stride });
  }
  return merged;
}

/** Apart from the typed copy, whose loops an engine would slow for good once they had seen an array. */
function copyPlain(
  source: readonly number[],
  from: number,
  axes: readonly Axis[],
  out: number[],
  to: number,
  depth = 0,
): number {
  const { count, stride } = axes[depth] ?? { count: 1, stride: 0 };
  for (let step = 0; step < count; step++, from += stride) {
    if (depth + 1 < axes.length) to = copyPlain(source, from, axes, out, to, depth + 1);
    else out[to++] = source[from] as number;
  }
  return to;
}

/**
 * Elements are moved as the widest words that their alignment allows. Those have only four types,
 * which is as many as an engine compiles into one loop. Floats would not keep other types' bits.
 */
const WORDS = { 1: Uint8Array, 2: Uint16Array, 4: Int32Array, 8: Float64Array };
type Words = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** An axis in words, with its stride in the output. */
interface Loop extends Axis {
  outStride: number;
}

const ONCE: Loop = { count: 1, stride: 0, outStride: 0 };

function copyTyped(source: TypedArray, box: Box, out: TypedArray, at: number): void {
  const size = source.BYTES_PER_ELEMENT;
  const [from, to] = [source.byteOffset + box.offset * size, out.byteOffset + at * size];
  const axes = merge(box.axes);
  const run = (axes.at(-1)?.stride === 1 ? (axes.pop() as Axis).count : 1) * size;
  const offsets = axes.reduce((bits, { stride }) => bits | (stride * size), from | to | run | 4);
  const word = (typeName(source) === "Float64Array" ? 8 : offsets & -offsets) as keyof typeof WORDS;

  const loops: Loop[] = run > word ? [{ count: run / word, stride: 1, outStride: 1 }] : [];
  let [read, written] = [run / word, run / word];
  for (const axis of axes.reverse()) {
    const [count, stride] = [axis.count, (axis.stride * size) / word];
    loops.push({ count, stride, outStride: written });
    read += (count - 1) * stride;
    written *= count;
  }
  const columns = loops.shift() ?? ONCE;
  // To transpose, tile the axis that is contiguous in the output with the most nearly so in the source.
  if (columns.stride !== 1) loops.sort((a, b) => a.stride - b.stride);
  const rows = loops.shift() ?? ONCE;

  const words = new WORDS[word](source.buffer as ArrayBuffer, from, read);
  const outWords = new WORDS[word](out.buffer as ArrayBuffer, to, written);
  const copyPlane = columns.stride === 1 && columns.count >= LONG_RUN ? copyRuns : copyTiles;
  const visit = (depth: number, from: number, to: number): void => {
    const loop = loops[depth];
    if (loop === undefined) return copyPlane(words, from, rows, columns, outWords, to);
    for (let step = 0; step < loop.count; step++) {
      visit(depth - 1, from + step * loop.stride, to + step * loop.outStride);
    }
  };
  visit(loops.length - 1, 0, 0);
}

/** From this many words, the engine's own copy repays the 50 ns that it takes to start. */
const LONG_RUN = 96;

function copyRuns(source: Words, from: number, rows: Loop, columns: Loop, out: Words, to: number) {
  for (let row = 0; row < rows.count; row++, from += rows.stride, to += rows.outStride) {
    out.set(source.subarray(from, from + columns.count), to);
  }
}

const TILE_ROWS = 32;

/**
 * Short rows that lie far apart are bound by memory latency. Going down a tile of eight columns, each
 * load in the code moves by a constant stride, which the processor prefetches. Row by row, runs of
 * 10 to 24 words took 3 to 5 times as long.
 */
function copyTiles(source: Words, from: number, rows: Loop, columns: Loop, out: Words, to: number) {
  const { count: width, stride: across } = columns;
  const { count: height, stride: down, outStride: outDown } = rows;
  for (let top = 0; top < height; top += TILE_ROWS) {
    const tall = Math.min(TILE_ROWS, height - top);
    for (let left = 0; left < width; left += width - left >= 8 ? 8 : 1) {
      let read = from + top * down + left * across;
      let write = to + top * outDown + left;
      if (width - left >= 8) {
        for (let row = 0; row < tall; row++, read += down, write += outDown) {
          out[write] = source[read] as number;
          out[write + 1] = source[read + across] as number;
          out[write + 2] = source[read + 2 * across] as number;
          out[write + 3] = source[read + 3 * across] as number;
          out[write + 4] = source[read + 4 * across] as number;
          out[write + 5] = source[read + 5 * across] as number;
          out[write + 6] = source[read + 6 * across] as number;
          out[write + 7] = source[read + 7 * across] as number;
        }
      } else {
        for (let row = 0; row < tall; row++, read += down, write += outDown) {
          out[write] = source[read] as number;
        }
      }
    }
  }
}
