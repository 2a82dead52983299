export { aggregate, diffuse } from "./fields.js";
export { enrichment, fitNcem } from "./interactions.js";
