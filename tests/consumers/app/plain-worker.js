import { onCpu } from "./jobs.js";
import * as nhood from "./node_modules/nhood/pkg/index.js";

onCpu(nhood).catch(String).then(postMessage);
