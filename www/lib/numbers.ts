export type Range = readonly [low: number, high: number];

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** Where `value` lies in the range, from 0 to 1. */
export function fractionOf(value: number, [low, high]: Range): number {
  return high > low ? clamp((value - low) / (high - low), 0, 1) : Number(value > low);
}

/** At most `most` indices, spread evenly from 0 to `count`. */
export function spread(count: number, most: number): number[] {
  const length = Math.min(count, most);
  return Array.from({ length }, (_, at) => Math.floor((at * count) / length));
}

/** From the 1st to the 99th percentile of a sample, so that a few outliers do not wash out a scale. */
export function robustRange(count: number, valueAt: (index: number) => number): Range {
  const sample = Float64Array.from(spread(count, 20_000).map(valueAt).filter(Number.isFinite));
  sample.sort();
  const quantile = (share: number) => sample[Math.round(share * (sample.length - 1))] ?? 0;
  const [low, high] = [quantile(0.01), quantile(0.99)];
  // A rare gene is zero up to its 99th percentile.
  return [low, high > low ? high : quantile(1)];
}

/** The largest finite magnitude. */
export function largest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (Number.isFinite(value)) most = Math.max(most, Math.abs(value));
  return most;
}

export function rounded(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}
