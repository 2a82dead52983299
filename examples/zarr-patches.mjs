// node examples/zarr-patches.mjs: shuffled patches of a Zarr image, reading only their chunks.
import { createSampler } from "nhood";
import { createWindows } from "nhood/arrays";
import * as zarr from "zarrita";

/** An in-memory store that counts its reads. A `zarr.FetchStore` would take its place. */
class CountingStore extends Map {
  reads = 0;

  /** @override @param {string} key */
  get(key) {
    this.reads++;
    return super.get(key);
  }
}

const [store, shape] = [new CountingStore(), [1024, 1024, 8]];
const image = await zarr.create(store, { shape, chunkShape: [128, 128, 8], dtype: "uint16" });
const pixels = new Uint16Array(1024 * 1024 * 8).map((_, at) => at >> 13);
await zarr.set(image, null, { data: pixels, shape, stride: [8192, 8, 1] });

const windows = await createWindows(
  {
    shape: image.shape,
    read: (start, stop) =>
      zarr.get(
        image,
        start.map((first, axis) => zarr.slice(first, stop[axis] ?? null)),
      ),
  },
  { dims: ["y", "x", "channel"], inputDims: { y: 64, x: 64 } },
);

store.reads = 0;
const order = await createSampler(windows.length, { batchSize: 4, shuffle: true });
for (const index of order.batch(0)) {
  // Each pixel holds its own row number.
  const { data, shape } = await windows.batch(index);
  console.log(`Patch ${index} of ${windows.length} is ${shape.join(" x ")}, from row ${data[0]}`);
}
console.log(`That read ${store.reads} of the 64 chunks.`);
