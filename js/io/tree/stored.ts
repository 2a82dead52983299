/** Reads arrays and matrices a slab at a time, and keeps only what was asked for. */
import { type Column, columnOf, encode } from "../columns.js";
import { allocate, badFile, checkBytes, extent } from "../faults.js";
import * as matrices from "../matrices.js";
import {
  asNumbers,
  type DenseMatrix,
  type Numbers,
  type SparseMatrix,
  typeOf,
} from "../matrices.js";
import { type Pace, textsBy } from "../pace.js";
import { arrayIn, type Elements, type Group, type Span, type StoredArray } from "./tree.js";

/** Values in one slab: about 10 ms of decompression. Strings cost more each. */
const SLAB = { numbers: 2 ** 19, texts: 2 ** 15 };

type Picks = readonly number[] | undefined;

/** Runs of whole chunks that cover `[start, end)`, each of about `size` rows. */
function* slabs(array: StoredArray, [start, end]: Span, size: number): Generator<Span> {
  const chunk = array.chunk[0] || 1;
  const step = chunk * Math.max(1, Math.round(size / chunk));
  for (let from = start, to = 0; from < end; from = to) {
    to = Math.min((Math.floor(from / step) + 1) * step, end);
    yield [from, to];
  }
}

function lengthOf(array: StoredArray): number {
  const { where, shape } = array;
  if (shape.length !== 1) badFile(where, `has the shape [${shape}]; expected one dimension`);
  return shape[0] as number;
}

async function numbersIn(array: StoredArray, rows: Span, columns?: Span): Promise<Numbers> {
  if (array.type === "text" || array.type === "other") {
    badFile(array.where, "does not hold numbers of a supported type");
  }
  return asNumbers((await array.read(rows, columns)) as Numbers);
}

export async function readVector(array: StoredArray, pace: Pace): Promise<Numbers> {
  const length = extent(array.where, lengthOf(array), "values");
  let values: Numbers | undefined;
  for (const span of slabs(array, [0, length], SLAB.numbers)) {
    const slab = await numbersIn(array, span);
    values ??= allocate(array.where, typeOf(slab), length);
    values.set(slab, span[0]);
    await pace(span[1] / length);
  }
  return values ?? new Float32Array();
}

/** Numbers in their own type, or values of any other as they are: text, booleans and long integers. */
export async function readValues(array: StoredArray, pace: Pace): Promise<Numbers | unknown[]> {
  const length = extent(array.where, lengthOf(array), "values");
  if (array.type === "other") badFile(array.where, "is of a type that is not supported");
  const pieces: Elements[] = [];
  for (const span of slabs(array, [0, length], array.type === "text" ? SLAB.texts : SLAB.numbers)) {
    pieces.push(await array.read(span));
    await pace(span[1] / length);
  }
  const listed = () => pieces.flatMap((piece) => Array.from(piece as ArrayLike<unknown>));
  if (array.type === "text" || length === 0) return listed();
  if (array.type === "boolean") return listed().map(Boolean);
  const numbers = pieces.map((piece) => asNumbers(piece as Numbers));
  const lostDigits = (piece: Numbers, at: number) =>
    piece !== pieces[at] && !piece.every(Number.isSafeInteger);
  if (numbers.some(lostDigits)) return listed();
  return matrices.concatenate(array.where, typeOf(numbers[0] as Numbers), numbers);
}

export async function readTexts(array: StoredArray, pace: Pace): Promise<string[]> {
  const values = await readValues(array, pace);
  const asText = (value: unknown) =>
    value === true ? "True" : value === false ? "False" : String(value);
  return textsBy(values.length, pace, (row) => asText(values[row]));
}

export async function readPlainColumn(
  array: StoredArray,
  mask: Numbers | undefined,
  pace: Pace,
): Promise<Column> {
  const values = await readValues(array, pace);
  if (mask && mask.length !== values.length) badFile(array.where, "does not match its mask");
  if (!mask && !Array.isArray(values)) return values;
  if (array.type !== "text") return columnOf(values, pace, (row) => Boolean(mask?.[row]));
  return encode(values.length, pace, (row) => (mask?.[row] ? undefined : (values[row] as string)));
}

export async function readDense(
  array: StoredArray,
  picks: Picks,
  pace: Pace,
): Promise<DenseMatrix> {
  const { where, shape } = array;
  if (shape.length === 1 && !picks) {
    const data = await readVector(array, pace);
    return { data, shape: [data.length, 1] };
  }
  if (shape.length !== 2) badFile(where, `has the shape [${shape}]; expected two dimensions`);
  const [rows, columns] = [extent(where, shape[0], "rows"), extent(where, shape[1], "columns")];
  const width = picks?.length ?? columns;
  checkBytes(where, rows * width);
  const bands = bandsOf(
    picks ?? Array.from({ length: columns }, (_, at) => at),
    picks ? array.chunk[1] || 1 : columns,
  );
  let data: Numbers | undefined;
  for (const [at, { left, right, from, to }] of bands.entries()) {
    for (const span of slabs(array, [0, rows], SLAB.numbers / (right - left))) {
      const slab = await numbersIn(array, span, [left, right]);
      data ??= allocate(where, typeOf(slab), rows * width);
      if (!picks) data.set(slab, span[0] * width);
      for (let row = span[0], start = -left; picks && row < span[1]; row++, start += right - left) {
        for (let pick = 0; pick < from.length; pick++) {
          data[row * width + (to[pick] as number)] = slab[start + (from[pick] as number)] as number;
        }
      }
      await pace((at + span[1] / rows) / bands.length);
    }
  }
  return { data: data ?? new Float32Array(), shape: [rows, width] };
}

