import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

test("Summarize is filled in by clicking", async ({ editor, server }) => {
  const step = await openStep({ editor, server }, "summarize");
  await editor.button("Group by region").click();
  await expect(editor.button("Sum of rep")).toHaveCount(0);
  await editor.button("Sum of amount").click();
  await editor.button("Latest of day").click();
  await editor.button("Count the rows").click();
  await expect(editor.column(2)).toHaveText(["50", "30"]);
  await expect(editor.column(3)).toHaveText(["2026-03-04", "2026-03-09"]);
  await expect(editor.entry("Measure 1").getByLabel("Name")).toHaveAttribute("placeholder", "sum_amount");

  await editor.entry("Measure 3").getByLabel("Name").fill("deals");
  await editor.button("Remove measure 2").click();
  await editor.expectColumns(["region", "sum_amount", "deals"]);
  await editor.button("Sum of amount").click();
  await editor.pick("More measures of amount", "Median");
  await editor.button("Remove region").click();
  await expect(editor.column(2)).toHaveText(["17.5"]);
  expect(await step.savedConfig()).toMatchObject({
    measures: [{ name: "deals" }, { function: "median", column: "amount" }],
  });
});

test("Pivot takes three clicks", async ({ editor, server }) => {
  await openStep({ editor, server }, "pivot");
  await editor.button("Group by rep").click();
  await editor.button("Spread region across").click();
  await editor.button("Sum of amount").click();
  await editor.expectColumns(["rep", "East", "West"]);
  await expect(editor.column(2)).toHaveText(["10", "40", ""]);
});
