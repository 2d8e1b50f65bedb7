import type { Editor } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";
import type { Server } from "../support/server";

// The last column makes the file's dates month first.
const PARTS = csv(
  "id,section,day,code,sent",
  "1,1.1,03/04/2026,7,03/25/2026",
  "2,1.25,05/06/2026,8,03/26/2026",
  "3,2,07/08/2026,tbc,03/27/2026",
);

interface Setup {
  condition?: string;
  types?: { parts?: object; some?: object };
  hasBranch?: boolean;
}

/** Opens the parts and a Filter of them, `some`, and selects that. */
async function open(
  { editor, server }: { editor: Editor; server: Server },
  { condition = "id < 3", types, hasBranch }: Setup = {},
) {
  server.write("parts.csv", PARTS);
  const later = [
    { id: "some", type: "filter", config: { condition }, types: types?.some },
    ...(hasBranch ? [{ id: "other", type: "unique" }] : []),
  ];
  server.writeWorkflow("parts", {
    nodes: [{ ...source("parts"), types: types?.parts }, ...later],
    edges: later.map(({ id }) => ({ from: "parts", to: id })),
  });
  await editor.open("parts");
  await editor.select("some");
  return async () => {
    await editor.save();
    return server.readWorkflow("parts").nodes.map((node: { types?: object }) => node.types);
  };
}

test("a day-first date stays day first as a date and time", async ({ page, editor, server }) => {
  await open({ editor, server }, { types: { parts: { day: { type: "date", format: "%d/%m/%Y" } } } });
  await editor.select("parts");
  await expect(editor.column(3)).toHaveText(["2026-04-03", "2026-06-05", "2026-08-07"]);
  await page.getByLabel("Type of day").selectOption({ label: "Date and time" });
  await expect(editor.column(3).first()).toHaveText("2026-04-03 00:00:00");
});

test("Text after the Source gives the cells as written, and is undone where it was chosen", async ({
  page,
  editor,
  server,
}) => {
  const savedTypes = await open({ editor, server });
  const type = page.getByLabel("Type of section");
  await type.selectOption({ label: "Text" });
  await expect(editor.column(2)).toHaveText(["1.1", "1.25"]);
  await expect(type).toHaveValue("text");
  await editor.picture("forced-at-source");
  expect(await savedTypes()).toEqual([{ section: "text" }, undefined]);

  await page.reload();
  await editor.select("some");
  await expect(type).toHaveValue("text");
  await type.selectOption({ label: "Automatic" });
  await expect(editor.column(2)).toHaveText(["1.10", "1.25"]);
  expect(await savedTypes()).toEqual([undefined, undefined]);
});

test("a date format typed after the Source takes effect", async ({ page, editor, server }) => {
  const savedTypes = await open({ editor, server });
  await expect(editor.column(3)).toHaveText(["2026-03-04", "2026-05-06"]);
  await page.getByLabel("Type of day").selectOption({ label: "Date" });
  await editor.entry("Forced on day").getByLabel("Written as").pressSequentially("%d/%m/%Y", { delay: 300 });
  await expect(editor.column(3)).toHaveText(["2026-04-03", "2026-06-05"]);
  expect(await savedTypes()).toEqual([{ day: { type: "date", format: "%d/%m/%Y" } }, undefined]);
});

test("a saved format that comes too late says so, and can be moved", async ({ editor, server }) => {
  await open(
    { editor, server },
    { types: { some: { day: { type: "date", format: "%d/%m/%Y" } } }, hasBranch: true },
  );
  await expect(editor.column(3)).toHaveText(["2026-03-04", "2026-05-06"]);
  await expect(editor.button("Set it at parts")).toContainText("also changes the column for other");
  await editor.picture("forced-late");
  await editor.button("Set it at parts").click();
  await expect(editor.column(3)).toHaveText(["2026-04-03", "2026-06-05"]);
});

test("another branch is not changed unasked", async ({ page, editor, server }) => {
  const savedTypes = await open({ editor, server }, { hasBranch: true });
  await page.getByLabel("Type of section").selectOption({ label: "Text" });
  await expect(editor.button("Set it at parts")).toContainText("also changes the column for other");
  await expect(editor.button("Undo")).toBeDisabled();
  await editor.picture("forced-shared");
  await editor.button("Set it only here").click();
  expect(await savedTypes()).toEqual([undefined, { section: "text" }, undefined]);

  await editor.button("Undo").click();
  await page.getByLabel("Type of section").selectOption({ label: "Text" });
  await page.getByRole("dialog").getByRole("button", { name: "Set it at parts" }).click();
  await expect(editor.column(2)).toHaveText(["1.1", "1.25"]);
});

test("nor is a condition that reads the column", async ({ page, editor, server }) => {
  await open({ editor, server }, { condition: "section < 2" });
  await page.getByLabel("Type of section").selectOption({ label: "Text" });
  await expect(editor.button("Set it at parts")).toContainText("also changes the column for some");
  await expect(editor.button("Undo")).toBeDisabled();
});

test("a type chosen on the True tab is tried on the False rows too", async ({ page, editor, server }) => {
  await open({ editor, server });
  await page.getByLabel("Type of code").selectOption({ label: "Whole number" });
  const trial = page.getByRole("dialog");
  await expect(trial).toContainText("1 value would not fit");
  await expect(trial).toContainText("These are in False");
  await expect(trial.getByRole("listitem")).toHaveText(["tbc"]);
  await editor.picture("forced-ports");
});
