/** Posts the outcome of `job` to the test. */
export async function report(job) {
  const outcome = await job().catch((error) => ({ code: error.code, error: `${error}` }));
  await fetch("/report", { method: "POST", body: JSON.stringify(outcome) });
}

export function firstMessage(worker) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(`the worker failed: ${message}`));
  });
}
