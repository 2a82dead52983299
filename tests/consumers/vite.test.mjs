import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build, createLogger, createServer } from "vite";
import { manifest } from "../../scripts/lib/project.ts";
import { browsers, visit } from "../browser/launch.mjs";
import { serve } from "../browser/server.mjs";
import { bundled, onCpu } from "./support/answers.mjs";
import { createApp } from "./support/install.mjs";

const root = createApp();

/** Builds one page with Vite's defaults. Gives its folder and Vite's warnings. */
async function buildPage(page) {
  const [outDir, warnings] = [join(root, "dist"), []];
  const customLogger = { ...createLogger("warn"), warn: (text) => warnings.push(text) };
  await build({
    root,
    logLevel: "warn",
    customLogger,
    build: { rolldownOptions: { input: join(root, page) } },
  });
  return { outDir, warnings };
}

test("a production build runs search, workers, batches, WebGPU and files", async (t) => {
  const { outDir, warnings } = await buildPage("index.html");
  // HDF5's chunk, which loads only for an h5ad, draws advice on size.
  assert.deepEqual(
    warnings.filter((text) => !/chunks are larger/.test(text)),
    [],
  );
  assert.deepEqual(await visit(browsers.Chromium, await serve(t, outDir)), bundled);
});

test("an app with only knnGraph and createLoader downloads no more than its budget", async (t) => {
  const { outDir, warnings } = await buildPage("lean.html");
  assert.deepEqual(warnings, []);
  const server = await serve(t, outDir);
  assert.deepEqual(await visit(browsers.Chromium, server, "/lean.html"), onCpu.search.nearest);
  const sizes = Array.from(server.sent, ([path, body]) => [path, gzipSync(body).length]);
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  t.diagnostic(`${total} bytes gzipped: ${sizes.join("; ")}`);
  assert.ok(total <= manifest.app.maxGzipBytes, `${total} bytes is over the budget in pkg.json`);
});

test("the development server runs the same", async (t) => {
  // After a build, Vite would otherwise serve as for production.
  process.env.NODE_ENV = "development";
  const reports = await serve(t, root);
  const server = { host: "127.0.0.1", port: 0, proxy: { "/report": reports.origin } };
  const vite = await (await createServer({ root, logLevel: "warn", server })).listen();
  t.after(() => vite.close());
  assert.deepEqual(await visit(browsers.Chromium, reports, vite.resolvedUrls.local[0]), bundled);
});
