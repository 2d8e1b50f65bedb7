import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

test("the top rows are the largest", async ({ editor, server }) => {
  await openStep({ editor, server }, "sample", { rows: 2 });
  await editor.settings.getByLabel("Take").selectOption("The top");
  await editor.pick(editor.entry("Entry 1").getByLabel("Column"), "amount");
  await expect(editor.column(4)).toHaveText(["25", "40"]);
  await expect(editor.node("step")).toContainText("largest 2 by amount");
});

test("a saved Sample that takes the smallest still does, and says so", async ({ editor, server }) => {
  await openStep({ editor, server }, "sample", { take: "top", rows: 2, by: [{ column: "amount" }] });
  await expect(editor.column(4)).toHaveText(["10", "5"]);
  await expect(editor.node("step")).toContainText("smallest 2 by amount");
});

test("a number copied from a spreadsheet can be pasted", async ({ editor, server }) => {
  await openStep({ editor, server }, "sample");
  await editor.settings.getByRole("spinbutton", { name: "Rows" }).click();
  await editor.paste("1,000\n");
  await expect(editor.node("step")).toContainText(/first 1,?000/);
});
