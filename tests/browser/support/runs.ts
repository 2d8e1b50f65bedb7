import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { test as base, csv, expect, source } from "./fixtures";
import type { Server } from "./server";

export const RESULT = "out/result.csv";

/** A workflow that copies `sales.csv` to `RESULT`, which holds one earlier row. */
export function copying(server: Server, output: object = {}) {
  server.write("sales.csv", csv("id", "1"));
  server.write(RESULT, csv("id", "0"));
  return {
    nodes: [source("sales"), { id: "write", type: "output", config: { path: RESULT, ...output } }],
    edges: [{ from: "sales", to: "write" }],
  };
}

/** Calls the HTTP API as a script would. */
export async function ask(server: Server, method: string, path: string, body?: object) {
  const headers = { Authorization: `Bearer ${server.token}` };
  const response = await fetch(server.url(`/api${path}`), {
    method,
    headers,
    body: body && JSON.stringify(body),
  });
  expect(response.ok, `${method} ${path}`).toBe(true);
  return response.json().catch(() => undefined);
}

export const EVERY_SECOND = { cron: "* * * * * *", zone: "UTC" };

export async function openHome(page: Page, server: Server) {
  await page.goto(server.url(`/?token=${server.token}`));
  await expect(page.getByRole("button", { name: "New workflow" })).toBeVisible();
}

export const lineOf = (page: Page, name: string) =>
  page
    .getByRole("listitem")
    .filter({ has: page.getByRole("button", { name: `Actions for ${name}`, exact: true }) });

interface Gate {
  /** Waits until a run has begun its output. */
  reached(): Promise<void>;
  open(): Promise<void>;
}

export const test = base.extend<{ gate: Gate }>({
  // A run locks its output's folder to put the output in place, so holding that lock keeps it going at no cost.
  gate: async ({ server }, use) => {
    server.write(RESULT, "");
    const folder = join(server.folder, "out");
    const holder = spawn("flock", [folder, "sh", "-c", "echo held; cat"]);
    await once(holder.stdout, "data");
    const closed = once(holder, "close");
    const open = async () => {
      holder.stdin.end();
      await closed;
    };
    await use({ open, reached: () => expect.poll(() => readdirSync(folder).length).toBeGreaterThan(1) });
    await open();
  },
});
