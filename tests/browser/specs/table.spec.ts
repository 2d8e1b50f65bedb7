import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test.beforeEach(async ({ editor }) => {
  await editor.open("typed");
  await editor.add("Table");
});

const cell = (page: Page, row: number, column: number) =>
  page.getByLabel(`Row ${row}, column ${column}`, { exact: true });

async function paste(page: Page, text: string) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

test("a table is typed in from the keyboard", async ({ page, editor, server }) => {
  await page.getByLabel("Name of column 1").click();
  for (const text of ["zip", "rate", "02101", "1.5", "10001", "2"]) {
    await page.keyboard.type(text);
    await page.keyboard.press("Tab");
  }
  await expect(editor.column(1)).toHaveText(["02101", "10001"]);
  for (const key of ["ArrowUp", "ArrowUp", "ArrowRight", "Enter", "3"]) await page.keyboard.press(key);
  await expect(editor.column(2)).toHaveText(["1.5", "3.0"]);

  await editor.button("Add a column").click();
  await page.keyboard.type("note");
  await cell(page, 1, 2).click();
  await editor.button("Remove this column").click();
  await editor.button("Remove this row").click();
  await editor.button("Add a row").click();
  await page.keyboard.type("new");
  await editor.save();
  expect(server.readWorkflow("typed").nodes[0].config).toEqual({
    columns: ["zip", "note"],
    rows: [
      ["10001", ""],
      ["", "new"],
    ],
  });
});

test("a range pasted from a spreadsheet brings its header, and is one undo step", async ({
  page,
  editor,
}) => {
  await cell(page, 1, 1).click();
  await paste(page, `item\tnote\r\nbolt\t"5"" long,\nsteel"\r\nnut\t\${cost}\r\n`);
  await editor.expectColumns(["item", "note"]);
  await expect(cell(page, 1, 2)).toHaveValue('5" long,\nsteel');
  await expect(editor.column(2).last()).toHaveText(`\${cost}`);

  await cell(page, 3, 1).click();
  await paste(page, "washer\tflat\nscrew\tbrass\n");
  await expect(editor.column(1)).toHaveText(["bolt", "nut", "washer", "screw"]);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor.column(1)).toHaveText(["bolt", "nut"]);
});

test("thousands of pasted rows stay editable", async ({ page, editor }) => {
  const rows = Array.from({ length: 5000 }, (_, row) => `${row}\titem ${row}\t2026-03-04\t1.25\tsome notes`);
  await cell(page, 1, 1).click();
  await paste(page, ["id\tname\tday\tprice\tnote", ...rows].join("\n"));
  await expect(editor.rows.getByRole("status")).toHaveText("5,000 rows · 5 columns");
  expect(await editor.settings.getByRole("textbox").count()).toBeLessThan(200);

  await editor.button("Expand the table").click();
  const dialog = page.getByRole("dialog");
  await dialog.locator(".sheet-cells").evaluate((cells) => cells.scrollTo(0, cells.scrollHeight));
  await dialog.getByLabel("Row 5001, column 2").pressSequentially("one more");
  await editor.button("Done").click();
  await expect(editor.rows.getByRole("status")).toHaveText("5,001 rows · 5 columns");
});
