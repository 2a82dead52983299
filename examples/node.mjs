// node examples/node.mjs
import { readFile } from "node:fs/promises";
import { mainJob } from "./main-job.mjs";

const sample = await readFile(new URL("../samples/tissue.json", import.meta.url), "utf8");
await mainJob(JSON.parse(sample), console.log);
