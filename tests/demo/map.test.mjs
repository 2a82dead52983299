// The data sets, the map and the graph, in Chromium with WebGPU.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { interpolateViridis } from "d3-scale-chromatic";
import { referencePython } from "../../scripts/lib/python.ts";
import { launch, numbersIn } from "./explorer.mjs";
import {
  assertColor,
  assertGraph,
  assertShown,
  graphOf,
  loners,
  looksLike,
  mean,
  needsData,
  sample,
} from "./oracle.mjs";

const browser = await launch();
after(() => browser.close());

const pbmc = sample("pbmc");
const nearest = graphOf(pbmc.points, { k: 10 });

/** On the race's tab, where no batch is drawn over the cells. */
async function openPbmc(t) {
  const explorer = await browser.open(t);
  await explorer.click("PBMCs");
  await explorer.click("Race", "tab");
  const pixels = await explorer.pixelsOf(pbmc.drawn);
  return { explorer, pixels, alone: loners(pixels, 11) };
}

test("it opens on the tissue, coloured by phenotype, with its graph built", async (t) => {
  const explorer = await browser.open(t);
  const tissue = sample("tissue");
  const summary = await explorer.region("Data").innerText();
  for (const text of [tissue.name, tissue.credit, "11,201 cells"])
    assert.ok(summary.includes(text), text);
  assert.equal(await explorer.picked("Colour by"), "Phenotype");
  const legend = await explorer.legend();
  for (const name of tissue.types.categories) {
    assert.equal(legend.get(name).count, tissue.typeNames.filter((type) => type === name).length);
  }
  assert.match(await explorer.text(".build-status"), /112,010 edges in [\d.]+ m?s.*Ran on Wasm/s);
  assert.match(await explorer.text("header"), /never leaves this tab/);
});

test("PBMCs are drawn on their UMAP, and hovering shows neighbours by PCs", async (t) => {
  const { explorer, pixels, alone } = await openPbmc(t);
  const legend = await explorer.legend();
  const colors = await explorer.colorsAt(pixels);
  assert.ok(alone.length >= 5);
  for (const cell of alone) assertColor(colors[cell], legend.get(pbmc.typeNames[cell]).color);

  for (const cell of alone.slice(0, 3)) {
    const { about, neighbors } = await explorer.hover(pixels[cell], cell);
    assert.ok(about.includes(pbmc.typeNames[cell]));
    assert.deepEqual(
      neighbors.map(([id, type]) => [Number(id), type]),
      nearest[cell].map(({ id }) => [id, pbmc.typeNames[id]]),
    );
    for (const [slot, row] of neighbors.entries())
      assertShown(Number(row[2]), nearest[cell][slot].distance);
    const midpoints = nearest[cell].map(({ id }) =>
      [0, 1].map((axis) => mean([pixels[cell][axis], pixels[id][axis]])),
    );
    assert.ok((await explorer.overlayCovers(midpoints)).every(Boolean), "each edge is drawn");
  }

  const type = pbmc.typeNames[alone[0]];
  await explorer.page.mouse.move(0, 0);
  await explorer.page.locator(".legend button", { hasText: type }).click();
  await explorer.settled();
  const singledOut = await explorer.colorsAt(pixels);
  for (const cell of alone)
    assertColor(singledOut[cell], pbmc.typeNames[cell] === type ? colors[cell] : [240, 242, 242]);
});

