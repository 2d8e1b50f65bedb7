import { csv, expect, source, test } from "../support/fixtures";
import { openStep } from "../support/sales";

test("a sort or a search shows its first rows", async ({ page, editor, server }) => {
  server.write("many.csv", csv("id", ...Array.from({ length: 3000 }, (_, index) => `${index + 1}`)));
  server.writeWorkflow("many", { nodes: [source("many")] });
  await editor.open("many");
  await editor.select("many");
  async function scrollDown() {
    await editor.grid.evaluate((grid) => grid.scrollTo(0, 9000));
    await expect(editor.grid.locator('[aria-rowindex="2"]')).toBeHidden();
  }
  await expect(editor.column(1).first()).toHaveText("1");
  await scrollDown();
  await editor.choose("Actions for id", "Sort descending");
  await expect(editor.column(1).first()).toHaveText("3000");
  await scrollDown();
  await page.getByLabel("Search the rows").fill("1");
  await expect(editor.column(1).first()).toHaveText("2991");
});

test("a new node does not inherit the search of a deleted one", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "sample");
  await editor.add("Unique");
  await expect(editor.grid).toHaveAccessibleName("Rows of Unique");
  await page.getByLabel("Search the rows").pressSequentially("Bo", { delay: 120 });
  await expect(editor.column(2)).toHaveText(["Bo"]);
  await editor.button("Delete node").click();
  await editor.select("step");
  await editor.add("Unique");
  await expect(editor.grid).toHaveAccessibleName("Rows of Unique");
  await expect(page.getByLabel("Search the rows")).toHaveValue("");
  await expect(editor.column(2)).toHaveCount(4);
});

test("nor the port that a deleted one was left on", async ({ editor, server }) => {
  await openStep({ editor, server }, "sample");
  await editor.add("Unique");
  await editor.rows.getByRole("tab", { name: /^Duplicates/ }).click();
  await editor.button("Delete node").click();
  await editor.select("step");
  await editor.add("Unique");
  await editor.add("Sort");
  await editor.expectWires(["sales.out>step.in", "step.sampled>unique.in", "unique.unique>sort.in"]);
});

test("port tabs are whole in a narrow window", async ({ page, editor, server }) => {
  await page.setViewportSize({ width: 1100, height: 720 });
  server.write("a.csv", csv("id", "1", "2"));
  server.writeWorkflow("both", {
    nodes: [source("a"), { id: "both", type: "join", config: { on: [{ left: "id", right: "id" }] } }],
    edges: ["left", "right"].map((port) => ({ from: "a", to: `both.${port}` })),
  });
  await editor.open("both");
  await editor.select("both");
  const tabs = editor.rows.getByRole("tab");
  await expect(tabs).toHaveText(["Joined 2", "Left only 0", "Right only 0"]);
  await editor.picture("narrow-tabs");
  for (const part of [...(await tabs.all()), editor.button("Download these rows")]) {
    await expect(part).toBeInViewport({ ratio: 0.99 });
  }
});

test("a wire gives its totals in full, and names them when there are two", async ({
  editor,
  page,
  server,
}) => {
  server.write("a.csv", csv("amount,units", "1440000.25,1200000", "123.25,3"));
  server.writeWorkflow("sums", {
    totals: ["amount"],
    nodes: [source("a"), { id: "once", type: "unique" }],
    edges: [{ from: "a", to: "once" }],
  });
  await editor.open("sums");
  const wire = page.locator('[data-wire="a.out>once.in"]');
  await expect(wire).toHaveText("2 Σ 1,440,123.50");
  await editor.select("a");
  await editor.choose("Actions for units", "Control total");
  await expect(wire).toHaveText("2 Σ amount 1,440,123.50 Σ units 1,200,003");
  await editor.picture("wire-totals");
});