/** The picked columns, grouped by the chunks that hold them. Column `from[i]` goes to `to[i]`. */
function bandsOf(picks: readonly number[], chunkWidth: number) {
  const bands = new Map<number, { left: number; right: number; from: number[]; to: number[] }>();
  for (const [place, column] of picks.entries()) {
    const key = Math.floor(column / chunkWidth);
    const band = bands.get(key) ?? { left: column, right: column, from: [], to: [] };
    band.left = Math.min(band.left, column);
    band.right = Math.max(band.right, column + 1);
    band.from.push(column);
    band.to.push(place);
    bands.set(key, band);
  }
  return [...bands.values()];
}

/** `group` holds scipy's three arrays. */
export async function readSparse(
  group: Group,
  { format, shape }: Pick<SparseMatrix, "format" | "shape">,
  picks: Picks,
  pace: Pace,
): Promise<SparseMatrix> {
  const { where } = group;
  const [data, indices] = [await arrayIn(group, "data"), await arrayIn(group, "indices")];
  const stored = lengthOf(data);
  if (lengthOf(indices) !== stored)
    badFile(where, `has ${stored} values but ${indices.shape} indices`);
  if (!picks) checkBytes(where, 4 * stored);
  const [lanes, bound] = format === "csr" ? shape : [shape[1], shape[0]];
  const offsets = await readVector(await arrayIn(group, "indptr"), () => pace(0));
  matrices.checkOffsets(where, offsets, lanes, stored);
  const source = { where, data, indices, offsets, bound };

  const parts =
    format === "csr" && picks
      ? await filterLanes(source, matrices.placesOf(picks, bound), pace)
      : await copyLanes(source, picks, pace);
  return { format, ...parts, shape: [shape[0], picks?.length ?? shape[1]] };
}

/** A lane is a row of a CSR matrix, or a column of a CSC one. */
interface Lanes {
  where: string;
  data: StoredArray;
  indices: StoredArray;
  offsets: Numbers;
  /** Every index is under this. */
  bound: number;
}

async function indicesIn({ where, indices, bound }: Lanes, span: Span): Promise<Numbers> {
  const slab = await numbersIn(indices, span);
  matrices.checkIndices(where, slab, bound);
  return slab;
}

/** Whole lanes: those picked, or all. Nothing else is read. */
async function copyLanes(source: Lanes, picks: Picks, pace: Pace) {
  const { where, offsets } = source;
  const spanOf = (lane: number) => [offsets[lane], offsets[lane + 1]] as Span;
  const spans = picks?.map(spanOf) ?? [[0, offsets.at(-1)] as Span];
  const starts = [0];
  for (const [start, end] of spans) starts.push((starts.at(-1) as number) + end - start);
  const total = starts.at(-1) as number;
  const indices = allocate(where, Int32Array, total);
  let data: Numbers | undefined;
  let done = 0;
  // In the order of the file, so that lanes which share a chunk follow each other.
  for (const [place, lane] of [...spans.entries()].sort((a, b) => a[1][0] - b[1][0])) {
    for (const span of slabs(source.data, lane, SLAB.numbers)) {
      const to = (starts[place] as number) + span[0] - lane[0];
      const [slab, values] = await Promise.all([
        indicesIn(source, span),
        numbersIn(source.data, span),
      ]);
      data ??= allocate(where, typeOf(values), total);
      indices.set(slab, to);
      data.set(values, to);
      done += slab.length;
      await pace(done / total);
    }
  }
  return {
    data: data ?? new Float32Array(),
    indices,
    indptr: new Int32Array(picks ? starts : offsets),
  };
}

/** Of every lane, the entries whose index has a place. Values are read only where some have. */
async function filterLanes(source: Lanes, places: Int32Array, pace: Pace) {
  const { where, offsets } = source;
  const stored = offsets.at(-1) as number;
  const indptr = new Int32Array(offsets.length);
  const kept = { indices: [] as Numbers[], data: [] as Numbers[] };
  let hits = new Int32Array();
  let [lane, total] = [0, 0];
  for (const span of slabs(source.indices, [0, stored], SLAB.numbers)) {
    const slab = await indicesIn(source, span);
    if (hits.length < slab.length) hits = new Int32Array(slab.length);
    const found = hits.subarray(0, findPlaced(slab, places, hits));
    for (const at of found) {
      while ((offsets[lane] as number) <= span[0] + at) indptr[lane++] = total;
      total++;
    }
    if (found.length > 0) {
      checkBytes(where, 4 * total);
      const [first, last] = [found[0] as number, found.at(-1) as number];
      const values = await numbersIn(source.data, [span[0] + first, span[0] + last + 1]);
      const picked = new (typeOf(values))(found.length);
      for (let at = 0; at < found.length; at++)
        picked[at] = values[(found[at] as number) - first] as number;
      kept.data.push(picked);
      kept.indices.push(found.map((at) => places[slab[at] as number] as number));
    }
    await pace(span[1] / stored);
  }
  const Type = kept.data[0] ? typeOf(kept.data[0]) : Float32Array;
  return {
    data: matrices.concatenate<Numbers>(where, Type, kept.data),
    indices: matrices.concatenate(where, Int32Array, kept.indices),
    indptr: indptr.fill(total, lane),
  };
}

function findPlaced(indices: Numbers, places: Int32Array, hits: Int32Array): number {
  let count = 0;
  for (let at = 0; at < indices.length; at++) {
    if ((places[indices[at] as number] as number) >= 0) hits[count++] = at;
  }
  return count;
}
