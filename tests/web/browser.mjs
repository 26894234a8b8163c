// Drives the inspector in headless Chromium and Firefox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium, firefox } from "playwright-core";

const PATIENCE_MS = 30_000;
const FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"];

const pathOf = (program) => `${execFileSync("sh", ["-c", `command -v ${program}`])}`.trim();

export const launchChromium = () =>
  chromium.launch({
    executablePath: process.env.NAVD_CHROMIUM ?? pathOf("chromium"),
    args: FLAGS.map((flag) => `--disable-${flag}`),
  });

/**
 * This channel drives an ordinary Firefox, over WebDriver BiDi. Playwright 1.65 and 1.66 send a
 * command that Firefox ESR 153 lacks, so package.json holds an earlier one.
 */
export const launchFirefox = () =>
  firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.NAVD_FIREFOX ?? pathOf("firefox"),
  });

export const COLOURS = {
  ground: "182030",
  wall: "7585a3",
  obstacle: "e0605a",
  agent: "6ee7ff",
  path: "ffd95a",
  thinWall: "e4eaf5",
  oneWay: "ffa94d",
  link: "c79bff",
};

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

  /** Waits for a panel to be "loading", "current", "old" or "failed". */
  async is(id, state) {
    await this.page.locator(`#${id}[data-state=${state}]`).waitFor({ state: "attached" });
  }

  /** Makes the page's requests whose URLs hold this text fail. With none, they work again. */
  async breaks(text) {
    await this.page.evaluate((part) => {
      window.realFetch ??= window.fetch.bind(window);
      window.fetch = (url, options) =>
        part && url.href.includes(part)
          ? Promise.reject(new TypeError("broken"))
          : window.realFetch(url, options);
    }, text);
  }

  async choose(name) {
    await this.page.getByRole("radio", { name, exact: true }).check();
  }

  async goTo(grid) {
    await this.page.evaluate((name) => (location.hash = name), grid);
  }

  async click(col, row) {
    await this.page.mouse.click(...(await this.pixelOf(col, row)));
  }

  async hover(col, row) {
    await this.page.mouse.move(...(await this.pixelOf(col, row)));
  }

  /** Whole numbers give a cell's centre. */
  pixelOf(col, row) {
    return this.page.evaluate(
      async (cell) => {
        const { camera } = await import(new URL("web/canvas/stage.js", location.href).href);
        const { left, top } = document.getElementById("map").getBoundingClientRect();
        const [whole, { layout }] = [
          { col: Math.floor(cell.col), row: Math.floor(cell.row) },
          camera,
        ];
        const centre = layout.centre(whole);
        const { x, y } = camera.toPixels({
          x: centre.x + (cell.col - whole.col) * layout.pitch.x,
          y: centre.y + (cell.row - whole.row) * layout.pitch.y,
        });
        return [left + x, top + y];
      },
      { col, row },
    );
  }

  async drag(from, to) {
    await this.page.mouse.move(...(await this.pixelOf(...from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.pixelOf(...to)), { steps: 3 });
    await this.page.mouse.up();
  }

  /** The colour in which a cell is drawn, as "rrggbb". */
  async colourAt(col, row) {
    const read = ([x, y]) => {
      const canvas = document.getElementById("map");
      const { left, top } = canvas.getBoundingClientRect();
      return [
        ...canvas
          .getContext("2d")
          .getImageData(x - left, y - top, 1, 1)
          .data.slice(0, 3),
      ];
    };
    return Buffer.from(await this.page.evaluate(read, await this.pixelOf(col, row))).toString(
      "hex",
    );
  }

  /** Waits for a cell to be drawn in a colour. */
  async draws(col, row, colour) {
    const deadline = Date.now() + PATIENCE_MS;
    while ((await this.colourAt(col, row)) !== colour && Date.now() < deadline)
      await setTimeout(30);
    assert.equal(await this.colourAt(col, row), colour, `the colour at ${col},${row}`);
  }

  /** `files` holds the text or bytes of each by its name. */
  async drop(files) {
    const dispatch = (entries) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of entries)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    const entries = Object.entries(files).map(([name, data]) => [name, [...Buffer.from(data)]]);
    await this.page.evaluate(dispatch, entries);
  }

  /** Drops files and folders from the disk, as a file manager does. For Chromium only. */
  async dropPaths(...files) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
  }
}

/**
 * Returns `open(test, grid, daemon)`, which gives an Inspector until the test ends. The test fails
 * on an uncaught error, a breach of the page's policy, or a request to anything but the daemon.
 */
export function sharedBrowser(usual, launch = launchChromium) {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  return async (test, grid, daemon = usual) => {
    const origin = `http://127.0.0.1:${daemon.address.port}`;
    const permissions =
      launch === launchChromium ? ["clipboard-read", "clipboard-write"] : undefined;
    const page = await browser.newPage({ viewport: { width: 1280, height: 680 }, permissions });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on(
      "console",
      (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    test.after(async () => {
      // Taking a screenshot in Firefox breaches the policy.
      const found = [...faults];
      const folder = process.env.NAVD_SCREENSHOTS;
      if (folder)
        await page.screenshot({
          path: join(folder, `${test.name.replace(/\W+/g, "-")}.png`),
        });
      await page.close();
      assert.deepEqual(found, []);
    });
    await page.goto(`${origin}/#${grid}`);
    return new Inspector(page);
  };
}
