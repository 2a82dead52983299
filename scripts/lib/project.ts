/** Where things are, and what `pkg.json` says. */
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export interface Binary {
  features: string[];
  /** For the module that holds the inlined binary, together with its glue. */
  maxGzipBytes: number;
  /** Globals that the glue takes from the argument of its factory instead. */
  shadows?: string[];
}

interface Manifest {
  binaries: Record<string, Binary>;
  /** What a browser fetches of a Vite build that uses only `knnGraph` and `createLoader`. */
  app: { maxGzipBytes: number };
  /** Left to itself, wasm-opt inlines any function with one caller, `#[inline(never)]` or not. */
  wasmOpt: string[];
  tools: Record<"rust" | "wasm-bindgen" | "wasm-pack" | "geckodriver" | "ruff", string>;
}

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const manifest: Manifest = JSON.parse(readFileSync(join(root, "pkg.json"), "utf8"));

/** Cargo's arguments for the benchmark's native peer, which is a crate of its own. */
export const kiddoManifest = ["--manifest-path", "bench/peers/kiddo/Cargo.toml"];
export const kiddoBuild = [...kiddoManifest, "--target-dir", join(target, "kiddo")];

/** Tools are installed here, outside the checkout, so that every clone shares them. */
export const cache =
  process.env.NHOOD_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "nhood");
