import { expect, test } from "../support/fixtures";

const SHOP = "postgres://reader@127.0.0.1/shop";

test("an example is copied once, however often it is pressed", async ({ page, editor, server }) => {
  await page.goto(server.url(`/?token=${server.token}`));
  let [copies, release] = [0, () => {}];
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/api/examples/*", async (route) => {
    copies++;
    await held;
    await route.continue();
  });
  await page
    .locator(".home-examples")
    .getByRole("button", { name: /orders/i })
    .first()
    .dblclick();
  await page.keyboard.press("Enter");
  release();
  await expect(editor.canvas).toBeVisible();
  expect([copies, server.has("orders-2.json")]).toEqual([1, false]);
});

test("a double click does not delete a connection", async ({ page, editor, server }) => {
  server.connect("shop", SHOP);
  await page.goto(server.url(`/?token=${server.token}`));
  await editor.button("Connections").click();
  await editor.button("shop").click();
  await editor.button("Delete").dblclick({ delay: 60 });
  await expect(page.getByRole("dialog", { name: "Delete shop?" })).toBeVisible();
  await editor.picture("connection-delete");
  await page.keyboard.press("Enter");
  await expect(editor.button("Delete")).toBeFocused();
  expect(server.command("connection", "list")).toContain("shop");

  await editor.button("Delete").click();
  await editor.button("Delete the connection").click();
  await expect.poll(() => server.command("connection", "list")).not.toContain("shop");
});

test("leaving a connection with changes asks first", async ({ page, editor, server }) => {
  await page.goto(server.url(`/?token=${server.token}`));
  const dialog = page.getByRole("dialog", { name: "Connections", includeHidden: true });
  const field = (label: string) => dialog.getByLabel(label, { exact: true });
  await editor.button("Connections").click();
  for (const [label, text] of Object.entries({
    Name: "shop",
    Host: "127.0.0.1",
    Database: "shop",
    User: "me",
  }))
    await field(label).pressSequentially(text, { delay: 40 });
  await editor.button("Done").click();
  await expect(page.getByRole("dialog", { name: "not saved" })).toBeVisible();
  await editor.picture("connection-unsaved");
  await editor.button("Cancel").click();
  await expect(field("Host")).toHaveValue("127.0.0.1");
  await page.keyboard.press("Escape");
  await editor.button("Save the connection").click();
  await expect(dialog).toBeHidden();

  await editor.button("Connections").click();
  await editor.button("shop").click();
  await field("User").fill("other");
  await editor.button("New connection").click();
  await editor.button("Discard the changes").click();
  await editor.button("shop").click();
  await expect(field("User")).toHaveValue("me");

  await field("User").fill("other");
  await editor.button("Save connection").click();
  await expect(dialog.getByRole("status")).toContainText("Saved.");
  await editor.button("Done").click();
  await expect(dialog).toBeHidden();
});

test("a wrong token gets a page that says what to do, and scripts get JSON", async ({
  page,
  editor,
  server,
}) => {
  const answer = await page.goto(server.url("/w/report?token=wrong"));
  expect(answer?.status()).toBe(401);
  await expect(page.getByRole("heading", { name: "token is not right" })).toBeVisible();
  await expect(page.getByText("Open the link that rowloom serve printed")).toBeVisible();
  await editor.picture("wrong-token");

  const asPage = { accept: "text/html" };
  const refused = await page.request.get(server.url("/api/nodes?token=wrong"), { headers: asPage });
  expect([refused.status(), (await refused.json()).notices[0].code]).toEqual([401, "access.token"]);
  const misnamed = await page.request.get(server.url("/"), { headers: { ...asPage, host: "other.example" } });
  expect([misnamed.status(), misnamed.headers()["content-type"]]).toEqual([403, "text/html; charset=utf-8"]);
});

test("a mistyped address says so, and offers to create the workflow", async ({ page, editor, server }) => {
  server.writeWorkflow("report", { nodes: [] });
  await page.goto(server.url(`/w/reprot?token=${server.token}`));
  await expect(page.getByRole("heading", { name: "There is no workflow “reprot”" })).toBeVisible();
  await editor.picture("missing");
  await page.getByRole("link", { name: "Create reprot" }).click();
  await expect(editor.canvas).toBeVisible();
  await page.reload();
  await editor.save();
  expect(server.has("reprot.json")).toBe(true);

  for (const path of ["/workflows/report", "/w/Report.json"]) {
    await page.goto(server.url(path));
    await expect(page.getByRole("link", { name: "Open report" })).toHaveAttribute("href", "/w/report");
  }
  await page.goto(server.url("/100%"));
  await expect(page.getByRole("heading", { name: "There is nothing at this address" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Create 100%" })).toBeVisible();
});

test("the address of a workflow that was never saved leads to its draft", async ({
  page,
  editor,
  server,
}) => {
  await editor.open("plan");
  await editor.add("Union");
  const later = await page.context().newPage();
  await page.close();
  await later.goto(server.url("/w/plan"));
  await later.getByRole("link", { name: "Never saved" }).click();
  await expect(later.locator('[data-id="union"]')).toBeVisible();
});
