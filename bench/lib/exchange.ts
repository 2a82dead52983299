/** Arrays passed between the driver and the contenders, as raw files named `<name>.<type>`. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export type Arrays = Record<string, Float32Array | Int32Array>;

export function writeArrays(folder: string, arrays: Arrays): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, array] of Object.entries(arrays)) {
    const type = array instanceof Float32Array ? "float32" : "int32";
    writeFileSync(join(folder, `${name}.${type}`), array);
  }
}

export function readArrays(folder: string): Arrays {
  const entries = readdirSync(folder).map((file) => {
    const [name, type] = file.split(".");
    const { buffer, byteOffset, length } = readFileSync(join(folder, file));
    const View = type === "float32" ? Float32Array : Int32Array;
    return [name, new View(buffer, byteOffset, length / 4)];
  });
  return Object.fromEntries(entries);
}
