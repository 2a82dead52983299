import * as nhood from "nhood";
import { onCpu } from "./jobs.js";

onCpu(nhood).catch(String).then(postMessage);
