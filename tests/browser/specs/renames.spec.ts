import type { Locator } from "@playwright/test";
import type { Editor } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";
import type { Server } from "../support/server";

/** Types over what a field holds, at the pace of someone looking for the keys. */
async function typeOver(field: Locator, text: string, delay = 300) {
  await field.click();
  await field.press("ControlOrMeta+a");
  await field.pressSequentially(text, { delay });
}

const node = (id: string, type: string, config: object = {}) => ({ id, type, config });
const out = node("out", "output", { path: "out.csv" });
const manage = node("manage", "manage_columns");
const wires = (...pairs: string[]) =>
  pairs.map((pair) => ({ from: pair.split(">")[0], to: pair.split(">")[1] }));

/** Opens the orders, followed by these nodes in a row, and an Output. */
async function openChain(editor: Editor, server: Server, nodes: { id: string }[], more: object = {}) {
  const all = [source("orders"), ...nodes, out];
  const edges = all.slice(1).map(({ id }, index) => ({ from: all[index]?.id, to: id }));
  server.writeWorkflow("job", { nodes: all, edges, ...more });
  await editor.open("job");
}

async function expectRun(editor: Editor, server: Server, ...lines: string[]) {
  await editor.button("Run").first().click();
  await expect.poll(() => server.has("out.csv") && server.read("out.csv")).toBe(csv(...lines));
}

async function renameInGrid(editor: Editor, id: string, from: string, to: string) {
  await editor.select(id);
  await editor.choose(`Actions for ${from}`, "Rename");
  await editor.grid.locator("input").pressSequentially(`${to}\n`, { delay: 50 });
}

test.beforeEach(({ server }) => {
  server.write("orders.csv", csv("id,name,amount", "1,Hammer,4", "2,Saw,7", "3,Saw,9"));
  server.write("customers.csv", csv("id,name", "1,Harbor", "2,Alpine"));
});

for (const { from, to, lines } of [
  { from: "name", to: "product", lines: ["id,product", "1,Hammer", "2,Saw", "3,Saw"] },
  { from: "id", to: "customer", lines: ["customer,name", "1,Hammer", "2,Saw", "3,Saw"] },
]) {
  test(`after a left Join, the orders' ${from} is not taken for the customers'`, async ({
    editor,
    server,
  }) => {
    const join = node("join", "join", { on: [{ left: "id", right: "id" }], kind: "left" });
    server.writeWorkflow("job", {
      nodes: [
        source("orders"),
        source("customers"),
        join,
        node("sum", "summarize", { group_by: ["id", "name"] }),
        out,
      ],
      edges: wires("orders>join.left", "customers>join.right", "join>sum", "sum>out"),
    });
    await editor.open("job");
    await renameInGrid(editor, "orders", from, to);
    await expectRun(editor, server, ...lines);
    await editor.select("join");
    await editor.picture(`join-after-renaming-${from}`);
  });
}

async function openMonths(
  editor: Editor,
  server: Server,
  feb: string,
  union: object,
  later = node("later", "unique"),
) {
  server.write("jan.csv", csv("order_id", "1", "2"));
  server.write("feb.csv", csv(feb, "3", "4"));
  server.writeWorkflow("job", {
    nodes: [source("jan"), source("feb"), node("all", "union", union), later, out],
    edges: wires("jan>all.1", "feb>all.2", "all>later", "later>out"),
  });
  await editor.open("job");
}

test("a rename in one input of a Union is offered for all, and is one undo step", async ({
  page,
  editor,
  server,
}) => {
  await openMonths(
    editor,
    server,
    "order_id",
    { source_column: "month" },
    node("later", "unique", { columns: ["order_id"] }),
  );
  await renameInGrid(editor, "jan", "order_id", "id");
  await expect(page.getByRole("dialog")).toContainText("order_id");
  await editor.picture("rename-in-every-input");
  await editor.button("Cancel").click();
  await expect(editor.wires).toHaveCount(4);
  await expect(editor.button("Undo")).toBeDisabled();

  await renameInGrid(editor, "jan", "order_id", "id");
  await editor.button("Rename in every input").click();
  await expectRun(editor, server, "id,month", "1,jan", "2,jan", "3,feb", "4,feb");
  await editor.picture("renamed-in-every-input");
  await editor.button("Undo").click();
  await expect(editor.wires).toHaveCount(4);
  await expect(editor.button("Undo")).toBeDisabled();
});

