import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

const HUMAN = { delay: 120 };

test("Enter starts a line in SQL while a completion is offered", async ({ page, editor, server }) => {
  const step = await openStep({ editor, server }, "sql", { inputs: ["shop"] });
  const list = page.getByRole("listbox", { name: "Completions" });
  await editor.settings.locator(".cm-content").click();
  await page.keyboard.type("SELECT s.rep FROM shop s", HUMAN);
  await expect(list).toContainText("shop");
  await editor.picture("completion-guess");
  await page.keyboard.press("Enter");
  await expect(list).toBeHidden();
  await page.keyboard.type("LEFT JOIN shop b ON b.amount = s.amount * 2", HUMAN);
  await expect(editor.column(1)).toHaveText(["O'Neil", "Ada", "Ada", "Bo"]);
  expect((await step.savedConfig()).query).toBe(
    "SELECT s.rep FROM shop s\nLEFT JOIN shop b ON b.amount = s.amount * 2",
  );
});

test("in a formula, Enter takes only what the arrow keys chose", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "formula", { columns: [{ name: "more" }] });
  const offered = page.getByRole("listbox", { name: "Completions" }).getByRole("option", { selected: true });
  const lines = editor.settings.locator(".cm-line");
  await editor.settings.locator(".cm-content").click();
  await page.keyboard.type("am", HUMAN);
  await expect(offered).toContainText("amount");
  await page.keyboard.press("ArrowDown");
  await editor.picture("completion-chosen");
  await page.keyboard.press("Enter");
  await expect(lines).toHaveText(["amount"]);

  // Typing on takes the choice back.
  await page.keyboard.type(" + a", HUMAN);
  await expect(offered).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("m", HUMAN);
  await expect(offered).toContainText("amount");
  await page.keyboard.press("Enter");
  await expect(lines).toHaveText(["amount + am", ""]);
});
