// Runs test modules in a browser, on a page served from the repository.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../../scripts/lib/project.ts";
import { visit } from "./launch.mjs";
import { serve } from "./server.mjs";

export { browsers } from "./launch.mjs";

async function page(files) {
  const { exports } = JSON.parse(await readFile(join(root, "package.json")));
  const entries = Object.entries(exports).map(([name, to]) => [
    join("nhood", name),
    join("/", to.default ?? to),
  ]);
  const imports = {
    ...Object.fromEntries(entries),
    "node:test": "/tests/browser/page/test.mjs",
    "node:assert/strict": "/tests/browser/page/assert.mjs",
  };
  return `<!doctype html><meta charset="utf-8"><body>
    <script type="importmap">${JSON.stringify({ imports })}</script>
    <script type="module">(await import("node:test")).runFiles(${JSON.stringify(files)});</script>`;
}

/** Reports each test of `files`, given by their paths on the server, as a subtest of `t`. */
export async function runInBrowser(t, browser, files) {
  const server = await serve(t, root, { pages: { "/index.html": await page(files) } });
  const outcomes = await visit(browser, server);
  assert.ok(outcomes.length > 0);
  for (const { name, error } of outcomes) await t.test(name, () => assert.ifError(error));
}
