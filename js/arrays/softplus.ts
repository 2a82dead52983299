/** Between a free parameter and a positive one. */
import { DenseInput } from "../inputs.js";
import { Progress } from "../task.js";
import type { Values } from "../types.js";
import { allocate } from "./allocate.js";
import { leaseArrays } from "./binary.js";

/** ln(1 + e^x) of each value, to within float32's last place. NaN passes through. */
export function softplus(values: Values): Promise<Float32Array> {
  return transform(values, false);
}

/** ln(e^y - 1) of each value, to within float32's last place. 0 gives -Infinity; less is an error. */
export function inverseSoftplus(values: Values): Promise<Float32Array> {
  return transform(values, true);
}

async function transform(values: Values, inverse: boolean): Promise<Float32Array> {
  const input = DenseInput.vector("values", values);
  const out = allocate("the result", Float32Array, input.rows);
  const { kernel, release } = await leaseArrays({ what: "softplus", bytes: 0 });
  await new Progress()
    .run(kernel, () => kernel.exports.softplus(input, inverse, out))
    .finally(release);
  return out;
}
