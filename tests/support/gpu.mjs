// Devices for the GPU tests: the browser's, or Dawn's in Node.
import assert from "node:assert/strict";

// Dawn shuts down when this is collected.
export const webgpu = globalThis.navigator?.gpu ?? (await import("webgpu")).create([]);

const open = [];

export async function newDevice() {
  const adapter = await webgpu.requestAdapter();
  assert.ok(adapter, "There is no WebGPU adapter. Set NHOOD_SKIP_GPU=1 to skip the GPU suite.");
  const device = await adapter.requestDevice();
  open.push(device);
  return device;
}

/** Node would not exit while Dawn has a device. */
export function destroyDevices() {
  for (const device of open.splice(0)) device.destroy();
}

const overriding = (target, overrides) =>
  new Proxy(target, {
    get(_, key) {
      const value = key in overrides && key !== "constructor" ? overrides[key] : target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });

/**
 * A device that claims lower `limits`, notes any use beyond them in `log.faults`, and records what is
 * done with it. While `log.dropSubmissions` is true, compute passes silently do nothing.
 */
export function watched(device, limits = {}) {
  const log = {
    faults: [],
    live: new Set(),
    created: 0,
    mappable: 0,
    written: 0,
    pipelines: 0,
    submissions: 0,
  };
  const claimed = overriding(device.limits, limits);
  const atMost = (limit, value) =>
    value <= claimed[limit] || log.faults.push(`${value} is over ${limit}`);
  device.addEventListener("uncapturederror", ({ error }) => log.faults.push(error.message));
  const queue = overriding(device.queue, {
    writeBuffer(buffer, offset, data, start, size) {
      log.written += size;
      device.queue.writeBuffer(buffer, offset, data, start, size);
    },
    submit(commands) {
      log.submissions++;
      log.onSubmit?.();
      device.queue.submit(commands);
    },
  });
  const overrides = {
    limits: claimed,
    queue,
    createBuffer(descriptor) {
      atMost("maxBufferSize", descriptor.size);
      const buffer = device.createBuffer(descriptor);
      const destroy = buffer.destroy.bind(buffer);
      buffer.destroy = () => log.live.delete(buffer) && destroy();
      log.live.add(buffer);
      log.created++;
      log.mappable += descriptor.usage & 1;
      return buffer;
    },
    createBindGroup(descriptor) {
      for (const { resource } of descriptor.entries) {
        atMost("maxStorageBufferBindingSize", resource.size ?? resource.buffer.size);
      }
      return device.createBindGroup(descriptor);
    },
    createComputePipeline(descriptor) {
      log.pipelines++;
      return device.createComputePipeline(descriptor);
    },
    createCommandEncoder(descriptor) {
      const encoder = device.createCommandEncoder(descriptor);
      const beginComputePass = (options) => {
        const pass = encoder.beginComputePass(options);
        const dispatchWorkgroups = (x) => {
          atMost("maxComputeWorkgroupsPerDimension", x);
          if (!log.dropSubmissions) pass.dispatchWorkgroups(x);
        };
        return overriding(pass, { dispatchWorkgroups });
      };
      return overriding(encoder, { beginComputePass });
    },
  };
  return { device: overriding(device, overrides), log };
}
