import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "./support/fixtures";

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
