import { defineConfig } from "@playwright/test";
import { CHROMIUM } from "./support/browsers";

export default defineConfig({
  testDir: "specs",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Generous, because the server under test is usually an unoptimised build.
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: CHROMIUM },
  },
});
