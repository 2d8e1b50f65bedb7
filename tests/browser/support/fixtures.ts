import { test as base, expect } from "@playwright/test";
import { Editor } from "./editor";
import { Server } from "./server";

export { expect };

export const test = base.extend<{ server: Server; editor: Editor }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  server: async ({}, use) => {
    const server = new Server();
    try {
      await server.start();
      await use(server);
    } finally {
      await server.dispose();
    }
  },

  // Every test also fails on a script error, a breach of the content security policy or an outside request.
  editor: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(server.url("/"))) faults.push(`Requested ${request.url()}`);
    });
    await use(new Editor(page, server));
    expect(faults).toEqual([]);
  },
});

export function csv(...lines: string[]): string {
  return `${lines.join("\n")}\n`;
}

export function source(id: string, path = `${id}.csv`) {
  return { id, type: "source", config: { path } };
}
