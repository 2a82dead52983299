import { counted } from "../lib/format.js";
import { litBatch } from "../map/scene.js";
import {
  type ColorMode,
  chosenGene,
  colorBy,
  coloring,
  gene,
  mode,
  modes,
  shareType,
} from "../state/coloring.js";
import { genes, layout, space, types } from "../state/data.js";
import { Legend } from "./legend.js";
import { MapStage } from "./map-stage.js";
import { MapTools } from "./map-tools.js";
import { named, Select } from "./parts/controls.js";
import { ProgressLine } from "./parts/status.js";

export function MapCard() {
  return (
    <section class="card map-card" aria-label="Map" aria-busy={coloring.running.value}>
      <ProgressLine job={coloring} label="Colouring the map" />
      <div class="map-bar">
        <ColorControls />
        <MapTools />
      </div>
      <MapStage />
      <footer>
        <Legend />
        <Caption />
      </footer>
    </section>
  );
}

function ColorControls() {
  const names: Record<ColorMode, string> = {
    type: types.value?.name ?? "",
    gene: "Gene",
    mean: "Neighbourhood mean",
    diffused: "Diffused value",
    share: "Share of neighbours",
  };
  const geneNames = genes.value?.names ?? [];
  if (modes.value.length === 0) return null;
  return (
    <div class="color-controls">
      <Select
        label="Colour by"
        value={mode.value}
        options={modes.value.map((value) => ({ value, label: names[value] }))}
        onChange={colorBy}
      />
      {mode.value === "share" && (
        <Select
          label="Type"
          value={shareType.value}
          options={types.value?.labels.categories.map((label, value) => ({ value, label })) ?? []}
          onChange={(type) => (shareType.value = type)}
        />
      )}
      {mode.value !== "share" && mode.value !== "type" && (
        <Select
          label="Gene"
          value={geneNames[gene.value] ?? ""}
          options={named(geneNames)}
          onChange={(name) => (chosenGene.value = name)}
        />
      )}
    </div>
  );
}

function Caption() {
  if (!space.value || !layout.value) return null;
  const { name, slides } = space.value;
  const drawn = layout.value.name === name ? "" : `, drawn on ${layout.value.name}`;
  const lit = litBatch.value;
  return (
    <p class="note caption">
      Graph on {name}
      {slides && ", within each slide"}
      {drawn}.{lit && ` Rings mark the batch’s ${counted(lit.size, "cell")}.`}
    </p>
  );
}
