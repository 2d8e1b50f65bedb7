import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { csv, expect, source } from "../support/fixtures";
import { ask, copying, EVERY_SECOND, RESULT, test } from "../support/runs";

async function openHistory(page: Page) {
  await page.getByRole("button", { name: "History" }).click();
  return {
    runs: page.getByRole("navigation", { name: "Runs" }).getByRole("button"),
    run: page.getByRole("region", { name: "This run" }),
  };
}

async function download(link: Locator) {
  const [file] = await Promise.all([link.page().waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), content: readFileSync(await file.path(), "latin1") };
}

test("only the run that wrote a file links to it", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  server.command("run", "job.json");
  server.write("sales.csv", csv("id", "2"));
  server.command("run", "job.json");
  await editor.open("job");
  const { runs, run } = await openHistory(page);
  expect(await download(run.getByRole("link"))).toEqual({ name: "result.csv", content: csv("id", "2") });
  await runs.last().click();
  await expect(run.getByRole("link")).toHaveCount(0);
  await expect(run).toContainText(`${RESULT} 1 row · changed since`);
  await editor.picture("history-replaced");
});

test("a partitioned output downloads as a zip file", async ({ editor, server }) => {
  server.writeWorkflow("job", copying(server, { path: "parts", format: "csv", partition_by: ["city"] }));
  server.write("sales.csv", csv("id,city", "1,Oslo", "2,Bern"));
  await editor.open("job");
  await editor.button("Run").click();
  const { name, content } = await download(editor.runCard.getByRole("link", { name: "parts" }));
  expect(name).toBe("parts.zip");
  expect(content).toMatch(/^PK.*parts\/city=Bern\/.*parts\/city=Oslo\//s);
});

test("a failed run lists what changed, by the nodes' labels", async ({ page, editor, server }) => {
  server.write("sales.csv", csv("id", "1"));
  server.writeWorkflow("job", {
    nodes: [
      { ...source("s1", "sales.csv"), label: "March sales" },
      { id: "once", type: "unique", config: { columns: ["id"] } },
    ],
    edges: [{ from: "s1", to: "once" }],
  });
  server.command("run", "job.json");
  server.write("sales.csv", csv("key", "1", "2"));
  await editor.open("job");
  await editor.button("Run").click();
  await expect(editor.runCard).toContainText("Run failed");
  const { runs, run } = await openHistory(page);
  await expect(run.getByRole("list", { name: "Changes" }).getByRole("listitem")).toHaveText([
    'March sales Column "id" has gone.',
    'March sales Column "key" is new.',
    "March sales Rows went from 1 to 2.",
  ]);
  await editor.picture("history-failed");
  await runs.last().click();
  await expect(run.getByRole("rowheader").first()).toHaveText("March sales");
});

test("a total that only gains a zero has not moved", async ({ page, editor, server }) => {
  server.writeWorkflow("job", { totals: ["amount"], ...copying(server) });
  for (const amount of ["35.75", "35.750"]) {
    server.write("sales.csv", csv("amount", amount));
    server.command("run", "job.json");
  }
  await editor.open("job");
  const { run } = await openHistory(page);
  await expect(run).toContainText("35.750");
  await expect(run).not.toContainText("went from");
});

test("runs from before the first Save are kept", async ({ page, editor, server }) => {
  await editor.open("fresh");
  await editor.paste(JSON.stringify({ version: 1, ...copying(server) }));
  await expect(editor.node("write")).toBeVisible();
  await editor.button("Run").click();
  await expect(editor.runCard).toContainText("Run finished");
  await expect((await openHistory(page)).runs).toHaveCount(1);
  await editor.button("Done").click();
  await page.getByLabel("Workflow name").selectText();
  await page.keyboard.type("monthly", { delay: 120 });
  await editor.save();
  await expect.poll(() => ask(server, "GET", "/workflows/monthly/runs")).toHaveLength(1);
  await page.reload();
  await expect((await openHistory(page)).runs).toHaveText([/Run finished/]);
});

test("a run lost to a kill reads as interrupted, and vouches for nothing", async ({
  page,
  editor,
  server,
  gate,
}) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await editor.button("Run").click();
  await gate.reached();
  await server.stop("SIGKILL");
  await expect(page.getByRole("alert")).toContainText("not answering");
  await expect(editor.runCard).not.toContainText("Run failed");
  await server.start();
  await expect(editor.runCard).toContainText("Run interrupted");
  await expect(editor.runCard).not.toContainText("Nothing was written");
  await expect((await openHistory(page)).runs).toHaveText([/Run interrupted/]);
  await editor.picture("history-interrupted");
});

test("missed runs read as missed", async ({ page, editor, server, gate }) => {
  server.writeWorkflow("job", copying(server));
  await ask(server, "PUT", "/workflows/job/schedule", EVERY_SECOND);
  await gate.reached();
  // Times pass only as the clock moves, and a longer wait only misses more of them.
  await page.waitForTimeout(3000);
  await gate.open();
  await expect
    .poll(async () => JSON.stringify(await ask(server, "GET", "/workflows/job/runs")))
    .toContain("Missed");
  await ask(server, "DELETE", "/workflows/job/schedule");
  await editor.open("job");
  const { runs, run } = await openHistory(page);
  await runs.filter({ hasText: "Run missed" }).first().click();
  await expect(run).toContainText("the run before had not finished");
  await expect(runs.filter({ hasText: "Run failed" })).toHaveCount(0);
});
