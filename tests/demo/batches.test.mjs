// The batch inspector, the code panel and the results, in Chromium with WebGPU.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import Papa from "papaparse";
import { launch, numbersIn } from "./explorer.mjs";
import { assertColor, assertShown, graphOf, idsOf, loners, neighbors, sample } from "./oracle.mjs";

const browser = await launch();
after(() => browser.close());

const pbmc = sample("pbmc");
const nearest = graphOf(pbmc.points, { k: 10 });

async function openPbmc(t, options) {
  const explorer = await browser.open(t, options);
  await explorer.click("PBMCs");
  return explorer;
}

const shapeOf = async (explorer) => numbersIn(await explorer.text(".tensor:first-child h3"));

/** The cell of each row of the weights, read by keyboard; -1 for padding. */
async function idsOnShow(explorer) {
  const [rows] = await shapeOf(explorer);
  const weights = explorer.page.getByRole("application", { name: "Weights" });
  const ids = [];
  for (let row = 0; row < rows; row++) {
    await weights.press(row === 0 ? "ArrowUp" : "ArrowDown");
    const readout = explorer.page.locator(".tensor:first-child output", { hasText: `[${row}, 0]` });
    ids.push(numbersIn(await readout.innerText())[2] ?? -1);
  }
  await weights.blur();
  return ids;
}

const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

test("the heat maps hold the graph's distances, padding, and the neighbours' markers", async (t) => {
  const explorer = await browser.open(t);
  const tissue = sample("tissue");
  const cells = [];
  for (const gather of ["CPU", "GPU"]) {
    await explorer.click(gather, "radio");
    assert.match(
      await explorer.text(".rate p"),
      new RegExp(`^[\\d,.]*[1-9][\\d,.]* batches/s on the ${gather}`),
    );
    const [, , cell, neighbor, distance] = numbersIn(
      await explorer.readHeatMap("Weights", [64, 12], 20, 3, "click"),
    );
    const row = neighbors(tissue.points, cell, { k: 10 });
    assert.equal(neighbor, row[3].id);
    assertShown(distance, row[3].distance);
    assert.match(await explorer.readHeatMap("Weights", [64, 12], 20, 10), /padding/);

    const feature = await explorer.readHeatMap("Features", [12, 9], 7, 4);
    assert.match(feature, new RegExp(`SMA of ${row[7].id}:`));
    assertShown(numbersIn(feature).at(-1), tissue.expression[row[7].id][4]);
    assert.match(await explorer.readHeatMap("Features", [12, 9], 11, 0), /padding/);
    cells.push(cell);
  }
  assert.equal(cells[0], cells[1]);
});

test("size, K, shuffle and each tail policy shape the epoch", async (t) => {
  const explorer = await openPbmc(t);
  await explorer.enter("Batch size", 8);
  await explorer.click("Shuffle", "checkbox");
  await explorer.click("Next batch");
  assert.deepEqual(await idsOnShow(explorer), range(8, 16));

  const epoch = explorer.page.getByRole("slider", { name: "Batch of the epoch" });
  for (const [tail, length, ids] of [
    ["Pad", 88, [...range(696, 700), -1, -1, -1, -1]],
    ["Short", 88, range(696, 700)],
    ["Wrap", 88, [...range(696, 700), ...range(0, 4)]],
    ["Drop", 87, range(688, 696)],
  ]) {
    await explorer.pick("Tail", tail);
    await epoch.press("End");
    await explorer.settled();
    assert.deepEqual(numbersIn(await explorer.text(".position")).slice(0, 2), [length, length]);
    assert.deepEqual(await idsOnShow(explorer), ids, tail);
  }

  await explorer.enter("Slots, K", 6);
  assert.deepEqual(await shapeOf(explorer), [8, 6]);
  assert.match(await explorer.text("#panel"), /K cuts the rows of 700 cells short/);
  await explorer.enter("Batch size", 4096);
  await explorer.enter("Slots, K", 128);
  assert.match(await explorer.page.getByRole("alert").innerText(), /Lower the batch size or K/);
});

test("playing runs on into the next epoch, and lights up the batch's cells", async (t) => {
  const explorer = await openPbmc(t);
  await explorer.enter("Batch size", 300);
  await explorer.click("Play");
  await explorer.page.locator(".position", { hasText: /epoch ([2-9]|\d\d)/ }).waitFor();
  await explorer.click("Pause");
  await explorer.enter("Batch size", 5);
  await explorer.click("Next batch");

  const ids = await idsOnShow(explorer);
  const pixels = await explorer.pixelsOf(pbmc.drawn);
  const lit = await explorer.overlayCovers(pixels);
  const reached = ids.flatMap((cell) => [cell, ...idsOf(nearest[cell])]);
  assert.ok(reached.every((cell) => lit[cell]));
  assert.ok(lit.filter(Boolean).length < 350, "most cells are not lit");
});