test("a reload while the question is open keeps no half of the rename", async ({ page, editor, server }) => {
  await openMonths(editor, server, "order_id", {}, node("later", "unique", { columns: ["order_id"] }));
  await renameInGrid(editor, "jan", "order_id", "id");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.type("a b\n");
  await expect(page.getByRole("dialog")).toBeVisible();
  page.once("dialog", (leaving) => leaving.accept());
  await page.reload();
  await expectRun(editor, server, "order_id", "1", "2", "3", "4");
});

test("accepting a Union's suggestion keeps its source column", async ({ editor, server }) => {
  await openMonths(editor, server, "Order ID", { source_column: "month" });
  await editor.select("all");
  await editor.button("Rename Order ID to order_id").click();
  await expectRun(editor, server, "order_id,month", "1,jan", "2,jan", "3,feb", "4,feb");
});

test("the spelling that changes when a Union's inputs are reordered is followed", async ({
  editor,
  server,
}) => {
  const sort = node("later", "sort", { by: [{ column: "order_id", descending: true }] });
  await openMonths(editor, server, "Order_ID", { ignore_case: true }, sort);
  await editor.select("all");
  await editor.button("Move input 2 up").click();
  await expectRun(editor, server, "Order_ID", "4", "3", "2", "1");
});

const big = node("big", "filter", { condition: "amount > 5" });

test("a name typed slowly is followed once, by a Save with the cursor still in it", async ({
  page,
  editor,
  server,
}) => {
  await openChain(editor, server, [manage, big]);
  await editor.select("manage");
  await typeOver(page.getByLabel("Rename amount"), "revenue");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => server.readWorkflow("job").nodes[2].config.condition).toBe("revenue > 5");

  // Only the renamed column has to be in next month's file.
  server.write("orders.csv", csv("name,amount,note", "Saw,7,new"));
  await expectRun(editor, server, "name,revenue,note", "Saw,7,new");
});

test("a name that is being typed is followed before the page is left", async ({ page, editor, server }) => {
  await openChain(editor, server, [manage, big]);
  await editor.select("manage");
  await typeOver(page.getByLabel("Rename amount"), "net", 50);
  await page.getByRole("link", { name: "Workflows" }).click();
  await expect(editor.canvas).toBeHidden();
  await editor.open("job");
  await expectRun(editor, server, "id,name,net", "2,Saw,7", "3,Saw,9");
});

const net = node("net", "formula", { columns: [{ name: "net", expression: "amount - 1" }] });

test("a pause at another column's name captures nothing, and Run waits for the rename", async ({
  page,
  editor,
  server,
}) => {
  await openChain(editor, server, [manage, net, big]);
  await editor.select("manage");
  await typeOver(page.getByLabel("Rename amount"), "net");
  await page.waitForTimeout(1500);
  await page.keyboard.type("_before_tax", { delay: 100 });
  await expectRun(editor, server, "id,name,net_before_tax,net", "2,Saw,7,6", "3,Saw,9,8");
});

test("a name that is taken is refused, and one that a later node makes is asked about", async ({
  page,
  editor,
  server,
}) => {
  await openChain(editor, server, [manage, net]);
  await editor.select("manage");
  const field = page.getByLabel("Rename amount");
  await typeOver(field, "name\n", 50);
  await expect(page.getByText("Not renamed")).toBeVisible();
  await expect(field).toHaveValue("");
  await typeOver(field, "net", 50);
  await editor.button("Run").click();
  await expect(page.getByRole("dialog")).toContainText("overwrite");
  await editor.picture("rename-changes-values");
  await editor.button("Keep the old name").click();
  await expect(editor.runCard).toBeHidden();
  expect(server.has("out.csv")).toBe(false);
  await expectRun(editor, server, "id,name,amount,net", "1,Hammer,4,3", "2,Saw,7,6", "3,Saw,9,8");
});

