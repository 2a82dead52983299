import * as nhood from "nhood";
import { openGpu } from "nhood/gpu";
import { openDataset } from "nhood/io";
import { aggregate } from "nhood/stats";
import { fromFiles, ofEntries, onCpu, onGpu } from "./jobs.js";
import { firstMessage, report } from "./report.js";

report(async () => ({
  page: await onCpu(nhood),
  worker: await firstMessage(
    new Worker(new URL("./bundled-worker.js", import.meta.url), { type: "module" }),
  ),
  entries: await ofEntries({ ...nhood, aggregate }),
  gpu: await onGpu({ ...nhood, openGpu }),
  files: await fromFiles({ openDataset }, "/"),
}));
