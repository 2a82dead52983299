// The application whose download has a budget.
import { createLoader, knnGraph } from "nhood";
import { report } from "./report.js";

report(async () => {
  const graph = await knnGraph({ data: [0, 1, 3, 7], shape: [4] }, { k: 1 });
  return [...(await createLoader({ graph, batchSize: 4 })).batch(0).neighborIds.data];
});
