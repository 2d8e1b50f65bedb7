import type { Editor } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";
import type { Server } from "../support/server";

async function openJoin({ editor, server }: { editor: Editor; server: Server }, left: string, right: string) {
  server.write("l.csv", left);
  server.write("r.csv", right);
  server.writeWorkflow("match", {
    totals: ["amount"],
    nodes: [source("l"), source("r"), { id: "j", type: "join", config: { on: [{ left: "k", right: "k" }] } }],
    edges: [
      { from: "l", to: "j.left" },
      { from: "r", to: "j.right" },
    ],
  });
  await editor.open("match");
  await editor.select("j");
}

test("settings and ports go by their labels, and data that spells a key stays", async ({
  editor,
  server,
}) => {
  await openJoin({ editor, server }, csv("k,amount", "left_only ,1"), csv("k", "left_only"));
  await expect(editor.settings).toContainText(
    '1 row in "Left only" would match with "Ignore surrounding spaces" on, such as "left_only ".',
  );
  await expect(editor.node("j").getByTitle(/Ignore surrounding spaces/)).toBeVisible();
  await editor.picture("labels");
  const { notices } = JSON.parse(server.command("show", "match.json", "j", "--format", "json"));
  expect(notices[0].message).toBe('1 row in left_only would match with trim on, such as "left_only ".');
});

test("a setting's choices go by their labels, in a run too", async ({ editor, server }) => {
  server.write("a.csv", csv("date_order", "03/04/2026"));
  server.writeWorkflow("days", { nodes: [source("a")] });
  await editor.open("days");
  await editor.select("a");
  await editor.button("Run").click();
  for (const place of [editor.settings, editor.runCard]) {
    await expect(place).toContainText('Column "date_order" stays text until "Date order" is set');
    await expect(place).toContainText(
      'Set "Date order" to "Day first: 25/03/2026" or "Month first: 03/25/2026".',
    );
  }
});

test("nodes go by their titles, and a column named like one stays", async ({ editor, server }) => {
  server.write("a.csv", csv("manage_columns", "1"));
  server.write("b.csv", csv("manage_columns", "x"));
  server.writeWorkflow("stack", {
    nodes: [
      source("a"),
      { ...source("b"), label: "out_1" },
      { id: "manage_columns", type: "manage_columns" },
      { id: "all", type: "union" },
      { id: "out_1", type: "output", label: "For finance", config: { path: "out.csv" } },
      { id: "out_2", type: "output", config: { path: "out.csv" } },
    ],
    edges: [
      { from: "a", to: "manage_columns" },
      { from: "manage_columns", to: "all.1" },
      { from: "b", to: "all.2" },
      { from: "all", to: "out_1" },
      { from: "all", to: "out_2" },
    ],
  });
  await editor.open("stack");
  await expect(editor.settings).toContainText('Node "For finance" also writes "out.csv".');
  await expect(editor.settings).toContainText(
    'Column "manage_columns" became text, because it is Whole number in "Manage Columns" and Text in "out_1".',
  );
  expect(() => server.command("check", "stack.json")).toThrow('Node "out_1" also writes');
});

test("a wrong number is refused in plain words", async ({ editor, server }) => {
  server.write("a.csv", csv("n", "1"));
  server.writeWorkflow("skip", {
    nodes: [{ id: "a", type: "source", config: { path: "a.csv", skip_rows: 0 } }],
  });
  await editor.open("skip");
  await editor.select("a");
  await editor.settings.getByLabel("Lines to skip").fill("-1");
  await expect(editor.settings).toContainText(
    'The setting "Lines to skip" is wrong: it takes a whole number of 0 or more, not -1.',
  );
  await editor.save();
  expect(() => server.command("check", "skip.json")).toThrow("skip_rows is wrong: it takes a whole number");
});

test("keys that repeat on both sides give one warning, with buttons", async ({ editor, server }) => {
  await openJoin({ editor, server }, csv("k,amount", "a,1", "a,2"), csv("k,n", "a,1", "a,2"));
  const warning = editor.settings.locator(".notice");
  await expect(warning.first().getByRole("button")).toHaveText([
    "Show the repeats",
    "Keep the first of each",
  ]);
  await expect(warning).toHaveText([/repeat on both sides.* add 2 rows\. That adds 3 to "amount"\./]);
  await expect(editor.rows.locator(".notice")).toHaveCount(0);
  await editor.picture("join-repeats");
  await editor.button("Keep the first of each").click();
  await editor.select("j");
  await expect(editor.column(2)).toHaveText(["1", "2"]);
  await expect(warning).toHaveCount(0);
});

for (const [key, button] of [
  [" 7A", "Ignore spaces and case"],
  ["007A", "Ignore case and zeros"],
  [" 007A", "Ignore spaces, case and zeros"],
] as const) {
  test(`a near miss that needs several settings has the button ${button}`, async ({ editor, server }) => {
    await openJoin({ editor, server }, csv("k,amount", `${key},1`), csv("k", "7a"));
    await editor.button(button).click();
    await expect(editor.column(2)).toHaveText(["1"]);
  });
}
