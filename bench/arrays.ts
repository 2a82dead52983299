import type { Workload } from "./lib/contest.js";

export const arrayWorkloads: Workload[] = [];
