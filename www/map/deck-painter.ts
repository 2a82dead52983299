/** The cells on deck.gl, which also turns drags, wheels and pinches into camera moves. */
import { Deck, OrthographicView } from "@deck.gl/core";
import type { Camera } from "./camera.js";
import { CellLayer } from "./cell-layer.js";
import type { Painter, Scene } from "./painter.js";

/** Without a GPU, a moving map shows about this many cells, and all of them once it rests. */
const SKETCH_CELLS = 40_000;
const REST_MS = 300;

export function deckPainter(canvas: HTMLCanvasElement, onCamera: (to: Camera) => void): Painter {
  let inSoftware = false;
  let sketch: ReturnType<typeof thin> | undefined;
  let painted: Scene | undefined;
  let rest: ReturnType<typeof setTimeout> | undefined;

  const deck = new Deck({
    canvas,
    views: new OrthographicView(),
    viewState: { target: [0, 0], zoom: 0 },
    // The shader smooths each dot's edge.
    deviceProps: { webgl: { antialias: false } },
    parameters: { depthCompare: "always", depthWriteEnabled: false },
    _pickable: false,
    getCursor: () => "inherit",
    onDeviceInitialized({ info }) {
      inSoftware = info.gpuType === "cpu" || info.gpu === "software";
    },
    onViewStateChange({ viewState: { target: [x = 0, y = 0] = [], zoom = 0 } }) {
      onCamera({ x, y, zoom: Array.isArray(zoom) ? zoom[0] : zoom });
    },
  });

  function show(scene: Scene, moving: boolean): void {
    const { positions, colors, dotSize, view, draggable } = scene;
    const thinned = moving && inSoftware && colors.length > 2 * SKETCH_CELLS;
    if (thinned && sketch?.of !== colors) sketch = thin(scene);
    deck.setProps({
      viewState: { target: [view.x, view.y], zoom: view.zoom },
      controller: { dragPan: draggable, keyboard: false, doubleClickZoom: false },
      layers: [
        new CellLayer({ id: "cells", positions, colors, dotSize, visible: !thinned }),
        thinned && new CellLayer({ id: "sketch", ...sketch, dotSize: Math.max(dotSize, 3) }),
      ],
    });
    if (thinned) rest = setTimeout(() => show(scene, false), REST_MS);
  }

  return {
    paint(scene) {
      clearTimeout(rest);
      if (scene) show(scene, scene.colors === painted?.colors && scene.view !== painted.view);
      else deck.setProps({ layers: [] });
      painted = scene;
    },
    dispose() {
      clearTimeout(rest);
      deck.finalize();
    },
  };
}

function thin({ positions, colors }: Scene) {
  // An irrational step does not beat against cells that are stored in a pattern.
  const source = (at: number) => Math.floor(((at * Math.SQRT2) % 1) * colors.length);
  return {
    of: colors,
    colors: new Uint32Array(SKETCH_CELLS).map((_, at) => colors[source(at)] as number),
    positions: new Float32Array(2 * SKETCH_CELLS).map((_, at) => {
      return positions[2 * source(at >> 1) + (at & 1)] as number;
    }),
  };
}
