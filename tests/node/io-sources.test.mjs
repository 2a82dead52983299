// Paths, folders and servers, and what importing loads.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { openDataset } from "nhood/io";
import { fromArray } from "../../pkg/io/sources/bytes.js";
import { openZip } from "../../pkg/io/sources/zip.js";
import { rejects } from "../support/data.mjs";
import { writeH5ad } from "../support/h5ad.mjs";
import { assertFixture, expected, fixture, toRows } from "../support/io.mjs";

const FIXTURES = "tests/fixtures/io";

function folderOf(t, files = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), "nhood-io-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
  return folder;
}

async function unpacked(t, name) {
  const [zip, files] = [await openZip(fromArray(name, await fixture(name))), {}];
  const pending = await zip.list("");
  for (const path of pending) {
    if (path.endsWith("/")) pending.push(...(await zip.list(path)).map((inner) => path + inner));
    else files[path] = await zip.open(path).then((file) => file.read(0, file.size));
  }
  return folderOf(t, files);
}

/** Serves `folder`, and logs each request that finds a file. */
async function serve(t, folder, { ranges = true, intercept } = {}) {
  const log = [];
  const server = createServer((request, response) => {
    if (intercept?.(request, response)) return;
    const path = decodeURIComponent(request.url.split("?")[0]);
    const file = join(folder, path);
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile())
      return response.writeHead(404).end();
    const whole = fs.readFileSync(file);
    const [, start, end] = (ranges && /(\d+)-(\d+)/.exec(request.headers.range)) || [];
    const body = start ? whole.subarray(+start, +end + 1) : whole;
    log.push({ path, bytes: body.length });
    if (start)
      response.writeHead(206, { "content-range": `bytes ${start}-${end}/${whole.length}` });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, log };
}

test("paths, file URLs and Zarr folders", async (t) => {
  const path = `${FIXTURES}/lzf.h5ad`;
  for (const source of [
    path,
    pathToFileURL(path),
    await unpacked(t, "v2.zarr.zip"),
    await unpacked(t, "v3.zarr.zip"),
  ]) {
    await assertFixture(await openDataset(source));
  }
  await rejects(openDataset("nowhere.h5ad"), "BAD_FILE", /nowhere.h5ad does not exist/);
  await rejects(openDataset(folderOf(t)), "BAD_FILE", /holds no data files/);
});

test("files on a server, with and without ranges", async (t) => {
  for (const ranges of [true, false]) {
    const { url } = await serve(t, FIXTURES, { ranges });
    for (const name of ["gzip.h5ad", "v2.zarr.zip"])
      await assertFixture(await openDataset(`${url}/${name}`));
    const { url: store } = await serve(t, await unpacked(t, "v3.zarr.zip"), { ranges });
    await assertFixture(await openDataset(`${store}?token=1`));
    const { url: tables } = await serve(
      t,
      folderOf(t, { "a.csv": `x,y\n${"1,2\n".repeat(9000)}` }),
      { ranges },
    );
    assert.equal((await openDataset(`${tables}/a.csv`)).size, 9000);
    await rejects(openDataset(`${url}/nope?token=1`), "BAD_FILE", /nope is neither/);
  }
});

test("a remote store is fetched only where needed", async (t) => {
  const { url, log } = await serve(t, await unpacked(t, "v2.zarr.zip"));
  const fetched = () =>
    log
      .splice(0)
      .map(({ path }) => path)
      .sort();
  const dataset = await openDataset(url);
  assert.deepEqual(fetched(), ["/.zgroup", "/.zmetadata"]);
  await dataset.coordinates();
  assert.deepEqual(
    fetched(),
    [0, 1, 2, 3].map((row) => `/obsm/spatial/${row}.0`),
  );
  await dataset.matrix({ layer: "dense", features: ["gene5"] });
  assert.deepEqual(fetched(), [
    ...[0, 1, 2, 3].map((row) => `/layers/dense/${row}.2`),
    "/var/_index/0",
  ]);
});

test("a remote store without consolidated metadata can be read by name", async (t) => {
  const folder = await unpacked(t, "v2.zarr.zip");
  fs.rmSync(join(folder, ".zmetadata"));
  const dataset = await openDataset((await serve(t, folder)).url);
  assert.match(dataset.warnings.join(), /no consolidated metadata/);
  assert.deepEqual(toRows(await dataset.coordinates()), expected.coordinates);
  assert.deepEqual(toRows(await dataset.graph("ring")), expected.ring);
});

test("a server's error is never read as a missing chunk, and one that hangs can be aborted", async (t) => {
  const [controller, reason] = [new AbortController(), new Error("enough")];
  const intercept = ({ url }, response) => {
    if (url === "/hangs") controller.abort(reason);
    return url === "/hangs" || (url === "/obsm/spatial/1.0" && response.writeHead(500).end());
  };
  const { url } = await serve(t, await unpacked(t, "v2.zarr.zip"), { intercept });
  await rejects((await openDataset(url)).coordinates(), "BAD_FILE", /spatial\/1.0.*500/);
  await assert.rejects(openDataset(`${url}/hangs`, { signal: controller.signal }), reason);
});

