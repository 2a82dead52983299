/** One value for each cell: numbers, in which NaN is missing, or labels. */
import type { Numbers } from "./matrices.js";
import { eachRow, type Pace, sorted, textsBy } from "./pace.js";

export interface Coded {
  codes: Int32Array;
  categories: string[];
}

export type Column = Numbers | Coded;

export function isCoded(column: Column): column is Coded {
  return "codes" in column;
}

/** Categories are sorted, as in pandas, so that they do not depend on the order of the rows. */
export async function encode(
  length: number,
  pace: Pace,
  textAt: (row: number) => string | undefined,
): Promise<Coded> {
  const [seen, texts, codes] = [new Map<string, number>(), [] as string[], new Int32Array(length)];
  await eachRow(length, pace, (row) => {
    const text = textAt(row);
    if (text !== undefined && !seen.has(text)) seen.set(text, texts.push(text) - 1);
    codes[row] = text === undefined ? -1 : (seen.get(text) as number);
  });
  const categories = await sorted(texts, pace);
  const ranks = new Int32Array(seen.size);
  await eachRow(seen.size, pace, (rank) => {
    ranks[seen.get(categories[rank] as string) as number] = rank;
  });
  return { codes: codes.map((code) => ranks[code] ?? -1), categories };
}

/** Of values of any type. Integers too long for a double are ids, and so become text. */
export async function columnOf(
  values: ArrayLike<unknown>,
  pace: Pace,
  isMissing?: (row: number) => boolean,
): Promise<Column> {
  const missing = (row: number) => values[row] == null || isMissing?.(row);
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (missing(row)) numbers[row] = Number.NaN;
    else if (typeof value === "number") numbers[row] = value;
    else if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) {
      numbers[row] = Number(value);
    } else
      return encode(values.length, pace, (at) => (missing(at) ? undefined : textOf(values[at])));
  }
  return numbers;
}

function textOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  return value instanceof Date ? value.toISOString() : String(value);
}

export function textsOf(column: Column, pace: Pace): Promise<string[]> {
  if (!isCoded(column)) {
    return textsBy(column.length, pace, (row) =>
      Number.isNaN(column[row]) ? "" : `${column[row]}`,
    );
  }
  const { codes, categories } = column;
  return textsBy(codes.length, pace, (row) => categories[codes[row] as number] ?? "");
}

export async function countDistinct(texts: string[], pace: Pace): Promise<number> {
  const seen = new Set<string | undefined>();
  await eachRow(texts.length, pace, (row) => seen.add(texts[row]));
  return seen.size;
}

export function take<T extends Numbers>(values: T, rows: Int32Array): T {
  const taken = new (values.constructor as new (length: number) => T)(rows.length);
  for (let at = 0; at < rows.length; at++) taken[at] = values[rows[at] as number] as number;
  return taken;
}

export function takeColumn(column: Column, rows: Int32Array): Column {
  return isCoded(column) ? { ...column, codes: take(column.codes, rows) } : take(column, rows);
}

/** A name without its letter case, spaces and punctuation. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
