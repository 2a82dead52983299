// The functions that take only settings.
import assert from "node:assert/strict";
import { configure, createPool, knnGraph } from "nhood";
import { openGpu } from "nhood/gpu";
import { line, rowsOf } from "../../support/data.mjs";
import * as read from "../support/read.mjs";

async function assertSearches(backend) {
  const graph = await knnGraph(line([0, 1, 3]), { k: 1, backend });
  assert.deepEqual([graph.info.backend, ...rowsOf(graph)], [backend.kind, [1], [0], [1]]);
  backend.dispose();
}

export const poolSubject = {
  name: "createPool",
  draw: ({ below }) => ({ options: { threads: 1 + below(2) } }),
  call: ({ options }) => createPool(options),
  check({ options = {} }, backend) {
    read.options(options, { threads: read.COUNT });
    return assertSearches(backend);
  },
};

export const gpuSubject = (device) => ({
  name: "openGpu",
  draw: () => ({ options: { device } }),
  call: ({ options }) => openGpu(options),
  check({ options }, backend) {
    read.options(options, { device: [device] });
    return assertSearches(backend);
  },
});

export const configureSubject = {
  name: "configure",
  draw: ({ pick }) => ({
    options: { wasmBaseUrl: pick(undefined, "/assets", new URL("file:///assets/")) },
  }),
  call({ options }) {
    configure(options);
    configure({});
  },
  check({ options }) {
    read.options(options, {
      wasmBaseUrl: (value) => typeof value === "string" || value instanceof URL,
    });
  },
};
