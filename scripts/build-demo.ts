import { buildDemo } from "./lib/demo.js";
import { buildPackage } from "./lib/package.js";

buildPackage();
console.log(`Built the demo page in ${buildDemo()}`);
