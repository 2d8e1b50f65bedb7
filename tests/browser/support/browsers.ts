import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function findProgram(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Undefined leaves Playwright to use its own download. */
export const CHROMIUM = process.env.CHROMIUM || findProgram("chromium", "chromium-browser", "google-chrome");

export const FIREFOX = process.env.FIREFOX || findProgram("firefox-esr", "firefox");
