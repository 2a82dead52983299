import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Size } from "../../map/camera.js";

/** Keeps `size` at that of the element. */
export function useSize(element: RefObject<HTMLElement | null>, size: { value: Size }): void {
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const measure = () => {
      const [width, height] = [target.clientWidth || 1, target.clientHeight || 1];
      if (width !== size.value.width || height !== size.value.height)
        size.value = { width, height };
    };
    measure();
    // In the next frame, since a new size can add labels, which change the size again.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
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
