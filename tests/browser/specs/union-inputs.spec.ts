import { csv, expect, source, test } from "../support/fixtures";

test("Remove input takes an empty input first, and the wires keep their order", async ({
  page,
  editor,
  server,
}) => {
  for (const id of ["a", "b", "c"]) server.write(`${id}.csv`, csv("id", id));
  server.writeWorkflow("stack", {
    nodes: [source("a"), source("b"), source("c"), { id: "all", type: "union", config: { inputs: 5 } }],
    edges: [
      { from: "c", to: "all.5" },
      { from: "a", to: "all.2" },
      { from: "b", to: "all.4" },
    ],
  });
  await editor.open("stack");
  await editor.select("all");
  await editor.button("Remove input").click();
  await editor.expectWires(["a.out>all.2", "b.out>all.3", "c.out>all.4"]);
  await editor.button("Remove input").click();
  await editor.expectWires(["a.out>all.1", "b.out>all.2", "c.out>all.3"]);
  await expect(editor.column(1)).toHaveText(["a", "b", "c"]);
  await page.keyboard.press("ControlOrMeta+z");
  await editor.expectWires(["a.out>all.2", "b.out>all.3", "c.out>all.4"]);
});

test("a Union of more files than it has inputs still stacks them all", async ({ page, editor, server }) => {
  const numbers = Array.from({ length: 17 }, (_, index) => `${index + 1}`);
  await editor.open("untitled");
  await editor.dropFiles(Object.fromEntries(numbers.map((n) => [`m${n}.csv`, csv("n", n)])));
  await expect(editor.node("m17")).toBeAttached();
  await editor.add("Union");
  await expect(editor.wires).toHaveCount(18);
  await expect(page.getByText("Union takes 16 inputs, so 2 in a row take all 17, in order.")).toBeVisible();
  await expect(editor.rows.getByRole("tab")).toContainText("17");
  await editor.picture("union-chain");
  await editor.save();
  expect(server.command("show", "untitled.json", "union_2", "--format", "csv")).toBe(csv("n", ...numbers));
});

test("a Join says which of the selected nodes it has no room for", async ({ page, editor }) => {
  await editor.open("untitled");
  await editor.dropFiles({ "a.csv": csv("n", "1"), "b.csv": csv("n", "1"), "c.csv": csv("n", "1") });
  await expect(editor.node("c")).toBeAttached();
  await editor.add("Join");
  await expect(page.getByText("only the top 2 of the 3 selected nodes are wired")).toBeVisible();
});
