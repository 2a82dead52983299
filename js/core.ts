/** The binary with search and batches. Importing this file loads none of it. */
import { compile, once } from "./binary.js";
import { instancesOf } from "./instances.js";

export const compileCore = /* @__PURE__ */ once(() =>
  compile("core", () => import("./generated/core.base64.js")),
);

export const leaseCore = /* @__PURE__ */ instancesOf(() =>
  Promise.all([import("./generated/core.js").then((glue) => glue.default), compileCore()]),
);