test("dragging pans, and the wheel zooms about the pointer", async (t) => {
  const { explorer, pixels, alone } = await openPbmc(t);
  const { mouse } = explorer.page;
  const { x, y, width, height } = await explorer.map.boundingBox();
  const centre = [x + width / 2, y + height / 2].map(Math.round);
  const [cell] = alone;
  // A drag takes hold only after its first few pixels.
  await mouse.move(pixels[cell][0] - 12, pixels[cell][1]);
  await mouse.down();
  await mouse.move(...pixels[cell]);
  await explorer.settled();
  await mouse.move(...centre, { steps: 5 });
  await mouse.up();
  await explorer.settled();
  await explorer.hover([centre[0] + 1, centre[1]], cell);

  const around = Array.from({ length: 25 * 25 }, (_, at) => [
    centre[0] - 12 + (at % 25),
    centre[1] - 12 + Math.floor(at / 25),
  ]);
  const color = (await explorer.legend()).get(pbmc.typeNames[cell]).color;
  async function dotArea() {
    await mouse.move(0, 0);
    await explorer.settled();
    return (await explorer.colorsAt(around)).filter((seen) => looksLike(seen, color)).length;
  }
  const before = await dotArea();
  await mouse.move(...centre);
  for (let turn = 0; turn < 3; turn++) {
    await mouse.wheel(0, -400);
    await explorer.settled();
  }
  assert.ok(before > 0 && (await dotArea()) > 3 * before, "the dot grows, and stays in place");
  await explorer.click("Fit the map");
  await explorer.hover(pixels[alone[1]], alone[1]);
});

test("each way of colouring gives the values that it names", async (t) => {
  const { explorer, alone } = await openPbmc(t);
  const gene = pbmc.markerNames.indexOf("LYZ");
  const own = pbmc.expression.map((row) => row[gene]);
  const smoothed = (values) => nearest.map((row) => mean(row.map(({ id }) => values[id])));
  let diffused = own;
  for (let step = 0; step < 10; step++)
    diffused = smoothed(diffused).map((value, cell) => 0.9 * value + 0.1 * own[cell]);

  for (const [mode, picker, choice, values] of [
    ["Gene", "Gene", "LYZ", own],
    ["Neighbourhood mean", "Gene", "LYZ", smoothed(own)],
    ["Diffused value", "Gene", "LYZ", diffused],
    [
      "Share of neighbours",
      "Type",
      "Dendritic",
      smoothed(pbmc.typeNames.map((type) => +(type === "Dendritic"))),
    ],
  ]) {
    await explorer.page.mouse.move(0, 0);
    await explorer.pick("Colour by", mode);
    await explorer.pick(picker, choice);
    const pixels = await explorer.pixelsOf(pbmc.drawn);
    const [low, high] = numbersIn(await explorer.text(".legend .key"));
    const colors = await explorer.colorsAt(pixels);
    for (const cell of alone) {
      const hex = interpolateViridis((values[cell] - low) / (high - low));
      assertColor(colors[cell], [...Buffer.from(hex.slice(1), "hex")]);
    }
    const cell = alone.reduce((a, b) => (values[b] > values[a] ? b : a));
    assert.ok(values[cell] > 0);
    assertShown(numbersIn((await explorer.hover(pixels[cell], cell)).about).at(-1), values[cell]);
  }
});

test("every backend builds the graph that is asked for, and says that it ran", async (t) => {
  const { explorer } = await openPbmc(t);
  await explorer.enter("Neighbours, k", 4);
  for (const backend of ["Workers", "WebGPU", "Wasm"]) {
    await explorer.click(backend, "radio");
    assert.match(
      await explorer.text(".build-status"),
      new RegExp(`2,800 edges.*Ran on ${backend}`, "s"),
    );
    assertGraph(
      await explorer.downloadGraph(),
      nearest.map((row) => row.slice(0, 4)),
    );
  }

  await explorer.click("Radius", "radio");
  await explorer.enter("Radius", 6);
  const within = graphOf(pbmc.points, { radius: 6 });
  assertGraph(await explorer.downloadGraph(), within);
  const bars = await explorer.page
    .getByRole("list", { name: "Degree histogram", exact: true })
    .locator("li")
    .evaluateAll((items) => items.map(({ title }) => title));
  assert.ok(bars.length > 10);
  for (const bar of bars) {
    const [from, ...rest] = numbersIn(bar);
    const [cells, to = from] = rest.reverse();
    assert.equal(cells, within.filter(({ length }) => length >= from && length <= to).length, bar);
  }
});

