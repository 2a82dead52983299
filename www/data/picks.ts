/** A user's files, and which of their parts the page shows. */
import type { Dense, Sparse } from "nhood";
import type { Dataset } from "nhood/io";

export type Coordinates =
  | { kind: "spatial" }
  | { kind: "embedding"; key: string }
  | { kind: "columns"; names: [x: string, y: string] }
  | { kind: "genes" };

export interface Picks {
  searched: Coordinates;
  /** Default: where the neighbours are searched. */
  drawn?: Coordinates;
  labels?: string;
  slide?: string;
  layer?: string;
  genes: string[];
  log1p: boolean;
}

/** What the pickers offer. */
export interface Choices {
  /** Whether `nhood/io` finds the spatial coordinates by itself. */
  spatial: boolean;
  embeddings: string[];
  numeric: string[];
  labels: string[];
  slides: string[];
  /** The genes of each layer. The main matrix is the layer `undefined`. */
  genes: Map<string | undefined, string[]>;
}

export interface OpenFiles {
  /** The dropped files and folders. */
  names: string[];
  bytes: number;
  dataset: Dataset;
  choices: Choices;
  /** What the page left out. The data set has warnings of its own. */
  notes: string[];
  /** The genes that were read to make a guess, which spares a large file a second pass. */
  guessed?: { genes: string[]; matrix: Dense | Sparse };
}

export const MOST_TYPES = 100;
export const MOST_SLIDES = 1000;

export function coordinatesName(coordinates: Coordinates): string {
  switch (coordinates.kind) {
    case "spatial":
      return "the spatial coordinates";
    case "embedding":
      return coordinates.key;
    case "columns":
      return coordinates.names.join(" and ");
    case "genes":
      return "the chosen genes";
  }
}

const EXPRESSION_SPACE = /umap|t-?sne|pca?[\W_]*\d*$|diffmap|scvi|harmony/i;

/** Whether these are positions in a tissue, as far as their names tell. */
export function isPhysical(coordinates: Coordinates): boolean {
  if (coordinates.kind === "embedding") return /spatial|coord/i.test(coordinates.key);
  if (coordinates.kind === "columns") return !EXPRESSION_SPACE.test(coordinates.names[0]);
  return coordinates.kind === "spatial";
}
