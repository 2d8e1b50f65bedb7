import { mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type ElementHandle, type KeyInput, launch, type Page } from "puppeteer-core";
import { FIREFOX } from "./browsers";
import { test as base, expect } from "./fixtures";

/** Puppeteer turns off updates and most reporting. With these too, Firefox talks only to the server under test. */
const NO_BACKGROUND_TRAFFIC = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  // The server's address is a number, so no name need ever be looked up.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "toolkit.telemetry.server": "",
  "toolkit.telemetry.unified": false,
};

const PATIENCE = { timeout: 60_000, intervals: [100, 250] };

/** Finds elements from inside the page, since Firefox's own search by role walks a large page very slowly. */
const QUERIES = createRequire(import.meta.url).resolve(
  "@testing-library/dom/dist/@testing-library/dom.umd.min.js",
);
declare const TestingLibraryDom: typeof import("@testing-library/dom");

/** A role, and an accessible name or a pattern for one. */
export type Named = [role: string, name: string | RegExp];

/**
 * A page in Firefox as people have it, found by roles and names alone. Playwright drives only its own patched build, or
 * asks for WebDriver BiDi commands that Firefox ESR lacks, so this uses Puppeteer.
 */
export class Firefox {
  constructor(
    readonly page: Page,
    readonly downloads: string,
  ) {}

  private lookFor(...[role, name]: Named): Promise<ElementHandle<HTMLElement>> {
    return this.page.evaluateHandle(
      (wanted, text, isPattern) => {
        const options = { name: isPattern ? new RegExp(text) : text, hidden: true };
        const [element, ...others] = TestingLibraryDom.queryAllByRole(document.body, wanted, options);
        if (!element || others.length > 0)
          throw new Error(`There is not exactly one ${wanted} named ${text}`);
        return element;
      },
      role,
      typeof name === "string" ? name : name.source,
      typeof name !== "string",
    );
  }

  /** Tries until the element is there and `use` succeeds, as React may replace it in between. */
  async on<Result>(named: Named, use: (element: ElementHandle) => Promise<Result>): Promise<Result> {
    const results: Result[] = [];
    await expect(async () => results.push(await use(await this.lookFor(...named)))).toPass(PATIENCE);
    return results[0] as Result;
  }

  /** The middle of an element, once it has stopped moving and nothing covers it. */
  middleOf(...named: Named) {
    return this.on(named, (element) =>
      element.evaluate(async (it) => {
        const middle = ({ x, y, width, height } = it.getBoundingClientRect()) => ({
          x: x + width / 2,
          y: y + height / 2,
        });
        const { x, y } = middle();
        for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
        if (middle().x !== x || middle().y !== y) throw new Error("It is moving");
        if (it.matches(":disabled")) throw new Error("It is disabled");
        if (it.contains(document.elementFromPoint(x, y))) return { x, y };
        it.scrollIntoView({ block: "nearest" });
        throw new Error("It is out of sight");
      }),
    );
  }

  async click(...named: Named) {
    const { x, y } = await this.middleOf(...named);
    await this.page.mouse.click(x, y);
  }

  async holding(key: KeyInput, act: () => Promise<void>) {
    await this.page.keyboard.down(key);
    await act();
    await this.page.keyboard.up(key);
  }

  shortcut(key: KeyInput) {
    return this.holding(process.platform === "darwin" ? "Meta" : "Control", () =>
      this.page.keyboard.press(key),
    );
  }

  type(text: string) {
    return this.page.keyboard.type(text, { delay: 60 });
  }

  async drag(from: { x: number; y: number }, to: { x: number; y: number }) {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 8 });
    await this.page.mouse.up();
  }

  /** Drops files in the middle of an element. */
  dropFiles(named: Named, files: [name: string, text: string][]) {
    return this.on(named, (element) =>
      element.evaluate((it, entries) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
        const { x, y, width, height } = it.getBoundingClientRect();
        const at = { clientX: x + width / 2, clientY: y + height / 2 };
        it.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer, ...at }));
      }, files),
    );
  }

  expectText(named: Named, text: string | RegExp) {
    return this.on(named, async (element) =>
      expect(await element.evaluate((it) => it.textContent)).toMatch(text),
    );
  }

  expectFocus(...named: Named) {
    return this.on(named, async (element) =>
      expect(await element.evaluate((it) => it === document.activeElement)).toBe(true),
    );
  }

  /** Saves what is on screen in the folder that `PICTURES` names, for a person to look over. */
  async picture(name: string) {
    if (process.env.PICTURES)
      await this.page.screenshot({ path: `${process.env.PICTURES}/firefox-${name}.png` });
  }
}

export const test = base.extend<{ firefox: Firefox }>({
  firefox: async ({ viewport }, use, info) => {
    const downloads = info.outputPath("downloads");
    mkdirSync(downloads);
    const browser = await launch({
      browser: "firefox",
      executablePath: FIREFOX,
      timeout: PATIENCE.timeout,
      defaultViewport: viewport,
      extraPrefsFirefox: {
        ...NO_BACKGROUND_TRAFFIC,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
      },
      // Without this, a release build ignores Puppeteer's setting that stops it fetching remote settings.
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    });
    try {
      const page = await browser.newPage();
      const faults: unknown[] = [];
      page.on("pageerror", (error) => faults.push(error));
      await page.evaluateOnNewDocument(readFileSync(QUERIES, "utf8"));
      await use(new Firefox(page, downloads));
      if (info.status !== info.expectedStatus) await page.screenshot({ path: info.outputPath("failed.png") });
      expect(faults).toEqual([]);
    } finally {
      await browser.close();
    }
  },
});
