/** Opens a user's files, and finds out what there is to pick from. */
import { NhoodError, type Task } from "nhood";
import { type Dataset, openDataset } from "nhood/io";
import { messageOf } from "../lib/format.js";
import { breathe, part } from "../lib/slices.js";
import { LABEL_NAMES, SLIDE_NAMES } from "./guess.js";
import { type Choices, MOST_SLIDES, MOST_TYPES, type OpenFiles } from "./picks.js";
import { countKinds } from "./types.js";

/** A column of ids is of no use to the pickers, and a million of them take seconds to read. */
const ID_NAMES = /^((cell|object|entity|spot)[\W_]*)?(id|barcodes?|index)$|^(unnamed.*)?$/i;

export async function openFiles(files: File[], task: Task): Promise<OpenFiles> {
  const dataset = await openDataset(files, part(task, 0, 0.8));
  try {
    const notes: string[] = [];
    const genes = await listGenes(dataset, notes);
    const spatial = await hasSpatial(dataset);
    const features = new Set(genes.get(undefined));
    const columns = await sortColumns(dataset, features, notes, part(task, 0.8, 1));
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

/** Damaged coordinates count, so that reading them says what is wrong. */
function hasSpatial(dataset: Dataset): Promise<boolean> {
  return dataset.coordinates().then(
    () => true,
    (error) => !(error instanceof NhoodError && error.code === "AMBIGUOUS_FILE"),
  );
}

async function listGenes(dataset: Dataset, notes: string[]): Promise<Choices["genes"]> {
  const genes: Choices["genes"] = new Map();
  for (const layer of [undefined, ...dataset.keys.layers]) {
    // A table of positions and labels has none.
    const names = await dataset.featureNames({ layer }).catch(() => []);

    const [seen, shared] = [new Set<string>(), new Set<string>()];
    for (const name of names) (seen.has(name) ? shared : seen).add(name);
    const distinct = names.filter((name) => !shared.has(name));
    if (shared.size > 0 && layer === undefined) {
      notes.push(`Genes that share a name cannot be picked, such as “${[...shared][0]}”.`);
    }
    if (distinct.length > 0) genes.set(layer, distinct);
  }
  return genes;
}

async function sortColumns(dataset: Dataset, features: Set<string>, notes: string[], task: Task) {
  const { columns } = dataset.keys;
  const sorted: Pick<Choices, "numeric" | "labels" | "slides"> = {
    numeric: [],
    labels: [],
    slides: [],
  };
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
    const column = await dataset.column(name).catch((error) => void notes.push(messageOf(error)));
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
  return sorted;
}
