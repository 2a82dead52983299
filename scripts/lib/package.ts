/** Builds `pkg/`: each wasm binary of `pkg.json`, then the TypeScript API. */
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { generated, writeString } from "./generated.js";
import { inlineLzfPlugin } from "./lzf.js";
import { type Binary, manifest, root, target } from "./project.js";
import { run, runTool, stop } from "./shell.js";
import { useRust, useWasmBindgen } from "./toolchain.js";

const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
const pkg = join(root, "pkg");

export function buildPackage(): void {
  useRust();
  useWasmBindgen();
  for (const folder of [generated, pkg]) rmSync(folder, { recursive: true, force: true });
  for (const folder of [generated, join(pkg, "wasm")]) mkdirSync(folder, { recursive: true });
  for (const [name, binary] of Object.entries(manifest.binaries)) buildBinary(name, binary);
  buildWorker();
  inlineLzfPlugin();
  runTool("typescript/bin/tsc", ["--project", "js"]);
  cpSync(generated, join(pkg, "generated"), { recursive: true });
}

/** One classic script: as a string for the pool to start, and as a file for hosts that forbid that. */
function buildWorker(): void {
  const outfile = join(pkg, "wasm/worker.js");
  buildSync({
    entryPoints: [join(root, "js/pool/worker.ts")],
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    outfile,
  });
  writeString("worker.source", readFileSync(outfile, "utf8"));
}

function buildBinary(name: string, { features, maxGzipBytes, shadows = [] }: Binary): void {
  const selection = ["--lib", "--no-default-features", "--features", features.join(",")];
  const platform = "wasm32-unknown-unknown";
  // Keeps the builder's home folder out of the panic messages in the binary.
  const remap = JSON.stringify(`--remap-path-prefix=${cargoHome}=cargo`);
  const config = ["--config", `target.${platform}.rustflags=[${remap}]`];
  run("cargo", [
    "build",
    "--quiet",
    "--locked",
    "--release",
    "--target",
    platform,
    ...selection,
    ...config,
  ]);
  const work = join(target, "bindings", name);
  bind(join(target, platform, "release/nhood.wasm"), work);

  const read = (file: string) => readFileSync(join(work, file), "utf8");
  const wasm = readFileSync(join(work, "optimised.wasm"));
  const glue = glueFactory(read("nhood.js"), shadows);
  // Base64 hides a binary's repeats from a server's gzip, at a cost of a third, so compress first.
  const inlined = writeString(`${name}.base64`, readFileSync(join(work, "packed.gz"), "base64"));
  writeFileSync(join(pkg, "wasm", `${name}.wasm`), wasm);
  writeFileSync(join(generated, `${name}.js`), glue);
  writeFileSync(join(generated, `${name}.bindings.d.ts`), read("web/nhood.d.ts"));
  writeFileSync(
    join(generated, `${name}.d.ts`),
    `import type * as bindings from "./${name}.bindings.js";\n` +
      "export default function createGlue(scope?: object): typeof bindings & typeof bindings.default;\n",
  );

  const size = gzipSync(glue + inlined, { level: 9 }).length;
  console.log(`Built ${name}.wasm: ${size} bytes gzipped, inlined and with its glue`);
  if (size > maxGzipBytes) stop(`That is over its budget in pkg.json, ${maxGzipBytes} bytes.`);
}

/** Runs wasm-bindgen, wasm-opt and Zopfli, which are slow enough to skip when nothing has changed. */
function bind(compiled: string, work: string): void {
  const inputs = Buffer.concat([readFileSync(compiled), Buffer.from(JSON.stringify(manifest))]);
  const stamp = join(work, "inputs");
  if (existsSync(stamp) && readFileSync(stamp).equals(inputs)) return;
  rmSync(stamp, { force: true });
  const common = [compiled, "--omit-default-module-path", "--out-dir"];
  run("wasm-bindgen", [...common, work, "--target", "no-modules", "--no-typescript"]);
  // Only for its declarations, which are those of a module.
  run("wasm-bindgen", [...common, join(work, "web"), "--target", "web"]);
  const [bound, optimised] = [join(work, "nhood_bg.wasm"), join(work, "optimised.wasm")];
  runTool("binaryen/bin/wasm-opt", [...manifest.wasmOpt, bound, "-o", optimised]);
  run(process.execPath, ["scripts/zopfli.mjs", optimised, join(work, "packed.gz")]);
  writeFileSync(stamp, inputs);
}

/**
 * wasm-bindgen's glue holds one instance. Inside a function, it holds one for each call. The
 * first three names hide the globals with which the glue would fetch its own binary. It never does here,
 * and Node takes 20 ms to set them up.
 */
function glueFactory(glue: string, shadows: string[]): string {
  const names = ["document", "Request", "Response", ...shadows].join(", ");
  return `export default function createGlue({ ${names} } = {}) {\n${glue}\nreturn wasm_bindgen;\n}\n`;
}
