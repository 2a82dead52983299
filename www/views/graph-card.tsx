import { BACKEND_NAMES, type BackendKind } from "../compute/backends.js";
import type { Built } from "../compute/search.js";
import { counted, formatCount, formatTime, formatValue } from "../lib/format.js";
import { toNpz } from "../lib/npz.js";
import { space } from "../state/data.js";
import {
  availability,
  backend,
  building,
  chosenK,
  graph,
  k,
  method,
  mostK,
  radius,
} from "../state/graph.js";
import { DegreeHistogram } from "./degree-histogram.js";
import { NumberField, Segments } from "./parts/controls.js";
import { DownloadButton } from "./parts/download-button.js";
import { JobStatus } from "./parts/status.js";

const METHODS = [
  { value: "knn", label: "Nearest (kNN)" },
  { value: "radius", label: "Radius" },
] as const;

export function GraphCard() {
  const edges = graph.value;
  return (
    <section class="card graph-card" aria-label="Graph" aria-busy={building.running.value}>
      <div class="heading">
        <h2>Graph</h2>
        <DownloadButton name="graph.npz" write={edges && ((task) => toNpz(edges, task))} />
      </div>
      <Segments
        label="Neighbours"
        bare
        value={method.value}
        options={METHODS}
        onChange={(next) => (method.value = next)}
      />
      <Extent />
      <Backends />
      <Outcome />
    </section>
  );
}

function Extent() {
  if (method.value === "knn") {
    return (
      <NumberField
        label="Neighbours, k"
        value={k.value}
        min={1}
        max={mostK.value}
        slider={{ min: 1, max: Math.min(50, mostK.value), step: 1 }}
        onChange={(next) => (chosenK.value = next)}
      />
    );
  }
  const reach = space.value?.reach ?? 1;
  const step = Number(`1e${Math.floor(Math.log10(reach / 5))}`);
  return (
    <NumberField
      label="Radius, in the data’s units"
      fractional
      value={radius.value}
      min={0}
      max={1e30}
      slider={{ min: 0, max: 3 * reach, step }}
      onChange={(next) => (radius.value = next)}
    />
  );
}

function Backends() {
  const options = (Object.keys(BACKEND_NAMES) as BackendKind[]).map((kind) => {
    const { available = true, detail } = availability.value[kind] ?? {};
    const label = BACKEND_NAMES[kind];
    return {
      value: kind,
      label,
      unavailable: available ? undefined : `${label} is not available: ${detail}.`,
    };
  });
  return (
    <div class="field">
      <Segments
        label="Backend"
        value={backend.value}
        options={options}
        onChange={(next) => (backend.value = next)}
      />
      {options.map(
        ({ unavailable }) =>
          unavailable && (
            <p key={unavailable} class="note">
              {unavailable}
            </p>
          ),
      )}
    </div>
  );
}

function Outcome() {
  const built = building.result.value;
  return (
    <div class="outcome">
      <div class="build-status">
        {built && !building.running.value && <Figures {...built} />}
        <JobStatus job={building} doing="Building" />
      </div>
      {built && <DegreeHistogram label="Degree" counts={built.degrees.outgoing} />}
      {built && "k" in built.query && (
        <DegreeHistogram label="In-degree" counts={built.degrees.incoming} />
      )}
      {built && "radius" in built.query && built.degrees.outgoing[built.query.maxNeighbors] && (
        <p class="note">
          Rows are cut at their nearest {counted(built.query.maxNeighbors, "neighbour")}.
        </p>
      )}
    </div>
  );
}

function Figures({ graph: { indices, info }, milliseconds }: Built) {
  const accuracy = info.recall < 1 ? `recall ${formatValue(info.recall)}` : "exact";
  return (
    <div role="status">
      <p class="figures">
        <strong>{formatCount(indices.length)}</strong> edges in{" "}
        <strong>{formatTime(milliseconds)}</strong>
      </p>
      <p class="note">
        Ran on {BACKEND_NAMES[info.backend]}: {availability.value[info.backend]?.detail}
      </p>
      <p class="note">
        Search: {info.method}, {accuracy}
      </p>
    </div>
  );
}
