// What the tarball holds, and what tools make of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { publint } from "publint";
import { createApp, node, pack } from "./support/install.mjs";

const { tarball, paths } = pack();
const tool = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));

test("the tarball holds the build, and no sources or samples", () => {
  const others = paths.filter((path) => !path.startsWith("pkg/"));
  assert.deepEqual(others, ["LICENSE", "README.md", "package.json"]);
});

test("publint finds no fault", async () => {
  const { buffer } = new Uint8Array(readFileSync(tarball));
  const { messages } = await publint({ pack: { tarball: buffer } });
  assert.deepEqual(messages, []);
});

test("are-the-types-wrong finds none", () => {
  node(".", tool("@arethetypeswrong/cli/dist/index.js"), tarball, "--profile", "esm-only");
});

test("a strict TypeScript 5 project compiles against the declarations", () => {
  const [app, tsc] = [createApp(tarball), tool("typescript/bin/tsc")];
  for (const module of ["nodenext", "preserve"]) {
    node(app, tsc, "typed.ts", "--strict", "--noEmit", "--target", "es2022", "--module", module);
  }
});
