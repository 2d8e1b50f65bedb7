import { defineConfig } from "@playwright/test";
import tests from "./playwright.config";

export default defineConfig(tests, {
  testDir: ".",
  testMatch: "screenshot.ts",
  use: { deviceScaleFactor: 1.5 },
});
