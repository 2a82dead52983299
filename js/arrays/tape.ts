/**
 * The working memory of a scan: one array, with the rows that `step` sees and a lane for each series.
 * A lane holds a block of steps, and the rows that the taps reach on either side of it.
 *
 *     | tap rows, out rows | back, block, ahead | back, block | ...
 *                            a sequence           an output
 *
 * So within a block, a step is a fixed list of moves inside one array, whatever the sources' types
 * and strides. Those, and the rings of the outputs, matter only between blocks.
 */
import { reject } from "../errors.js";
import { copyValues } from "../inputs.js";
import type { Values } from "../types.js";
import { allocate, arrayLike } from "./allocate.js";
import { type Box, copyBox, isContiguous } from "./box.js";
import type { Output, ScanPlan, Sequence, Series } from "./scan-options.js";
import type { Strided } from "./strided.js";

/** Values in a block of all lanes together, so that it stays in the first cache. */
const BLOCK_VALUES = 2048;

/** From this width, `copyWithin` is faster than a move for each value. */
const WIDE = 16;

export class Tape {
  /** The arguments of `step`. They are frozen, so that assigning in place of filling throws. */
  readonly taps: Readonly<Record<string, Float64Array[]>>;
  readonly out: Readonly<Record<string, Float64Array>>;
  readonly blockSteps: number;
  readonly #memory: Float64Array;
  readonly #reads: Moves;
  readonly #writes: Moves;
  readonly #sequences: [Sequence, Lane][];
  readonly #outputs: [Output, Lane][];

