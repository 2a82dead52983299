/** Opens a user's files, and finds out what there is to pick from. */
import { NhoodError, type Task } from "nhood";
import { type Dataset, openDataset } from "nhood/io";
import { breathe, part } from "../lib/slices.js";
import { LABEL_NAMES, SLIDE_NAMES } from "./guess.js";
import { type Choices, MOST_SLIDES, MOST_TYPES, type OpenFiles } from "./picks.js";
import { countKinds } from "./types.js";

/** A column of ids is of no use to the pickers, and a million of them take seconds to read. */
const ID_NAMES = /^((cell|object|entity|spot)[\W_]*)?(id|barcodes?|index)$|^(unnamed.*)?$/i;

export async function openFiles(files: File[], task: Task): Promise<OpenFiles> {
  const dataset = await openDataset(files, part(task, 0, 0.8));
  try {
    const genes = await listGenes(dataset);
    const spatial = (await ifPresent(dataset.coordinates())) !== undefined;
    const { notes, ...columns } = await sortColumns(
      dataset,
      new Set(genes.get(undefined)),
      part(task, 0.8, 1),
    );
    return {
      names: topLevelNames(files),
      bytes: files.reduce((sum, file) => sum + file.size, 0),
      dataset,
      notes,
      choices: { spatial, embeddings: dataset.keys.embeddings, genes, ...columns },
    };
  } catch (error) {
    dataset.dispose();
    throw error;
  }
}

export function topLevelNames(files: File[]): string[] {
  const names = files.map((file) => (file.webkitRelativePath || file.name).split("/")[0] ?? "");
  return [...new Set(names)];
}

/** A part that the files lack, or that cannot be read, is only left off the pickers. */
async function ifPresent<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof NhoodError) return undefined;
    throw error;
  }
}

async function listGenes(dataset: Dataset): Promise<Choices["genes"]> {
  const genes: Choices["genes"] = new Map();
  for (const layer of [undefined, ...dataset.keys.layers]) {
    const names = (await ifPresent(dataset.featureNames({ layer }))) ?? [];
    // A name that two genes share cannot be asked for.
    const [seen, shared] = [new Set<string>(), new Set<string>()];
    for (const name of names) (seen.has(name) ? shared : seen).add(name);
    const distinct = names.filter((name) => !shared.has(name));
    if (distinct.length > 0) genes.set(layer, distinct);
  }
  return genes;
}

async function sortColumns(dataset: Dataset, features: Set<string>, task: Task) {
  const { columns } = dataset.keys;
  const sorted: Pick<Choices, "numeric" | "labels" | "slides"> = {
    numeric: [],
    labels: [],
    slides: [],
  };
  const notes: string[] = [];
  const telling = [...LABEL_NAMES, ...SLIDE_NAMES];
  for (const [at, name] of columns.entries()) {
    if (ID_NAMES.test(name)) continue;
    // A table may have thousands of genes as columns, and those need not be read.
    if (features.has(name) && features.size > 20 && !telling.some((hint) => hint.test(name))) {
      sorted.numeric.push(name);
      continue;
    }
    task.onProgress?.(at / columns.length);
    await breathe(task);
    const column = await ifPresent(dataset.column(name));
    if (!column) continue;
    const isText = "codes" in column;
    if (!isText) sorted.numeric.push(name);
    const kinds = countKinds(column);
    if (isText && kinds > MOST_TYPES && LABEL_NAMES.some((hint) => hint.test(name))) {
      notes.push(`“${name}” is not offered as labels, since it has over ${MOST_TYPES} values.`);
    }
    const repeats = kinds <= dataset.size / 2 || (isText && kinds < dataset.size);
    if (kinds === 0 || kinds > MOST_SLIDES || !repeats) continue;
    if (kinds > 1) sorted.slides.push(name);
    if (kinds <= MOST_TYPES && (kinds > 1 || isText)) sorted.labels.push(name);
  }
  return { ...sorted, notes };
}
