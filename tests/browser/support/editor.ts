import { expect, type Locator, type Page } from "@playwright/test";
import type { Server } from "./server";

/** The editor, driven as a person drives it. */
export class Editor {
  readonly canvas: Locator;
  readonly grid: Locator;
  readonly rows: Locator;
  readonly settings: Locator;
  readonly wires: Locator;
  readonly runCard: Locator;

  constructor(
    private readonly page: Page,
    private readonly server: Server,
  ) {
    this.canvas = page.getByRole("region", { name: "Canvas" });
    this.grid = page.getByRole("grid");
    this.rows = page.getByRole("region", { name: "Rows" });
    this.settings = page.getByRole("complementary", { name: "Settings" });
    this.wires = page.locator(".react-flow__edge");
    this.runCard = page.getByRole("region", { name: "Latest run" });
  }

  /** Starts a new workflow if the workspace has none of that name. */
  async open(name: string) {
    await this.page.goto(this.server.url(`/w/${name}?token=${this.server.token}`));
    const create = this.page.getByRole("link", { name: `Create ${name}` });
    await expect(this.canvas.or(create)).toBeVisible();
    if (await create.isVisible()) await create.click();
    await expect(this.canvas).toBeVisible();
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name });
  }

  /** One row or card of a list in the settings. */
  entry(name: string): Locator {
    return this.settings.getByRole("group", { name, exact: true });
  }

  node(id: string): Locator {
    return this.page.locator(`.react-flow__node[data-id="${id}"]`);
  }

  async select(id: string, ...others: string[]) {
    const title = (node: string) => this.node(node).locator(".card-title");
    await title(id).click();
    for (const other of others) await title(other).click({ modifiers: ["Shift"] });
  }

  async deselect() {
    await this.page.locator(".react-flow__pane").click({ position: { x: 4, y: 4 } });
  }

  async add(title: string) {
    await this.page.getByRole("option", { name: title, exact: true }).click();
  }

  async dropFiles(files: Record<string, string>, target = this.canvas) {
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, text] of entries) transfer.items.add(new File([text], name));
      return transfer;
    }, Object.entries(files));
    const { x, y } = await centreOf(target);
    await target.dispatchEvent("drop", { dataTransfer, clientX: x, clientY: y });
  }

  async paste(text: string) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  /** The view glides to a new node a few frames after it appears, which is too late for Playwright to notice. */
  async untilStill() {
    await this.canvas.locator(".react-flow__viewport").evaluate(async (viewport) => {
      for (let stillFrames = 0; stillFrames < 6; ) {
        const before = viewport.style.transform;
        await new Promise(requestAnimationFrame);
        stillFrames = viewport.style.transform === before ? stillFrames + 1 : 0;
      }
    });
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    await from.waitFor();
    await this.untilStill();
    await from.hover();
    const { x, y } = "x" in to ? to : await centreOf(to);
    await this.page.mouse.down();
    await this.page.mouse.move(x, y, { steps: 8 });
    await this.page.mouse.up();
  }

  /** Ends are written `node.port`. */
  async wire(from: string, to: string) {
    const handle = (end: string, side: string) => {
      const [node = "", port] = end.split(".");
      return this.node(node).locator(`.react-flow__handle.${side}[data-handleid="${port}"]`);
    };
    await this.drag(handle(from, "source"), handle(to, "target"));
  }

  async pick(field: string | Locator, ...choices: string[]) {
    await (typeof field === "string" ? this.settings.getByRole("button", { name: field }) : field).click();
    const list = this.page.getByRole("dialog");
    for (const name of choices) await list.getByRole("option", { name, exact: true }).click();
    await this.page.keyboard.press("Escape");
    await expect(list).toBeHidden();
  }

  async save() {
    await this.button("Save").click();
    await expect(this.page.getByText("Saved", { exact: true })).toBeVisible();
  }

  /** Saves what is on screen, light and dark, in the folder that `PICTURES` names, for a person to look over. */
  async picture(name: string) {
    if (!process.env.PICTURES) return;
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({
        path: `${process.env.PICTURES}/${name}-${colorScheme}.png`,
        animations: "disabled",
      });
    }
  }

  /** Each is written `node.port>node.port`. */
  async expectWires(wires: string[]) {
    const drawn = () => this.wires.evaluateAll((all) => all.map((wire) => wire.dataset.id).sort());
    await expect.poll(drawn).toEqual(wires.toSorted());
  }

  async choose(menu: string, item: string) {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  /** How many clicks and drops the page saw while `task` was done. */
  async gestures(task: () => Promise<void>): Promise<number> {
    const seen = await this.page.evaluateHandle(() => {
      const tally = { count: 0 };
      for (const type of ["pointerdown", "drop"]) window.addEventListener(type, () => tally.count++, true);
      return tally;
    });
    await task();
    return seen.evaluate((tally) => tally.count);
  }

  async expectColumns(names: string[]) {
    await expect(this.grid.getByRole("columnheader").locator("strong")).toHaveText(names);
  }

  /** The cells of a column, counted from 1. */
  column(index: number): Locator {
    return this.grid.locator(`[role="gridcell"][aria-colindex="${index}"]`);
  }
}

export async function centreOf(target: Locator) {
  const box = await target.boundingBox();
  if (!box) throw new Error(`${target} is not on the page`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
