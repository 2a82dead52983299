import { run, runTool } from "./lib/shell.js";
import { useRuff, useRust } from "./lib/toolchain.js";

useRust();
useRuff();
run("cargo", ["fmt"]);
run("ruff", ["format", "--quiet"]);
run("ruff", ["check", "--quiet", "--fix"]);
runTool("@biomejs/biome/bin/biome", ["check", "--write"]);
