import { resetCamera, subsetInView, zoomBy } from "../map/gestures.js";
import { litBatch } from "../map/scene.js";
import { spotlight } from "../state/batches.js";
import { tool } from "../state/map.js";
import { IconButton } from "./parts/icon.js";

export function MapTools() {
  return (
    <div class="tools">
      <div>
        <IconButton
          icon="pan"
          label="Pan"
          pressed={tool.value === "pan"}
          onClick={() => (tool.value = "pan")}
        />
        <IconButton
          icon="lasso"
          label="Lasso"
          pressed={tool.value === "lasso"}
          onClick={() => (tool.value = "lasso")}
        />
        <IconButton icon="frame" label="Subset to the cells in view" onClick={subsetInView} />
      </div>
      <div>
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(1)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(-1)} />
        <IconButton icon="fit" label="Fit the map" onClick={resetCamera} />
      </div>
      <div>
        <IconButton
          icon="spotlight"
          label="Fade the cells outside the batch"
          pressed={spotlight.value}
          disabled={!litBatch.value}
          onClick={() => (spotlight.value = !spotlight.value)}
        />
      </div>
    </div>
  );
}
