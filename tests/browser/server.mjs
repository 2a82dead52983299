// A static server for test pages, which post their outcome to /report.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** Serves `folder` until the test `t` ends, with `pages` in place of files. `sent` holds the bodies. */
export async function serve(t, folder, { headers, pages = {} } = {}) {
  const [sent, server] = [new Map(), createServer(respond)];
  async function respond(request, response) {
    const path = new URL(request.url, "http://127.0.0.1").pathname;
    if (path === "/report") {
      server.emit("report", await json(request));
      return response.end();
    }
    const body = pages[path] ?? (await readFile(join(folder, path)).catch(() => undefined));
    if (body) sent.set(path, body);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type, ...headers }).end(body);
  }
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    sent,
    nextReport: async (signal) => (await once(server, "report", { signal }))[0],
  };
}
