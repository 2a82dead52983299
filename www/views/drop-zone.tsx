import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { droppedFiles } from "../data/dropped.js";
import { showDrop } from "../state/data.js";
import { Icon } from "./parts/icon.js";

export const FORMATS = "h5ad, Zarr, 10x, Visium, Xenium, MERSCOPE, CosMx, CSV, Parquet or NumPy";

/** The whole window takes files. */
export function DropZone() {
  /** How many nested elements the drag is inside. */
  const depth = useSignal(0);

  useEffect(() => {
    const listening = new AbortController();
    const on = (
      type: `drag${"enter" | "over" | "leave"}` | "drop",
      handle: (data: DataTransfer) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => depth.value++);
    on("dragleave", () => depth.value--);
    on("dragover", (data) => {
      data.dropEffect = "copy";
    });
    on("drop", (data) => {
      depth.value = 0;
      showDrop(droppedFiles(data));
    });
    return () => listening.abort();
  }, [depth]);

  if (depth.value <= 0) return null;
  return (
    <div class="drop-zone">
      <div>
        <Icon name="open" />
        <h2>Drop files or a folder</h2>
        <p>{FORMATS}.</p>
        <p>They are read in this tab, and sent nowhere.</p>
      </div>
    </div>
  );
}
