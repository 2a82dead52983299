/** Draws all the cells. What moves with the pointer or the batch is on the overlay instead. */
import type { Shading } from "../compute/shading.js";
import { type Marker, NO_VALUE, SHAPES } from "../lib/colors.js";
import type { Camera, View } from "./camera.js";

export interface Scene {
  positions: Float32Array;
  /** RGBA bytes for each cell. The two lowest bits of alpha hold the shape. */
  colors: Uint32Array;
  dotSize: number;
  view: View;
  /** Whether dragging moves the map. */
  draggable: boolean;
}

export interface Painter {
  paint(scene: Scene | undefined): void;
  dispose(): void;
}

export async function createPainter(
  canvas: HTMLCanvasElement,
  onCamera: (camera: Camera) => void,
): Promise<Painter> {
  const probe = document.createElement("canvas").getContext("webgl2");
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  if (probe) return (await import("./deck-painter.js")).deckPainter(canvas, onCamera);
  return (await import("./plain-painter.js")).plainPainter(canvas, onCamera);
}

const FADED = pack(NO_VALUE, 0x24);

export function cellColors({ shades, palette }: Shading, focus?: Uint8Array): Uint32Array {
  const packed = new Uint32Array(256).map((_, shade) => pack(palette[shade] ?? NO_VALUE, 0xfc));
  const colors = new Uint32Array(shades.length);
  for (let cell = 0; cell < colors.length; cell++) {
    colors[cell] = focus?.[cell] === 0 ? FADED : (packed[shades[cell] as number] as number);
  }
  return colors;
}

function pack({ color, shape }: Marker, alpha: number): number {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => {
    return Number.parseInt(color.slice(at, at + 2), 16);
  });
  return red | (green << 8) | (blue << 16) | ((alpha | SHAPES.indexOf(shape)) << 24);
}
