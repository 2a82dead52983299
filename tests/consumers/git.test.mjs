import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root, target } from "../../scripts/lib/project.ts";
import { createApp, run, scratchFolder } from "./support/install.mjs";
import { assertMainJobRuns } from "./support/main-job.mjs";

/** A repository whose one commit is the working tree, so that the test sees what is not committed. */
function snapshot() {
  const repository = scratchFolder();
  const listed = run(root, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of listed.split("\0").filter((path) => path && existsSync(join(root, path)))) {
    cpSync(join(root, path), join(repository, path));
  }
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  run(repository, "git", ["init"]);
  run(repository, "git", ["add", "."]);
  run(repository, "git", [...author, "commit", "--no-gpg-sign", "--message", "Snapshot"]);
  return repository;
}

const filesIn = (folder) => readdirSync(join(folder, "pkg"), { recursive: true }).sort();

test("an install from a git URL builds the package, and the main job runs", () => {
  // The crate is compiled again; sharing the folder saves only its dependencies and wasm-opt.
  const app = createApp(`git+${pathToFileURL(snapshot())}`, { CARGO_TARGET_DIR: target });
  assert.deepEqual(filesIn(join(app, "node_modules/nhood")), filesIn(root));
  assertMainJobRuns(app);
});
