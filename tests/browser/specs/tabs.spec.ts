import { realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "../support/fixtures";
import { Tab } from "../support/tabs";

const test = base.extend<{ tab: Tab }>({
  tab: async ({ page, server, editor: _ }, use) => {
    server.writeWorkflow("report", { name: "Filed", nodes: [] });
    await use(new Tab(page, server));
  },
});

for (const isSecure of [true, false]) {
  test.describe(isSecure ? "on this computer" : "without what only secure pages have", () => {
    test.beforeEach(async ({ context }) => {
      if (isSecure) return;
      await context.addInitScript(() => {
        Reflect.deleteProperty(Navigator.prototype, "locks");
        Reflect.deleteProperty(Crypto.prototype, "randomUUID");
      });
    });

    test("an edit or a save in one tab leaves another's edits alone", async ({ tab, server }) => {
      const other = await tab.another();
      await tab.open("report");
      await other.open("report");
      await tab.retitle("Mine");
      await other.retitle("Theirs");
      await tab.window.reload();
      await expect(tab.title).toHaveValue("Mine");
      await other.window.reload();
      await expect(other.title).toHaveValue("Theirs");
      await expect(tab.offer).toContainText("Another tab is editing");

      await other.save();
      await expect(tab.offer).toBeHidden();
      await tab.window.reload();
      await expect(tab.title).toHaveValue("Mine");
      await tab.button("Save").click();
      await expect(tab.button("Keep both")).toBeVisible();
      expect(server.readWorkflow("report").name).toBe("Theirs");
    });

    test("a duplicated tab does not take the edits of the first", async ({ tab }) => {
      await tab.open("report");
      await tab.retitle("Mine");
      const copy = await tab.duplicate();
      await expect(copy.title).toHaveValue("Filed");
      await expect(copy.offer).toContainText("Another tab is editing");
      await copy.retitle("Copy");
      await tab.window.reload();
      await copy.window.reload();
      await expect(tab.title).toHaveValue("Mine");
      await expect(copy.title).toHaveValue("Copy");
    });

    test("a crashed tab's edits come back to it, or are offered to one other", async ({ tab }) => {
      await tab.open("report");
      await tab.retitle("Mine");
      await tab.doom();
      await tab.window.reload();
      await expect(tab.title).toHaveValue("Mine");

      const [second, third] = [await tab.another(), await tab.another()];
      await second.open("report");
      await expect(second.title).toHaveValue("Filed");
      await third.open("report");
      await tab.doom();
      await tab.window.close();
      const link = await third.offer.getByRole("link", { name: "Open them" }).getAttribute("href");
      await third.picture("draft-offer");
      await second.offer.getByRole("link", { name: "Open them" }).click();
      await expect(second.title).toHaveValue("Mine");
      await expect(third.offer).toContainText("Another tab is editing");
      await third.window.goto(new URL(link ?? "", third.window.url()).href);
      await expect(third.title).toHaveValue("Filed");
    });
  });
}

test("opening the edits of a closed tab keeps this tab's too", async ({ tab }) => {
  const other = await tab.another();
  await tab.open("report");
  await other.open("report");
  await tab.retitle("Mine");
  await other.retitle("Theirs");
  await other.window.close();
  await tab.offer.getByRole("link", { name: "Open them" }).click();
  await expect(tab.title).toHaveValue("Theirs");
  await tab.window.reload();
  await expect(tab.title).toHaveValue("Theirs");
  await tab.offer.getByRole("link", { name: "Open them" }).click();
  await expect(tab.title).toHaveValue("Mine");
  await tab.offer.getByRole("button", { name: "Discard" }).click();
  await expect(tab.offer).toBeHidden();
});

test("two new workflows share neither a name nor a draft", async ({ tab, server }) => {
  const other = await tab.another();
  const both = [tab, other];
  for (const each of both) await each.home();
  await Promise.all(both.map((each) => each.button("New workflow").click()));
  const names = async () => (await Promise.all(both.map((each) => each.name.inputValue()))).sort();
  await expect.poll(names).toEqual(["untitled", "untitled-2"]);
  for (const each of both) await each.window.reload();
  await expect.poll(names).toEqual(["untitled", "untitled-2"]);

  await tab.retitle("One");
  await other.retitle("Two");
  for (const each of both) await each.window.reload();
  for (const each of both) await each.save();
  expect(["untitled", "untitled-2"].map((name) => server.readWorkflow(name).name).sort()).toEqual([
    "One",
    "Two",
  ]);
});

test("a new workflow stays new when a file takes its name", async ({ tab, server }) => {
  await tab.open("plan");
  await tab.retitle("Mine");
  server.writeWorkflow("plan", { name: "Theirs", nodes: [] });
  await tab.window.reload();
  await expect(tab.title).toHaveValue("Mine");
  await tab.button("Save").click();
  await expect(tab.window.getByRole("dialog")).toContainText("plan.json already exists");
});

test("home lists drafts, and opens or discards them", async ({ tab }) => {
  const other = await tab.another();
  await other.open("report");
  await other.retitle("In hand");
  await tab.open("report");
  await tab.retitle("Edited");
  await tab.open("plan");
  await tab.retitle("Fresh");
  await tab.open("blank");
  await tab.home();
  await expect(tab.drafts).toHaveText([
    /Fresh.*Never saved/,
    /Edited.*report.json/,
    /In hand.*Being edited in another tab/,
  ]);
  await expect(tab.drafts.last().getByRole("button").or(tab.drafts.last().getByRole("link"))).toHaveCount(0);
  await tab.picture("home-drafts");

  await tab.button("Discard the edits to plan").dblclick();
  await expect(tab.drafts).toHaveText([/Edited/, /In hand/]);
  await tab.button("Undo").click();
  await tab.button("Discard the edits to report").click();
  await expect(tab.drafts).toHaveText([/Fresh/, /In hand/]);
  await tab.drafts.getByRole("link").click();
  await expect(tab.title).toHaveValue("Fresh");
  await tab.open("report");
  await expect(tab.title).toHaveValue("Filed");
});

test("Back and Forward keep one draft", async ({ tab }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  await tab.window.getByRole("link", { name: "Workflows" }).click();
  await expect(tab.drafts).toHaveCount(1);
  await tab.window.goBack();
  await expect(tab.title).toHaveValue("Mine");
  await tab.retitle("Mine again");
  await tab.window.goForward();
  await expect(tab.drafts).toHaveText([/Mine again/]);
});

test("drafts and open tabs follow a rename", async ({ tab, server }) => {
  const other = await tab.another();
  await other.open("report");
  await tab.open("report");
  await other.retitle("Open");
  await tab.retitle("Left");
  await tab.home();
  await tab.choose("Actions for report", "Rename");
  await tab.window.getByLabel("New name for report").fill("summary");
  await tab.window.keyboard.press("Enter");
  await expect(other.window).toHaveURL(server.url("/w/summary"));
  await other.save();
  expect([server.readWorkflow("summary").name, server.has("report.json")]).toEqual(["Open", false]);
  await tab.open("summary");
  await expect(tab.title).toHaveValue("Left");
});

test("drafts go to the bin with their workflow, and come out with it", async ({ tab, server }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  await tab.home();
  await tab.choose("Actions for report", "Delete");
  await expect(tab.button("Undo")).toBeVisible();
  await expect(tab.window.getByRole("link")).toHaveCount(0);
  await tab.button("Undo").click();
  await expect(tab.drafts).toHaveText([/Mine/]);

  await tab.choose("Actions for report", "Delete");
  await expect(tab.drafts).toHaveCount(0);
  server.writeWorkflow("report", { name: "Another", nodes: [] });
  await tab.open("report");
  await expect(tab.title).toHaveValue("Another");
  await expect(tab.offer).toBeHidden();

  await tab.home();
  await tab.window.getByText("Bin", { exact: true }).click();
  await tab.button("Restore report").click();
  await tab.window.getByRole("link", { name: "Unsaved edits to report-2.json" }).click();
  await expect(tab.title).toHaveValue("Mine");
  await tab.save();
  expect(server.readWorkflow("report-2").name).toBe("Mine");
});

test("a tab that works on after a Delete keeps its edits, and asks before making the file again", async ({
  tab,
  server,
}) => {
  const other = await tab.another();
  await tab.open("report");
  await tab.retitle("Before");
  await other.home();
  await other.choose("Actions for report", "Delete");
  await expect(other.button("Undo")).toBeVisible();
  await expect(other.drafts).toHaveCount(0);
  await tab.retitle("After");
  await expect(other.drafts).toHaveText([/After/]);
  await tab.button("Save").click();
  await expect(tab.window.getByRole("dialog")).toContainText("report.json is no longer there");
  await tab.button("Make the file again").click();
  await expect(other.drafts).toHaveCount(0);
  expect(server.readWorkflow("report").name).toBe("After");
});

test("edits outlive a file that another program removes", async ({ tab, server }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  rmSync(join(server.folder, "report.json"));
  await tab.window.reload();
  await expect(tab.title).toHaveValue("Mine");
  await tab.save();
  expect(server.readWorkflow("report").name).toBe("Mine");
});

test("drafts stored under a workflow's name are still found", async ({ tab, server }) => {
  server.writeWorkflow("gone", { nodes: [] });
  await tab.home();
  await tab.choose("Actions for gone", "Delete");
  await expect(tab.button("Undo")).toBeVisible();
  const etag = (await tab.window.request.get(server.url("/api/workflows/report"))).headers().etag;
  const titled = (name: string) => ({ version: 1, name, nodes: [], edges: [] });
  const stored = {
    gone: { workflow: titled("Deleted"), name: "gone", etag: '"1"' },
    report: { workflow: titled("Edited"), name: "report", etag },
    untitled: { workflow: titled("Fresh"), name: "plan" },
    damaged: { name: "damaged" },
  };
  await tab.window.evaluate(
    ({ folder, stored }) => {
      for (const [name, draft] of Object.entries(stored))
        localStorage.setItem(`draft ${JSON.stringify(folder)} ${name}`, JSON.stringify(draft));
    },
    { folder: realpathSync(server.folder), stored },
  );
  await tab.home();
  await expect(tab.drafts).toHaveText([/Edited/, /Fresh/]);
  await tab.open("untitled");
  await expect(tab.name).toHaveValue("plan");
  await tab.save();
  await tab.open("report");
  await expect(tab.title).toHaveValue("Edited");
  await tab.save();
  expect(["plan", "report"].map((name) => server.readWorkflow(name).name)).toEqual(["Fresh", "Edited"]);
  await tab.home();
  await expect(tab.drafts).toHaveCount(0);
});

test("a tab whose draft is removed writes it again", async ({ tab }) => {
  const other = await tab.another();
  await tab.open("report");
  await tab.retitle("Mine");
  await other.home();
  await other.window.evaluate(() => localStorage.clear());
  await expect.poll(() => other.window.evaluate(() => JSON.stringify(localStorage))).toContain("Mine");
});

test("undoing Load the file brings the conflict back", async ({ tab, server }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  server.writeWorkflow("report", { name: "Theirs", nodes: [] });
  await tab.button("Save").click();
  await tab.button("Load the file").click();
  await expect(tab.title).toHaveValue("Theirs");
  await tab.button("Undo").click();
  await tab.button("Save").click();
  await expect(tab.button("Keep both")).toBeVisible();
  await tab.picture("conflict");
  await tab.button("Cancel").click();

  // The loaded version saves freely, and so does undoing past that save, but not past the load.
  await tab.button("Redo").click();
  await tab.add("Union");
  await tab.save();
  await tab.button("Undo").click();
  await tab.save();
  await tab.button("Undo").click();
  await tab.window.reload();
  await expect(tab.title).toHaveValue("Mine");
  await tab.button("Save").click();
  await expect(tab.button("Keep both")).toBeVisible();
  expect(server.readWorkflow("report")).toMatchObject({ name: "Theirs", nodes: [] });
});

for (const name of ["report", "fresh"])
  test(`undoing past a save of edits that came back is no conflict, in ${name}`, async ({ tab, server }) => {
    await tab.open(name);
    await tab.retitle("Mine");
    await tab.window.reload();
    await expect(tab.title).toHaveValue("Mine");
    await tab.save();
    await tab.button("Undo").click();
    await tab.button("Save").click();
    await expect.poll(() => server.readWorkflow(name).name).not.toBe("Mine");
  });

test("edits can be saved over a file that has been damaged", async ({ tab, server }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  server.write("report.json", '{"version": 1, "nodes": [');
  await tab.button("Save").click();
  await tab.button("Overwrite the file").click();
  await expect.poll(() => server.read("report.json")).toContain("Mine");
});

test("edits to a file that has been damaged can still be opened", async ({ tab, server }) => {
  await tab.open("report");
  await tab.retitle("Mine");
  server.write("report.json", '{"version": 1, "nodes": [');
  await tab.window.reload();
  await expect(tab.title).toHaveValue("Mine");
  await tab.button("Save").click();
  await tab.button("Overwrite the file").click();
  await expect.poll(() => server.read("report.json")).toContain("Mine");
});

test("a new workflow cannot overwrite a data file of its name", async ({ tab, server }) => {
  await tab.open("orders");
  await tab.retitle("Mine");
  server.write("orders.json", '[{"id": 1}]');
  await tab.button("Save").click();
  await tab.button("Overwrite the file").click();
  await expect(tab.window.getByText("Not saved", { exact: true })).toBeVisible();
  expect(server.read("orders.json")).toBe('[{"id": 1}]');
});