for (const [name, chunk, metadata] of [
  ["v2.zarr.zip", "obsm/spatial/1.0", "obsm/spatial/.zarray"],
  ["v3.zarr.zip", "obsm/spatial/c/1/0", "obsm/spatial/zarr.json"],
]) {
  test(`${name}: a missing chunk warns; a cut one, or a huge shape, is an error`, async (t) => {
    const folder = await unpacked(t, name);
    const coordinates = async () => (await openDataset(folder)).coordinates();
    fs.truncateSync(join(folder, chunk), fs.statSync(join(folder, chunk)).size - 8);
    await rejects(coordinates(), "BAD_FILE", /obsm\/spatial/);

    fs.rmSync(join(folder, chunk));
    const dataset = await openDataset(folder);
    assert.deepEqual((await dataset.coordinates()).shape, [60, 2]);
    assert.match(dataset.warnings.join(), /obsm\/spatial: chunk \d.0 is missing/);

    const document = JSON.parse(fs.readFileSync(join(folder, metadata)));
    fs.writeFileSync(join(folder, metadata), JSON.stringify({ ...document, shape: [60, 1e12] }));
    await rejects(coordinates(), "TOO_LARGE", /obsm\/spatial claims 1000000000000/);
    fs.writeFileSync(join(folder, metadata), "{");
    await rejects(coordinates(), "BAD_FILE", /obsm\/spatial/);
  });
}

test("of an instrument's folder, only the counts and the cells are read", async (t) => {
  const region = {
    "cell_by_gene.csv": "cell,CD4\n1,5\n2,6\n",
    "cell_metadata.csv": ",fov,volume,center_x,center_y\n2,0,9,3,4\n1,0,9,1,2\n",
    "detected_transcripts.csv": "not,\0read",
    "images/manifest.json": "{}",
  };
  const dataset = await openDataset(folderOf(t, region));
  assert.deepEqual(toRows(await dataset.coordinates(["center_x", "CD4"])).flat(), [1, 5, 3, 6]);
  assert.deepEqual(dataset.warnings, []);
  const two = folderOf(t, { "a/cell_by_gene.csv": "", "b/cell_by_gene.csv": "" });
  await rejects(openDataset(two), "AMBIGUOUS_FILE", /several samples: "a\/.*"b\//);
});

test("a library is loaded only when its format is met", () => {
  const hook = `import { writeSync } from "node:fs";
    export function resolve(name, context, next) {
      if (/^(h5wasm|zarrita|hyparquet)/.test(name)) writeSync(1, name.split("/")[0] + " ");
      return next(name, context);
    }`;
  const loadedBy = (name) => {
    const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
      await import("nhood");
      await (await import("nhood/io")).openDataset("${FIXTURES}/${name}");`;
    const output = execFileSync(process.execPath, ["--input-type=module", "--eval", script]);
    return [...new Set(`${output}`.split(" "))].join("");
  };
  assert.deepEqual(["csc.npz", "lzf.h5ad", "v2.zarr.zip", "snappy.parquet"].map(loadedBy), [
    "",
    "h5wasm",
    "zarrita",
    "hyparquet",
  ]);
});

test("the example runs the main job on a file, and explains a bad one", () => {
  const run = (...args) =>
    spawnSync(process.execPath, ["examples/open-file.mjs", ...args], { encoding: "utf8" });
  const { stdout } = run(`${FIXTURES}/v3.zarr.zip`, "--labels", "type");
  assert.match(stdout, /60 cells, 900 edges.*\[60,15,12\].*\[60,15,3\]/s);
  const { status, stderr } = run("package.json");
  assert.deepEqual([status, stderr], [1, "BAD_FILE: package.json is JSON\n"]);
});

test("a large h5ad File, whose first reads fail for want of a page, gives no zeros for data", async () => {
  const [cells, genes] = [60_000, Array.from({ length: 30 }, (_, gene) => `gene${gene}`)];
  const labels = Object.fromEntries(["a", "b", "c"].map((name) => [name, ["x", "y", "z"]]));
  const bytes = await writeH5ad({ cells, genes, labels });
  const [whole, paged] = [await openDataset(bytes), await openDataset(new Blob([bytes]))];
  assert.deepEqual(await paged.matrix(), await whole.matrix());
  assert.deepEqual(await paged.featureNames(), genes);
  for (const name of Object.keys(labels)) {
    assert.deepEqual(await paged.column(name), await whole.column(name));
  }
  assert.deepEqual(await paged.cellIds(), await whole.cellIds());
});
