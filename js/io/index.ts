export type { Dataset } from "./dataset.js";
export { openDataset, readMatrix } from "./open.js";
export type { Source } from "./sources/resolve.js";
