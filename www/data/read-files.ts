/** Reads the picked parts of open files. */
import type { Task } from "nhood";
import type { Dataset } from "nhood/io";
import { counted } from "../lib/format.js";
import { part, quiet } from "../lib/slices.js";
import { type Cells, type Genes, toMatrix } from "./cells.js";
import { toGenes } from "./genes.js";
import { toLayout } from "./layout.js";
import {
  type Coordinates,
  coordinatesName,
  isPhysical,
  MOST_SLIDES,
  MOST_TYPES,
  type OpenFiles,
  type Picks,
} from "./picks.js";
import { checkFinite, toSpace } from "./space.js";
import { describeTypes, fromLabels, fromNumbers } from "./types.js";

/** Past this, a string for each cell costs more than it tells, and cells go by their row. */
const MOST_IDS = 200_000;

/** What each part of the cells is read from. */
const genesKey = ({ layer, genes, log1p }: Picks) => [layer, genes, log1p];
const pointsKey = (picks: Picks, where: Coordinates) => [
  where,
  picks.slide,
  where.kind === "genes" && genesKey(picks),
];

/** Parts of `shown` whose picks are the same are kept, so that adding a gene rebuilds no graph. */
export async function readFiles(
  files: OpenFiles,
  picks: Picks,
  shown: Cells | undefined,
  task: Task,
): Promise<Cells> {
  const { dataset, names } = files;
  const origin = shown?.origin;
  const before = origin?.kind === "files" && origin.files === files ? origin.picks : undefined;
  const kept = (key: (picks: Picks) => unknown) =>
    before && JSON.stringify(key(before)) === JSON.stringify(key(picks)) ? shown : undefined;

  const genes = kept(genesKey)?.genes ?? (await readGenes(files, picks, part(task, 0, 0.6)));
  const slides = await readCategories(dataset, picks.slide, MOST_SLIDES, task);
  const locate = async (where: Coordinates) => ({
    name: coordinatesName(where),
    physical: isPhysical(where),
    points: await readPoints(dataset, where, genes),
    slides,
  });
  const space =
    kept((picks) => pointsKey(picks, picks.searched))?.space ??
    (await toSpace(await locate(picks.searched), part(task, 0.6, 0.8)));

  let layout = kept((picks) => pointsKey(picks, picks.drawn ?? picks.searched))?.layout;
  if (!layout) {
    const drawn = picks.drawn ? await locate(picks.drawn) : space;
    await checkFinite(drawn.name, drawn.points, quiet(task));
    layout = await toLayout(drawn, part(task, 0.8, 1));
  }
  const labels = await readCategories(dataset, picks.labels, MOST_TYPES, task);

  return {
    origin: { kind: "files", files, picks },
    name: filesName(names),

    size: dataset.size,
    space,
    layout,
    genes,
    types:
      kept((picks) => picks.labels)?.types ?? (labels && describeTypes(picks.labels ?? "", labels)),
    ids: dataset.size <= MOST_IDS ? await dataset.cellIds() : undefined,
  };
}

export function filesName([first = "", ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${counted(others.length, "other file")}` : first;
}

async function readGenes(files: OpenFiles, { layer, genes, log1p }: Picks, task: Task) {
  if (genes.length === 0) return undefined;
  const { dataset, guessed } = files;
  files.guessed = undefined;
  const matrix =
    guessed?.genes === genes
      ? guessed.matrix
      : await dataset.matrix({ layer, features: genes, ...part(task, 0, 0.7) });
  return toGenes(genes, matrix, log1p, part(task, 0.7, 1));
}

async function readCategories(
  dataset: Dataset,
  name: string | undefined,
  most: number,
  task: Task,
) {
  if (name === undefined) return undefined;
  const column = await dataset.column(name);
  const labels = "codes" in column ? fromLabels(column) : await fromNumbers(column, quiet(task));
  if (labels.categories.length > most)
    throw new Error(`“${name}” has more than ${most} different values.`);
  return labels;
}

async function readPoints(dataset: Dataset, where: Coordinates, genes: Genes | undefined) {
  switch (where.kind) {
    case "spatial":
      return toMatrix(await dataset.coordinates());
    case "embedding":
      return toMatrix(await dataset.coordinates(where.key));
    case "columns":
      return toMatrix(await dataset.coordinates(where.names));
    case "genes":
      if (!genes) throw new Error("A graph on the chosen genes needs at least one gene.");
      return genes.values;
  }
}
