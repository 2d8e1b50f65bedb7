import { centreOf } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";

test.beforeEach(async ({ server, editor }) => {
  server.write("east.csv", csv("id", "1", "2"));
  server.write("west.csv", csv("id", "2", "3", "4"));
  server.writeWorkflow("stack", {
    nodes: [source("east"), source("west"), { id: "all", type: "union" }, { id: "once", type: "unique" }],
    edges: [
      { from: "east", to: "all.1" },
      { from: "all", to: "once" },
    ],
  });
  await editor.open("stack");
});

test("the stepper runs from 2 to 16, and with none empty the last input takes its wire", async ({
  editor,
}) => {
  const handles = editor.node("all").locator(".react-flow__handle.target");
  await editor.select("all");
  await expect(editor.button("Remove input")).toBeDisabled();
  await editor.button("Add input").click();
  await editor.wire("west.out", "all.2");
  await editor.wire("west.out", "all.3");
  await expect(editor.wires).toHaveCount(4);
  await editor.button("Remove input").click();
  await expect(handles).toHaveCount(2);
  await editor.expectWires(["east.out>all.1", "west.out>all.2", "all.out>once.in"]);

  for (let count = 2; count < 16; count++) await editor.button("Add input").click();
  await expect(handles).toHaveCount(16);
  await expect(editor.button("Add input")).toBeDisabled();
});

test("a wire that would loop or double up is refused, with the reason", async ({ page, editor }) => {
  await editor.wire("once.unique", "all.2");
  await expect(page.getByText("would make a loop")).toBeVisible();
  await editor.wire("west.out", "once.in");
  await expect(page.getByText("already has a wire")).toBeVisible();
  await expect(editor.wires).toHaveCount(2);
  await expect(editor.button("Undo")).toBeDisabled();
});

test("a wire let go on a card takes its free input, and counts follow", async ({ page, editor }) => {
  await editor.drag(
    editor.node("west").locator(".react-flow__handle"),
    editor.node("all").locator(".card-title"),
  );
  await expect(page.locator('[data-wire="west.out>all.2"]')).toHaveText("3");
  await expect(editor.node("once").locator(".card-outputs .card-port")).toHaveText([
    "Unique4",
    "Duplicates1",
  ]);
});

test("deleting, dragging and typing are one undo step each", async ({ page, editor }) => {
  await editor.select("all");
  await page.keyboard.press("Delete");
  await editor.expectWires(["east.out>once.in"]);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor.wires).toHaveCount(2);

  const { x, y } = await centreOf(page.locator('[data-wire="east.out>all.1"]'));
  await page.mouse.click(x, y);
  await editor.button("Delete wire").click();
  await expect(editor.wires).toHaveCount(1);
  await editor.button("Undo").click();

  const start = await centreOf(editor.node("west"));
  await editor.drag(editor.node("west"), { x: start.x + 60, y: start.y + 50 });
  expect((await centreOf(editor.node("west"))).x).toBeGreaterThan(start.x + 30);
  await page.getByLabel("Label").pressSequentially("Western");
  await expect(editor.node("west")).toContainText("Western");

  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByLabel("Label")).toHaveValue("");
  await editor.button("Undo").click();
  await expect.poll(() => centreOf(editor.node("west"))).toEqual(start);
  await expect(editor.button("Undo")).toBeDisabled();
  await editor.button("Redo").click();
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(editor.node("west")).toContainText("Western");
});

test("moving a node asks the server nothing", async ({ page, editor }) => {
  await editor.select("east");
  await expect(editor.column(1)).toHaveText(["1", "2"]);
  await expect(editor.canvas).toHaveAttribute("data-counting", "false");
  await expect(editor.grid.locator(".bars")).toBeVisible();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(`${request.method()} ${new URL(request.url()).pathname}`));
  const { x, y } = await centreOf(editor.node("east"));
  await editor.drag(editor.node("east"), { x: x - 30, y: y - 30 });
  await editor.save();
  expect(requests.filter((request) => request.startsWith("POST"))).toEqual([]);
});

test("the palette adds by search and Enter, wired to the selection, or by dragging", async ({
  page,
  editor,
}) => {
  await editor.select("west", "east");
  await page.keyboard.press("/");
  await page.keyboard.type("unio");
  await page.keyboard.press("Enter");
  await expect(editor.column(1)).toHaveText(["1", "2", "2", "3", "4"]);
  await expect(editor.node("union")).toBeInViewport({ ratio: 1 });

  await page
    .getByRole("option", { name: "Join", exact: true })
    .dragTo(editor.canvas, { targetPosition: { x: 700, y: 70 } });
  await expect(editor.node("join")).toBeVisible();
  await expect(editor.wires).toHaveCount(4);
});
