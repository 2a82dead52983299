/**
 * A Zarr store as a tree. zarrita decodes the chunks. They are put together here, since it would
 * neither notice a chunk of the wrong length nor mention a missing one.
 */
import * as zarr from "zarrita";
import { badFile, blaming, tooLarge } from "../faults.js";
import type { Warn } from "../part.js";
import type { Buffered, Bytes, Folder } from "../sources/bytes.js";
import type { Elements, Group, Node, Span, StoredArray } from "./tree.js";
import { checkCodecs } from "./zarr-codecs.js";

type ZarrArray = zarr.Array<zarr.DataType, zarr.AsyncReadable>;

const MAX_CHUNK_VALUES = 2 ** 28;

/** Chunks fetched at once: as many as a browser asks of one host. */
const CONCURRENCY = 6;

const METADATA = /(^|\/)(\.z(array|attrs|group)|zarr\.json)$/;

class Store implements zarr.AsyncReadable {
  /** The options of each request that found something. zarrita passes them through unchanged. */
  readonly served = new WeakSet<object>();
  /** The consolidated metadata of a store that cannot list, by path. */
  consolidated: Map<string, unknown> | undefined;
  readonly #shards = new Map<string, Promise<Bytes | undefined>>();

  constructor(readonly folder: Folder) {}

  async get(key: string, options?: object): Promise<Buffered | undefined> {
    const path = key.slice(1);
    if (this.consolidated && METADATA.test(path)) {
      const document = this.consolidated.get(path);
      return document ? new TextEncoder().encode(JSON.stringify(document)) : undefined;
    }
    const { fetch, open } = this.folder;
    const bytes = await (fetch?.(path) ?? open(path).then((file) => file?.read(0, file.size)));
    if (bytes && options) this.served.add(options);
    return bytes;
  }

  async getRange(key: string, range: zarr.RangeQuery, options?: object) {
    const opening = this.#shards.get(key) ?? this.folder.open(key.slice(1));
    // Only the latest few are kept, since one from a zip may hold its unpacked bytes.
    this.#shards.delete(key);
    const file = await opening;
    if (this.#shards.size >= CONCURRENCY) this.#shards.clear();
    this.#shards.set(key, opening);
    if (!file) return undefined;
    if (options) this.served.add(options);
    return "suffixLength" in range
      ? file.read(file.size - range.suffixLength, file.size)
      : file.read(range.offset, range.offset + range.length);
  }

  async json(path: string) {
    const bytes = await this.get(`/${path}`);
    // Python writes NaN, which is not JSON. Only attributes that are never used can hold it.
    const text =
      bytes &&
      new TextDecoder()
        .decode(bytes)
        .replace(/(?<=[:,[]\s*)(NaN|-?Infinity)(?=\s*[,\]}])/g, "null");
    return text === undefined
      ? undefined
      : blaming(`${this.folder.name}: ${path}`, () => JSON.parse(text));
  }

  async keys(path: string): Promise<string[] | undefined> {
    const prefix = path && `${path}/`;
    if (this.folder.list) {
      const names = await this.folder.list(prefix);
      return names.filter((name) => name.endsWith("/")).map((name) => name.slice(0, -1));
    }
    if (!this.consolidated) return undefined;
    const inside = [...this.consolidated.keys()].filter((key) => key.startsWith(prefix));
    const steps = inside.map((key) => key.slice(prefix.length).split("/"));
    return [
      ...new Set(steps.filter(({ length }) => length === 2).map(([name]) => name as string)),
    ].sort();
  }
}

export async function openZarr(folder: Folder, warn: Warn): Promise<Node> {
  checkCodecs();
  const store = new Store(folder);
  const root = await store.json("zarr.json");
  if (!folder.list) store.consolidated = await consolidatedMetadata(store, root);
  const open = root ? zarr.open.v3 : zarr.open.v2;

  async function nodeAt(path: string): Promise<Node | undefined> {
    const where = path ? `${folder.name}: ${path}` : folder.name;
    const location = new zarr.Location(
      store,
      `/${path.split("/").map(encodeURIComponent).join("/")}`,
    );
    const attempt = (kind?: "array" | "group") =>
      blaming(where, () =>
        open(location, { kind } as { kind: "array" }).catch((error) => {
          if (!(error instanceof zarr.NotFoundError)) throw error;
        }),
      ) as Promise<ZarrArray | zarr.Group<Store> | undefined>;
    // Unless it is told the kind, zarrita takes a v2 array that it cannot read for a missing one.
    const node = root ? await attempt() : ((await attempt("array")) ?? (await attempt("group")));
    if (!node) return undefined;
    const attribute = async (name: string) => node.attrs?.[name];
    if (node.kind === "array") {
      // A mask of nothing but false is not stored, and that is usual.
      const missing = (key: string) =>
        path.endsWith("/mask") ||
        warn(
          `${where}: chunk ${key} is missing, and was read as ${node.fillValue ?? 0}. ` +
            "Zarr leaves out chunks of nothing but that value, but so does a broken upload.",
        );
      return { ...arrayOf(where, node, store, missing), attribute };
    }
    const get: Group["get"] = async (name) =>
      name.split("/").includes("..") ? undefined : nodeAt(path ? `${path}/${name}` : name);
    return { kind: "group", where, attribute, keys: () => store.keys(path), get };
  }
  return (await nodeAt("")) ?? badFile(folder.name, "has no Zarr metadata at its root");
}

