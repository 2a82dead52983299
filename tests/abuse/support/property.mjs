import assert from "node:assert/strict";
import { inspect } from "node:util";
import { NhoodError } from "nhood";
import { random } from "../../support/data.mjs";
import { spoil } from "./spoil.mjs";

export const SCALE = Number(process.env.NHOOD_FUZZ_ROUNDS ?? 100) / 100;

/** Each valid input is followed by this many spoilt copies. */
const SPOILT = 6;

const show = (value) =>
  inspect(value, { depth: 6, maxArrayLength: 60, breakLength: Infinity, compact: true });

/**
 * Drives a subject, which is three functions: `draw` makes valid arguments, by name; `call` passes them
 * to nhood; and `check` throws unless they are valid and the result is the oracle's. Valid arguments
 * must pass. Spoilt ones must pass too, or be refused. Neither may be changed. An optional
 * `isEndless` skips arguments that are valid but ask for billions of steps.
 */
export async function holds(t, { draw, call, check, isEndless }, rounds = 150) {
  const tally = { answered: 0, refused: 0 };
  for (let seed = 0; seed < rounds * SCALE; seed++) {
    const draws = random(seed);
    const valid = draw(draws);
    for (let copy = 0; copy <= SPOILT; copy++) {
      const name = draws.pick(...Object.keys(valid));
      const args = copy === 0 ? valid : { ...valid, [name]: spoil(valid[name], draws) };
      if (isEndless?.(args)) continue;
      const before = fingerprint(args);
      try {
        const result = await (async () => call(args))().catch((error) => {
          if (copy > 0 && error instanceof NhoodError && error.code !== "INTERNAL") return REFUSED;
          throw error;
        });
        if (result !== REFUSED) await check(args, result);
        if (copy > 0) tally[result === REFUSED ? "refused" : "answered"]++;
        assert.deepEqual(fingerprint(args), before, "an argument was changed");
      } catch (error) {
        assert.fail(`Seed ${seed}, copy ${copy}: ${error?.stack}\nArguments: ${show(args)}`);
      }
    }
  }
  t.diagnostic(
    `Of the spoilt inputs, ${tally.answered} were answered and ${tally.refused} refused`,
  );
  assert.ok(tally.refused > 0);
}

const REFUSED = Symbol("refused");

/** A copy of the arrays and plain objects in `value`. */
function fingerprint(value) {
  if (ArrayBuffer.isView(value)) return value.length ? value.slice() : [];
  const isPlain = Array.isArray(value) || value?.constructor === Object;
  return isPlain ? Object.entries(value).map(([key, item]) => [key, fingerprint(item)]) : value;
}
