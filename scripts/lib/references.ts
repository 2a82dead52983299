/**
 * Runs the reference tools on the real data in `NHOOD_DATA`. Their answers derive from data that may
 * not be redistributed, so they are cached outside the checkout instead of committed.
 */
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { cache, root, target } from "./project.js";
import { referencePython } from "./python.js";
import { run, stop } from "./shell.js";

const sources = join(root, "tests/reference");

/** The folder of answers, with a subfolder for each generator; nothing without `NHOOD_DATA`. */
export function prepareReferences(): string | undefined {
  if (!process.env.NHOOD_DATA) return undefined;
  const data = resolve(process.env.NHOOD_DATA);
  if (!existsSync(data)) stop(`NHOOD_DATA is ${data}, which does not exist.`);
  const files = readdirSync(sources).filter((file) => /\.(py|txt)$/.test(file));
  const generators = files.filter((file) => file.startsWith("make_"));
  const common = files.filter((file) => !generators.includes(file));
  const folder = join(target, "references");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const generator of generators) {
    const name = generator.slice("make_".length, -".py".length);
    const hash = createHash("sha256").update(data);
    for (const file of [generator, ...common]) hash.update(readFileSync(join(sources, file)));
    const answers = join(cache, "references", `${name}-${hash.digest("hex").slice(0, 16)}`);
    if (!existsSync(answers)) {
      console.log(
        `Running ${generator}. The first time, installing its tools takes a few minutes.`,
      );
      const partial = `${answers}.${process.pid}`;
      run(referencePython(), [join(sources, generator), data, partial]);
      renameSync(partial, answers);
    }
    symlinkSync(answers, join(folder, name), "junction");
  }
  return folder;
}
