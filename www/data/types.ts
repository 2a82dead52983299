/** Categorical columns. */
import type { Dense, Labels } from "nhood";
import { markersFor } from "../lib/colors.js";
import type { Categories, Types } from "./cells.js";

/** A column as categories, if it has at most `most` of them. Numbers count too, as cluster ids do. */
export function toCategories(column: Dense | Labels, most: number): Categories | undefined {
  if ("codes" in column) {
    if (column.categories.length > most) return undefined;
    const codes = new Int32Array(column.codes as ArrayLike<number>);
    return { codes, categories: [...column.categories] };
  }
  const values = column.data as ArrayLike<number>;
  const seen = new Set<number>();
  for (let cell = 0; cell < values.length; cell++) {
    const value = values[cell] as number;
    if (!Number.isNaN(value) && seen.add(value).size > most) return undefined;
  }
  const sorted = [...seen].sort((a, b) => a - b);
  const codeOf = new Map(sorted.map((value, code) => [value, code]));
  const codes = new Int32Array(values.length);
  for (let cell = 0; cell < codes.length; cell++) {
    codes[cell] = codeOf.get(values[cell] as number) ?? -1;
  }
  return { codes, categories: sorted.map(String) };
}

export function describeTypes(name: string, labels: Categories): Types {
  const { codes, categories } = labels;
  const counts = categories.map(() => 0);
  for (let cell = 0; cell < codes.length; cell++) {
    const code = codes[cell] as number;
    if (code >= 0) (counts[code] as number)++;
  }
  return { name, labels, counts, markers: markersFor(categories, counts) };
}

export function typeOf(types: Types | undefined, cell: number) {
  const code = types?.labels.codes[cell] ?? -1;
  return { name: types?.labels.categories[code], marker: types?.markers[code] };
}
