import { expect, source, test } from "../support/fixtures";

test("other encodings are offered without scrolling", async ({ page, editor, server }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  server.write("towns.csv", Buffer.from("town\nZürich\n", "latin1"));
  server.writeWorkflow("towns", { nodes: [source("towns")] });
  await editor.open("towns");
  await editor.select("towns");
  for (const panel of [editor.rows, editor.settings]) {
    const buttons = panel.locator(".notice").getByRole("button");
    await expect(buttons.first()).toBeVisible();
    for (const button of await buttons.all()) await expect(button).toBeInViewport({ ratio: 0.99 });
  }
  await editor.picture("encoding-small");
});
