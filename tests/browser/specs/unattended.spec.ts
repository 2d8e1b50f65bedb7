import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { csv, expect } from "../support/fixtures";
import { ask, copying, EVERY_SECOND, lineOf, openHome, RESULT, test } from "../support/runs";
import type { Server } from "../support/server";

const watchSwitch = (page: Page) => page.getByRole("switch", { name: "Watch" });

async function retitle(page: Page, title: string) {
  await page.getByLabel("Title", { exact: true }).pressSequentially(title, { delay: 120 });
  await page.keyboard.press("Tab");
}

async function expectFollowed(server: Server, id: string) {
  server.write("sales.csv", csv("id", id));
  await expect.poll(() => server.read(RESULT)).toBe(csv("id", id));
}

test("home says when a watch is failing, and when it is well again", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  server.write("sales.csv", csv("id", '"1'));
  await ask(server, "PUT", "/workflows/job/watch", {});
  await openHome(page, server);
  await expect(lineOf(page, "job")).toContainText("Watch is failing");
  await expect(lineOf(page, "job")).toContainText("never closed");
  await editor.picture("home-failing");
  await expectFollowed(server, "2");
  await expect(lineOf(page, "job")).toContainText("Watching");
  await editor.choose("Actions for job", "Switch off Watch");
  await expect(lineOf(page, "job")).not.toContainText("Watch");
});

test("a damaged workflow stays on home with its fault, and can be deleted", async ({
  page,
  editor,
  server,
}) => {
  server.write("job.json", JSON.stringify({ version: 1, ...copying(server) }).slice(0, -20));
  await openHome(page, server);
  await expect(lineOf(page, "job")).toContainText("not valid JSON");
  await editor.picture("home-damaged");
  await editor.choose("Actions for job", "Delete");
  await expect(lineOf(page, "job")).toBeHidden();
});

test("a watch outlives a rename and a restart", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  await ask(server, "PUT", "/workflows/job/watch", {});
  await openHome(page, server);
  await editor.choose("Actions for job", "Rename");
  await page.getByLabel("New name for job").fill("task");
  await page.keyboard.press("Enter");
  await expect(lineOf(page, "task")).toContainText("Watching");
  await expectFollowed(server, "2");
  await server.stop();
  await server.start();
  await expectFollowed(server, "3");
  await editor.open("task");
  await expect(watchSwitch(page)).toBeChecked();
});

test("a schedule outlives its file being away", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  await ask(server, "PUT", "/workflows/job/schedule", EVERY_SECOND);
  const [file, away] = [join(server.folder, "job.json"), join(server.folder, "job.away")];
  renameSync(file, away);
  await openHome(page, server);
  await expect(lineOf(page, "job")).toContainText("File away");
  await expect(page.getByText("the workflow's file was not there")).toBeVisible();
  await editor.picture("home-away");
  renameSync(away, file);
  await expectFollowed(server, "2");
});

test("Delete and Undo keep a schedule and a watch", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  await ask(server, "PUT", "/workflows/job/schedule", { cron: "0 7 29 2 *", zone: "UTC" });
  await ask(server, "PUT", "/workflows/job/watch", {});
  await openHome(page, server);
  await editor.choose("Actions for job", "Delete");
  await expect(lineOf(page, "job")).toBeHidden();
  await editor.button("Undo").click();
  await expect(lineOf(page, "job")).toContainText(/Watching.*Next/);
  await expectFollowed(server, "2");
});

test("changing Watch's interval leaves unsaved edits alone", async ({ page, editor, server }) => {
  // With no such connection, nothing is sent anywhere.
  const nodes = [{ id: "rows", type: "database_source", config: { connection: "absent", table: "t" } }];
  server.writeWorkflow("job", { nodes });
  await editor.open("job");
  await watchSwitch(page).check();
  const interval = page.getByLabel("How often connections are asked");
  await expect(interval).toHaveValue("60");
  await retitle(page, "Draft");
  await interval.selectOption("Every hour");
  await expect.poll(() => ask(server, "GET", "/workflows/job/watch")).toMatchObject({ every: 3600 });
  expect(server.readWorkflow("job").name).toBeUndefined();
  await expect(page.getByText("Unsaved changes")).toBeVisible();
});

test("Watch asks before it saves and runs unsaved edits", async ({ page, editor, server }) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await retitle(page, "Draft");
  await watchSwitch(page).click();
  await expect(page.getByRole("dialog")).toContainText("You have unsaved edits");
  await editor.picture("watch-asks");
  await editor.button("Cancel").click();
  await expect(watchSwitch(page)).not.toBeChecked();
  await watchSwitch(page).click();
  await editor.button("Watch the saved file").click();
  await expect(editor.runCard).toContainText("Run finished");
  expect(server.readWorkflow("job").name).toBeUndefined();
});

test("a schedule says that it saves edits, and changing its times does not", async ({
  page,
  editor,
  server,
}) => {
  server.writeWorkflow("job", copying(server));
  await editor.open("job");
  await retitle(page, "One");
  await editor.button("Schedule").click();
  await editor.picture("schedule-saves");
  await editor.button("Save and switch on").click();
  await expect(page.getByRole("dialog")).toContainText("Next:");
  await page.keyboard.press("Escape");
  await retitle(page, "Two");
  await editor.button("Scheduled").click();
  await editor.button("Hourly").click();
  await editor.button("Change").click();
  await expect
    .poll(() => ask(server, "GET", "/workflows"))
    .toMatchObject([{ schedule: { cron: "0 * * * *" } }]);
  expect(server.readWorkflow("job").name).toBe("One");
});

const SWITCHES = {
  Watch: { switchOn: (page: Page) => watchSwitch(page).click(), isOn: (entry: Entry) => entry.watching },
  "a schedule": {
    async switchOn(page: Page) {
      await page.getByRole("button", { name: "Schedule" }).click();
      await page.getByRole("button", { name: "Switch on" }).click();
    },
    isOn: (entry: Entry) => entry.schedule !== undefined,
  },
};
type Entry = { name: string; watching: boolean; schedule?: object };

for (const [what, { switchOn, isOn }] of Object.entries(SWITCHES)) {
  const switchedOn = async (server: Server) =>
    ((await ask(server, "GET", "/workflows")) as Entry[]).filter(isOn).map(({ name }) => name);

  for (const [choice, expected] of [
    ["Keep both", "job-copy"],
    ["Overwrite the file", "job"],
  ] as const) {
    test(`after "${choice}", ${what} starts on the file that holds what is on screen`, async ({
      page,
      editor,
      server,
    }) => {
      server.writeWorkflow("job", copying(server));
      await editor.open("job");
      server.writeWorkflow("job", { name: "Theirs", ...copying(server) });
      await switchOn(page);
      await expect(editor.button(choice)).toBeVisible();
      expect(await switchedOn(server)).toEqual([]);
      await editor.button(choice).click();
      await expect.poll(() => switchedOn(server)).toEqual([expected]);
      expect(server.readWorkflow(expected).name).toBeUndefined();
    });
  }

  test(`after a cancelled conflict, ${what} stays off and says so`, async ({ page, editor, server }) => {
    server.writeWorkflow("job", copying(server));
    await editor.open("job");
    server.writeWorkflow("job", { name: "Theirs", ...copying(server) });
    await switchOn(page);
    await editor.button("Cancel").click();
    await expect(page.getByText("is still off")).toBeVisible();
    expect(await switchedOn(server)).toEqual([]);
  });
}
