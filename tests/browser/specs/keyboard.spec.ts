import { csv, expect, source, test } from "../support/fixtures";
import { openStep } from "../support/sales";

const at = (x: number, y: number) => ({ position: { x, y } });

test.beforeEach(async ({ server, editor }) => {
  server.write("sales.csv", csv("id,amount", "1,5", "2,50"));
  server.writeWorkflow("job", {
    nodes: [
      { ...source("sales"), ...at(0, 0) },
      { id: "once", type: "unique", ...at(240, 0) },
      { id: "sums", type: "formula", config: { columns: [{ name: "n", expression: "1" }] }, ...at(480, 0) },
      { id: "save", type: "output", config: { path: "out.csv" }, ...at(720, 0) },
    ],
    edges: [
      { from: "sales", to: "once" },
      { from: "once", to: "sums" },
      { from: "sums", to: "save" },
    ],
  });
  await editor.open("job");
});

test("Enter goes from a node to its settings, and Escape comes back", async ({ page, editor }) => {
  await editor.node("once").focus();
  await page.keyboard.press("Enter");
  await expect(editor.column(1)).toHaveText(["1", "2"]);
  await page.keyboard.press("Enter");
  const first = editor.settings.getByRole("button", { name: "Compare by" });
  await expect(first).toBeFocused();

  // The first Escape is the list's own.
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(first).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(editor.node("once")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(editor.settings.getByRole("heading", { name: "Workflow" })).toBeVisible();
  await expect(editor.node("once")).toBeFocused();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText(/go to its settings.*next pane/);
  await editor.picture("keys");
  await page.keyboard.press("Escape");
  await expect(editor.node("once")).toBeFocused();
});

test("F6 goes round the panes, and passes over an empty one", async ({ page, editor }) => {
  await editor.select("once");
  await expect(editor.column(1)).toHaveText(["1", "2"]);
  const palette = page.getByRole("combobox", { name: "Search nodes" });
  const settings = editor.settings.getByRole("button", { name: "Compare by" });
  for (const stop of [editor.grid, settings, palette, editor.node("once")]) {
    await page.keyboard.press("F6");
    await expect(stop).toBeFocused();
  }
  await page.keyboard.press("Shift+F6");
  await expect(palette).toBeFocused();

  await editor.deselect();
  await page.keyboard.press("F6");
  await expect(editor.settings.getByLabel("Title")).toBeFocused();
});

test("a new node has the focus, however it was added", async ({ page, editor }) => {
  await editor.select("sales");
  await page.keyboard.press("/");
  await page.keyboard.type("sort", { delay: 120 });
  await page.keyboard.press("Enter");
  await expect(editor.node("sort")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+d");
  await expect(editor.node("sort_2")).toBeFocused();
  await editor.add("Sample");
  await expect(editor.node("sample")).toBeFocused();
  await page
    .getByRole("option", { name: "Pivot", exact: true })
    .dragTo(editor.canvas, { targetPosition: { x: 90, y: 50 } });
  await expect(editor.node("pivot")).toBeFocused();

  await editor.untilStill();
  await editor.select("sales", "once");
  await editor.settings.getByRole("button", { name: "Union" }).press("Enter");
  await expect(editor.node("union")).toBeFocused();
  await editor.choose("Actions for amount", "Drop");
  await expect(editor.node("manage_columns")).toBeFocused();
});

test("after a deletion the focus is on a neighbour, which a second Delete spares", async ({
  page,
  editor,
}) => {
  await editor.select("sums");
  await page.keyboard.press("Delete");
  await expect(editor.node("once")).toBeFocused();
  await page.keyboard.press("Delete");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor.node("sums")).toBeFocused();
  await expect(editor.button("Undo")).toBeDisabled();

  await editor.select("sales");
  await editor.button("Delete node").press("Enter");
  await expect(editor.node("once")).toBeFocused();
  await page.getByLabel("Wire from sums out to save in").press("Enter");
  await page.keyboard.press("Delete");
  await editor.expectWires(["once.unique>sums.in"]);
  await expect(editor.node("sums")).toBeFocused();

  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await expect(editor.canvas).toBeFocused();
  await page.keyboard.press("Tab");
  await page.keyboard.type("table");
  await page.keyboard.press("Enter");
  await expect(editor.node("table")).toBeFocused();
});

test("Tab searches for a node after a click or a drag on the bare canvas", async ({ page, editor }) => {
  const search = page.getByRole("dialog", { name: "Add a node" });
  await editor.deselect();
  await page.keyboard.press("Tab");
  await expect(search).toBeVisible();
  await page.keyboard.press("Escape");

  await editor.settings.getByLabel("Title").click();
  const { x = 0, y = 0, height = 0 } = (await editor.canvas.boundingBox()) ?? {};
  await page.keyboard.down("Shift");
  await page.mouse.move(x + 5, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 330, y + height - 60, { steps: 4 });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect(editor.settings).toContainText("2 nodes selected");
  await page.keyboard.press("Tab");
  await expect(search).toBeVisible();
});

test("Tab brings a node that is out of sight into view", async ({ page, editor }) => {
  await expect(async () => {
    await editor.button("Zoom in").click();
    await expect(editor.node("sales")).not.toBeInViewport({ timeout: 500 });
  }).toPass();
  await editor.untilStill();
  await editor.node("once").press("Shift+Tab");
  await expect(editor.node("sales")).toBeInViewport({ ratio: 0.9 });
  await page.keyboard.press("Enter");
  await expect(editor.column(1)).toHaveText(["1", "2"]);
});

for (const name of ["History", "Connections", "Schedule"]) {
  test(`no shortcut acts behind ${name}`, async ({ page, editor, server }) => {
    const runs: string[] = [];
    page.on("request", (request) => {
      if (request.method() === "POST" && request.url().includes("/api/runs")) runs.push(request.url());
    });
    await editor.select("once");
    await editor.settings.getByLabel("Label").pressSequentially("Kept");
    await editor.select("once");
    await page.keyboard.press("ControlOrMeta+c");
    await page.getByRole("button", { name, exact: true }).click();
    const dialog = page.getByRole("dialog", { name });
    await dialog.focus();

    const keys = ["z", "z", "z", "d", "g", "x", "v", "s", "Enter"].map((key) => `ControlOrMeta+${key}`);
    for (const key of [...keys, "?", "/"]) await page.keyboard.press(key);
    await expect(editor.node("once")).toContainText("Kept");
    // As when a button in the dialog goes away.
    await page.evaluate(() => (document.activeElement as HTMLElement).blur());
    for (const key of [...keys, "b", "n", "l", "Delete"]) await page.keyboard.press(key);
    await expect(page.getByText("To save the workflow, close this first.")).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();

    const saved = server.readWorkflow("job");
    await editor.save();
    const labelled = saved.nodes.with(1, { ...saved.nodes[1], label: "Kept" });
    expect(saved.nodes[1].label).toBeUndefined();
    expect(server.readWorkflow("job")).toEqual({ ...saved, nodes: labelled });
    expect(runs).toEqual([]);
  });
}

test("in the large editor, Undo takes back only what was typed there", async ({ page, editor, server }) => {
  await editor.select("sums");
  await editor.settings.getByLabel("Label").fill("Kept");
  await editor.button("Expand the editor").click();
  const formula = page.getByRole("dialog").locator(".cm-content");
  await formula.press("End");
  await page.keyboard.type("23", { delay: 120 });
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("ControlOrMeta+z");
  await expect(formula).toHaveText("1");
  await expect(editor.node("sums")).toContainText("Kept");
  for (let presses = 0; presses < 2; presses++) await page.keyboard.press("ControlOrMeta+y");
  await expect(formula).toHaveText("123");
  await page.keyboard.press("ControlOrMeta+s");
  await expect
    .poll(() => server.readWorkflow("job").nodes[2])
    .toMatchObject({ label: "Kept", config: { columns: [{ expression: "123" }] } });
});

test("a dialog's own field keeps the browser's Undo, which stops at that field", async ({ page, editor }) => {
  await editor.select("once");
  await editor.settings.getByLabel("Label").pressSequentially("Kept");
  await editor.button("Show only some rows").click();
  const condition = page.getByRole("dialog").getByLabel("Condition");
  await condition.pressSequentially("id");
  for (let presses = 0; presses < 6; presses++) await page.keyboard.press("ControlOrMeta+z");
  await expect(condition).toHaveValue("");
  await expect(editor.settings.getByLabel("Label")).toHaveValue("Kept");
});

test("the large editor saves what was typed before it was opened", async ({ page, editor, server }) => {
  await openStep({ editor, server }, "formula", { columns: [{ name: "twice", expression: "amount" }] });
  await editor.settings.locator(".cm-content").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" * 2", { delay: 120 });
  await editor.button("Expand the editor").click();
  await expect(page.getByRole("dialog").locator(".cm-content")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+s");
  await expect
    .poll(() => server.readWorkflow("sales").nodes[1].config.columns[0].expression)
    .toBe("amount * 2");
});
