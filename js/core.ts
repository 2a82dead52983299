/** The binary with search and batches. Importing this file loads none of it. */
import { compile } from "./binary.js";
import { instancesOf } from "./instances.js";

export const leaseCore = /* @__PURE__ */ instancesOf(() =>
  Promise.all([
    import("./generated/core.js").then((glue) => glue.default),
    compile("core", () => import("./generated/core.base64.js")),
  ]),
);
