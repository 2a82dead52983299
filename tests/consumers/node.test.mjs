import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fromFiles, onCpu } from "./support/answers.mjs";
import { createApp, node } from "./support/install.mjs";
import { assertMainJobRuns } from "./support/main-job.mjs";

const app = createApp();

/** Both jobs, given how the application loads a module. */
const jobs = (load) => `(async () => {
  const { fromFiles, onCpu } = await import("./jobs.js");
  const cpu = await onCpu(${load}("nhood"));
  console.log(JSON.stringify([cpu, await fromFiles(${load}("nhood/io"), "public/")]));
})()`;

test("the main job runs", () => assertMainJobRuns(app));

test("neither nhood nor a dependency has an install script or native code", () => {
  const { packages } = JSON.parse(readFileSync(join(app, "package-lock.json")));
  assert.ok("node_modules/nhood" in packages);
  const needy = Object.entries(packages).filter(([, entry]) => entry.hasInstallScript || entry.cpu);
  assert.deepEqual(needy, []);
});

test("import", () => {
  const printed = node(app, "--input-type=module", "--eval", jobs("await import"));
  assert.deepEqual(JSON.parse(printed), [onCpu, fromFiles]);
});

const skip = !process.features.require_module && "this Node cannot require an ES module";

test("require", { skip }, () => {
  const printed = node(app, "--input-type=commonjs", "--eval", jobs("require"));
  assert.deepEqual(JSON.parse(printed), [onCpu, fromFiles]);
});
