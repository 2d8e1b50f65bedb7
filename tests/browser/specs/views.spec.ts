import { expect, test } from "../support/fixtures";
import { openStep } from "../support/sales";

test("a header's sort says that it is a view, and can be kept as a step", async ({ editor, server }) => {
  await openStep({ editor, server }, "unique", { columns: ["region"] });
  await expect(editor.column(4)).toHaveText(["10", "25"]);
  await editor.select("sales");
  await editor.choose("Actions for amount", "Sort descending");
  const view = editor.rows.getByRole("note", { name: "View" });
  await expect(view).toContainText("View only: sorted by amount ↓");
  await editor.picture("view-sorted");
  await view.getByRole("button", { name: "Keep as a step" }).click();
  await editor.expectWires(["sales.out>sort.in", "sort.out>step.in"]);
  await editor.untilStill();
  await editor.select("step");
  await expect(editor.column(4)).toHaveText(["40", "25"]);

  await editor.button("Undo").click();
  await expect(editor.column(4)).toHaveText(["10", "25"]);
});

test("Show as SQL searches and sorts as the grid does", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "sample");
  await editor.choose("Actions for amount", "Sort descending");
  await page.getByLabel("Search the rows").pressSequentially("Ada", { delay: 120 });
  await expect(editor.column(4)).toHaveText(["40", "25"]);
  await editor.button("Show as SQL").click();
  const query = page.getByRole("region", { name: "Query" });
  await expect(query).toContainText(/contains\(lower\(.*'ada'\)/);
  await expect(query).toContainText(/ORDER BY [^)]* DESC[^)]*$/);
  await editor.picture("view-sql");
});
