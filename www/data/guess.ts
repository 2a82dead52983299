/** The picks that a file opens with. */
import { NhoodError, type Task } from "nhood";
import { part } from "../lib/slices.js";
import { geneLimit, looksLikeCounts, rankByVariance } from "./genes.js";
import { type Choices, type Coordinates, isPhysical, type OpenFiles, type Picks } from "./picks.js";

/** From the most telling to the least. */
export const LABEL_NAMES = [
  /cell[\W_]*(type|class)|phenotype|annotation/i,
  /cluster[\W_]*name|(^|[\W_])(label|type|class|subclass)e?s?$/i,
  /cluster|leiden|louvain/i,
];
export const SLIDE_NAMES = [
  /^(slide|section|slice|image|library|sample)s?[\W_]*(id|name|number|nb)?$/i,
  /^(bregma|layer[\W_]*id)$/i,
];

/** Columns of a table that describe a cell, and are not its expression. */
const NOT_A_GENE = /^(fov|.*[\W_]id|(object|image)number|(areashape|location|parent|number)_.*)$/i;

/** Ranking genes reads the whole matrix, which past either of these is too slow or too large. */
const MOST_VALUES_TO_RANK = 4e8;
const MOST_BYTES_TO_RANK = 300e6;
const RANKED_GENES = 40;

export async function guessPicks(files: OpenFiles, task: Task): Promise<Picks> {
  const { choices } = files;
  const { searched, drawn } = guessCoordinates(choices);
  const slide = isPhysical(searched) ? bestMatch(choices.slides, SLIDE_NAMES) : undefined;
  const texts = choices.labels.filter((name) => name !== slide && !choices.numeric.includes(name));
  const labels =
    bestMatch(texts, LABEL_NAMES) ??
    bestMatch(choices.labels, LABEL_NAMES) ??
    bestMatch(texts, [/^cells?$/i]) ??
    texts[0];

  const used = [labels, slide, ...(searched.kind === "columns" ? searched.names : [])];
  const expression = await firstReadableGenes(files, used, task);
  if (searched.kind === "genes" && expression.genes.length === 0) {
    const [note = ""] = files.notes;
    throw new Error(`It has no coordinates, embedding or numbers to build a graph on. ${note}`);
  }
  return { searched, drawn, labels, slide, ...expression };
}

/** An AnnData file may list its genes and yet have no X. Its cells are still worth showing. */
async function firstReadableGenes(files: OpenFiles, taken: (string | undefined)[], task: Task) {
  for (const layer of files.choices.genes.keys()) {
    try {
      return await guessGenes(files, layer, taken, task);
    } catch (error) {
      // Its code is that of a damaged matrix too, and that must be reported.
      if (!(error instanceof NhoodError && error.message.includes("has no X"))) throw error;
      files.choices.genes.delete(layer);
    }
  }
  return { genes: [], log1p: false };
}

/** All the genes if they are few; else the most variable or, of a very large file, the first. */
export async function guessGenes(
  files: OpenFiles,
  layer: string | undefined,
  taken: (string | undefined)[],
  task: Task,
): Promise<Pick<Picks, "layer" | "genes" | "log1p">> {
  const { dataset, choices, bytes } = files;
  const offered = choices.genes.get(layer) ?? [];
  const all = offered.filter((name) => !taken.includes(name) && !NOT_A_GENE.test(name));
  if (all.length === 0) return { layer, genes: [], log1p: false };
  const limit = geneLimit(dataset.size);
  const wanted = all.length <= limit ? all.length : Math.min(limit, RANKED_GENES);
  const affordable =
    bytes <= MOST_BYTES_TO_RANK && dataset.size * all.length <= MOST_VALUES_TO_RANK;
  const ranks = wanted < all.length && affordable;
  const features = ranks ? all : all.slice(0, wanted);
  const matrix = await dataset.matrix({ layer, features, ...part(task, 0, 0.8) });
  const order = ranks ? await rankByVariance(matrix, part(task, 0.8, 1)) : [...all.keys()];
  const genes = order.slice(0, wanted).map((column) => all[column] as string);
  if (!ranks) files.guessed = { genes, matrix };
  return { layer, genes, log1p: looksLikeCounts(matrix) };
}

function guessCoordinates(choices: Choices): Pick<Picks, "searched" | "drawn"> {
  if (choices.spatial) return { searched: { kind: "spatial" } };
  const embedding = (...hints: RegExp[]): Coordinates | undefined => {
    const key = bestMatch(choices.embeddings, hints);
    return key === undefined ? undefined : { kind: "embedding", key };
  };
  const plane = embedding(/umap/i, /t-?sne/i) ?? columnPair(choices.numeric, /^(umap|t-?sne)/i);
  const searched =
    embedding(/spatial|coord/i) ??
    columnPair(choices.numeric, /(^|[\W_])[xy]($|[\W_])/i) ??
    embedding(/pca/i, /scvi|harmony|latent/i) ??
    plane ??
    embedding(/./) ??
    (choices.numeric.length === 2 ? columnPair(choices.numeric, /./) : undefined);

  if (!searched) return { searched: { kind: "genes" } };
  return { searched, drawn: isPhysical(searched) || searched === plane ? undefined : plane };
}

function columnPair(columns: string[], hint: RegExp): Coordinates | undefined {
  const [x, y] = columns.filter((name) => hint.test(name));
  return x === undefined || y === undefined ? undefined : { kind: "columns", names: [x, y] };
}

function bestMatch(names: string[], hints: RegExp[]): string | undefined {
  return hints.flatMap((hint) => names.filter((name) => hint.test(name)))[0];
}