test("scipy opens the graph", needsData, async (t) => {
  const { explorer } = await openPbmc(t);
  const { path } = await explorer.download("graph.npz");
  const script = `
import json, sys, scipy.sparse
graph = scipy.sparse.load_npz(sys.argv[1])
assert (graph.format, graph.shape) == ("csr", (700, 700))
print(json.dumps({key: getattr(graph, key).tolist() for key in ["indptr", "indices", "data"]}))`;
  assertGraph(JSON.parse(execFileSync(referencePython(), ["-c", script, path])), nearest);
});

test("a million simulated cells: progress, cancelling, and only the last of several settings", async (t) => {
  const explorer = await browser.open(t);
  const { page } = explorer;
  await explorer.click("Simulated");
  await explorer.click("1,000,000", "radio");
  assert.match(await explorer.region("Data").innerText(), /Simulated.*1,000,000 cells/s);
  assert.match(await explorer.region("Map").innerText(), /Simulated data/);
  assert.match(await explorer.text(".build-status"), /^10,000,000 edges/);

  // Inside the page, so that no build can finish between two of these steps.
  const seen = await page.evaluate(async () => {
    const status = document.querySelector(".build-status");
    const until = async (holds) => {
      while (!holds()) await new Promise((resolve) => setTimeout(resolve));
    };
    async function startBuild(k) {
      const slider = document.querySelector('.graph-card [type="range"]');
      slider.value = k;
      slider.dispatchEvent(new Event("input"));
      await until(() => status.querySelector("progress")?.value > 0);
    }
    const figures = new Set();
    const note = () => figures.add(status.querySelector("strong")?.textContent);
    new MutationObserver(note).observe(status, {
      childList: true,
      characterData: true,
      subtree: true,
    });
    await startBuild(30);
    status.querySelector("button").click();
    await until(() => status.textContent.includes("Cancelled"));
    for (const k of [25, 20, 3]) await startBuild(k);
    await until(() => figures.has("3,000,000"));
    return [...figures].filter(Boolean);
  });
  assert.deepEqual(seen, ["10,000,000", "3,000,000"]);

  await explorer.settled();
  const { batch } = await explorer.runCode();
  const readout = await explorer.readHeatMap("Weights", [64, 4], 5, 2);
  assert.deepEqual(numbersIn(readout).slice(2, 4), [
    batch.ids.data[5],
    batch.neighborIds.data[5 * 4 + 2],
  ]);
});

test("the race times all four, names the adapter, and finds that they agree", async (t) => {
  const { explorer } = await openPbmc(t);
  await explorer.click("Run the race");
  const lanes = await explorer.page.locator(".lanes li").evaluateAll((items) =>
    items.map((item) => ({
      text: item.textContent,
      time: item.querySelector(".time").textContent,
      width: item.querySelector(".bar").style.width,
    })),
  );
  const adapter = await explorer.page.evaluate(async () => {
    const { info } = await navigator.gpu.requestAdapter();
    return info.description || info.architecture;
  });
  assert.deepEqual(
    lanes.map(({ text }) => text.split(" ")[0]),
    ["Wasm", "Workers", "WebGPU", "Plain"],
  );
  assert.ok(adapter && lanes[2].text.includes(adapter));
  for (const { text } of lanes.slice(1)) assert.match(text, /agrees on 700 cells/);
  const times = lanes.map(({ time }) => numbersIn(time)[0] * (time.endsWith(" ms") ? 1 : 1000));
  for (const [at, { width }] of lanes.entries()) {
    assert.ok(Math.abs(Number.parseFloat(width) - (100 * times[at]) / Math.max(...times)) < 11);
  }
  assert.match(await explorer.text(".verdict"), /All 4 found the same/);

  await explorer.enter("Neighbours, k", 5);
  assert.equal(await explorer.page.locator(".lanes .bar").count(), 0, "stale times are cleared");
});
