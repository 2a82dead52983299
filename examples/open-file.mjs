// Runs the main job on your own data.
import { parseArgs } from "node:util";
import { NhoodError } from "nhood";
import { openDataset } from "nhood/io";
import { mainJob } from "./main-job.mjs";

const USAGE = `Usage: node examples/open-file.mjs <file, folder or URL> [more files] [options]
  --coordinates x,y   columns, or the key of an embedding; default: the spatial coordinates
  --labels name       the column of cell types
  --groups name       the column of slides, between which there are no edges
  --features a,b,c    default: the first 20`;

const text = /** @type {const} */ ({ type: "string" });
const { values, positionals: sources } = parseArgs({
  options: { coordinates: text, labels: text, groups: text, features: text },
  allowPositionals: true,
});

/** @param {import("nhood/io").Dataset} dataset */
async function run(dataset) {
  const axes = values.coordinates?.split(",");
  const coordinates = await dataset.coordinates(axes?.length === 1 ? axes[0] : axes);
  const features = values.features?.split(",") ?? (await dataset.featureNames()).slice(0, 20);
  /** @param {string | undefined} name */
  const column = async (name) => (name === undefined ? undefined : dataset.column(name));
  const groups = await column(values.groups);
  const sample = {
    name: sources.join(", "),
    coordinates,
    markers: features.length > 0 ? await dataset.matrix({ features }) : coordinates,
    types: await column(values.labels),
    groups: groups && "data" in groups ? groups.data : groups,
  };
  for (const warning of dataset.warnings) console.warn(`Warning: ${warning}`);
  await mainJob(sample, console.log);
  dataset.dispose();
}

try {
  if (sources.length > 0) await run(await openDataset(sources));
  else console.error(USAGE);
  process.exitCode = sources.length > 0 ? 0 : 2;
} catch (error) {
  if (!(error instanceof NhoodError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  if (error.code === "AMBIGUOUS_FILE") console.error(`\n${USAGE}`);
  process.exitCode = 1;
}
