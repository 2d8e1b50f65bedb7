import { csv, expect, source, test } from "../support/fixtures";

const OUTPUT = { id: "write", type: "output", config: { path: "result.csv" } };

test("Stop ends a long run and leaves the earlier output alone", async ({ editor, server }) => {
  // Every key matches every other, so the join has 400 million rows to write.
  server.write("keys.csv", `key\n${"1\n".repeat(20_000)}`);
  server.write("result.csv", "earlier\n");
  server.writeWorkflow("long", {
    nodes: [
      source("keys"),
      { id: "pairs", type: "join", config: { on: [{ left: "key", right: "key" }] } },
      OUTPUT,
    ],
    edges: [
      { from: "keys", to: "pairs.left" },
      { from: "keys", to: "pairs.right" },
      { from: "pairs", to: "write" },
    ],
  });
  await editor.open("long");
  await editor.button("Run").click();
  await expect(editor.runCard.getByRole("progressbar")).toBeVisible();
  await editor.button("Stop").click();
  await expect(editor.runCard).toContainText("Run stopped");
  await expect(editor.button("Run")).toBeEnabled();
  expect(server.read("result.csv")).toBe("earlier\n");

  await editor.select("keys");
  await expect(editor.column(1).first()).toHaveText("1");
});

test("a failed run says why and leads to the node", async ({ editor, server }) => {
  server.write("sales.csv", csv("qty", "tbc"));
  server.writeWorkflow("bad", {
    nodes: [{ ...source("sales"), types: { qty: "integer" } }, OUTPUT],
    edges: [{ from: "sales", to: "write" }],
  });
  await editor.open("bad");
  await editor.button("Run").click();
  await expect(editor.runCard).toContainText("Run failed");
  await expect(editor.runCard).toContainText("tbc");
  expect(server.has("result.csv")).toBe(false);
  await editor.runCard.getByRole("link", { name: "Go to sales" }).click();
  await expect(editor.button("Stop forcing qty")).toBeVisible();
});
