/** Messages about reading and writing files, which float over the page. */
import { cells, loading, loadingName, selection } from "../state/data.js";
import { saving } from "../state/downloads.js";
import { IconButton } from "./parts/icon.js";
import { Running } from "./parts/status.js";

export function Notices() {
  const advice = [
    cells.value && "The data on show has not changed.",
    selection.value &&
      selection.value !== cells.value?.origin &&
      "Other choices in the pickers may work.",
  ];
  return (
    <div class="notices">
      <Notice
        job={loading}
        doing={`Opening ${loadingName.value}`}
        failure={`Could not open ${loadingName.value}`}
        advice={advice.filter(Boolean).join(" ")}
      />
      <Notice job={saving} doing="Writing the file" failure="Could not write the file" />
    </div>
  );
}

interface NoticeProps {
  job: typeof loading | typeof saving;
  doing: string;
  failure: string;
  advice?: string;
}

function Notice({ job, doing, failure, advice }: NoticeProps) {
  if (job.running.value) {
    return (
      <div class="notice patient" role="status">
        <Running job={job} doing={doing} />
      </div>
    );
  }
  if (job.error.value === undefined) return null;
  return (
    <div class="notice failed" role="alert">
      <div>
        <strong>{failure}</strong>
        <p>{job.error.value}</p>
        <p class="muted">{advice}</p>
      </div>
      <IconButton icon="close" label="Dismiss" onClick={job.dismiss} />
    </div>
  );
}