  constructor({ sequences, outputs, steps }: ScanPlan) {
    const all = [...sequences, ...outputs];
    const width = sum(all, ({ width }) => width);
    const margins = sum(all, ({ back, ahead, width }) => (back + ahead) * width);
    const rows = sum(all, ({ taps, width }) => taps.length * width) + sum(outputs, (o) => o.width);
    // Margins are written anew for each block, so a block is no smaller than they are.
    const block = Math.min(steps, Math.ceil(Math.max(BLOCK_VALUES, margins) / Math.max(width, 1)));
    const memory = allocate("the rows of scan", Float64Array, rows + margins + block * width);

    let used = 0;
    const claim = (length: number) => {
      used += length;
      return memory.subarray(used - length, used);
    };
    const [reads, writes]: [Link[], Link[]] = [[], []];
    const link = (links: Link[], lane: Lane, position: number) => {
      const row = claim(lane.width);
      links.push({ row, first: lane.rows(position, 1) });
      return row;
    };
    const withLane = <S extends Series>(series: S): [S, Lane] => {
      const { back, ahead, width } = series;
      return [series, new Lane(claim((back + block + ahead) * width), width)];
    };
    this.#sequences = sequences.map(withLane);
    this.#outputs = outputs.map(withLane);
    this.taps = byName<Series, Float64Array[]>(
      [...this.#sequences, ...this.#outputs],
      ({ taps, back }, lane) => taps.map((tap) => link(reads, lane, back + tap)),
    );
    this.out = byName(this.#outputs, ({ back }, lane) => link(writes, lane, back));
    [this.#memory, this.blockSteps] = [memory, block];
    [this.#reads, this.#writes] = [compile(reads), compile(writes)];
    for (const [{ initial, back }, lane] of this.#outputs) if (initial) lane.load(initial, 0, back);
  }

  /** Readies the lanes for `count` steps from step `first`. */
  beginBlock(first: number, count: number): void {
    for (const [{ source, back, ahead }, lane] of this.#sequences) {
      lane.load(source, first, back + count + ahead);
    }
  }

  /**
   * Runs the steps from `first` to `end` of a block that starts at time `origin`. Gives the position
   * of the step that asked to stop, if one did.
   */
  run(step: ScanPlan["step"], origin: number, first: number, end: number): number | undefined {
    const { taps, out } = this;
    const memory = this.#memory;
    const [valueReads, rowReads] = this.#reads;
    const [valueWrites, rowWrites] = this.#writes;
    for (let position = first; position < end; position++) {
      for (let at = 0; at < valueReads.length; at += 3) {
        const from = (valueReads[at + 1] as number) + position * (valueReads[at + 2] as number);
        memory[valueReads[at] as number] = memory[from] as number;
      }
      for (let at = 0; at < rowReads.length; at += 3) {
        const width = rowReads[at + 2] as number;
        const from = (rowReads[at + 1] as number) + position * width;
        memory.copyWithin(rowReads[at] as number, from, from + width);
      }
      const result = step(taps, out, origin + position);
      for (let at = 0; at < valueWrites.length; at += 3) {
        const to = (valueWrites[at + 1] as number) + position * (valueWrites[at + 2] as number);
        memory[to] = memory[valueWrites[at] as number] as number;
      }
      for (let at = 0; at < rowWrites.length; at += 3) {
        const width = rowWrites[at + 2] as number;
        const from = rowWrites[at] as number;
        memory.copyWithin((rowWrites[at + 1] as number) + position * width, from, from + width);
      }
      if (result === true) return position;
      if (result instanceof Promise) refuseAsync(result);
    }
    return undefined;
  }

  /** Hands over each output's `count` new rows, and makes the last of them its past. */
  endBlock(count: number, store: (output: number, rows: Float64Array) => void): void {
    for (const [at, [{ back }, lane]] of this.#outputs.entries()) {
      store(at, lane.rows(back, count));
      lane.rows(0, back).set(lane.rows(count, back));
    }
  }
}

function refuseAsync(result: Promise<unknown>): never {
  result.catch(() => {});
  reject("the result of step", result, "true, false or nothing: step must not be async");
}

class Lane {
  #scratch: Values | undefined;

  constructor(
    private readonly values: Float64Array,
    readonly width: number,
  ) {}

  rows(first: number, count: number): Float64Array {
    return this.values.subarray(first * this.width, (first + count) * this.width);
  }

  /** Fills the lane's start with `count` rows of `source`, from row `first`. */
  load(source: Strided, first: number, count: number): void {
    const { name, data, shape, stride } = source;
    const out = this.rows(0, count);
    source.expectIntact();
    const axes = stride.map((stride, axis) => ({ count: axis ? shape[axis] : count, stride }));
    const box = { offset: first * (stride[0] as number), axes } as Box;
    if (isContiguous(box)) return copyValues(data, box.offset, out);
    this.#scratch = arrayLike(name, data, out.length, this.#scratch);
    copyBox(data, box, this.#scratch);
    copyValues(this.#scratch, 0, out);
  }
}

/** A row that `step` sees, and its place in a lane at the block's first step. */
interface Link {
  row: Float64Array;
  first: Float64Array;
}

/** Of single values and of whole rows, as triples: place in the row, first place in the lane, width. */
type Moves = [values: Int32Array, rows: Int32Array];

function compile(links: readonly Link[]): Moves {
  const [values, rows]: [number[], number[]] = [[], []];
  for (const { row, first } of links) {
    const [inRow, inLane, width] = [row.byteOffset / 8, first.byteOffset / 8, row.length];
    if (width >= WIDE) rows.push(inRow, inLane, width);
    else for (let at = 0; at < width; at++) values.push(inRow + at, inLane + at, width);
  }
  return [Int32Array.from(values), Int32Array.from(rows)];
}

function byName<S extends Series, T>(lanes: [S, Lane][], make: (series: S, lane: Lane) => T) {
  const entries = lanes.map(([series, lane]) => [series.name, make(series, lane)] as const);
  return Object.freeze(Object.fromEntries(entries));
}

function sum<T>(items: readonly T[], term: (item: T) => number): number {
  return items.reduce((total, item) => total + term(item), 0);
}
