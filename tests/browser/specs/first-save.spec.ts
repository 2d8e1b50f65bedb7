import type { Route } from "@playwright/test";
import { expect } from "../support/fixtures";
import { ask, copying, test } from "../support/runs";

test("a run follows a first Save that an edit overtakes", async ({ page, editor, server, gate }) => {
  await editor.open("fresh");
  await editor.paste(JSON.stringify({ version: 1, ...copying(server) }));
  await expect(editor.node("write")).toBeVisible();
  await editor.button("Run").click();
  await gate.reached();
  const saves: Route[] = [];
  await page.route("**/api/workflows/fresh", (route) => void saves.push(route));
  await editor.button("Save").click();
  await expect.poll(() => saves.length).toBe(1);
  await editor.add("Union");
  await saves[0]?.continue();
  await expect.poll(() => ask(server, "GET", "/runs")).toMatchObject([{ name: "fresh" }]);
  await expect(editor.runCard.getByRole("progressbar")).toBeVisible();
});

test("a run is not handed to the file that is loaded in its workflow's place", async ({
  editor,
  server,
  gate,
}) => {
  await editor.open("fresh");
  await editor.paste(JSON.stringify({ version: 1, ...copying(server) }));
  await expect(editor.node("write")).toBeVisible();
  await editor.button("Run").click();
  await gate.reached();
  server.writeWorkflow("fresh", { nodes: [] });
  await editor.button("Save").click();
  await editor.button("Load the file").click();
  await expect(editor.runCard).toBeHidden();
  expect(await ask(server, "GET", "/runs")).toEqual([expect.not.objectContaining({ name: "fresh" })]);
});
