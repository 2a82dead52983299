import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Size } from "../../map/camera.js";

/** Keeps `size` at that of the element. */
export function useSize(element: RefObject<HTMLElement | null>, size: { value: Size }): void {
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      size.value = { width: target.clientWidth || 1, height: target.clientHeight || 1 };
    });
    observer.observe(target);
    return () => observer.disconnect();
  }, [element, size]);
}

/** Clears the canvas, and gives a context that draws in CSS pixels at the screen's resolution. */
export function freshContext(canvas: HTMLCanvasElement, { width, height }: Size) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  // Kept in main memory, where drawing never waits for a GPU that is busy with the cells.
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.scale(canvas.width / width, canvas.height / height);
  return context;
}
