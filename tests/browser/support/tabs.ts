import { expect, type Page } from "@playwright/test";
import { Editor } from "./editor";
import type { Server } from "./server";

/** One of several tabs of a browser. A workflow's title serves as the edit that tells them apart. */
export class Tab extends Editor {
  constructor(
    readonly window: Page,
    private readonly host: Server,
  ) {
    super(window, host);
  }

  get title() {
    return this.window.getByLabel("Title", { exact: true });
  }

  get name() {
    return this.window.getByLabel("Workflow name");
  }

  get offer() {
    return this.window.getByRole("region", { name: "Edits from other tabs" });
  }

  get drafts() {
    return this.window.getByRole("region", { name: "Unsaved work" }).getByRole("listitem");
  }

  async retitle(title: string) {
    await this.title.selectText();
    await this.title.pressSequentially(title, { delay: 60 });
  }

  async home() {
    await this.window.goto(this.host.url(`/?token=${this.host.token}`));
    await expect(this.button("New workflow")).toBeVisible();
  }

  async another(): Promise<Tab> {
    return new Tab(await this.window.context().newPage(), this.host);
  }

  /** As with the browser's own Duplicate, the new tab gets a copy of this one's session storage. */
  async duplicate(): Promise<Tab> {
    const [copy] = await Promise.all([
      this.window.waitForEvent("popup"),
      this.window.evaluate(() => void open(location.href)),
    ]);
    return new Tab(copy, this.host);
  }

  /** From now on the page gets no last word when it goes, as in a crash. */
  async doom() {
    await this.window.evaluate(() => {
      Storage.prototype.setItem = () => {};
      Storage.prototype.removeItem = () => {};
    });
  }
}
