// Reads what tests/reference/export.py saved.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.NHOOD_REFERENCES;

/** Options for a test that needs the real data. */
export const needsData = { skip: !folder && "run through `npm test` with NHOOD_DATA set" };

const TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
};

export function reference(generator, name) {
  const read = (file) => readFileSync(join(folder, generator, file));
  return JSON.parse(read(`${name}.json`), (_, value) =>
    value?.dtype ? new TYPES[value.dtype](new Uint8Array(read(value.file)).buffer) : value,
  );
}
