import { download, saving } from "../../state/downloads.js";
import type { Work } from "../../state/job.js";
import { Icon } from "./icon.js";

export function DownloadButton({ name, write }: { name: string; write: Work<Blob> | undefined }) {
  return (
    <button
      type="button"
      class="button small"
      aria-label={`Download ${name}`}
      disabled={!write}
      onClick={() => write && !saving.running.value && download(name, write)}
    >
      <Icon name="download" />
      {name}
    </button>
  );
}
