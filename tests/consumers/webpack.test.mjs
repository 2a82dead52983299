import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import webpack from "webpack";
import { browsers, visit } from "../browser/launch.mjs";
import { serve } from "../browser/server.mjs";
import { bundled } from "./support/answers.mjs";
import { createApp } from "./support/install.mjs";

const context = createApp();

for (const mode of ["production", "development"]) {
  test(`a ${mode} build runs search, workers, batches, WebGPU and files`, async (t) => {
    const path = join(context, mode);
    const stats = await promisify(webpack)({
      context,
      mode,
      entry: "./bundled.js",
      output: { path },
    });
    const { errors, warnings } = stats.toJson("errors-warnings");
    // Any chunk past 244 KiB, such as HDF5's, draws advice on size.
    const faults = [...errors, ...warnings].filter(({ message }) => !/size limit/.test(message));
    assert.deepEqual(
      faults.map(({ message }) => message),
      [],
    );
    cpSync(join(context, "public"), path, { recursive: true });
    const pages = {
      "/index.html": '<!doctype html><meta charset="utf-8"><script src="main.js"></script>',
    };
    assert.deepEqual(await visit(browsers.Chromium, await serve(t, path, { pages })), bundled);
  });
}
