/** For browsers without WebGL: square dots, written into an image. */
import type { Camera } from "./camera.js";
import type { Painter, Scene } from "./painter.js";

const ZOOM_PER_WHEEL_PIXEL = 0.004;

export function plainPainter(canvas: HTMLCanvasElement, onCamera: (to: Camera) => void): Painter {
  const listening = new AbortController();
  let scene: Scene | undefined;
  let frame = 0;

  function drag({ buttons, movementX, movementY }: PointerEvent): void {
    if (!scene?.draggable || buttons !== 1) return;
    const { x, y, zoom } = scene.view;
    onCamera({ x: x - movementX / 2 ** zoom, y: y - movementY / 2 ** zoom, zoom });
  }

  function wheel(event: WheelEvent): void {
    event.preventDefault();
    if (scene)
      onCamera({ ...scene.view, zoom: scene.view.zoom - ZOOM_PER_WHEEL_PIXEL * event.deltaY });
  }

  canvas.addEventListener("pointermove", drag, { signal: listening.signal });
  canvas.addEventListener("wheel", wheel, { signal: listening.signal, passive: false });
  return {
    paint(next) {
      scene = next;
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => draw(canvas, next));
    },
    dispose: () => listening.abort(),
  };
}

function draw(canvas: HTMLCanvasElement, scene: Scene | undefined): void {
  const { width = 1, height = 1 } = scene?.view ?? {};
  Object.assign(canvas, { width, height });
  if (!scene) return;
  const { positions, colors, view } = scene;
  const image = new ImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const [side, scale] = [Math.max(1, Math.round(0.8 * scene.dotSize)), 2 ** view.zoom];
  for (let cell = 0; cell < colors.length; cell++) {
    const left = Math.round(
      ((positions[2 * cell] as number) - view.x) * scale + (width - side) / 2,
    );
    const top = Math.round(
      ((positions[2 * cell + 1] as number) - view.y) * scale + (height - side) / 2,
    );
    if (left < 0 || top < 0 || left + side > image.width || top + side > image.height) continue;
    const color = colors[cell] as number;
    for (let row = top; row < top + side; row++) {
      for (let at = row * image.width + left, stop = at + side; at < stop; at++) {
        // A faded cell does not cover one at full strength.
        if (color >>> 26 >= (pixels[at] as number) >>> 26) pixels[at] = color;
      }
    }
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
