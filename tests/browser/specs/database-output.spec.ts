import { spawn } from "node:child_process";
import { once } from "node:events";
import { POSTGRES, psql, scratchDatabase } from "../support/database";
import type { Editor } from "../support/editor";
import { csv, expect, source, test } from "../support/fixtures";
import type { Server } from "../support/server";

test.skip(!POSTGRES, "No PostgreSQL server is running.");

const OLD = "1|a\n2|b\n3|c\n";

/** Opens a workflow that sends two rows to a database whose table `stock` holds three others. */
async function openOutput({ editor, server }: { editor: Editor; server: Server }, config: object) {
  const url = scratchDatabase();
  psql(url, "CREATE TABLE stock (id int, sku text); INSERT INTO stock VALUES (1, 'a'), (2, 'b'), (3, 'c')");
  server.connect("shop", `${url}`);
  server.write("fresh.csv", csv("id,sku", "8,x", "9,y"));
  server.writeWorkflow("load", {
    parameters: { name: "stock" },
    nodes: [
      source("fresh"),
      { id: "save", type: "database_output", config: { connection: "shop", ...config } },
    ],
    edges: [{ from: "fresh", to: "save" }],
  });
  await editor.open("load");
  await editor.select("save");
  return {
    url,
    stock: () => psql(url, "SELECT * FROM stock ORDER BY id"),
    mode: editor.settings.getByLabel("If it exists"),
    run: () => editor.button("Run").click(),
  };
}

test("picking a table that exists makes the user choose, and the run counts what went", async ({
  page,
  editor,
  server,
}) => {
  const { stock, mode, run } = await openOutput({ editor, server }, {});
  await editor.pick("Choices for Table", "stock");
  await expect(mode.locator(":checked")).toHaveText("Not chosen yet");
  await expect(editor.settings).toContainText('"stock" exists, with 3 rows. Choose what a run does to it.');
  await editor.picture("mode-not-chosen");

  await editor.save();
  await page.reload();
  await run();
  await expect(editor.runCard).toContainText(
    'Table "stock" exists, with 3 rows, and "If it exists" is not chosen',
  );
  expect(() => server.command("run", "load.json")).toThrow("mode is not chosen yet");
  expect(stock()).toBe(OLD);

  await editor.select("save");
  await mode.selectOption("Replace it");
  await expect(editor.settings).toContainText('A run will delete the 3 rows that "stock" holds.');
  await run();
  await expect(editor.runCard).toContainText('Deleted the 3 rows that table "stock" held.');
  await editor.picture("mode-replaced");
  expect(stock()).toBe("8|x\n9|y\n");
});

test("a typed name asks too, once it is that of a table", async ({ editor, server }) => {
  const { url, stock, mode, run } = await openOutput({ editor, server }, { table: "st" });
  const table = editor.settings.getByLabel("Table", { exact: true });
  await table.press("End");
  await table.pressSequentially("oc", { delay: 300 });
  await expect(editor.settings).toContainText('There is no table "stoc" yet');
  await run();
  await expect(editor.runCard).toContainText("stoc in shop");
  expect(psql(url, "SELECT count(*) FROM stoc")).toBe("2\n");

  await mode.selectOption("Replace it");
  await table.press("End");
  await table.press("k");
  await run();
  await expect(editor.runCard).toContainText("is not chosen yet");
  expect(stock()).toBe(OLD);
  await mode.selectOption("Add rows at the end");
  await expect(editor.settings).toContainText('"stock" exists, with 3 rows. A run will delete none.');
});

test("a saved workflow with no mode still replaces, and counts only when asked", async ({
  page,
  editor,
  server,
}) => {
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a workflow's parameter
  const { stock, mode } = await openOutput({ editor, server }, { table: "${name}" });
  await expect(mode).toHaveValue("replace");
  await expect(editor.column(2)).toHaveText(["x", "y"]);
  expect(asked.filter((url) => url.includes("/offers"))).toEqual([]);
  await editor.button("Count the rows that it holds").click();
  await expect(editor.settings).toContainText('A run will delete the 3 rows that "stock" holds.');

  const { notices } = JSON.parse(server.command("run", "load.json", "--json"));
  expect(notices).toMatchObject([
    { code: "output.deleted", node: "save", message: expect.stringContaining("3 rows") },
  ]);
  expect(stock()).toBe("8|x\n9|y\n");
});

