/** Finds the browsers that the tests drive. They are too large to install unasked. */
import { stop, which } from "./shell.js";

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

/** Keeps Chromium off the network. As root it starts only without its sandbox. */
export function chromiumFlags(): string[] {
  return [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
}
