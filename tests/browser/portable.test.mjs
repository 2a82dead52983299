import { readdirSync } from "node:fs";
import { test } from "node:test";
import { browsers, runInBrowser } from "./harness.mjs";

const portable = readdirSync(new URL("../portable", import.meta.url)).map(
  (file) => `/tests/portable/${file}`,
);

for (const [name, browser] of Object.entries(browsers)) {
  test(`${name}: the portable suite`, (t) => runInBrowser(t, browser, portable));
  test(`${name}: hosting`, (t) => runInBrowser(t, browser, ["/tests/browser/page/hosting.mjs"]));
  test(`${name}: faults`, (t) => runInBrowser(t, browser, ["/tests/browser/page/faults.mjs"]));
}
