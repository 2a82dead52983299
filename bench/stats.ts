import type { Workload } from "./lib/contest.js";

export const statsWorkloads: Workload[] = [];