test("a lasso sets the subset, and the code gives the batch on show", async (t) => {
  const explorer = await openPbmc(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const { page } = explorer;
  const pixels = await explorer.pixelsOf(pbmc.drawn);
  const { x, y, width, height } = await explorer.map.boundingBox();
  // The triangle under the map's falling diagonal.
  const [left, top, right, bottom] = [x + 4, y + 4, x + width - 4, y + height - 4].map(Math.round);
  const depths = pixels.map(
    ([across, down]) => down - top - ((across - left) * (bottom - top)) / (right - left),
  );
  await explorer.click("Lasso");
  await page.mouse.move(left, top);
  await page.mouse.down();
  await page.mouse.move(left, bottom, { steps: 3 });
  await page.mouse.move(right, bottom, { steps: 3 });
  await page.mouse.up();
  await explorer.enter("Batch size", 12);
  await explorer.click("Next batch");
  await explorer.click("Workers", "radio");

  await explorer.click("Code", "tab");
  const subset = (await explorer.download("subset.json")).text();
  const caught = new Set(JSON.parse(subset));
  assert.ok(caught.size > 100 && caught.size < 600);
  for (const [cell, depth] of depths.entries()) {
    if (Math.abs(depth) > 1.5) assert.equal(caught.has(cell), depth > 0, `cell ${cell}`);
  }
  await explorer.click("Copy");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    await page.locator("pre").textContent(),
  );

  writeFileSync(join(explorer.site, "subset.json"), subset);
  const { batch, graph, loader } = await explorer.runCode();
  assert.equal(graph.info.backend, "workers");
  assert.equal(numbersIn(await explorer.text(".subset"))[0], caught.size);
  assert.equal(numbersIn(await explorer.text(".position"))[1], loader.length);
  const ids = await idsOnShow(explorer);
  assert.deepEqual(ids, [...batch.ids.data]);
  assert.ok(ids.every((cell) => caught.has(cell)));
  assert.deepEqual(batch.neighbors.genes.shape, [12, 12, pbmc.markerNames.length]);

  await explorer.click("Use all cells");
  assert.match(await explorer.text(".subset"), /all 700 cells/);
});

test("enrichment counts the graph's edges, and a pair shows its cells", async (t) => {
  const explorer = await openPbmc(t);
  await explorer.click("Results", "tab");
  const { categories } = pbmc.types;
  const edgesOf = (type, other) =>
    nearest.flatMap((row, cell) =>
      pbmc.typeNames[cell] === type
        ? idsOf(row)
            .filter((id) => pbmc.typeNames[id] === other)
            .map((id) => [cell, id])
        : [],
    );

  const table = Papa.parse((await explorer.download("enrichment.csv")).text(), {
    header: true,
    skipEmptyLines: true,
  }).data;
  assert.equal(table.length, 100);
  for (const { type, neighbor_type, edges, z_score } of table) {
    assert.equal(Number(edges), edgesOf(type, neighbor_type).length);
    if (type === neighbor_type && edges > 100) assert.ok(z_score > 10);
  }

  const [row, column] = ["Dendritic", "CD14+ Monocyte"].map((name) => categories.indexOf(name));
  const edges = edgesOf(categories[row], categories[column]);
  const [z, count] = numbersIn(
    await explorer.readHeatMap("Enrichment", [10, 10], row, column, "click"),
  ).slice(-2);
  assertShown(z, Number(table[10 * row + column].z_score));
  assert.equal(count, edges.length);
  const [receivers, senders] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
  assert.deepEqual(numbersIn(await explorer.text(".pair-details [role=status]")), [
    receivers.size,
    240,
    senders.size,
  ]);

  const pixels = await explorer.pixelsOf(pbmc.drawn);
  const [colors, legend] = [await explorer.colorsAt(pixels), await explorer.legend()];
  const inPair = (cell) => receivers.has(cell) || senders.has(cell);
  const underEdges = await explorer.overlayCovers(pixels);
  assert.ok(edges.flat().every((cell) => underEdges[cell]));
  const alone = loners(pixels, 8).filter((cell) => inPair(cell) || !underEdges[cell]);
  assert.ok(alone.some(inPair) && !alone.every(inPair));
  for (const cell of alone)
    assertColor(
      colors[cell],
      inPair(cell) ? legend.get(pbmc.typeNames[cell]).color : [240, 242, 242],
    );
});
