import { csv, expect, source, test } from "../support/fixtures";

test.beforeEach(async ({ server, editor }) => {
  server.write(
    "orders.csv",
    csv("id,client,amount", "1,C1,100.00", "2,C2 ,20.00", "3,C3,3.50", "4,C1,1000.00"),
  );
  server.write("people.csv", csv("client,region", "C1,East", "C2,West", "C3,East", "C3,North"));
  const measures = [{ name: "amount", function: "sum", column: "amount" }];
  server.writeWorkflow("job", {
    nodes: [
      source("orders"),
      source("people"),
      { id: "both", type: "join", config: { on: [{ left: "client", right: "client" }] } },
      { id: "sums", type: "summarize", config: { group_by: ["region"], measures } },
    ],
    edges: [
      { from: "orders", to: "both.left" },
      { from: "people", to: "both.right" },
      { from: "both", to: "sums" },
    ],
  });
  await editor.open("job");
});

test("a total that is off is found, explained and put right with the buttons", async ({ page, editor }) => {
  const wire = (id: string) => page.locator(`[data-wire="${id}"]`);
  await editor.select("orders");
  await editor.choose("Actions for amount", "Control total");
  await expect(wire("orders.out>both.left")).toHaveText("4 Σ 1,123.50");
  await expect(wire("both.joined>sums.in")).toHaveText("4 Σ 1,107.00");

  await editor.node("both").getByRole("img", { name: "Rows leave here" }).first().click();
  await expect(editor.column(2)).toHaveText(["C2 "]);
  const balance = page.getByRole("table", { name: "Balance of left" });
  await expect(balance.getByRole("cell")).toHaveText([
    "4",
    "1,123.50",
    "4",
    "1,107.00",
    "1",
    "20.00",
    "1",
    "3.50",
  ]);
  await editor.picture("diagnosis");
  await balance.scrollIntoViewIfNeeded();
  await editor.picture("balance");
  await editor.button("Ignore the spaces").click();
  await expect(wire("both.joined>sums.in")).toHaveText("5 Σ 1,127.00");

  await editor.node("both").getByRole("button", { name: "repeats 1 matched key" }).click();
  await expect(editor.column(2)).toHaveText(["East", "North"]);
  await editor.select("both");
  await editor.button("Keep the first of each").click();
  await expect(wire("both.joined>sums.in")).toHaveText("4 Σ 1,123.50");
});

test("a group is traced to its lines, and a missing order to its port", async ({ page, editor }) => {
  await editor.select("sums");
  await editor.column(1).first().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Where did this come from?" }).click();
  await expect(
    page.getByRole("complementary", { name: "Where row 1 came from" }).getByRole("rowheader"),
  ).toHaveText([
    "orders.csv, line 2",
    "orders.csv, line 4",
    "orders.csv, line 5",
    "people.csv, line 2",
    "people.csv, line 4",
  ]);
  await expect(page.locator('[data-wire="people.out>both.right"]')).toHaveText("2 of 4");
  await editor.picture("origins");

  await editor.button("Where did it go?").click();
  await page.keyboard.type("id = 2");
  await page.keyboard.press("Enter");
  await expect(
    page.getByRole("complementary", { name: "Where did it go?" }).getByRole("listitem"),
  ).toHaveText("1 row left at both, by Left onlyNo row on the right matches their client.");
  await editor.picture("missing");

  await page.getByLabel("Rows to look for").fill("id = 2 AND region = 'West'");
  await page.keyboard.press("Enter");
  const doubtful = page.getByRole("complementary", { name: "Where did it go?" }).getByRole("listitem");
  await expect(doubtful.first()).toContainText("1 row that could not be searched left at both, by Left only");
  await expect(doubtful.first()).toContainText('There is no column "region".');
  await expect(doubtful.last()).toContainText('There is no column "id".');
  await editor.picture("missing-unsearched");
});

test("other diagnoses come with their buttons", async ({ editor, server }) => {
  server.write("codes.csv", csv("id,label", "1,one", "tbc,none", "1,uno"));
  server.writeWorkflow("odd", {
    nodes: [
      source("orders"),
      source("codes"),
      { id: "both", type: "join", config: { on: [{ left: "id", right: "id" }] } },
      { id: "all", type: "union" },
      { id: "once", type: "unique", config: { columns: ["id"] } },
    ],
    edges: ["orders>both.left", "codes>both.right", "orders>all.1", "codes>all.2", "codes>once"].map(
      (wire) => ({
        from: wire.split(">")[0],
        to: wire.split(">")[1],
      }),
    ),
  });
  await editor.open("odd");
  await editor.select("both");
  await editor.settings.getByRole("button", { name: "Compare as text" }).click();
  await expect(editor.column(4)).toHaveText(["one", "uno"]);
  await editor.button("Undo").click();
  await editor.select("all");
  await expect(editor.settings).toContainText('is not a whole number in 1 row, such as "tbc"');
  await editor.button("Make it a whole number").click();
  await expect(editor.column(1)).toHaveText(["1", "2", "3", "4", "1", "", "1"]);
  await editor.select("once");
  await editor.button("Show them").click();
  await expect(editor.column(2)).toHaveText(["one", "uno"]);
});

test("history says what has changed since the run before", async ({ page, editor, server }) => {
  server.command("run", "job.json");
  server.write("people.csv", csv("client,region,vip", "C1,1,true"));
  server.command("run", "job.json");
  await editor.button("History").click();
  await expect(page.getByRole("list", { name: "Changes" }).getByRole("listitem")).toContainText([
    'people Column "region" was text and is now a whole number.',
    'people Column "vip" is new.',
    "both Rows in joined went from 4 to 2.",
  ]);
  await editor.picture("changes");
  server.command("run", "job.json", "--report", "report.html");
  await page.goto("about:blank");
  await page.setContent(server.read("report.html"));
  await expect(page.getByRole("row", { name: "people.csv" })).toContainText(/[0-9a-f]{64}/);
  await editor.picture("report");
});
