/** Finds the browsers that the tests drive. They are too large to install unasked. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { stop, which } from "./shell.js";

const onHardware = Boolean(process.env.NHOOD_HARDWARE_GPU);

function find(variable: string, names: string[], debian: string): string {
  return (
    process.env[variable] ??
    which(...names) ??
    stop(
      `The browser tests need ${names[0]}, which is not on the PATH.\n` +
        `Install it (on Debian, "apt-get install ${debian}"), or set ${variable} to its path.`,
    )
  );
}

export const findChromium = (): string =>
  find("NHOOD_CHROMIUM", ["chromium", "chromium-browser", "google-chrome"], "chromium");

export const findChromedriver = (): string =>
  find("NHOOD_CHROMEDRIVER", ["chromedriver"], "chromium-driver");

export const findFirefox = (): string =>
  find("NHOOD_FIREFOX", ["firefox", "firefox-esr"], "firefox-esr");

/** Keeps Chromium off the network and gives it WebGPU. As root it starts only without its sandbox. */
export function chromiumFlags(): string[] {
  return [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--enable-unsafe-webgpu",
    ...(onHardware ? [] : ["--use-webgpu-adapter=swiftshader"]),
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
}

/**
 * Points Vulkan, and so Dawn and native wgpu, at the software driver that comes with Chromium. Dawn
 * finds no adapter on Debian 12's own, lavapipe.
 */
export function vulkanEnvironment(): NodeJS.ProcessEnv {
  if (onHardware || process.env.VK_ICD_FILENAMES) return {};
  const folders = [dirname(realpathSync(findChromium())), "/usr/lib/chromium"];
  const driver = folders.map((folder) => join(folder, "vk_swiftshader_icd.json")).find(existsSync);
  return driver ? { VK_ICD_FILENAMES: driver } : {};
}
