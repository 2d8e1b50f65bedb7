import type { Locator } from "@playwright/test";
import { centreOf, type Editor } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";
import type { Server } from "../support/server";

const dayOf = (index: number) => new Date(Date.UTC(2022, 0, 3 + index)).toISOString().slice(0, 10);
const times = (length: number, row: (index: number) => string) =>
  Array.from({ length }, (_, index) => row(index));

async function openChart(
  { editor, server }: { editor: Editor; server: Server },
  kind: string,
  lines: string[],
  up: string,
) {
  server.write("data.csv", csv(...lines));
  server.writeWorkflow("data", { nodes: [source("data")] });
  await editor.open("data");
  await editor.select("data");
  await editor.rows.getByText("Chart", { exact: true }).click();
  await editor.rows.getByText(kind, { exact: true }).click();
  await editor.rows.getByLabel("Up").first().selectOption(up);
  const drawing = editor.rows.getByRole("img", { name: new RegExp(`^Chart of (Sum of )?${up}`) });
  return {
    drawing,
    part: (name: string, shape: string) => drawing.locator(`g[aria-label="${name}"] ${shape}`),
  };
}

const boxesOf = (all: Locator) =>
  all.evaluateAll((each) => each.map((one): DOMRect => one.getBoundingClientRect().toJSON()));

test("no label of an axis is cut", async ({ editor, server }) => {
  const lines = ["region,amount", ...times(14, (n) => `A region with a long name ${n},${(n + 1) * 1e9}`)];
  const { drawing, part } = await openChart({ editor, server }, "Bars", lines, "amount");
  await expect(part("y-axis tick label", "text").last()).toHaveText("14,000,000,000");
  await editor.picture("chart-long-labels");
  const [frame] = await boxesOf(drawing);
  for (const label of await boxesOf(drawing.locator('[aria-label$="tick label"] text'))) {
    expect(label.left).toBeGreaterThanOrEqual(frame?.left ?? Number.NaN);
    expect(label.bottom).toBeLessThanOrEqual(frame?.bottom ?? Number.NaN);
  }
});

test("a line over many days goes by named weeks, and a part of one is set apart", async ({
  page,
  editor,
  server,
}) => {
  const lines = ["day,amount", ...times(1501, (n) => `${dayOf(n)},10`)];
  const { drawing, part } = await openChart({ editor, server }, "Line", lines, "amount");
  const heights = async () => new Set((await part("line", "path").getAttribute("d"))?.match(/,[\d.]+/g)).size;
  await expect.poll(heights).toBe(1);
  await expect(drawing).toContainText("Sum of amount per week");

  const { x, y } = await centreOf(part("dot", "circle"));
  await page.mouse.move(x + 3, y);
  await expect(part("tip", "text")).toContainText("Week of 2026-02-09 (only 2026-02-09 to 2026-02-11)");
  await editor.picture("chart-weeks");
});

test("years are marked as years", async ({ editor, server }) => {
  const { part } = await openChart(
    { editor, server },
    "Line",
    ["year,amount", "2022,5", "2023,9", "2024,7"],
    "amount",
  );
  await expect(part("x-axis tick label", "text")).toHaveText(["2022", "2023", "2024"]);
  await editor.picture("chart-years");
});

test("bars of dates stand in order, unless the largest are wanted first", async ({ editor, server }) => {
  const lines = ["day,amount", "2026-03-01,5", "2026-01-01,7", "2026-02-01,9"];
  const { part } = await openChart({ editor, server }, "Bars", lines, "amount");
  const labels = part("x-axis tick label", "text");
  await expect(labels).toHaveText(["2026-01-01", "2026-02-01", "2026-03-01"]);
  await editor.rows.getByLabel("Order of the bars").selectOption("Largest first");
  await expect(labels).toHaveText(["2026-02-01", "2026-01-01", "2026-03-01"]);
});

test("a scatter's tooltip shows a pair that a row has", async ({ page, editor, server }) => {
  const { part } = await openChart({ editor, server }, "Scatter", ["a,b", "1,2", "2,1", "1000,1000"], "b");
  await expect(part("dot", "circle")).toHaveCount(2);
  const { x, y } = await centreOf(part("dot", "circle").first());
  await page.mouse.move(x, y);
  await expect(part("tip", "text")).toHaveText(/a\W+1\W*b\W+2\W*and 1 more row nearby/);
});

test("the controls of a chart keep apart in a small window", async ({ page, editor, server }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  const lines = ["day of the delivery,amount before any tax", ...times(400, (n) => `${dayOf(n)},${n}`)];
  const { drawing, part } = await openChart({ editor, server }, "Bars", lines, "amount before any tax");
  await expect(part("bar", "path").first()).toBeVisible();
  await editor.picture("chart-small");
  const controls = await boxesOf(editor.rows.locator(".chart-settings :is(button, select, p)"));
  const overlap = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(controls.filter((a) => controls.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  const isCut = (note: HTMLElement) => note.scrollWidth > note.clientWidth;
  expect(await editor.rows.locator(".chart-settings p").evaluate(isCut)).toBe(false);
  await expect(drawing).toBeInViewport({ ratio: 1 });
});
