import { useRef } from "preact/hooks";
import { cells, showFiles, showSample, showSimulation } from "../state/data.js";
import { dark, toggleTheme } from "../state/page.js";
import { Icon, IconButton } from "./parts/icon.js";

const DATA_SETS = [
  { kind: "tissue", label: "Tissue", show: () => showSample("tissue") },
  { kind: "pbmc", label: "PBMCs", show: () => showSample("pbmc") },
  { kind: "simulated", label: "Simulated", show: () => showSimulation(100_000) },
];

export function Header() {
  return (
    <header>
      <div class="brand">
        <img src="icon.svg" alt="" width="28" height="28" />
        <h1>nhood</h1>
        <p>Single-cell neighbourhood explorer</p>
      </div>
      <nav class="segments" aria-label="Sample data">
        {DATA_SETS.map(({ kind, label, show }) => (
          <button
            key={kind}
            type="button"
            aria-pressed={cells.value?.origin.kind === kind}
            onClick={show}
          >
            {label}
          </button>
        ))}
      </nav>
      <div class="open">
        <FileButton />
        <FileButton folder />
      </div>
      <p class="privacy">
        <Icon name="lock" />
        Your data never leaves this tab
      </p>
      <IconButton
        icon="theme"
        label={dark.value ? "Light theme" : "Dark theme"}
        onClick={toggleTheme}
      />
    </header>
  );
}

function FileButton({ folder = false }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button
        type="button"
        class={folder ? "button" : "button primary"}
        onClick={() => input.current?.click()}
      >
        <Icon name={folder ? "folder" : "open"} />
        {folder ? "Open a folder" : "Open your files"}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        {...(folder && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          showFiles([...(currentTarget.files ?? [])]);
          // Otherwise the same file could not be chosen twice.
          currentTarget.value = "";
        }}
      />
    </>
  );
}
