// Turns valid arguments into what a careless caller might pass. Some of that is still valid.
const NUMBERS = [
  ...[0, -0, 1, 2, 3, -1, -2, 0.5, Number.NaN, Infinity, -Infinity, 1e-300, 1e-40, 1e30, 1e300],
  ...[2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 32 + 1, 2 ** 53 - 1, 2 ** 53, -(2 ** 31)],
];

function detached() {
  const array = new Float32Array(4);
  structuredClone(array, { transfer: [array.buffer] });
  return array;
}

const strangers = () => [
  ...[undefined, null, true, false, "", "1", "csc", "constructor", 1n, Symbol("stranger")],
  ...[[], [1], [[1]], ["1"], new Array(3), {}, { length: 2 }, Object.create(null), () => {}],
  ...[new Map(), new Set([1]), new Date(0), Promise.resolve(), new ArrayBuffer(8), detached()],
  ...[new DataView(new ArrayBuffer(8)), new Uint8ClampedArray(2), BigInt64Array.of(-1n)],
];

const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

/** Backends and signals are opaque, so only plain data is entered. */
const isRecord = (value) => value?.constructor === Object && !("dispose" in value);

function spoilList(list, { below, pick }) {
  const items = Array.from(list);
  const changed = (item) => items.with(below(items.length), item);
  if (items.length === 0) return [pick(...NUMBERS)];
  return pick(
    () => changed(pick(...NUMBERS)),
    () => changed(pick(...NUMBERS)),
    () => changed(pick(...items)),
    () => changed(pick(...strangers())),
    () => items.slice(1),
    () => items.slice(0, -1),
    () => [...items, items[0]],
    () => items.toReversed(),
    () => pick(Int8Array, Uint32Array, Float32Array).from(items, Number),
  )();
}

/** A copy of `value` with one thing changed, at any depth. */
export function spoil(value, draws) {
  const { next, pick } = draws;
  if (isList(value) && next() < 0.8) return spoilList(value, draws);
  if (typeof value === "number" && next() < 0.7) return pick(...NUMBERS, value + 1, value - 1);
  if (!isRecord(value) || next() < 0.04) return pick(...strangers(), pick(...NUMBERS));
  const key = next() < 0.03 ? "misspelt" : (pick(...Object.keys(value)) ?? "misspelt");
  return { ...value, [key]: spoil(value[key], draws) };
}
