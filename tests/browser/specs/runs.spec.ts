import { Editor } from "../support/editor";
import { csv, expect } from "../support/fixtures";
import { ask, copying, EVERY_SECOND, lineOf, openHome, RESULT, test } from "../support/runs";

const RUN = { name: "Run", exact: true };

test("a reload finds the run again, and its rows are appended once", async ({
  page,
  editor,
  server,
  gate,
}) => {
  server.writeWorkflow("job", copying(server, { mode: "append" }));
  await editor.open("job");
  await editor.button("Run").click();
  await gate.reached();
  await page.reload();
  await expect(editor.runCard.getByRole("progressbar")).toBeVisible();
  await expect(editor.button("Stop")).toBeVisible();
  await expect(page.getByRole("button", RUN)).toBeDisabled();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(editor.runCard).toContainText("Another run of this workflow is under way");
  await editor.picture("run-clash");
  await editor.button("Dismiss").click();
  await gate.open();
  await expect(editor.runCard).toContainText("Run finished");
  expect(server.read(RESULT)).toBe(csv("id", "0", "1"));

  await page.reload();
  await expect(editor.runCard).toContainText("Run finished");
  await editor.picture("run-finished");
});

test("a dropped connection is no failure", async ({ page, editor, server, gate }) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  let dropped = 0;
  await page.route(/\/(events|activity)$/, (route) => {
    dropped += 1;
    return route.abort();
  });
  await editor.button("Run").click();
  await gate.reached();
  await expect.poll(() => dropped).toBeGreaterThan(0);
  await expect(editor.runCard).toContainText("Running");
  await expect(editor.runCard).not.toContainText("failed");
  await gate.open();
  await expect.poll(() => server.read(RESULT)).toBe(csv("id", "1"));
  await page.unrouteAll();
  await expect(editor.runCard).toContainText("Run finished");
});

test("a run whose answer is lost is shown all the same", async ({ page, editor, server, gate }) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await page.route("**/api/runs", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await editor.button("Run").click();
  await expect(editor.runCard.getByRole("progressbar")).toBeVisible();
  await gate.open();
  await expect(editor.runCard).toContainText("Run finished");
  await expect(editor.runCard).not.toContainText(/failed|No answer/);
});

test("seven tabs show one run, and any of them can stop it", async ({ page, editor, server, gate }) => {
  test.slow();
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await editor.button("Run").click();
  await gate.reached();
  let other = editor;
  // One more than the connections that a browser allows to a host.
  for (let tabs = 1; tabs < 7; tabs++) {
    other = new Editor(await page.context().newPage(), server);
    await other.open("job");
    await expect(other.runCard.getByRole("progressbar")).toBeVisible();
  }
  await other.button("Stop").click();
  for (const { runCard } of [other, editor]) await expect(runCard).toContainText("Run stopped");
  expect(server.read(RESULT)).toBe(csv("id", "0"));
});

test("Stop works before the server has answered", async ({ page, editor, server, gate: _held }) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  const held = page.waitForRequest("**/api/runs");
  let release = () => {};
  await page.route("**/api/runs", (route) => {
    release = () => void route.continue();
  });
  await editor.button("Run").click();
  await held;
  await editor.button("Stop").click();
  release();
  await expect(editor.runCard).toContainText("Run stopped");
  expect(server.read(RESULT)).toBe(csv("id", "0"));
});

test("a watched run shows in an open editor, where a second asks and then waits", async ({
  page,
  editor,
  server,
  gate,
}) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await ask(server, "PUT", "/workflows/job/watch", {});
  await expect(editor.runCard).toContainText(/Running.*by Watch/);
  await expect(page.getByRole("switch", { name: "Watch" })).toBeChecked();
  await page.getByRole("button", RUN).click();
  await editor.button("Start mine after it").click();
  await expect(editor.runCard).toContainText("A run from the canvas is waiting");
  await editor.picture("run-waiting");
  await editor.button("Stop").click();
  await expect(editor.runCard).toContainText(/Running.*from the canvas/);
  await gate.open();
  await expect(editor.runCard).toContainText("Run finished");
});

test("a hanging scheduled run shows on home and in the editor, and is stopped from home", async ({
  page,
  editor,
  server,
  gate,
}) => {
  server.writeWorkflow("job", copying(server));
  await ask(server, "PUT", "/workflows/job/schedule", EVERY_SECOND);
  await gate.reached();
  await ask(server, "PUT", "/workflows/job/schedule", { cron: "0 7 29 2 *", zone: "UTC" });
  await openHome(page, server);
  await expect(lineOf(page, "job")).toContainText("Running by its schedule");
  await expect(lineOf(page, "job")).not.toContainText("Next");
  await editor.picture("home-running");
  const other = new Editor(await page.context().newPage(), server);
  await other.open("job");
  await expect(other.runCard).toContainText("by its schedule");

  await editor.button("Stop job").click();
  await expect(lineOf(page, "job")).toContainText("Next");
  await expect(other.runCard).toContainText("Run stopped");
  expect(server.read(RESULT)).toBe(csv("id", "0"));
});

test("an unsaved workflow's run outlives a reload and the first Save", async ({
  page,
  editor,
  server,
  gate,
}) => {
  const workflow = { version: 1, ...copying(server) };
  await editor.open("fresh");
  await editor.paste(JSON.stringify(workflow));
  await expect(editor.node("write")).toBeVisible();
  await editor.button("Run").click();
  await gate.reached();
  await page.reload();
  await expect(editor.runCard.getByRole("progressbar")).toBeVisible();
  await page.getByLabel("Workflow name").selectText();
  await page.keyboard.type("monthly", { delay: 120 });
  await editor.save();
  await expect.poll(() => ask(server, "GET", "/runs")).toMatchObject([{ name: "monthly" }]);
  await expect(page.getByRole("button", RUN)).toBeDisabled();
  await gate.open();
  await expect(editor.runCard).toContainText("Run finished");
});

test("an unsaved workflow's run is stopped from home", async ({ page, editor, server, gate }) => {
  await editor.open("fresh");
  await editor.paste(JSON.stringify({ version: 1, ...copying(server) }));
  await expect(editor.node("write")).toBeVisible();
  await editor.button("Run").click();
  await gate.reached();
  const home = await page.context().newPage();
  await openHome(home, server);
  await expect(home.getByRole("region", { name: "Running unsaved" })).toContainText("fresh");
  await new Editor(home, server).picture("home-unsaved");
  await home.getByRole("button", { name: "Stop fresh" }).click();
  await expect(editor.runCard).toContainText("Run stopped");
  expect(server.read(RESULT)).toBe(csv("id", "0"));
});
