import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

test("the builder writes a condition by clicking, and reads it back", async ({ page, editor, server }) => {
  const step = await openStep({ editor, server }, "filter");
  const [first, second] = [editor.entry("Test 1"), editor.entry("Test 2")];
  await editor.pick(first.getByLabel("Column"), "day");
  await expect(first.getByRole("option", { name: "contains" })).toHaveCount(0);
  await first.getByLabel("Comparison").selectOption("is on or after");
  await first.getByLabel("Value").fill("2026-03-04");
  await expect(editor.column(4)).toHaveText(["40", "5"]);

  await editor.button("Add a test").click();
  await editor.button("Any").click();
  await editor.pick(second.getByLabel("Column"), "rep");
  await second.getByLabel("Value").fill("O'Neil");
  await expect(editor.column(4)).toHaveText(["10", "40", "5"]);
  expect(await step.savedConfig()).toEqual({ condition: "[day] >= '2026-03-04' OR [rep] = 'O''Neil'" });

  await page.reload();
  await editor.select("step");
  await expect(second.getByLabel("Value")).toHaveValue("O'Neil");
  await editor.button("Remove test 1").click();
  await first.getByLabel("Comparison").selectOption("is one of");
  await first.getByLabel("Values").fill("Bo");
  await page.keyboard.press("Enter");
  await expect(editor.column(4)).toHaveText(["10", "5"]);
  await editor.button("Formula").click();
  await expect(editor.settings.locator(".cm-content")).toHaveText("[rep] IN ('O''Neil', 'Bo')");
});

test("a half-filled test stops the filter, and a value is never code", async ({ editor, server }) => {
  const step = await openStep({ editor, server }, "filter", {
    condition: "[amount] > 5 AND [region] = 'East'",
  });
  await expect(editor.column(4)).toHaveText(["10", "40"]);
  const value = editor.entry("Test 2").getByLabel("Value");
  await value.fill("");
  await expect(editor.node("step").locator(".card-problem")).toBeVisible();
  await expect(editor.rows.getByRole("tab", { name: "Input" })).toBeVisible();
  await step.savedConfig();
  expect(() => server.command("show", "sales.json", "step")).toThrow();

  await value.fill("x' OR 'a' = 'a");
  await expect(editor.rows.getByRole("tab")).toHaveText(["True 0", "False 4"]);
});

test("any other condition opens in the editor, untouched", async ({ editor, server }) => {
  const condition = "amount * [unit price] > 15 and rep <> 'Bo'";
  await openStep({ editor, server }, "filter", { condition });
  await expect(editor.settings.locator(".cm-content")).toHaveText(condition);
  await expect(editor.button("Builder")).toBeDisabled();
  await expect(editor.column(4)).toHaveText(["25"]);
  await expect(editor.button("Undo")).toBeDisabled();
});
