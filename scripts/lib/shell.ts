/** Running programs. A failure ends the script with a message instead of a stack trace. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./project.js";

export function stop(message: string): never {
  console.error(`\n${message}`);
  process.exit(1);
}

export function run(command: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  const options = { cwd: root, stdio: "inherit", env: { ...process.env, ...env } } as const;
  const { status, error } = spawnSync(command, args, options);
  if (status !== 0) stop(`Failed: ${[command, ...args].join(" ")}${error ? `\n${error}` : ""}`);
}

/** What a program prints, or nothing if it is missing or fails. */
export function output(command: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs the command of an npm dependency. */
export function runTool(bin: string, args: string[]): void {
  run(process.execPath, [join(root, "node_modules", bin), ...args]);
}

/** The full path of the first of these programs that is on the PATH. */
export function which(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((at) => join(at, name + suffix))).find(existsSync);
}

export function prependToPath(folder: string): void {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}
