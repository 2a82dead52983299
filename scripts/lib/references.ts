/**
 * Runs the reference tools on the real data in `NHOOD_DATA`. Their answers derive from data that may
 * not be redistributed, so they are cached outside the checkout instead of committed.
 */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { cache, root } from "./project.js";
import { run, stop } from "./shell.js";
import { pipInstall } from "./toolchain.js";

const sources = join(root, "tests/reference");

/** The folder of answers, with a subfolder for each generator; nothing without `NHOOD_DATA`. */
export function prepareReferences(): string | undefined {
  if (!process.env.NHOOD_DATA) return undefined;
  const data = resolve(process.env.NHOOD_DATA);
  if (!existsSync(data)) stop(`NHOOD_DATA is ${data}, which does not exist.`);
  const files = readdirSync(sources).filter((file) => /\.(py|txt)$/.test(file));
  const hash = createHash("sha256").update(data);
  for (const file of files) hash.update(readFileSync(join(sources, file)));
  const folder = join(cache, "references", hash.digest("hex").slice(0, 16));
  if (existsSync(folder)) return folder;

  console.log("Running the reference tools. The first time, installing them takes a few minutes.");
  const [environment, partial] = [join(cache, "reference-python"), `${folder}.${process.pid}`];
  pipInstall(environment, ["--requirement", join(sources, "requirements.txt")]);
  for (const generator of files.filter((file) => file.startsWith("make_"))) {
    const out = join(partial, generator.slice("make_".length, -".py".length));
    run(join(environment, "bin/python"), [join(sources, generator), data, out]);
  }
  rmSync(folder, { recursive: true, force: true });
  renameSync(partial, folder);
  return folder;
}
