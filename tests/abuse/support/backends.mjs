// A new backend of each kind.
import { after } from "node:test";
import { autoBackend, createPool } from "nhood";
import { openGpu } from "nhood/gpu";

export const devices = process.env.NHOOD_SKIP_GPU
  ? undefined
  : await import("../../support/gpu.mjs");

after(() => devices?.destroyDevices());

export const needsGpu = { skip: !devices && "NHOOD_SKIP_GPU is set" };

export const backends = {
  "the calling thread": { open: async () => undefined },
  "a pool": { open: () => createPool({ threads: 2 }) },
  autoBackend: { open: autoBackend },
  "a GPU": { open: async () => openGpu({ device: await devices.newDevice() }), ...needsGpu },
};
