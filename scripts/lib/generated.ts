/** `js/generated/`: the modules that the build writes for the TypeScript API to import. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./project.js";

export const generated = join(root, "js/generated");

/** Writes a module whose default export is `text`, and returns its source. */
export function writeString(name: string, text: string, notice = ""): string {
  const source = `${notice}export default ${JSON.stringify(text)};\n`;
  const declaration = "declare const text: string;\nexport default text;\n";
  writeFileSync(join(generated, `${name}.js`), source);
  writeFileSync(join(generated, `${name}.d.ts`), declaration);
  return source;
}
