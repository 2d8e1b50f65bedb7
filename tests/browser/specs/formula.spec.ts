import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

const CODE = ".cm-content";

test("columns, functions and parameters complete, and later formulas see earlier ones", async ({
  page,
  editor,
  server,
}) => {
  const step = await openStep({ editor, server }, "formula");
  const offered = page.getByRole("listbox", { name: "Completions" }).getByRole("option", { selected: true });
  async function complete(typed: string, shown: RegExp) {
    await page.keyboard.type(typed);
    await expect(offered).toHaveText(shown);
    await page.keyboard.press("Tab");
  }

  await editor.entry("Entry 1").getByLabel("Name").fill("total");
  await editor.entry("Entry 1").locator(CODE).click();
  await complete("roun", /^round\(/);
  await expect(page.getByRole("note", { name: "Help for round" })).toBeVisible();
  await complete("amo", /amount.*Whole number/);
  await complete(" * uni", /unit price.*Decimal/);
  await page.keyboard.type(", 1)");
  await expect(editor.column(6)).toHaveText(["15.0", "50.0", "10.0", "20.0"]);

  await editor.button("Add another").click();
  await editor.entry("Entry 2").getByLabel("Name").fill("big");
  await editor.entry("Entry 2").locator(CODE).click();
  await complete("[tot", /^total/);
  await complete(" >= $", /least.*20/);
  await expect(editor.column(7)).toHaveText(["false", "true", "false", "true"]);
  expect((await step.savedConfig()).columns).toEqual([
    { name: "total", expression: "round(amount * [unit price], 1)" },
    { name: "big", expression: `[total] >= \${least}` },
  ]);
});

test("a wrong formula is marked where it is wrong, and its input still shows", async ({
  page,
  editor,
  server,
}) => {
  await openStep({ editor, server }, "formula", {
    columns: [
      { name: "fine", expression: "amount + 1" },
      { name: "wrong", expression: "concat('😀', regoin)" },
    ],
  });
  const marked = editor.entry("Entry 2").locator(".cm-lintRange-error");
  await expect(marked).toHaveText("regoin");
  await expect(editor.entry("Entry 2").locator(".notice")).toContainText("region");
  await expect(editor.entry("Entry 1").locator(".cm-lintRange, .notice")).toHaveCount(0);
  await expect(editor.node("step").locator(".card-problem")).toContainText("regoin");
  await expect(editor.rows.getByRole("tab", { name: "Input" })).toBeVisible();
  await expect(editor.column(4)).toHaveText(["10", "25", "40", "5"]);

  await marked.dblclick();
  await page.keyboard.type("rep");
  await expect(editor.column(7).last()).toHaveText("😀Bo");
  await expect(marked).toBeHidden();
  await expect(editor.rows.getByRole("tab", { name: "Input" })).toBeHidden();
});

test("a burst of typing is one undo step, and its keys stay in the editor", async ({
  page,
  editor,
  server,
}) => {
  await openStep({ editor, server }, "formula", { columns: [{ name: "half", expression: "amount" }] });
  const code = editor.settings.locator(CODE);
  await code.click();
  await page.keyboard.type(" / 22");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Delete");
  await expect(code).toHaveText("amount / 2");
  await expect(editor.node("step")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+z");
  await expect(code).toHaveText("amount");
  await expect(editor.button("Undo")).toBeDisabled();
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(code).toHaveText("amount / 2");
});

test("the function list inserts, and the large editor edits the same formula", async ({
  page,
  editor,
  server,
}) => {
  await openStep({ editor, server }, "formula", { columns: [{ name: "loud" }] });
  await expect(editor.settings.locator(CODE)).toBeVisible();
  await editor.button("Functions").click();
  await page.keyboard.type("upper");
  await expect(page.getByRole("note", { name: "Help for upper" })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(editor.settings.locator(CODE)).toBeFocused();

  await editor.button("Expand the editor").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.locator(CODE)).toBeFocused();
  await dialog.getByRole("option", { name: "rep", exact: true }).click();
  await expect(dialog.locator(CODE)).toHaveText("upper(rep)");
  await page.keyboard.press("Control+Space");
  await expect(page.getByRole("listbox", { name: "Completions" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox", { name: "Completions" })).toBeHidden();
  await expect(dialog).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(editor.column(6)).toHaveText(["O'NEIL", "ADA", "ADA", "BO"]);
});

test("a query completes its tables, whose wires follow their names", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "sql");
  await page.getByLabel("Name of table 1").fill("deals");
  await editor.button("Add a table").click();
  await page.getByLabel("Name of table 2").fill("spare");
  await page.keyboard.press("Enter");
  await editor.wire("sales.out", "step.spare");
  await page.getByLabel("Name of table 2").fill("spares");
  await page.keyboard.press("Enter");
  await expect(page.locator('[data-wire="sales.out>step.spares"]')).toBeVisible();
  await editor.button("Remove table 2").click();
  await expect(editor.wires).toHaveCount(1);

  await editor.settings.locator(CODE).fill("");
  for (const [typed, label] of [
    ["SELECT deals.reg", "region"],
    [" FROM de", "deals"],
  ] as const) {
    await page.keyboard.type(typed);
    await page.getByRole("listbox", { name: "Completions" }).getByRole("option", { name: label }).click();
  }
  await editor.expectColumns(["region"]);
  await editor.settings.getByText("More settings").click();
  await editor.pick("Primary key", "region");
  await expect(editor.column(1)).toHaveText(["East", "West"]);
});

test("a query added to several nodes gets a table for each", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "unique");
  await editor.select("sales", "step");
  await editor.add("SQL");
  await expect(editor.wires).toHaveCount(3);
  await editor.settings.locator(CODE).fill("SELECT count(*) FROM sales JOIN step ON sales.rep = step.rep");
  await expect(page.getByRole("gridcell")).toHaveText(["6"]);
});
