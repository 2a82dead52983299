/** The program that gives the batch on show. */
import type { Cells } from "../data/cells.js";
import type { Coordinates, OpenFiles, Picks } from "../data/picks.js";
import type { BackendKind } from "./backends.js";
import type { BatchSettings } from "./batches.js";
import type { Query } from "./search.js";

export interface Recipe {
  cells: Cells;
  query: Query;
  backend: BackendKind;
  batches: BatchSettings;
  step: number;
}

/** A longer subset is read from a file, which the page offers. */
export const MOST_INLINE_IDS = 40;
export const SUBSET_FILE = "subset.json";

/** Names from a file enter the program only through here, as string literals, and never as comments. */
function literal(value: string | readonly string[]): string {
  if (typeof value !== "string") return `[${value.map(literal).join(", ")}]`;
  // Invisible characters could disguise the code, and "<" could end a script tag around it.
  return JSON.stringify(value).replace(/[<\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    return `\\u{${character.codePointAt(0)?.toString(16)}}`;
  });
}

const fetchJson = (path: string) => `await (await fetch(${literal(path)})).json()`;

export function writeCode({ cells, query, backend, batches, step }: Recipe): string {
  const { origin, genes, types, space } = cells;
  const onGpu = batches.gather === "gpu";
  const usesGpu = onGpu || backend === "webgpu";
  const search = "k" in query ? "knnGraph" : "radiusGraph";
  const densifies = origin.kind === "files" && origin.picks.searched.kind === "genes";
  const imported = [
    (!onGpu || densifies) && "createLoader",
    backend === "workers" && "createPool",
    search,
  ];
  const graphOptions = [
    ...Object.entries(query).map(([key, value]) => `${key}: ${value}`),
    space.slides && "groups",
    { wasm: "", workers: "backend: await createPool()", webgpu: "backend: gpu" }[backend],
  ];
  const logged = genes?.log1p && 'genes: { source: genes, transform: "log1p" }';
  const field = genes ? logged || "genes" : types && "types";
  const { subset } = batches;
  const ids =
    subset && (subset.length > MOST_INLINE_IDS ? fetchJson(SUBSET_FILE) : `[${subset.join(", ")}]`);

  return present([
    `import { ${present(imported).join(", ")} } from "nhood";`,
    usesGpu && 'import { openGpu } from "nhood/gpu";',
    ...(origin.kind === "files" ? readFiles(origin.files, origin.picks) : readSample(cells)),
    usesGpu && "const gpu = await openGpu();",
    `\nconst graph = await ${search}(points, { ${present(graphOptions).join(", ")} });`,
    `const loader = await ${onGpu ? "gpu." : ""}createLoader({`,
    "  graph,",
    field && (logged ? `  neighbors: {\n    ${field},\n  },` : `  neighbors: { ${field} },`),
    `  batchSize: ${batches.batchSize},`,
    `  maxNeighbors: ${batches.maxNeighbors},`,
    '  overflow: "first",',
    `  shuffle: ${batches.shuffle},`,
    `  last: "${batches.last}",`,
    ids && `  subset: ${ids},`,
    "});",
    `const batch = ${onGpu ? `await loader.batch(${step}).read()` : `loader.batch(${step})`};`,
  ]).join("\n");
}

type Line = string | false | undefined;

const present = (lines: Line[]) => lines.filter((line): line is string => Boolean(line));

function readSample({ origin: { kind }, size }: Cells): Line[] {
  const simulated = kind === "simulated";
  return [
    simulated && 'import { simulateTissue } from "./simulate.js";',
    `\nconst cells = ${simulated ? `await simulateTissue(${size})` : fetchJson(`samples/${kind}.json`)};`,
    `const { ${kind === "pbmc" ? "pcs" : "coordinates"}: points, markers: genes } = cells;`,
  ];
}

function readFiles({ names }: OpenFiles, picks: Picks): Line[] {
  const { searched, labels, slide, layer, genes, log1p } = picks;
  const ofLayer = layer === undefined ? "" : `layer: ${literal(layer)}, `;
  const hasGenes = genes.length > 0;
  return [
    'import { openDataset } from "nhood/io";',
    `\nconst cells = await openDataset(${literal(names.length === 1 ? (names[0] as string) : names)});`,
    hasGenes && `const features = ${literal(genes)};`,
    hasGenes && `const genes = await cells.matrix({ ${ofLayer}features });`,
    !hasGenes && labels !== undefined && `const types = await cells.column(${literal(labels)});`,
    slide !== undefined && `const slides = await cells.column(${literal(slide)});`,
    slide !== undefined && 'const groups = "codes" in slides ? slides : slides.data;',
    ...readPoints(searched, log1p),
  ];
}

function readPoints(where: Coordinates, log1p: boolean): Line[] {
  if (where.kind !== "genes") {
    const key =
      where.kind === "spatial" ? "" : literal(where.kind === "columns" ? where.names : where.key);
    return [`const points = await cells.coordinates(${key});`];
  }
  const field = log1p ? '{ source: genes, transform: "log1p" }' : "genes";
  return [
    "\n// A search needs dense points: one batch of every cell, on a graph with no edges.",
    "const { size } = cells;",
    "const none = { data: [], indices: [], indptr: new Int32Array(size + 1), shape: [size, size] };",
    `const all = await createLoader({ graph: none, cells: { x: ${field} }, batchSize: size });`,
    "const points = all.batch(0).cells.x;",
  ];
}
