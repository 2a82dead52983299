// Runs test modules in a stock headless browser, on a page served from the repository.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { chromiumFlags, findChromium, findFirefox } from "../../scripts/lib/browsers.ts";
import { root } from "../../scripts/lib/project.ts";

export const browsers = {
  Chromium: (profile) => [
    findChromium(),
    "--headless",
    `--user-data-dir=${profile}`,
    ...chromiumFlags(),
  ],
  Firefox: (profile) => [findFirefox(), "--headless", "--no-remote", "--profile", profile],
};

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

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
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname;
    if (path === "/report") server.emit("report", await json(request));
    const body = await (path === "/" ? page(files) : readFile(join(root, path))).catch(
      () => undefined,
    );
    response
      .writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/html" })
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const profile = await mkdtemp(join(tmpdir(), "nhood-browser-"));
  const [command, ...args] = browser(profile);
  const child = spawn(command, [...args, `http://127.0.0.1:${server.address().port}/`], {
    stdio: "ignore",
    detached: true,
  });
  const exited = once(child, "exit");
  try {
    const quit = exited.then(() => assert.fail("the browser quit"));
    const [outcomes] = await Promise.race([
      once(server, "report", { signal: AbortSignal.timeout(540_000) }),
      quit,
    ]);
    assert.ok(outcomes.length > 0);
    for (const { name, error } of outcomes) await t.test(name, () => assert.ifError(error));
  } finally {
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await exited;
    server.close().closeAllConnections();
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
