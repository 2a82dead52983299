/** What HDF5 and Zarr have in common, so that one AnnData reader serves both. */
import { badFile } from "../faults.js";
import type { Numbers } from "../matrices.js";

export type Elements = Numbers | BigInt64Array | BigUint64Array | string[];

export type Span = readonly [start: number, end: number];

interface Described {
  /** The file and the path, for messages. */
  where: string;
  attribute(name: string): Promise<unknown>;
}

export interface Group extends Described {
  kind: "group";
  /** Nothing if the store cannot list. */
  keys(): Promise<string[] | undefined>;
  get(name: string): Promise<Node | undefined>;
}

export interface StoredArray extends Described {
  kind: "array";
  shape: readonly number[];
  /** The box that is stored as one piece. Reading along its edges decodes nothing twice. */
  chunk: readonly number[];
  type: "number" | "boolean" | "text" | "other";
  /** A row-major box of one or two dimensions. The result may not be changed. */
  read(rows: Span, columns?: Span): Promise<Elements>;
}

export type Node = Group | StoredArray;

export async function child(group: Group, name: string): Promise<Node> {
  return (await group.get(name)) ?? badFile(group.where, `lacks "${name}"`);
}

export function asArray(node: Node): StoredArray {
  return node.kind === "array" ? node : badFile(node.where, "is a group; expected an array");
}

export async function arrayIn(group: Group, name: string): Promise<StoredArray> {
  return asArray(await child(group, name));
}

export async function groupIn(group: Group | undefined, name: string): Promise<Group | undefined> {
  const node = await group?.get(name);
  return node?.kind === "group" ? node : undefined;
}
