import { csv, expect, source, test } from "../support/fixtures";

test.beforeEach(async ({ editor, server }) => {
  server.write("a.csv", csv("id,status", "1,open", "2,", "3,closed"));
  const filter = (id: string, condition: string) => ({ id, type: "filter", config: { condition } });
  server.writeWorkflow("a", {
    nodes: [source("a"), filter("fresh", "[status] = 'closed'"), filter("old", "[status] <> 'closed'")],
    edges: ["fresh", "old"].map((to) => ({ from: "a", to })),
  });
  await editor.open("a");
});

for (const comparison of ["is not", "does not contain", "is none of"]) {
  test(`blank rows pass "${comparison}", and the builder says so`, async ({ page, editor }) => {
    const blanks = editor.settings.getByLabel("Blank rows pass too");
    await editor.select("fresh");
    await editor.settings.getByLabel("Comparison").selectOption(comparison);
    await expect(editor.column(1)).toHaveText(["1", "2"]);
    await editor.save();
    await page.reload();
    await editor.select("fresh");
    await expect(blanks).toBeChecked();
    await editor.picture("blanks");
    await blanks.uncheck();
    await expect(editor.column(1)).toHaveText(["1"]);
  });
}

test("a saved denial keeps its meaning, which the builder shows", async ({ editor }) => {
  await editor.select("old");
  await expect(editor.column(1)).toHaveText(["1"]);
  await expect(editor.settings.getByLabel("Blank rows pass too")).not.toBeChecked();
  await expect(editor.button("Undo")).toBeDisabled();
});