test("Stop in the middle of writing leaves the table as it was", async ({ editor, server }) => {
  const { url, stock, run } = await openOutput({ editor, server }, { table: "stock" });
  // The run deletes the old rows, and then waits at its first new one for as long as the gate is locked.
  psql(
    url,
    `CREATE TABLE gate ();
     CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM FROM gate; RETURN NEW; END';
     CREATE TRIGGER waits BEFORE INSERT ON stock FOR EACH ROW EXECUTE FUNCTION wait()`,
  );
  const locks = (table: string, test: string) =>
    psql(url, `SELECT count(*) FROM pg_locks WHERE relation = '${table}'::regclass AND ${test}`).trim();
  const keeper = spawn("psql", ["-Xq", `${url}`], { stdio: ["pipe", "ignore", "ignore"] });
  try {
    keeper.stdin.write("BEGIN; LOCK gate;\n");
    await expect.poll(() => locks("gate", "granted")).toBe("1");
    await run();
    await expect.poll(() => locks("gate", "NOT granted")).toBe("1");
    await editor.button("Stop").click();
    await expect(editor.runCard).toContainText("Nothing was written");
  } finally {
    keeper.stdin.end();
    await once(keeper, "exit");
  }
  await expect.poll(() => locks("stock", "true")).toBe("0");
  expect(stock()).toBe(OLD);
  await expect(editor.runCard).not.toContainText("Deleted");

  await run();
  await expect(editor.runCard).toContainText("stock in shop");
  expect(stock()).toBe("8|x\n9|y\n");
});

test("a row that the database refuses leaves the table as it was", async ({ editor, server }) => {
  const { url, stock, run } = await openOutput({ editor, server }, { table: "stock" });
  psql(url, "ALTER TABLE stock ADD CONSTRAINT small CHECK (id < 9)");
  await run();
  await expect(editor.runCard).toContainText('violates check constraint "small"');
  await expect(editor.runCard).not.toContainText("Deleted");
  expect(stock()).toBe(OLD);
});

test("a Database Source is never both fetched and not", async ({ page, editor, server }) => {
  const url = scratchDatabase();
  psql(url, "CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 2 AS n");
  server.connect("shop", `${url}`);
  server.writeWorkflow("read", {
    nodes: [{ id: "rows", type: "database_source", config: { connection: "shop" } }],
  });
  await editor.open("read");
  await editor.select("rows");
  const seen = await page.evaluateHandle(() => {
    const seen = { both: false };
    const look = () => {
      seen.both ||=
        /Fetched just now/.test(document.body.innerHTML) && /not been fetched/.test(document.body.innerHTML);
    };
    new MutationObserver(look).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
    });
    return seen;
  });

  // The counts are worked out before the rows are fetched, and arrive after them.
  let [counted, fetched] = [() => {}, () => {}];
  const isCounted = new Promise<void>((resolve) => (counted = resolve));
  const isFetched = new Promise<void>((resolve) => (fetched = resolve));
  await page.route("**/api/counts", async (route) => {
    const response = await route.fetch();
    if (route.request().postData()?.includes('"table"')) counted();
    await isFetched;
    await route.fulfill({ response });
  });
  await page.route("**/api/preview", async (route) => {
    if (route.request().postDataJSON().fetch === "always") await isCounted;
    await route.continue();
  });
  await editor.pick("Choices for Table", "a");
  await expect(editor.column(1)).toHaveText(["1"]);
  const counts = page.waitForResponse("**/api/counts");
  fetched();
  await counts;
  await expect(editor.settings).toContainText("Fetched just now");
  await expect(editor.rows.getByRole("tab")).toContainText("1");
  await page.unrouteAll({ behavior: "ignoreErrors" });

  await editor.settings.getByLabel("Table", { exact: true }).fill("b");
  await expect(editor.settings).toContainText("Not fetched yet");
  await editor.button("Fetch rows").click();
  await expect(editor.column(1)).toHaveText(["2"]);
  await expect(editor.settings).toContainText("Fetched just now");
  expect(await seen.jsonValue()).toEqual({ both: false });
});
