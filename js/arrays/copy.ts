/**
 * The strided copy of typed arrays. It is in JS because the source may be larger than wasm's memory,
 * and is never copied into it.
 *
 * Elements move as the widest words that their alignment allows, which also keeps each loop to the few
 * types that an engine can compile it for. The work is bound by memory latency, so the loops go down
 * a few rows at a time: then misses overlap, and each load in the code moves by a constant stride,
 * which the processor prefetches. Row by row, runs of 10 to 24 words took 3 to 5 times as long.
 */
import { type TypedArray, typeName } from "./allocate.js";

export interface Axis {
  count: number;
  stride: number;
}

const WORDS = { 1: Uint8Array, 2: Uint16Array, 4: Int32Array, 8: Float64Array };
type WordSize = keyof typeof WORDS;
type Words = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** An axis in words, with its stride in the output. */
interface Loop extends Axis {
  outStride: number;
}

/** Fills `out` from position `at` with the elements of `axes`, from `offset` in `source`. */
export function copyTyped(
  source: TypedArray,
  offset: number,
  axes: readonly Axis[],
  out: TypedArray,
  at: number,
): void {
  const size = source.BYTES_PER_ELEMENT;
  const from = source.byteOffset + offset * size;
  const to = out.byteOffset + at * size;
  const outer = axes.at(-1)?.stride === 1 ? axes.slice(0, -1) : axes;
  const run = size * (axes[outer.length]?.count ?? 1);
  const offsets = outer.reduce((bits, { stride }) => bits | (stride * size), from | to | run);

  const copyAs = (word: WordSize): boolean => {
    const loops: Loop[] = run > word ? [{ count: run / word, stride: 1, outStride: 1 }] : [];
    let read = run / word;
    let written = read;
    for (const { count, stride } of [...outer].reverse()) {
      loops.push({ count, stride: (stride * size) / word, outStride: written });
      read += ((count - 1) * stride * size) / word;
      written *= count;
    }
    const words = new WORDS[word](source.buffer as ArrayBuffer, from, read);
    return copyWords(words, loops, new WORDS[word](out.buffer as ArrayBuffer, to, written));
  };

  const type = typeName(source);
  if (type === "Float64Array") return void copyAs(8);
  // An engine may change the bits of a NaN. Two float32 values look like one only if they hold an
  // unusual NaN themselves, and then are copied again. Integers often would.
  if (type === "Float32Array" && offsets % 8 === 0 && copyAs(8)) return;
  copyAs(offsets % 4 === 0 ? 4 : offsets % 2 === 0 ? 2 : 1);
}

/** `loops` are innermost first. False means that a word may have been NaN. */
function copyWords(source: Words, loops: Loop[], out: Words): boolean {
  const columns = loops.shift() ?? { count: 1, stride: 1, outStride: 1 };
  // To transpose, tile the output's last axis with the one that is most nearly contiguous in the source.
  if (columns.stride !== 1) loops.sort((a, b) => a.stride - b.stride);
  const rows = loops.shift() ?? { count: 1, stride: 0, outStride: columns.count };
  const long = columns.stride === 1 && columns.count >= LONG_RUN;
  let sum = 0;
  const visit = (depth: number, from: number, to: number): void => {
    if (depth >= 0) {
      const { count, stride, outStride } = loops[depth] as Loop;
      for (let n = 0; n < count; n++) visit(depth - 1, from + n * stride, to + n * outStride);
    } else if (long) copyRuns(source, from, rows, columns.count, out, to);
    else if (source instanceof Float64Array)
      sum += copyFloats(source, from, rows, columns, out, to);
    else copyIntegers(source, from, rows, columns, out, to);
  };
  visit(loops.length - 1, 0, 0);
  return !Number.isNaN(sum);
}

/** More would evict each other from the first cache, where their stride is a power of two. */
const TILE_ROWS = 8;

/** From this many words, the engine's own copy repays the 50 ns that it takes to start. */
const LONG_RUN = 96;

const CACHE_LINE = 64;

/** Further along a run than this many bytes, the processor has begun to prefetch it. */
const WARM_UP = 4096;

function copyRuns(source: Words, from: number, rows: Loop, width: number, out: Words, to: number) {
  const { count: height, stride: down, outStride: outDown } = rows;
  const { buffer, byteOffset, BYTES_PER_ELEMENT: size } = source;
  // Constructing a view is quicker than `subarray`.
  const View = WORDS[size as WordSize];
  const line = CACHE_LINE / size;
  const cold = Math.min(width, WARM_UP / size);
  for (let row = 0; row < height; row++, from += down, to += outDown) {
    if (row % 4 === 0 && row + 4 <= height) {
      // One word of each cache line of four rows. The sum is stored only so that the loads stay.
      let sum = 0;
      for (let read = from; read < from + cold; read += line) {
        const near = (source[read] as number) + (source[read + down] as number);
        sum += near + (source[read + 2 * down] as number) + (source[read + 3 * down] as number);
      }
      out[to] = sum;
    }
    out.set(new View(buffer as ArrayBuffer, byteOffset + from * size, width), to);
  }
}

/** Gives the sum of the words. */
function copyFloats(
  source: Words,
  from: number,
  rows: Loop,
  columns: Loop,
  out: Words,
  to: number,
) {
  const { count: width, stride: across } = columns;
  const { count: height, stride: down, outStride: outDown } = rows;
  let sum = 0;
  for (let top = 0; top < height; top += TILE_ROWS, from += TILE_ROWS * down) {
    const end = to + Math.min(TILE_ROWS, height - top) * outDown;
    let left = 0;
    for (; left + 8 <= width; left += 8) {
      for (let r = from + left * across, w = to + left; w < end; r += down, w += outDown) {
        const a = source[r] as number;
        const b = source[r + across] as number;
        const c = source[r + 2 * across] as number;
        const d = source[r + 3 * across] as number;
        const e = source[r + 4 * across] as number;
        const f = source[r + 5 * across] as number;
        const g = source[r + 6 * across] as number;
        const h = source[r + 7 * across] as number;
        out[w] = a;
        out[w + 1] = b;
        out[w + 2] = c;
        out[w + 3] = d;
        out[w + 4] = e;
        out[w + 5] = f;
        out[w + 6] = g;
        out[w + 7] = h;
        sum += a + b + (c + d) + (e + f + (g + h));
      }
    }
    for (; left < width; left++) {
      for (let r = from + left * across, w = to + left; w < end; r += down, w += outDown) {
        const word = source[r] as number;
        out[w] = word;
        sum += word;
      }
    }
    to = end;
  }
  return sum;
}

/** Apart from `copyFloats`, which takes 2.5 times as long once it has seen other types. */
function copyIntegers(
  source: Words,
  from: number,
  rows: Loop,
  columns: Loop,
  out: Words,
  to: number,
) {
  const { count: width, stride: across } = columns;
  const { count: height, stride: down, outStride: outDown } = rows;
  for (let top = 0; top < height; top += TILE_ROWS, from += TILE_ROWS * down) {
    const end = to + Math.min(TILE_ROWS, height - top) * outDown;
    let left = 0;
    for (; left + 4 <= width; left += 4) {
      for (let r = from + left * across, w = to + left; w < end; r += down, w += outDown) {
        out[w] = source[r] as number;
        out[w + 1] = source[r + across] as number;
        out[w + 2] = source[r + 2 * across] as number;
        out[w + 3] = source[r + 3 * across] as number;
      }
    }
    for (; left < width; left++) {
      for (let r = from + left * across, w = to + left; w < end; r += down, w += outDown) {
        out[w] = source[r] as number;
      }
    }
    to = end;
  }
}
