/** Which files of a folder make up its data set. Instruments write many that are not about cells. */
import { ambiguous, badFile, listed } from "./faults.js";
import type { Warn } from "./part.js";
import { baseName, type Folder } from "./sources/bytes.js";

/** The usual names of each, the preferred first. */
const COUNTS = [
  /(filtered_(feature|gene)_bc_matri(x|ces_h5)|cell_feature_matrix)\.h5$/i,
  /(filtered_(feature|gene)_bc_matri(x|ces\/[^/]+)|cell_feature_matrix)\/matrix\.mtx(\.gz)?$/i,
  /(cell_by_gene|exprMat_file)\.csv(\.gz)?$/i,
  /raw_(feature|gene)_bc_matri(x|ces_h5)\.h5$/i,
  /raw_feature_bc_matrix\/matrix\.mtx(\.gz)?$/i,
];
const CELLS = [
  /(^|[/_])cells\.parquet$/i,
  /(tissue_positions|(^|[/_])cells|cell_metadata|metadata_file)\.csv(\.gz)?$/i,
  /tissue_positions(_list\.csv(\.gz)?|\.parquet)$/i,
];

const LISTS = /(barcodes|features|genes)\.tsv(\.gz)?$/i;

/** Tables from instruments whose rows are not cells. */
const NOT_CELLS =
  /(transcripts|boundaries|polygons|tx_file|fov_positions_file|metrics_summary|molecule_info|spatial_enrichment|probe_set|(cells|analysis|cell_feature_matrix)\.(zarr|tar))\.[\w.]+$/i;

const NOT_DATA =
  /^(\.|__MACOSX|~\$|readme|licen[cs]e|thumbs\.db|desktop\.ini)|\.(md|json|html?|pdf|png|jpe?g|tiff?|log|ya?ml|py|r|ipynb|xenium)(\.gz)?$/i;

/** Instruments nest their files no deeper than this. */
const MAX_DEPTH = 4;

export const isZarrRoot = (names: string[]) =>
  names.some((name) => /^(zarr\.json|\.zgroup|\.zarray)$/.test(name));

/** Paths in the folder, of which those ending in "/" are Zarr stores. The counts come first. */
export async function chooseFiles(folder: Folder, warn: Warn): Promise<string[]> {
  const paths = await walk(folder, "", MAX_DEPTH);
  const depth = (path: string) => path.replace(/\/$/, "").split("/").length;
  const least = paths.reduce((most, path) => Math.min(most, depth(path)), MAX_DEPTH);
  const top = paths.filter((path) => depth(path) === least);
  const counts = preferred(folder.name, paths, COUNTS);
  if (!counts) {
    const chosen = withoutSpares(top);
    return chosen.length > 0 ? chosen : badFile(folder.name, "holds no data files");
  }
  const cells = preferred(folder.name, paths, CELLS);
  const beside = counts.replace(/matrix\.mtx(\.gz)?$/i, "");
  const lists = paths.filter(
    (path) => beside !== counts && path.startsWith(beside) && LISTS.test(path),
  );
  const chosen = [counts, ...lists, ...(cells ? [cells] : [])];
  const unused = withoutSpares([...new Set([...chosen, ...top])]).filter(
    (path) => !chosen.includes(path),
  );
  if (unused.length > 0)
    warn(
      `${folder.name}: did not read ${listed(unused)}. To join a file, list it beside the folder.`,
    );
  return chosen;
}

/** Of files that were picked together, all but an instrument's other tables and second copies. */
export function withoutSpares(paths: string[]): string[] {
  const spares = [COUNTS, CELLS].flatMap((patterns) => {
    const ranks = paths.map((path) => patterns.findIndex((pattern) => pattern.test(path)));
    const best = Math.min(...ranks.filter((rank) => rank >= 0));
    const stem = (path: string) => path.replace(/\.[\w.]+$/, "");
    const isCopy = (path: string) =>
      paths.some((other, at) => ranks[at] === best && stem(other) === stem(path));
    return paths.filter(
      (path, at) => (ranks[at] as number) > best && (patterns === COUNTS || isCopy(path)),
    );
  });
  const isInstrument = paths.some((path) => COUNTS.some((pattern) => pattern.test(path)));
  const isExtra = (path: string) => NOT_CELLS.test(path) || NOT_DATA.test(baseName(path));
  return paths.filter((path) => !spares.includes(path) && !(isInstrument && isExtra(path)));
}

function preferred(where: string, paths: string[], patterns: RegExp[]): string | undefined {
  for (const pattern of patterns) {
    const found = paths.filter((path) => pattern.test(path));
    if (found.length > 1)
      ambiguous(`${where} holds several samples: ${listed(found)}. Open the folder of one.`);
    if (found[0]) return found[0];
  }
  return undefined;
}

async function walk(folder: Folder, prefix: string, depth: number): Promise<string[]> {
  const names = (await folder.list?.(prefix)) ?? [];
  if (isZarrRoot(names)) return [prefix];
  const paths = [];
  for (const name of names.filter((name) => !NOT_DATA.test(name))) {
    if (!name.endsWith("/")) paths.push([prefix + name]);
    else if (depth > 1) paths.push(await walk(folder, prefix + name, depth - 1));
  }
  return paths.flat();
}
