import { readdirSync } from "node:fs";
import { test } from "node:test";
import { browsers, runInBrowser } from "../browser/harness.mjs";

const suite = readdirSync(new URL("../gpu", import.meta.url)).map((file) => `/tests/gpu/${file}`);

for (const file of ["/tests/browser/page/hand-off.mjs", ...suite]) {
  test(`Chromium: ${file}`, (t) => runInBrowser(t, browsers.Chromium, [file]));
}