async function consolidatedMetadata(
  store: Store,
  root?: { consolidated_metadata?: { metadata?: object } },
) {
  const documents = (root ? root.consolidated_metadata : await store.json(".zmetadata"))?.metadata;
  if (!documents) return undefined;
  const entries = Object.entries(documents);
  if (!root) return new Map(entries);
  const paths = entries.map(([path, document]) => [`${path}/zarr.json`, document] as const);
  return new Map([...paths, ["zarr.json", { ...root, consolidated_metadata: null }]]);
}

function arrayOf(
  where: string,
  array: ZarrArray,
  store: Store,
  onMissing: (key: string) => void,
): Omit<StoredArray, "attribute"> {
  const { shape, chunks, dtype } = array;
  const isShape = (sizes: unknown, least: number) =>
    Array.isArray(sizes) && sizes.every((size) => Number.isInteger(size) && size >= least);
  if (
    !isShape(shape, 0) ||
    !isShape(chunks, shape.includes(0) ? 0 : 1) ||
    chunks.length !== shape.length
  ) {
    badFile(where, "has a damaged shape in its metadata");
  }
  const [height = 1, width = 1] = chunks;
  const isText = /^(string|v2:)/.test(dtype);
  let latest: { key: string; chunk: { values: Elements; stride: number[] } } | undefined;
  let hasWarned = false;

  async function chunkAt(row: number, column: number) {
    const coordinates = [row, column].slice(0, shape.length);
    const key = coordinates.join(".");
    if (latest?.key === key) return latest.chunk;
    if (height * width > MAX_CHUNK_VALUES) {
      tooLarge(
        where,
        `claims chunks of ${height * width} values; the limit is ${MAX_CHUNK_VALUES}`,
      );
    }
    const request = {};
    const { data, stride } = await blaming(`${where}, chunk ${key},`, () =>
      array.getChunk(coordinates, request),
    );
    if (data.length !== height * width) {
      badFile(where, `is damaged: chunk ${key} has ${data.length} values, not ${height * width}`);
    }
    if (!store.served.has(request) && !hasWarned) {
      hasWarned = true;
      onMissing(key);
    }
    const items = data as Iterable<unknown>;
    const values = isText
      ? Array.from(items, (item) => (item ? String(item) : ""))
      : dtype === "bool"
        ? Uint8Array.from(items, Number)
        : (data as Elements);
    latest = { key, chunk: { values, stride } };
    return latest.chunk;
  }

  async function read([top, bottom]: Span, [left, right]: Span = [0, 1]): Promise<Elements> {
    const needed: [number, number][] = [];
    for (let row = Math.floor(top / height); row * height < bottom; row++) {
      for (let column = Math.floor(left / width); column * width < right; column++) {
        needed.push([row, column]);
      }
    }
    let box: Elements | undefined;
    const work = async () => {
      for (let next = needed.shift(); next; next = needed.shift()) {
        const [row, column] = [next[0] * height, next[1] * width];
        const { values, stride } = await chunkAt(...next);
        const rows: Span = [Math.max(top, row) - row, Math.min(bottom, row + height) - row];
        const columns: Span = [
          Math.max(left, column) - column,
          Math.min(right, column + width) - column,
        ];
        box ??= new (values.constructor as new (length: number) => Elements)(
          (bottom - top) * (right - left),
        );
        copyBox(
          values,
          stride,
          [rows, columns],
          box,
          (row - top) * (right - left) + column - left,
          right - left,
        );
      }
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, work));
    return box ?? (isText ? [] : new Float32Array());
  }

  const type = isText ? "text" : dtype === "bool" ? "boolean" : "number";
  return { kind: "array", where, shape, chunk: chunks, type, read };
}

/** Element (row, column) of `from` goes to `origin + row * width + column` of `to`. */
function copyBox(
  from: Elements,
  [rowStride = 1, columnStride = 1]: number[],
  [[top, bottom], [left, right]]: [Span, Span],
  to: Elements,
  origin: number,
  width: number,
): void {
  const [source, target] = [from, to] as [Float64Array, Float64Array];
  if (width === 1 && rowStride === 1 && !Array.isArray(from)) {
    const start = left * columnStride;
    target.set(source.subarray(start + top, start + bottom), origin + top + left);
    return;
  }
  for (let row = top; row < bottom; row++) {
    for (let column = left; column < right; column++) {
      target[origin + row * width + column] = source[
        row * rowStride + column * columnStride
      ] as number;
    }
  }
}
