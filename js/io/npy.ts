/** numpy's .npy, and scipy's .npz, which is a zip of them. */
import { ambiguous, badFile, checkBytes, extent, listed } from "./faults.js";
import type { DenseMatrix, Matrix, Numbers } from "./matrices.js";
import * as matrices from "./matrices.js";
import { type Buffered, type Bytes, type Folder, head, startsWith } from "./sources/bytes.js";

const TYPES: Record<string, (buffer: ArrayBuffer) => Numbers> = {
  b1: (buffer) => new Uint8Array(buffer),
  i1: (buffer) => new Int8Array(buffer),
  i2: (buffer) => new Int16Array(buffer),
  i4: (buffer) => new Int32Array(buffer),
  i8: (buffer) => matrices.asNumbers(new BigInt64Array(buffer)),
  u1: (buffer) => new Uint8Array(buffer),
  u2: (buffer) => new Uint16Array(buffer),
  u4: (buffer) => new Uint32Array(buffer),
  u8: (buffer) => matrices.asNumbers(new BigUint64Array(buffer)),
  f2: (buffer) => Float32Array.from(new Uint16Array(buffer), fromHalf),
  f4: (buffer) => new Float32Array(buffer),
  f8: (buffer) => new Float64Array(buffer),
};

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? Number.NaN : sign / 0;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

interface Header {
  type: string;
  isBigEndian: boolean;
  isColumnMajor: boolean;
  shape: number[];
  /** Of the values, in bytes. */
  start: number;
}

async function readHeader(file: Bytes): Promise<Header> {
  const { name } = file;
  const lead = await head(file, 12);
  if (!startsWith(lead, "\x93NUMPY") || lead.length < 12) badFile(name, "is not a whole .npy file");
  const view = new DataView(lead.buffer);
  const start = lead[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const text = new TextDecoder().decode(await file.read(0, start));
  const [, order, type] = /'descr':\s*'([<>|=])(\w+)'/.exec(text) ?? [];
  const [, fortran] = /'fortran_order':\s*(True|False)/.exec(text) ?? [];
  const [, sizes] = /'shape':\s*\(([\d\s,L]*)\)/.exec(text) ?? [];
  if (!fortran || sizes === undefined) badFile(name, "has a damaged .npy header");
  if (!type) badFile(name, "holds records; expected numbers");
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  return { type, isBigEndian: order === ">", isColumnMajor: fortran === "True", shape, start };
}

/** Checks the header now, and reads the values when asked. */
export async function openNpy(
  file: Bytes,
): Promise<{ shape: number[]; read(): Promise<DenseMatrix> }> {
  const { name } = file;
  const { type, isBigEndian, isColumnMajor, shape, start } = await readHeader(file);
  const convert = Object.hasOwn(TYPES, type) ? TYPES[type] : undefined;
  if (!convert) badFile(name, `holds values of type "${type}"; expected real numbers`);
  const size = Number(type[1]);
  const bytes = shape.reduce((a, b) => a * b, size);
  checkBytes(name, bytes);
  if (start + bytes !== file.size) {
    badFile(
      name,
      `is cut off or damaged: its shape needs ${start + bytes} bytes, and it has ${file.size}`,
    );
  }
  if (isColumnMajor && shape.length > 2) badFile(name, "is column-major in over two dimensions");
  async function read(): Promise<DenseMatrix> {
    // From the very start, so that a zip verifies the member's checksum.
    const whole = await file.read(0, file.size);
    const raw: Buffered = whole.slice(start);
    for (let at = 0; isBigEndian && at < raw.length; at += size)
      raw.subarray(at, at + size).reverse();
    const data = (convert as (typeof TYPES)[string])(raw.buffer);
    if (!isColumnMajor || shape.length < 2) return { data, shape: [...shape] };
    return matrices.transpose({ data, shape: shape.toReversed() }) as DenseMatrix;
  }
  return { shape, read };
}

/** A sparse matrix from `scipy.sparse.save_npz`, or the only array from `numpy.savez`. */
export async function readNpz(zip: Folder, names: string[]): Promise<Matrix> {
  const where = zip.name;
  const member = async (key: string) =>
    (await zip.open(`${key}.npy`)) ?? badFile(where, `lacks ${key}.npy`);
  const array = async (key: string) => (await openNpy(await member(key))).read();
  const vector = async (key: string) => (await array(key)).data;
  if (!names.includes("format.npy")) {
    if (names.length > 1) ambiguous(`${where} holds the arrays ${listed(names)}. Save one alone.`);
    return array((names[0] as string).slice(0, -".npy".length));
  }

  const file = await member("format");
  const spelled = await file.read((await readHeader(file)).start, file.size);
  const format = new TextDecoder().decode(spelled).replaceAll("\0", "");
  const claimed = await vector("shape");
  if (claimed.length !== 2) badFile(where, `has ${claimed.length} dimensions; expected two`);
  const shape: [number, number] = [
    extent(where, claimed[0], "rows"),
    extent(where, claimed[1], "columns"),
  ];
  const data = await vector("data");
  if (format === "coo") {
    return matrices.fromEntries(where, shape, {
      rows: await vector("row"),
      columns: await vector("col"),
      values: data,
    });
  }
  if (format !== "csr" && format !== "csc") {
    badFile(where, `has the sparse format "${format.slice(0, 10)}"; expected csr, csc or coo`);
  }
  const [indices, indptr] = [await vector("indices"), await vector("indptr")];
  const [lanes, bound] = format === "csr" ? shape : [shape[1], shape[0]];
  if (indices.length !== data.length)
    badFile(where, `has ${data.length} values but ${indices.length} indices`);
  matrices.checkOffsets(where, indptr, lanes, data.length);
  matrices.checkIndices(where, indices, bound);
  return { format, data, indices: new Int32Array(indices), indptr: new Int32Array(indptr), shape };
}
