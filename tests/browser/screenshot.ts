import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, source, test } from "./support/fixtures";

const inRepo = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

test("the README's screenshot", async ({ page, editor, server }) => {
  cpSync(inRepo("workflows"), server.folder, { recursive: true });
  const workflow = server.readWorkflow("orders");
  await editor.open("orders");
  await editor.select(workflow.nodes.find((node: { type: string }) => node.type === "join").id);
  await expect(editor.grid).toHaveAttribute("aria-busy", "false");
  await expect(editor.canvas).toHaveAttribute("data-counting", "false");
  await page.mouse.move(0, 0);
  await page.screenshot({ path: inRepo("docs/images/canvas.png") });
});

test("the formula editor's screenshot", async ({ page, editor, server }) => {
  cpSync(inRepo("workflows"), server.folder, { recursive: true });
  server.writeWorkflow("prices", {
    nodes: [
      { ...source("january", "data/orders_jan.csv"), label: "January" },
      { id: "bulk", type: "filter", label: "Bulk orders", config: { condition: "[units] > 1" } },
      {
        id: "prices",
        type: "formula",
        label: "Work out prices",
        config: {
          columns: [
            { name: "unit_price", expression: "round(amount / units, 2)" },
            {
              name: "band",
              expression: "CASE WHEN unit_price > 100\n  THEN 'premium'\n  ELSE 'standard' END",
            },
            { name: "per_customer", expression: "sum(amount) OVER (PARTITION BY customer_id)" },
          ],
        },
      },
    ],
    edges: [
      { from: "january", to: "bulk" },
      { from: "bulk", to: "prices" },
    ],
  });
  await editor.open("prices");
  await editor.select("prices");
  await editor.entry("Entry 1").getByText("round").click();
  await page.keyboard.press("Home");
  for (const key of ["ArrowRight", "ArrowRight", "Control+Space"]) await page.keyboard.press(key);
  await expect(page.locator(".cm-completionInfo")).toBeVisible();
  await expect(editor.grid).toHaveAttribute("aria-busy", "false");
  await expect(editor.canvas).toHaveAttribute("data-counting", "false");
  await page.mouse.move(0, 0);
  await page.screenshot({ path: inRepo("docs/images/formula.png") });
});
