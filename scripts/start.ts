import { buildPackage } from "./lib/package.js";
import { run } from "./lib/shell.js";

buildPackage();
console.log();
run(process.execPath, ["examples/node.mjs"]);
