/** The binary with sparse vectors and softplus. Windows and scans never load it. */
import { compile } from "../binary.js";
import { instancesOf } from "../instances.js";

export const leaseArrays = /* @__PURE__ */ instancesOf(() =>
  Promise.all([
    import("../generated/arrays.js").then((glue) => glue.default),
    compile("arrays", () => import("../generated/arrays.base64.js")),
  ]),
);
