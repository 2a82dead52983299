import { createJob, type Work } from "./job.js";

export const saving = createJob<void>();

/** Writes a file and hands it to the browser. */
export function download(name: string, write: Work<Blob>): void {
  saving.run(async (task) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await write(task));
    link.download = name;
    link.click();
    // Nothing tells when the browser has finished with the address.
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}
