// Drives the inspector in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

const FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"];

export function launchChromium() {
  const executablePath =
    process.env.NAVD_CHROMIUM ?? `${execFileSync("sh", ["-c", "command -v chromium"])}`.trim();
  return chromium.launch({
    executablePath,
    args: FLAGS.map((flag) => `--disable-${flag}`),
  });
}

/** The page, with ways to point at the cells of a grid that is fitted to the window. */
class Inspector {
  constructor(page) {
    this.page = page;
  }

  /** Waits for an element's text to match. */
  async shows(id, pattern) {
    const hasText = typeof pattern === "string" ? new RegExp(`^${pattern}$`) : pattern;
    await this.page
      .locator(`#${id}`, { hasText })
      .waitFor()
      .catch(async () => {
        assert.fail(`#${id} says "${await this.page.textContent(`#${id}`)}", not ${pattern}`);
      });
  }

  pixelOf(col, row) {
    return this.page.evaluate(
      async (cell) => {
        const { camera } = await import("./web/stage.js");
        const { left, top } = document.getElementById("map").getBoundingClientRect();
        const { x, y } = camera.toPixels(cell);
        return [left + x, top + y];
      },
      { x: col + 0.5, y: row + 0.5 },
    );
  }

  async drag(from, to) {
    await this.page.mouse.move(...(await this.pixelOf(...from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.pixelOf(...to)), { steps: 3 });
    await this.page.mouse.up();
  }

  /** Waits for a cell to be drawn in a colour, given as "rrggbb". */
  async draws(col, row, colour) {
    const isDrawn = ([x, y, wanted]) => {
      const canvas = document.getElementById("map");
      const { left, top } = canvas.getBoundingClientRect();
      const [r, g, b] = canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data;
      return ((r << 16) | (g << 8) | b) === parseInt(wanted, 16);
    };
    await this.page.waitForFunction(isDrawn, [...(await this.pixelOf(col, row)), colour]);
  }

  /** `files` holds the text of each by its name. */
  async drop(files) {
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, text] of entries) transfer.items.add(new File([text], name));
      return transfer;
    }, Object.entries(files));
    await this.page.dispatchEvent("body", "drop", { dataTransfer });
  }
}

/**
 * Returns `open(test, grid, daemon)`, which gives an Inspector until the test ends. The test fails
 * on an uncaught error, a breach of the page's policy, or a request to anything but the daemon.
 */
export function sharedBrowser(usual) {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  return async (test, grid, daemon = usual) => {
    const origin = `http://127.0.0.1:${daemon.address.port}`;
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await browser.newPage({ viewport: { width: 1280, height: 680 }, permissions });
    page.setDefaultTimeout(20_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on(
      "console",
      (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    test.after(async () => {
      const folder = process.env.NAVD_SCREENSHOTS;
      if (folder)
        await page.screenshot({ path: join(folder, `${test.name.replace(/\W+/g, "-")}.png`) });
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(`${origin}/#${grid}`);
    return new Inspector(page);
  };
}
