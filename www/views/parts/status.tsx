import type { Job } from "../../state/job.js";

type Watched = Omit<Job<unknown>, "result">;

/** A line along the top of its container. It takes no room, so nothing jumps when a job starts. */
export function ProgressLine({ job, label }: { job: Watched; label: string }) {
  if (!job.running.value) return null;
  return <progress class="progress-line" aria-label={label} value={job.progress.value} />;
}

export function Running({ job, doing }: { job: Watched; doing: string }) {
  return (
    <div class="running">
      <span class="ellipsis">{doing}…</span>
      <span class="muted">{Math.round(100 * job.progress.value)}%</span>
      <button type="button" class="link" onClick={job.cancel}>
        Cancel
      </button>
      <progress aria-label={doing} value={job.progress.value} />
    </div>
  );
}

/** What a job is doing, or why it has no fresh result. Nothing, if it has one. */
export function JobStatus({ job, doing }: { job: Watched; doing: string }) {
  if (job.running.value) return <Running job={job} doing={doing} />;
  if (job.error.value === undefined && !job.stopped.value) return null;
  return (
    <p class={job.stopped.value ? "note" : "note problem"} role="alert">
      {job.error.value ?? "Cancelled."}{" "}
      <button type="button" class="link" onClick={job.retry}>
        Try again
      </button>
    </p>
  );
}
