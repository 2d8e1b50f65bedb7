import { centreOf } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";

const WIRES = ["east.out>all.1", "west.out>all.2", "all.out>big.in"];

test.beforeEach(async ({ server, editor }) => {
  server.write("east.csv", csv("id,amount", "1,5", "2,50"));
  server.write("west.csv", csv("id,amount", "3,70"));
  server.write("north.csv", csv("id,amount", "4,90"));
  const at = (x: number, y: number) => ({ position: { x, y } });
  server.writeWorkflow("job", {
    nodes: [
      { ...source("east"), ...at(0, 0) },
      { ...source("west"), ...at(0, 110) },
      { ...source("north"), ...at(0, 220) },
      { id: "all", type: "union", ...at(300, 30) },
      { id: "big", type: "filter", config: { condition: "amount > 10" }, ...at(640, 30) },
      { id: "once", type: "unique", ...at(300, 220) },
    ],
    edges: WIRES.map((wire) => ({ from: wire.split(">")[0], to: wire.split(">")[1] })),
  });
  await editor.open("job");
});

test("Tab, or a wire let go on the canvas, searches for a node and wires it", async ({ page, editor }) => {
  await editor.select("big");
  await page.keyboard.press("Tab");
  await page.keyboard.type("so");
  await editor.picture("quick-add");
  await page.keyboard.type("rt");
  await page.keyboard.press("Enter");
  await editor.expectWires([...WIRES, "big.true>sort.in"]);
  await editor.button("Undo").click();

  await editor.open("job");
  const { x, y } = await centreOf(editor.node("big"));
  await editor.drag(editor.node("north").locator(".react-flow__handle"), { x, y: y + 150 });
  await page.getByRole("dialog", { name: "Add a node" }).getByRole("combobox").fill("sample");
  await page.keyboard.press("Enter");
  await editor.expectWires([...WIRES, "north.out>sample.in"]);
});

test("a node dropped on a wire goes into it, and deleting it heals the wire", async ({ page, editor }) => {
  const wire = await centreOf(page.locator('[data-wire="all.out>big.in"]'));
  await editor.drag(editor.node("once").locator(".card-title"), wire);
  await editor.expectWires([...WIRES.slice(0, 2), "all.out>once.in", "once.unique>big.in"]);
  await page.keyboard.press("Delete");
  await editor.expectWires(WIRES);
  for (const _ of ["the deletion", "the drop"]) await editor.button("Undo").click();
  await expect(editor.button("Undo")).toBeDisabled();
});

test("a full Union takes one more wire, and its inputs can be reordered", async ({ editor }) => {
  await editor.drag(
    editor.node("north").locator(".react-flow__handle"),
    editor.node("all").locator(".card-title"),
  );
  await editor.select("all");
  await expect(editor.column(1)).toHaveText(["1", "2", "3", "4"]);
  await editor.button("Move input 3 up").click();
  await expect(editor.column(1)).toHaveText(["1", "2", "4", "3"]);
});

test("nodes are duplicated, and pasted into another workflow with their wires", async ({ page, editor }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.select("big");
  await page.keyboard.press("ControlOrMeta+d");
  await expect(editor.node("big_2")).toContainText("amount > 10");
  await editor.button("Undo").click();

  await editor.select("east", "west", "all", "big");
  await page.keyboard.press("ControlOrMeta+c");
  await editor.open("another");
  await editor.deselect();
  await page.keyboard.press("ControlOrMeta+v");
  await editor.expectWires(WIRES);
  await editor.select("big");
  await expect(editor.column(2)).toHaveText(["50", "70"]);
});

test("a bypassed node passes its rows on, and says so in words", async ({ page, editor }) => {
  await editor.select("big");
  await page.keyboard.press("b");
  await expect(editor.column(2)).toHaveText(["5", "50", "70"]);
  await expect(editor.node("big")).toContainText(/bypassed/i);
  await editor.choose("More actions", "Stop bypassing");
  await expect(editor.column(2)).toHaveText(["50", "70"]);
});

test("notes and groups are saved, and laying out is one undo step", async ({ page, editor, server }) => {
  await editor.select("east", "west");
  await page.keyboard.press("ControlOrMeta+g");
  await page.getByLabel("Group title").fill("Regions");
  await editor.button("Add a note").click();
  await page.keyboard.type("Ask about north");
  await editor.button("Minimap").click();
  await expect(page.locator(".react-flow__minimap-node")).toHaveCount(8);
  await editor.picture("notes");
  await editor.save();
  const saved = server.readWorkflow("job");
  expect(saved.groups).toEqual([{ title: "Regions", nodes: ["east", "west"] }]);
  expect(saved.notes).toMatchObject([{ text: "Ask about north" }]);

  await editor.button("Lay the nodes out").click();
  await expect(page.getByText("Unsaved changes")).toBeVisible();
  await editor.button("Undo").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Bypass");
  await editor.picture("help");
});

test("a rename reaches the formulas after it, in one undo step", async ({ page, editor, server }) => {
  await editor.select("all");
  await editor.choose("Actions for amount", "Rename");
  await page.getByLabel("New name for amount").fill("net total");
  await page.keyboard.press("Enter");
  await expect(editor.node("big")).toContainText("[net total] > 10");
  await editor.button("Fit to view").click();
  await editor.select("big");
  await expect(editor.column(2)).toHaveText(["50", "70"]);

  await editor.select("manage_columns");
  await page.getByLabel("Rename amount").fill("net");
  await page.keyboard.press("Enter");
  await expect(editor.node("big")).toContainText("net > 10");
  for (const _ of ["net", "net total"]) await editor.button("Undo").click();
  await editor.save();
  expect(server.readWorkflow("job").nodes[4].config).toEqual({ condition: "amount > 10" });
  await editor.expectWires(WIRES);
});

test("a column that has left its source is remapped everywhere at once", async ({ editor, server }) => {
  server.write("east.csv", csv("id,value", "1,5", "2,50"));
  server.writeWorkflow("moved", {
    nodes: [
      source("east"),
      { id: "big", type: "filter", config: { condition: "amount > 10" } },
      { id: "order", type: "sort", config: { by: [{ column: "amount" }] } },
    ],
    edges: [
      { from: "east", to: "big" },
      { from: "big", to: "order" },
    ],
  });
  await editor.open("moved");
  await editor.select("big");
  await editor.picture("remap");
  await editor.pick(editor.rows.getByRole("button", { name: "Use another column everywhere" }), "value");
  await editor.select("order");
  await expect(editor.column(2)).toHaveText(["50"]);
});
