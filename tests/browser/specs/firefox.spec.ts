import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FIREFOX } from "../support/browsers";
import { type Firefox, type Named, test } from "../support/firefox";
import { csv, expect, source } from "../support/fixtures";

test.skip(FIREFOX === undefined, "Firefox is not installed");
test.slow();

const CANVAS: Named = ["region", "Canvas"];
const ROWS: Named = ["region", "Rows"];

function drop(firefox: Firefox, ...names: string[]) {
  const read = (name: string) =>
    readFileSync(new URL(`../../../workflows/data/${name}`, import.meta.url), "utf8");
  return firefox.dropFiles(
    CANVAS,
    names.map((name) => [name, read(name)]),
  );
}

async function select(firefox: Firefox, first: RegExp, ...others: RegExp[]) {
  await firefox.click("button", "Fit to view");
  await firefox.click("group", first);
  for (const other of others) await firefox.holding("Shift", () => firefox.click("group", other));
}

test("in Firefox, the tutorial is followed from the files to the workbook", async ({ firefox, server }) => {
  const { keyboard } = firefox.page;
  await firefox.page.goto(server.url(`/?token=${server.token}`));
  // Leaving a page while its font is on the way counts as an error in Firefox.
  await firefox.middleOf("button", "New workflow");
  await firefox.page.evaluate(async () => void (await document.fonts.ready));
  await firefox.picture("home");
  await firefox.click("button", "New workflow");
  await firefox.click("textbox", "Workflow name");
  await firefox.shortcut("a");
  await firefox.type("quarter");
  await drop(firefox, "orders_jan.csv", "orders_feb.csv", "orders_mar.csv");
  await firefox.expectText(["group", /^orders_mar/], "17 rows");

  await select(firefox, /^orders_jan/, /^orders_feb/, /^orders_mar/);
  await firefox.click("option", "Union");
  await firefox.click("checkbox", "Ignore case in names");
  await firefox.expectText(ROWS, "6 columns");
  await firefox.click("button", "Actions for amount");
  await firefox.click("menuitem", "Control total");
  await firefox.expectText(["complementary", "Settings"], "25,323.93");
  await firefox.picture("union");

  await firefox.click("option", "Unique");
  await firefox.click("button", /^Compare by/);
  await firefox.click("option", /order_id$/);
  await firefox.picture("picker");
  await keyboard.press("Escape");
  await firefox.expectText(["tab", /^Duplicates/], /\b3$/);

  await drop(firefox, "customers.csv");
  await firefox.expectText(["group", /^customers/], "10 rows");
  await firefox.click("button", "Fit to view");
  const { x, y } = await firefox.middleOf("group", /^Unique/);
  await firefox.drag(await firefox.middleOf("group", /^customers/), { x, y: y + 140 });
  await select(firefox, /^Unique/, /^customers/);
  await firefox.click("option", "Join");
  await firefox.expectText(["tab", /^Left only/], /\b2$/);
  await firefox.picture("join");

  await firefox.click("option", "Summarize");
  await firefox.click("button", "Group by company");
  await firefox.click("button", "Sum of amount");
  await firefox.expectText(ROWS, "sum_amount");
  await firefox.click("button", "Where did it go?");
  await firefox.expectFocus("textbox", "Rows to look for");
  await firefox.type("order_id = 1019");
  await keyboard.press("Enter");
  await firefox.expectText(["complementary", "Where did it go?"], "Left only");
  await firefox.picture("missing");

  await select(firefox, /^Join/);
  await firefox.on(["combobox", "Joined rows"], (list) => list.select("left"));
  await firefox.expectText(["tab", /^Joined/], /\b42$/);

  await select(firefox, /^Summarize/);
  await firefox.click("option", "Output");
  await firefox.click("button", "Workbook");
  await firefox.click("button", "Save");
  await expect.poll(() => server.has("quarter.json")).toBe(true);
  await firefox.click("button", "Run");
  await firefox.expectText(["region", "Latest run"], "out/quarter.xlsx");
  await expect.poll(() => server.has("out/quarter.xlsx")).toBe(true);
  await firefox.picture("run");
  expect(server.command("show", "out/quarter.xlsx")).toContain("456.91");
});

test("in Firefox, nodes and cells are pasted, a query is typed, and rows are downloaded", async ({
  firefox,
  server,
}) => {
  const { keyboard } = firefox.page;
  server.write("sales.csv", csv("id,amount", "1,5", "2,50"));
  server.writeWorkflow("job", { nodes: [source("sales")] });
  await firefox.page.goto(server.url(`/w/job?token=${server.token}`));
  await select(firefox, /^sales$/);
  await firefox.shortcut("c");
  await firefox.shortcut("v");
  await firefox.expectFocus("group", /^sales_2/);

  await keyboard.press("Tab");
  await firefox.expectFocus("combobox", "Search nodes to add");
  await firefox.type("sql");
  await keyboard.press("Enter");
  await firefox.expectFocus("group", /^SQL/);
  await firefox.click("textbox", "Query");
  await firefox.shortcut("a");
  await firefox.type("SELECT amount * 2 AS twice FROM input");
  await firefox.expectText(["grid", /./], /twice.*100/);
  await firefox.picture("query");

  await firefox.click("button", "Download these rows");
  await firefox.click("menuitem", "CSV");
  const downloaded = () =>
    readdirSync(firefox.downloads)
      .filter((name) => name.endsWith(".csv"))
      .map((name) => readFileSync(join(firefox.downloads, name), "utf8"));
  await expect.poll(downloaded).toEqual([csv("\uFEFFtwice", "10", "100")]);

  await firefox.click("gridcell", "100");
  await firefox.shortcut("a");
  await firefox.shortcut("c");
  await firefox.expectText(["region", /^Notifications/], "Copied");
  await firefox.click("option", "Table");
  await firefox.click("textbox", "Name of column 1");
  await firefox.shortcut("v");
  await firefox.expectText(["grid", "Rows of Table"], /twice.*100/);
});

test("in Firefox, a number field shows the number that is used", async ({ firefox, server }) => {
  server.write("sales.csv", csv("id", "1"));
  server.writeWorkflow("job", {
    nodes: [source("sales"), { id: "few", type: "sample" }],
    edges: [{ from: "sales", to: "few" }],
  });
  await firefox.page.goto(server.url(`/w/job?token=${server.token}`));
  await select(firefox, /^few/);
  await firefox.click("spinbutton", "Rows");
  await firefox.type("1,000 rows");
  await firefox.expectText(["group", /^few/], /first 1,?000/);
  await firefox.type("-");
  await firefox.page.keyboard.press("Tab");
  await firefox.on(["spinbutton", "Rows"], async (field) =>
    expect(await field.evaluate((it) => it.matches(":placeholder-shown"))).toBe(true),
  );
});
