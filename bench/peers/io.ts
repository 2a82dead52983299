/** nhood and Papa Parse on the file workloads. Each run opens the file afresh. */
import { createReadStream } from "node:fs";
import type { Dense, Sparse } from "nhood";
import { openDataset } from "nhood/io";
import Papa from "papaparse";
import type { Run } from "./serve.js";

const GENES = Array.from({ length: 50 }, (_, at) => `gene${40 * at}`);

/** Of the markers, the answer holds every so many rows. */
const SAMPLE_STEP = 1000;

const floats = (values: unknown) => new Float32Array(values as ArrayLike<number>);

function sampleOf(column: ArrayLike<number>): number[] {
  const length = column.length / SAMPLE_STEP;
  return Array.from({ length }, (_, at) => column[at * SAMPLE_STEP] as number);
}

/** pandas makes every column at once, so this reads them all, and the ids as strings. */
export function table({ path }: { path: string }): Run {
  return async () => {
    using dataset = await openDataset(path);
    await dataset.cellIds();
    await dataset.column("type");
    const sample = [];
    for (const name of await dataset.featureNames()) {
      const { data } = (await dataset.column(name)) as Dense;
      sample.push(...sampleOf(data as Float64Array));
    }
    return { coordinates: floats((await dataset.coordinates()).data), sample: floats(sample) };
  };
}

export function papaParse({ path }: { path: string }): Run {
  return async () => {
    const columns = Array.from({ length: 20 }, (): (string | number)[] => []);
    await new Promise((complete) => {
      Papa.parse<string[]>(createReadStream(path, { encoding: "utf8" }), {
        delimiter: ",",
        complete,
        chunk({ data }) {
          for (const row of data.filter(([id]) => id !== "cell_id")) {
            for (let at = 0; at < row.length; at++) {
              columns[at]?.push(at === 0 || at === 3 ? (row[at] as string) : Number(row[at]));
            }
          }
        },
      });
    });
    const [, x = [], y = [], , ...markers] = columns as number[][];
    const coordinates = new Float32Array(2 * x.length).map(
      (_, at) => (at % 2 ? y : x)[at >> 1] as number,
    );
    return { coordinates, sample: floats(markers.flatMap(sampleOf)) };
  };
}

export function genes({ path }: { path: string }): Run {
  return async () => {
    using dataset = await openDataset(path);
    const coordinates = floats((await dataset.coordinates()).data);
    const { data, indices, indptr } = (await dataset.matrix({ features: GENES })) as Sparse;
    return {
      coordinates,
      data: data as Float32Array,
      indices: indices as Int32Array,
      indptr: indptr as Int32Array,
    };
  };
}
