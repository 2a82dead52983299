import { rounded } from "./numbers.js";

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

export const formatCount = (count: number): string => grouped.format(count);

/** "1 cell", "1,200 cells". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** To three significant digits. */
export function formatValue(value: number): string {
  if (!Number.isFinite(value)) return "n/a";
  const magnitude = Math.abs(value);
  const extreme = magnitude >= 1e9 || (magnitude < 1e-3 && magnitude > 0);
  return extreme ? value.toExponential(1) : grouped.format(rounded(value, 3) || 0);
}

export function formatTime(milliseconds: number): string {
  if (milliseconds < 1000) return `${formatValue(rounded(milliseconds, 2))} ms`;
  if (milliseconds < 120_000) return `${formatValue(milliseconds / 1000)} s`;
  const minutes = milliseconds / 60_000;
  return minutes < 120 ? `${rounded(minutes, 2)} min` : `${rounded(minutes / 60, 2)} h`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
