/** Inlines HDF5's lzf plugin, which h5wasm-plugins would fetch from a URL that bundlers break. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./project.js";

export function inlineLzfPlugin(folder: string): void {
  const read = (file: string) => readFileSync(join(root, "node_modules/h5wasm-plugins", file));
  const notice = `/*! The lzf filter of h5wasm-plugins, with Marc Lehmann's liblzf (BSD).\n\n${read("COPYING")}\n*/`;
  const base64 = read("plugins/libH5Zlzf.so").toString("base64");
  writeFileSync(join(folder, "lzf.base64.js"), `${notice}\nexport default "${base64}";\n`);
  writeFileSync(
    join(folder, "lzf.base64.d.ts"),
    "declare const base64: string;\nexport default base64;\n",
  );
}
