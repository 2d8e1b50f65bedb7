import { centreOf } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";

const at = (x: number, y: number) => ({ position: { x, y } });
const NOTES = [
  { text: "In the group", ...at(190, 0) },
  { text: "Apart", ...at(700, 0) },
];
const GROUPS = [{ title: "Cleaning", nodes: ["sales", "once"] }];

test.beforeEach(async ({ server, editor }) => {
  server.write("sales.csv", csv("id", "1"));
  server.writeWorkflow("job", {
    nodes: [
      { ...source("sales"), ...at(0, 0) },
      { id: "once", type: "unique", ...at(430, 60) },
    ],
    edges: [{ from: "sales", to: "once" }],
    notes: NOTES,
    groups: GROUPS,
  });
  await editor.open("job");
});

test("everything is cut and pasted into another workflow, notes in their places", async ({
  page,
  editor,
  server,
}) => {
  await editor.deselect();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+x");
  await expect(editor.canvas).toContainText("Drop data files here");

  server.writeWorkflow("other", { nodes: [] });
  await editor.open("other");
  await editor.deselect();
  await page.keyboard.press("ControlOrMeta+v");
  await editor.expectWires(["sales.out>once.in"]);
  await editor.save();
  const { nodes, notes, groups } = server.readWorkflow("other");
  const { x, y } = nodes[0].position;
  expect(notes).toEqual(NOTES.map(({ text, position }) => ({ text, ...at(position.x + x, position.y + y) })));
  expect(groups).toEqual(GROUPS);
});

test("a note is copied with a node, or duplicated alone, and covers nothing", async ({
  page,
  editor,
  server,
}) => {
  const notes = editor.canvas.getByRole("textbox", { name: "Note" });
  await editor.select("once");
  await notes.last().click({ modifiers: ["Shift"] });
  await page.keyboard.press("ControlOrMeta+c");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(editor.node("once_2")).toBeVisible();
  await expect(notes).toHaveText(["In the group", "Apart", "Apart"]);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor.button("Undo")).toBeDisabled();

  await editor.untilStill();
  await notes.last().click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("ControlOrMeta+d");
  await expect(editor.node("note:2")).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
  await page.keyboard.type(", again", { delay: 60 });
  await editor.save();
  const [, first, copy] = server.readWorkflow("job").notes;
  expect([first.text, copy.text]).toEqual(["Apart", "Apart, again"]);
  expect(copy.position.y).toBeGreaterThan(first.position.y + 68);
});

test("a group takes the note in its frame along, when dragged or duplicated", async ({
  page,
  editor,
  server,
}) => {
  const bar = editor.canvas.locator(".frame-bar");
  const { x, y } = await centreOf(bar);
  await editor.drag(bar, { x, y: y + 40 });
  await editor.save();
  const moved = server.readWorkflow("job");
  expect(moved.nodes[0].position.y).toBeGreaterThan(0);
  expect(moved.notes).toEqual([{ ...NOTES[0], ...at(190, moved.nodes[0].position.y) }, NOTES[1]]);

  await bar.click();
  await page.keyboard.press("ControlOrMeta+d");
  await expect(editor.canvas.getByRole("textbox", { name: "Note" })).toHaveText([
    "In the group",
    "Apart",
    "In the group",
  ]);
  await editor.picture("group-copied");
  const [upper, lower] = await editor.canvas
    .locator(".frame")
    .evaluateAll((frames) => frames.map((frame) => frame.getBoundingClientRect().toJSON()));
  expect(lower.top).toBeGreaterThan(upper.bottom);
  await editor.save();
  expect(server.readWorkflow("job").groups).toEqual([
    ...GROUPS,
    { title: "Cleaning", nodes: ["sales_2", "once_2"] },
  ]);
});
