import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { csv, expect, source, test } from "../support/fixtures";

/** Drops what is on the disk, as only the browser itself can do for a folder. */
async function drop(page: Page, ...files: string[]) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 250, data });
  }
}

const choice = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name: RegExp(`^${name}`) });

test("a dropped folder becomes one Source", async ({ page, editor, server }) => {
  // A browser lists a folder a hundred entries at a time.
  for (let day = 1; day <= 103; day++) server.write(`../sales/year=2025/d${day}.csv`, csv("n", `${day}`));
  server.write("../sales/year=2026/d1.csv", csv("n", "0"));
  server.write("../sales/.DS_Store", "");
  await editor.open("untitled");
  await drop(page, join(server.folder, "../sales"));
  await expect(editor.rows.getByRole("tab")).toContainText("104", { timeout: 90_000 });
  await editor.expectColumns(["n", "year"]);
  await expect(editor.settings.getByLabel("File", { exact: true })).toHaveValue("data/sales");
  await expect(page.locator(".react-flow__node")).toHaveCount(1);
});

test("a folder whose name is taken is kept apart, or replaces files", async ({ page, editor, server }) => {
  server.write("data/sales/jan.csv", csv("n", "1"));
  server.write("data/sales/feb.csv", csv("n", "2"));
  server.write("../sales/jan.csv", csv("n", "10"));
  server.writeWorkflow("year", { nodes: [source("sales", "data/sales")] });
  await editor.open("year");
  await drop(page, join(server.folder, "../sales"));
  await expect(choice(page, "Replace")).toContainText("These stay, and are read too: feb.csv");
  await editor.picture("folder-clash");
  await choice(page, "Keep both").click();
  await expect(editor.node("sales_2")).toBeVisible();
  await expect(editor.column(1)).toHaveText(["10"]);
  expect(server.read("data/sales/jan.csv")).toBe(csv("n", "1"));

  await drop(page, join(server.folder, "../sales"));
  await choice(page, "Replace").click();
  await expect(editor.column(1)).toHaveText(["2", "10"]);
  await expect(page.locator(".react-flow__node")).toHaveCount(2);
});

test("a corrected file replaces the old one, if the user says so", async ({ page, editor, server }) => {
  server.write("data/jan.csv", csv("n", "1"));
  server.writeWorkflow("year", { nodes: [source("jan", "data/jan.csv")] });
  await editor.open("year");
  await editor.select("jan");
  await expect(editor.column(1)).toHaveText(["1"]);
  await editor.dropFiles({ "jan.csv": csv("n", "2") });
  await expect(page.getByRole("dialog")).toContainText("jan.csv is already in the workspace");
  await editor.picture("file-clash");
  await choice(page, "Cancel").click();
  expect(server.read("data/jan.csv")).toBe(csv("n", "1"));

  await editor.dropFiles({ "jan.csv": csv("n", "2") });
  await choice(page, "Replace").click();
  await expect(editor.column(1)).toHaveText(["2"]);
  await expect(page.locator(".react-flow__node")).toHaveCount(1);
  expect(server.has("data/jan_2.csv")).toBe(false);
});

test("what went wrong with an upload is still told once the editor opens", async ({
  page,
  editor,
  server,
}) => {
  await page.goto(server.url(`/?token=${server.token}`));
  await expect(page.getByRole("heading", { name: "Rowloom" })).toBeVisible();
  await editor.dropFiles({ "a.csv": csv("n", "1"), "b?.csv": csv("n", "2") }, page.getByRole("main"));
  await expect(editor.column(1)).toHaveText(["1"]);
  const note = page.getByText("Could not add b?.csv");
  await expect(note).toBeVisible();
  await editor.picture("upload-note");
  await editor.save();
  await page.getByRole("button", { name: "Close toast" }).click();
  await expect(note).toBeHidden();
  await page.reload();
  await expect(editor.node("a")).toBeVisible();
  await expect(note).toBeHidden();
});

test("a second compressed file keeps its whole extension", async ({ page, editor, server }) => {
  server.write("data/orders.csv.gz", gzipSync(csv("n", "1")));
  await editor.open("untitled");
  const chooser = page.waitForEvent("filechooser");
  await editor.button("Choose files").click();
  await (await chooser).setFiles({
    name: "orders.csv.gz",
    mimeType: "application/gzip",
    buffer: gzipSync(csv("n", "2")),
  });
  await choice(page, "Keep both").click();
  await expect(page.getByText("is in the workspace as data/orders_2.csv.gz")).toBeVisible();
  await expect(editor.node("orders_2")).toBeVisible();
  await expect(editor.column(1)).toHaveText(["2"]);
});

test("a folder that cannot be copied whole replaces nothing", async ({ page, editor, server }) => {
  const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug"];
  for (const month of months) {
    server.write(`data/sales/${month}.csv`, csv("n", "1"));
    server.write(`../sales/${month}.csv`, csv("n", "2"));
  }
  server.write("../sales/more/why?.csv", csv("n", "2"));
  await editor.open("untitled");
  await drop(page, join(server.folder, "../sales"));
  await choice(page, "Replace").click();
  await expect(page.getByText("cannot be a file's name")).toBeVisible();
  expect(months.filter((month) => server.read(`data/sales/${month}.csv`) !== csv("n", "1"))).toEqual([]);
});

test("a folder is not said to replace one that is spelled otherwise", async ({ page, editor, server }) => {
  server.write("data/sales/jan.csv", csv("n", "1"));
  server.write("../Sales/jan.csv", csv("n", "2"));
  await editor.open("untitled");
  await drop(page, join(server.folder, "../Sales"));
  await expect(editor.column(1)).toHaveText(["2"]);
  expect(server.read("data/sales/jan.csv")).toBe(csv("n", "1"));
});
