/** Between map units and the pixels of the map's element. */
import type { Point } from "../compute/lasso.js";
import type { Layout } from "../data/cells.js";
import { clamp } from "../lib/numbers.js";

export interface Size {
  width: number;
  height: number;
}

/** The point in the middle, and log2 of the pixels to a map unit. */
export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

export type View = Camera & Size;

const MARGIN = 24;

export function fit({ frame }: Layout, { width, height }: Size): Camera {
  const scaleFor = (pixels: number, units: number) =>
    Math.max(pixels - 2 * MARGIN, 1) / Math.max(units, 1);
  const scale = Math.min(scaleFor(width, frame.width), scaleFor(height, frame.height));
  return { x: frame.x, y: frame.y, zoom: Math.log2(scale) };
}

export function toPixel({ x, y, zoom, width, height }: View, point: Point): Point {
  return [(point[0] - x) * 2 ** zoom + width / 2, (point[1] - y) * 2 ** zoom + height / 2];
}

export function toMap({ x, y, zoom, width, height }: View, pixel: Point): Point {
  return [(pixel[0] - width / 2) / 2 ** zoom + x, (pixel[1] - height / 2) / 2 ** zoom + y];
}

/** The corners of what is in view. */
export function corners(view: View): Point[] {
  const { width, height } = view;
  const pixels: Point[] = [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ];
  return pixels.map((pixel) => toMap(view, pixel));
}

export function positionOf({ positions }: Layout, cell: number): Point {
  return [positions[2 * cell] as number, positions[2 * cell + 1] as number];
}

/** In pixels. Dots nearly touch from afar, and grow more slowly than the gaps, to leave room for edges. */
export function dotSize({ spacing }: Layout, { zoom }: View): number {
  const gap = spacing * 2 ** zoom;
  return clamp(Math.min(1.4 * gap, 2.1 * Math.sqrt(gap)), 1.3, 18);
}
