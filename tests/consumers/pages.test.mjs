// The installed files as they are, with no bundler and no import map.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browsers, visit } from "../browser/launch.mjs";
import { serve } from "../browser/server.mjs";
import { onCpu } from "./support/answers.mjs";
import { createApp, hostBinaries } from "./support/install.mjs";

const app = createApp();
hostBinaries(app, "assets/nhood");

const STRICT = "default-src 'none'; connect-src 'self'; script-src 'self'";

/** Gives what `job`, the body of an arrow function, returns on a page, and the paths that the page fetched. */
async function evaluate(t, browser, job, { policy, from = "", broken } = {}) {
  const pages = {
    "/index.html":
      '<!doctype html><meta charset="utf-8"><script type="module" src="main.js"></script>',
    "/main.js": `import * as nhood from "${from}/node_modules/nhood/pkg/index.js";
      import { onCpu } from "./jobs.js";
      import { firstMessage, report } from "./report.js";
      report(async () => ${job});`,
    ...broken,
  };
  const headers = policy && { "content-security-policy": policy };
  const server = await serve(t, app, { pages, headers });
  return { outcome: await visit(browser, server), fetched: [...server.sent.keys()].join() };
}

for (const [name, browser] of Object.entries(browsers)) {
  test(`${name}: a module script, and a Web Worker`, async (t) => {
    const job =
      '[await onCpu(nhood), await firstMessage(new Worker("plain-worker.js", { type: "module" }))]';
    assert.deepEqual((await evaluate(t, browser, job)).outcome, [onCpu, onCpu]);
  });

  test(`${name}: a module script from another origin, as from a CDN`, async (t) => {
    const cdn = await serve(t, app, { headers: { "access-control-allow-origin": "*" } });
    const { outcome } = await evaluate(t, browser, "onCpu(nhood)", { from: cdn.origin });
    assert.deepEqual(outcome, onCpu);
  });

  test(`${name}: a strict policy stops the workers, until configure is used`, async (t) => {
    const job = `[
      await onCpu(nhood).catch(({ code, message }) => code + ": " + message),
      nhood.configure({ wasmBaseUrl: "/assets/nhood" }) ?? await onCpu(nhood),
    ]`;
    const policy = `${STRICT} 'wasm-unsafe-eval'`;
    const { outcome } = await evaluate(t, browser, job, { policy });
    assert.match(outcome[0], /^INTERNAL: workers could not start.*configure/);
    assert.deepEqual(outcome[1], onCpu);
  });

  test(`${name}: under a strict policy, configure loads only the host's binaries`, async (t) => {
    const job = 'nhood.configure({ wasmBaseUrl: "/assets/nhood/" }) ?? onCpu(nhood)';
    const policy = `${STRICT} 'wasm-unsafe-eval'`;
    const { outcome, fetched } = await evaluate(t, browser, job, { policy });
    assert.deepEqual(outcome, onCpu);
    assert.match(fetched, /assets\/nhood\/core.wasm.*assets\/nhood\/worker.js/);
    assert.doesNotMatch(fetched, /base64/);
  });

  test(`${name}: a policy that forbids wasm is named as the cause`, async (t) => {
    const job = 'nhood.configure({ wasmBaseUrl: "/assets/nhood/" }) ?? onCpu(nhood)';
    const { outcome } = await evaluate(t, browser, job, { policy: STRICT });
    assert.match(outcome.error, /^NhoodError: .*nhood needs .*'wasm-unsafe-eval'/s);
  });
}

test("a deployment that lacks a part, or has the wrong one, gives a NhoodError", async (t) => {
  const pkg = "/node_modules/nhood/pkg";
  const broken = {
    // Served as 404.
    [`${pkg}/generated/graph.js`]: "",
    "/spa/core.wasm": "<!doctype html>",
    "/stale/core.wasm": readFileSync(join(app, pkg, "wasm/graph.wasm")),
  };
  const job = `{
    const outcomes = [];
    const attempt = (call) => call.catch(({ code, message }) => outcomes.push(code + ": " + message));
    await attempt(nhood.symmetrize({ data: [], indices: [], indptr: [0], shape: [0, 0] }));
    await attempt((await import("${pkg}/io/index.js")).openDataset("public/lzf.h5ad"));
    for (const wasmBaseUrl of ["/spa", "/stale"]) {
      nhood.configure({ wasmBaseUrl });
      await attempt(nhood.createSampler(1, { batchSize: 1 }));
    }
    return outcomes;
  }`;
  const { outcome } = await evaluate(t, browsers.Chromium, job, { broken });
  assert.match(outcome[0], /^INTERNAL: a part of nhood did not load/);
  assert.match(outcome[1], /^INTERNAL: a part of nhood did not load.*h5wasm/);
  assert.match(outcome[2], /^INVALID_ARGUMENT: .*not wasm.*spa\/core.wasm/);
  assert.match(outcome[3], /^INVALID_ARGUMENT: .*another version/);
});
