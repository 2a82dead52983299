import { buildPackage } from "./lib/package.js";

buildPackage();
