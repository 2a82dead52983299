/** Workloads on the real tissues in `NHOOD_DATA`. Without it they give nothing. */
import { join } from "node:path";
import { type Graph, knnGraph, type Labels } from "nhood";
import { type Dataset, openDataset } from "nhood/io";
import type { Problem } from "./contest.js";

/** A CSR matrix, under the names by which contenders get it. */
export type Expression = { xData: Float32Array; xIndices: Int32Array; xIndptr: Int32Array };

export interface Merfish {
  graph: Graph;
  labels: Labels;
  expression: Expression;
}

type Prepare<T> = (data: T) => Promise<Problem>;

export async function withData(
  file: string,
  prepare: Prepare<Dataset>,
): Promise<Problem | undefined> {
  if (!process.env.NHOOD_DATA) return undefined;
  using cells = await openDataset(join(process.env.NHOOD_DATA, file));
  return await prepare(cells);
}

export function withMerfish(k: number, prepare: Prepare<Merfish>): Promise<Problem | undefined> {
  return withData("merfish_hypothalamus_3slides/merfish_hypothalamus.h5ad", async (cells) => {
    const groups = (await cells.column("samples")) as Labels;
    const { data, indices, indptr } = (await cells.matrix()) as Graph;
    return prepare({
      graph: await knnGraph(await cells.coordinates(), { k, groups }),
      labels: (await cells.column("Cell_class")) as Labels,
      expression: { xData: data, xIndices: indices, xIndptr: indptr },
    });
  });
}
