/** Which parts of a user's files are shown. */
import type { Choices, Coordinates } from "../data/picks.js";
import { filesName } from "../data/read-files.js";
import { counted } from "../lib/format.js";
import { cells, changeLayer, changePicks, type Selection } from "../state/data.js";
import { GenePicker } from "./gene-picker.js";
import { Checkbox, named, type Option, Select } from "./parts/controls.js";

const NONE: Option<string | undefined> = { value: undefined, label: "None" };

export function Pickers({ files, picks }: Selection) {
  const { choices, dataset } = files;
  const notes = [...files.notes, ...dataset.warnings];
  const origin = cells.value?.origin;
  const onShow = origin?.kind === "files" && origin.files === files;
  const layers = [...choices.genes.keys()].map((value) => ({
    value,
    label: value ?? "Main matrix",
  }));
  return (
    <details class="pickers" open>
      <summary>What to show</summary>
      <div>
        {!onShow && <p class="note problem">Not on show yet: {filesName(files.names)}</p>}
        <CoordinatesPicker
          label="Coordinates"
          choices={choices}
          value={picks.searched}
          onChange={(searched) => changePicks({ searched })}
        />
        {picks.searched.kind === "genes" && !choices.spatial && (
          <p class="note">No spatial coordinates were recognised.</p>
        )}
        <CoordinatesPicker
          label="Draw on"
          choices={choices}
          value={picks.drawn}
          same="The same coordinates"
          onChange={(drawn) => changePicks({ drawn })}
        />
        <div class="pair">
          <Select
            label="Labels"
            value={picks.labels}
            options={[NONE, ...named(choices.labels)]}
            onChange={(labels) => changePicks({ labels })}
          />
          <Select
            label="Slide"
            value={picks.slide}
            options={[NONE, ...named(choices.slides)]}
            onChange={(slide) => changePicks({ slide })}
          />
        </div>
        {layers.some(({ value }) => value !== undefined) && (
          <Select label="Layer" value={picks.layer} options={layers} onChange={changeLayer} />
        )}
        {layers.length > 0 && <GenePicker files={files} picks={picks} />}
        {picks.genes.length > 0 && (
          <Checkbox
            label="Take log1p of the genes"
            value={picks.log1p}
            onChange={(log1p) => changePicks({ log1p })}
          />
        )}
        {notes.length > 0 && (
          <details class="note">
            <summary>{counted(notes.length, "note")} on these files</summary>
            {notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </details>
        )}
      </div>
    </details>
  );
}

interface CoordinatesProps {
  label: string;
  choices: Choices;
  value: Coordinates | undefined;
  /** The name of the option of choosing nothing, if there is to be one. */
  same?: string;
  onChange(value: Coordinates | undefined): void;
}

function CoordinatesPicker({ label, choices, value, same, onChange }: CoordinatesProps) {
  const { spatial, embeddings, numeric, genes } = choices;
  const [x = "", y = ""] = value?.kind === "columns" ? value.names : numeric;
  const options: Option<Coordinates | undefined>[] = [];
  if (same) options.push({ value: undefined, label: same });
  if (spatial) options.push({ value: { kind: "spatial" }, label: "Spatial coordinates" });
  for (const key of embeddings) options.push({ value: { kind: "embedding", key }, label: key });
  if (numeric.length > 1)
    options.push({ value: { kind: "columns", names: [x, y] }, label: "Two columns" });
  if (genes.size > 0) options.push({ value: { kind: "genes" }, label: "The chosen genes" });
  const chosen = options.find((option) => JSON.stringify(option.value) === JSON.stringify(value));
  const setColumns = (...names: [string, string]) => onChange({ kind: "columns", names });
  return (
    <>
      <Select label={label} value={chosen?.value} options={options} onChange={onChange} />
      {value?.kind === "columns" && (
        <div class="pair">
          <Select
            label={`${label}: x`}
            value={x}
            options={named(numeric)}
            onChange={(name) => setColumns(name, y)}
          />
          <Select
            label={`${label}: y`}
            value={y}
            options={named(numeric)}
            onChange={(name) => setColumns(x, name)}
          />
        </div>
      )}
    </>
  );
}
