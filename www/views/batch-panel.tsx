/** The batch inspector. */
import { counted, formatCount, formatValue } from "../lib/format.js";
import {
  batch,
  batchSize,
  chosenSlots,
  gather,
  gathering,
  goTo,
  lassoing,
  last,
  loader,
  MOST_BATCH_SIZE,
  MOST_SLOTS,
  outline,
  playing,
  shuffle,
  slots,
  step,
  subset,
  togglePlaying,
} from "../state/batches.js";
import { cells } from "../state/data.js";
import { availability, degrees } from "../state/graph.js";
import { tool } from "../state/map.js";
import { FeaturesFigure, WeightsFigure } from "./batch-figures.js";
import { Checkbox, NumberField, Segments, Select } from "./parts/controls.js";
import { Icon, IconButton } from "./parts/icon.js";
import { JobStatus, ProgressLine } from "./parts/status.js";

const TAILS = [
  { value: "short", label: "Short" },
  { value: "drop", label: "Drop" },
  { value: "pad", label: "Pad" },
  { value: "wrap", label: "Wrap" },
] as const;

const TAIL_NOTES = {
  short: "An epoch’s last batch is smaller.",
  drop: "Cells that fill no whole batch are left out.",
  pad: "An epoch’s last batch is padded with empty rows.",
  wrap: "An epoch’s last batch is filled from the next pass.",
};

export function BatchPanel() {
  const busy = [loader, gathering, lassoing].some((job) => job.running.value);
  const [snapshot, shown] = [batch.value, cells.value];
  return (
    <div class="panel" aria-busy={busy}>
      <ProgressLine job={loader} label="Preparing batches" />
      <Transport />
      <Settings />
      <Source />
      {[loader, gathering].map(
        (job, at) => job.error.value && <JobStatus key={at} job={job} doing="Gathering" />,
      )}
      {loader.result.value?.length === 0 && (
        <p class="note">There are too few cells for one whole batch.</p>
      )}
      {snapshot && shown && (
        <div class="batch-figures">
          <WeightsFigure batch={snapshot} />
          <FeaturesFigure batch={snapshot} cells={shown} />
        </div>
      )}
    </div>
  );
}

function Transport() {
  const length = loader.result.value?.length ?? 0;
  const [epoch, index] =
    length > 0 ? [Math.floor(step.value / length), step.value % length] : [0, 0];
  return (
    <div class="transport">
      <div class="buttons">
        <IconButton
          icon="previous"
          label="Previous batch"
          disabled={length === 0}
          onClick={() => goTo(step.value - 1)}
        />
        <button
          type="button"
          class="button primary play"
          disabled={length === 0}
          onClick={togglePlaying}
        >
          <Icon name={playing.value ? "pause" : "play"} />
          {playing.value ? "Pause" : "Play"}
        </button>
        <IconButton
          icon="next"
          label="Next batch"
          disabled={length === 0}
          onClick={() => goTo(step.value + 1)}
        />
      </div>
      <output class="position" aria-live={playing.value ? "off" : "polite"}>
        {length > 0 && (
          <>
            <strong>Batch {formatCount(index + 1)}</strong> of {formatCount(length)}
            <span class="muted"> · epoch {epoch + 1}</span>
          </>
        )}
      </output>
      <input
        type="range"
        aria-label="Batch of the epoch"
        min={1}
        max={Math.max(1, length)}
        value={index + 1}
        onInput={({ currentTarget }) => goTo(epoch * length + currentTarget.valueAsNumber - 1)}
      />
    </div>
  );
}

function Settings() {
  const cut = degrees.value?.slice(slots.value + 1).reduce((sum, count) => sum + count, 0) ?? 0;
  return (
    <div class="field">
      <div class="batch-settings">
        <NumberField
          label="Batch size, B"
          value={batchSize.value}
          min={1}
          max={MOST_BATCH_SIZE}
          onChange={(next) => (batchSize.value = next)}
        />
        <NumberField
          label="Slots, K"
          value={slots.value}
          min={1}
          max={MOST_SLOTS}
          onChange={(next) => (chosenSlots.value = next)}
        />
        <Select
          label="Tail"
          value={last.value}
          options={TAILS}
          onChange={(next) => (last.value = next)}
        />
        <Checkbox
          label="Shuffle"
          value={shuffle.value}
          onChange={(next) => (shuffle.value = next)}
        />
      </div>
      <p class="note">
        {TAIL_NOTES[last.value]} {cut > 0 && `K cuts the rows of ${counted(cut, "cell")} short.`}{" "}
        {chosenSlots.value !== undefined && (
          <button type="button" class="link" onClick={() => (chosenSlots.value = undefined)}>
            Fit K to the graph
          </button>
        )}
      </p>
    </div>
  );
}

/** Which cells the batches come from, and what gathers them. */
function Source() {
  const { available = true, detail } = availability.value.webgpu ?? {};
  const unavailable = available ? undefined : `No WebGPU: ${detail}.`;
  const gathers = [
    { value: "cpu", label: "CPU" },
    { value: "gpu", label: "GPU", unavailable },
  ] as const;
  const batches = loader.error.value ? undefined : loader.result.value;
  return (
    <div class="source">
      <div class="rate">
        <p>
          <strong>{batches?.length ? formatValue(batches.perSecond) : "–"}</strong> batches/s
          {batches && <span class="muted"> on the {batches.settings.gather.toUpperCase()}</span>}
        </p>
        <Segments
          label="Gather on"
          bare
          value={gather.value}
          options={gathers}
          onChange={(next) => (gather.value = next)}
        />
      </div>
      {unavailable && <p class="note">{unavailable}</p>}
      <Subset />
    </div>
  );
}

function Subset() {
  const size = cells.value?.size ?? 0;
  if (subset.value) {
    return (
      <p class="note subset">
        Drawn from a subset of <strong>{counted(subset.value.length, "cell")}</strong>.{" "}
        <button type="button" class="link" onClick={() => (outline.value = undefined)}>
          Use all cells
        </button>
      </p>
    );
  }
  return (
    <p class="note subset">
      {lassoing.result.value && "The lasso caught no cells. "}
      Drawn from all {counted(size, "cell")}.{" "}
      <button type="button" class="link" onClick={() => (tool.value = "lasso")}>
        Lasso a subset
      </button>
    </p>
  );
}
