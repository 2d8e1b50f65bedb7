import { readFileSync } from "node:fs";
import { expect, source, test } from "../support/fixtures";

const sample = (name: string) => readFileSync(new URL(`../../cases/files/${name}`, import.meta.url));

test("a workbook's sheets are chosen from a list", async ({ editor, server }) => {
  server.write("report.xlsx", sample("report.xlsx"));
  server.writeWorkflow("book", { nodes: [source("book", "report.xlsx")], edges: [] });
  await editor.open("book");
  await editor.select("book");
  await expect(editor.column(2)).toHaveText(["29.02", "7.50"]);
  const sheet = editor.settings.getByRole("button", { name: "Sheet", exact: true });
  await expect(sheet).toHaveText("The first (North)");
  await expect(editor.settings.getByLabel("Separator", { exact: true })).toHaveCount(0);

  await editor.pick(sheet, "South");
  await editor.expectColumns(["amount", "zip"]);
  await editor.pick(sheet, "North");
  await expect(editor.column(2)).toHaveText(["00501", "02101", "90210"]);
  await editor.save();
  expect(server.readWorkflow("book").nodes[0].config.sheet).toEqual(["South", "North"]);
});

test("a database offers its tables, and one is written to a sheet", async ({ editor, server }) => {
  server.write("shop.sqlite", sample("shop.sqlite"));
  server.writeWorkflow("shop", {
    nodes: [source("shop", "shop.sqlite"), { id: "save", type: "output", config: { path: "items.xlsx" } }],
    edges: [{ from: "shop", to: "save" }],
  });
  await editor.open("shop");
  await editor.select("shop");
  await editor.pick("Choices for Table", "items");
  await expect(editor.column(2)).toHaveText(["nut", "bolt"]);

  await editor.select("save");
  await editor.settings.getByLabel("Sheet", { exact: true }).fill("Items");
  await editor.button("Run").click();
  await expect(editor.runCard).toContainText("items.xlsx");
  await expect.poll(() => server.has("items.xlsx")).toBe(true);
  expect(server.command("show", "items.xlsx", "--format", "csv")).toBe(
    "id,name,price,code\n1,nut,1.5,7\n2,bolt,3.0,8\n",
  );
});

test("a file in another encoding is mended with one click", async ({ editor, server }) => {
  server.write("towns.csv", Buffer.from("town\nZürich\n", "latin1"));
  server.writeWorkflow("towns", { nodes: [source("towns")] });
  await editor.open("towns");
  await editor.select("towns");
  await expect(editor.rows).toContainText("line 2 is not valid UTF-8");
  await editor.picture("encoding");
  await editor.rows.getByRole("button", { name: "Western European (Windows)" }).click();
  await expect(editor.column(1)).toHaveText(["Zürich"]);
});

test("in a folder, the encoding is mended for the failing file only", async ({ editor, server }) => {
  server.write("towns/a.csv", Buffer.from("town\nZürich\n", "latin1"));
  server.write("towns/b.csv", "town\nMünchen\n");
  server.writeWorkflow("towns", { nodes: [{ id: "towns", type: "source", config: { path: "towns" } }] });
  await editor.open("towns");
  await editor.select("towns");
  await editor.settings.getByRole("button", { name: "Western European (Windows)" }).click();
  await expect(editor.column(1)).toHaveText(["Zürich", "München"]);
  await editor.picture("encoding-by-file");
  await editor.button("Remove a.csv: windows-1252").click();
  await expect(editor.rows).toContainText("a.csv: line 2 is not valid UTF-8");
});

test("a skipped total comes back with one click", async ({ editor, server }) => {
  server.write("items.csv", "item,amount\nPens,10\nInk,20\nTotal,30\nPage 1 of 1,\n");
  server.writeWorkflow("items", { nodes: [source("items")] });
  await editor.open("items");
  await editor.select("items");
  await expect(editor.column(1)).toHaveText(["Pens", "Ink"]);
  await editor.picture("totals");
  await editor.settings.getByRole("button", { name: "Keep those rows" }).click();
  await expect(editor.column(1)).toHaveText(["Pens", "Ink", "Total", "Page 1 of 1"]);
});
