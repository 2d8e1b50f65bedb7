import { csv, expect, source, test } from "../support/fixtures";

const SOURCES = [1, 2, 3, 4, 5, 6, 7, 8].map((month) => `m${month}`);

test.beforeEach(async ({ page, server, editor }) => {
  // East has 25 rows in the first file and 3 in each other. West has one in each.
  for (const id of SOURCES)
    server.write(`${id}.csv`, csv("region,amount", ...Array(id === "m1" ? 25 : 3).fill("East,1"), "West,2"));
  server.writeWorkflow("year", {
    nodes: [
      ...SOURCES.map((id) => source(id)),
      { id: "all", type: "union", config: { inputs: SOURCES.length } },
      { id: "sums", type: "summarize", config: { group_by: ["region"] } },
    ],
    edges: [...SOURCES.map((from, index) => ({ from, to: `all.${index + 1}` })), { from: "all", to: "sums" }],
  });
  await editor.open("year");
  await editor.select("sums");
  await editor.column(1).first().click();
  await page.keyboard.press("t");
});

test("each of eight sources has the room for its rows", async ({ page, editor }) => {
  const panel = page.getByRole("complementary", { name: "Where row 1 came from" });
  await expect(panel.getByRole("table")).toHaveCount(8);
  for (const table of (await panel.getByRole("table").all()).slice(1)) {
    await table.scrollIntoViewIfNeeded();
    await expect(table).toBeInViewport({ ratio: 0.95 });
  }
  await expect(editor.button("Later rows")).toBeInViewport();
  await editor.picture("origins-eight");
});

test("a later page is left when the row has fewer origins", async ({ page, editor }) => {
  const panel = page.getByRole("complementary", { name: "Where row 1 came from" });
  await editor.button("Later rows").click();
  await expect(panel.getByRole("rowheader")).toHaveCount(5);
  await editor.picture("origins-later");
  await editor.rows.getByRole("searchbox").pressSequentially("West", { delay: 120 });
  await expect(panel.getByRole("cell", { name: "West" })).toHaveCount(8);
});

test("a page is turned to its top", async ({ page, editor }) => {
  const panel = page.getByRole("complementary", { name: "Where row 1 came from" });
  await panel.getByRole("table").last().scrollIntoViewIfNeeded();
  await editor.button("Later rows").click();
  await expect(panel.getByRole("rowheader", { name: "m1.csv, line 22" })).toBeInViewport();
  await expect(panel.getByText("All on earlier pages.")).toHaveCount(7);
});
