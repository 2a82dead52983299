/** The Python environments of the tests and the benchmark. Each is installed when first asked for. */
import { join } from "node:path";
import { cache, root } from "./project.js";
import { pipInstall } from "./toolchain.js";

export const referencePython = environment("reference-python", "tests/reference/requirements.txt");
export const benchPython = environment("bench-python", "bench/requirements.txt");

/** Gives a function that returns the path of the interpreter. */
function environment(name: string, requirements: string): () => string {
  const prefix = join(cache, name);
  let installed = false;
  return () => {
    if (!installed) pipInstall(prefix, ["--requirement", join(root, requirements)]);
    installed = true;
    return join(prefix, "bin/python");
  };
}
