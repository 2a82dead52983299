import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

const runaways = {
  "200 MiB": [
    { mebibytes: 200, seconds: 60 },
    "const held = Buffer.alloc(2 ** 28, 1); for (;;) held[0]++;",
  ],
  "1 s": [{ mebibytes: 200, seconds: 1 }, "for (;;);"],
};

for (const [excess, [limits, code]] of Object.entries(runaways)) {
  test(`a cap of ${excess} ends a process that never yields`, () => {
    const script = `import { capAt } from "${new URL("support/cap.mjs", import.meta.url)}";
      capAt(${JSON.stringify(limits)}); ${code}`;
    const { stderr, signal } = spawnSync(process.execPath, [
      "--input-type=module",
      "--eval",
      script,
    ]);
    assert.deepEqual(
      [`${stderr}`, signal],
      [`Killed for passing the cap of ${excess}.\n`, "SIGKILL"],
    );
  });
}
