/** Writes a graph as `scipy.sparse.save_npz` would. */
import { downloadZip } from "client-zip";
import type { Graph, Task } from "nhood";
import { breathe } from "./slices.js";

const CHUNK_BYTES = 2 ** 20;
const encoder = new TextEncoder();

export async function toNpz(graph: Graph, task: Task): Promise<Blob> {
  const { data, indices, indptr, shape } = graph;
  let written = 0;

  async function* npy(type: string, dimensions: string, values: ArrayBufferView) {
    yield npyHeader(type, dimensions);
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.slice(start, start + CHUNK_BYTES);
      written += chunk.length;
      task.onProgress?.(Math.min(1, written / (2 * data.byteLength + indptr.byteLength)));
      await breathe(task);
      yield chunk;
    }
  }

  const members = {
    format: npy("|S3", "()", encoder.encode("csr")),
    shape: npy("<i8", "(2,)", BigInt64Array.from(shape, BigInt)),
    indptr: npy("<i4", `(${indptr.length},)`, indptr),
    indices: npy("<i4", `(${indices.length},)`, indices),
    data: npy("<f4", `(${data.length},)`, data),
  };
  const files = Object.entries(members).map(([key, input]) => ({ name: `${key}.npy`, input }));
  return downloadZip(files).blob();
}

/** Version 1.0: a magic string, the length of a Python dict, and the dict, padded to align the data. */
function npyHeader(type: string, dimensions: string): Uint8Array {
  const dict = `{'descr': '${type}', 'fortran_order': False, 'shape': ${dimensions}}`;
  const text = encoder.encode(`${dict.padEnd(117)}\n`);
  return Uint8Array.of(0x93, ...encoder.encode("NUMPY"), 1, 0, text.length, 0, ...text);
}