test("edits made while a rename is on its way are kept, and no undo step is left half renamed", async ({
  page,
  editor,
  server,
}) => {
  await openChain(editor, server, [
    manage,
    node("big", "filter", { condition: "amount > 5 AND name = 'Saw'" }),
  ]);
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/api/follow-*", (route) => held.then(() => route.continue()));
  await editor.select("manage");
  await typeOver(page.getByLabel("Rename amount"), "net", 50);
  await typeOver(page.getByLabel("Rename name"), "tool", 50);
  await page.getByLabel("Keep id").uncheck();
  release();
  await expectRun(editor, server, "tool,net", "Saw,7", "Saw,9");
  await editor.button("Undo").click();
  await editor.button("Undo").click();
  await expectRun(editor, server, "id,name,net", "2,Saw,7", "3,Saw,9");
});

test("Title Case reaches every mention, made-up names included", async ({ editor, server }) => {
  const sum = node("sum", "summarize", {
    group_by: ["name"],
    measures: [{ function: "sum", column: "amount" }],
  });
  await openChain(editor, server, [
    manage,
    sum,
    node("sort", "sort", { by: [{ column: "sum_amount", descending: true }] }),
  ]);
  await editor.select("manage");
  await editor.choose("Change all the columns listed", "Rename as Title Case");
  await expectRun(editor, server, "Name,sum_Amount", "Saw,16", "Hammer,4");
});

test("a made-up name is followed through a clash", async ({ editor, server }) => {
  const measures = ["sum", "max"].map((name) => ({ function: name, column: "amount" }));
  await openChain(editor, server, [
    node("sum", "summarize", { measures }),
    node("big", "filter", { condition: "sum_amount > 1" }),
  ]);
  await editor.select("sum");
  for (const name of ["max", "min"])
    await editor.entry("Measure 1").getByLabel("Function").selectOption(name);
  await expectRun(editor, server, "min_amount,max_amount", "4,9");
});

test("a Table's header is followed, in control totals too", async ({ page, editor, server }) => {
  const table = node("typed", "table", { columns: ["amount"], rows: [["4"], ["7"]] });
  server.writeWorkflow("job", {
    nodes: [table, big, out],
    edges: wires("typed>big", "big>out"),
    totals: ["amount"],
  });
  await editor.open("job");
  await editor.select("typed");
  await typeOver(page.getByLabel("Name of column 1"), "net");
  await expectRun(editor, server, "net", "7");
  await editor.save();
  expect(server.readWorkflow("job").totals).toEqual(["net"]);
});

test("a remap reaches the control totals", async ({ editor, server }) => {
  await openChain(editor, server, [node("sort", "sort", { by: [{ column: "price" }] })], {
    totals: ["price"],
  });
  await editor.select("sort");
  await editor.button("Use another column everywhere").first().click();
  await editor.settings.page().getByRole("option", { name: "amount" }).click();
  await editor.save();
  expect(server.readWorkflow("job").totals).toEqual(["amount"]);
});

test("a renamed parameter is followed", async ({ page, editor, server }) => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: that is how a parameter is written
  const least = node("big", "filter", { condition: "amount > ${n}" });
  await openChain(editor, server, [least], { parameters: { n: "7" } });
  await typeOver(page.getByLabel("Name of parameter 1"), "least");
  await expectRun(editor, server, "id,name,amount", "3,Saw,9");
});

test("one of Merge Columns' names is corrected where it stands", async ({ page, editor, server }) => {
  const merge = node("merge", "merge_columns", {
    left_columns: ["name"],
    right_columns: ["amount"],
    output_names: ["tol", "price"],
  });
  server.writeWorkflow("job", {
    nodes: [source("orders"), merge, node("big", "filter", { condition: "tol = 'Hammer'" }), out],
    edges: wires("orders>merge.left", "orders>merge.right", "merge>big", "big>out"),
  });
  await editor.open("job");
  await editor.select("merge");
  await expect(
    editor.settings.getByRole("listitem").filter({ hasText: "amount" }).getByRole("textbox"),
  ).toHaveValue("price");
  await typeOver(page.getByLabel("Name of column 1"), "tool", 50);
  await editor.picture("merge-names");
  await expectRun(editor, server, "tool,price", "Hammer,4");
});

test("the keyboard moves a column past a dropped one", async ({ page, editor, server }) => {
  await openChain(editor, server, [
    node("manage", "manage_columns", { columns: [{ name: "name", drop: true }] }),
  ]);
  await editor.select("manage");
  await editor.button("Move amount").focus();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await expect(editor.button("Move amount")).toBeFocused();
  await expectRun(editor, server, "amount,id", "4,1", "7,2", "9,3");
});
