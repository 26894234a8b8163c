import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { Daemon, sharedDaemon } from "../api/support/daemon.mjs";
import { root } from "../api/support/schema.mjs";
import { COLOURS, sharedBrowser } from "./browser.mjs";

const { ground: GROUND, wall: WALL, agent: AGENT } = COLOURS;
const TOKEN = "open-sesame-open-sesame";

describe("the inspector", () => {
  const maps = ["--maps", join(root, "maps")];
  const daemon = sharedDaemon(maps);
  const open = sharedBrowser(daemon);

  it("is served under a strict policy", async () => {
    const { status, headers } = await daemon.http("GET", "/?any=thing");
    assert.equal(status, 200);
    assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
    for (const path of ["/web/tsconfig.json", "/web/../main.c", "/web/"])
      assert.equal((await daemon.http("GET", path)).status, 404);
  });

  it("follows the pins and the body, and copies the request as curl", async (t) => {
    const grid = await daemon.grid("........./.####.##./.........", {
      firstCell: cell(-3, 2),
      cellSize: 2,
    });
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await view.drag([8, 2], [4, 0]);
    await view.shows("cost", "4");
    await view.shows("length", "8");
    await view.page.click("#copy");
    const command = await view.page.evaluate(() => navigator.clipboard.readText());
    assert.equal(
      JSON.parse(execFileSync("sh", ["-c", `${command} --silent --noproxy '*'`])).cost,
      4,
    );
    await view.page.fill("#radius", "1");
    await view.shows("status", "Start is blocked");
  });

  it("follows a window that moves, with its agents", async (t) => {
    const grid = await daemon.grid("...#.../......./.......");
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [{ add: { id: 0, at: cell(5, 0), radius: 0.4 } }];
    await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.1, commands });
    const view = await open(t, grid.name);
    await view.shows("agents", "1");
    await view.draws(5, 0, AGENT);
    await grid.edit({ moveWindow: { firstCell: cell(2, 0) } });
    await view.draws(1, 0, WALL);
    await view.draws(3, 0, AGENT);
  });

  it("takes the measures of a grid that is replaced by one as large", async (t) => {
    const grid = "scale:1";
    await daemon.rest("PutGrid", { grid, cols: 5, rows: 3, cellSize: 32, radius: 12 });
    const view = await open(t, encodeURIComponent(grid));
    await view.shows("radius-value", "12");
    await daemon.rest("PutGrid", { grid, cols: 5, rows: 3, cellSize: 0.01, radius: 0.004 });
    await view.shows("radius-value", "0.004");
    await view.shows("status", "Found");
  });

  it("obeys keys wherever the focus is, unless a control uses them", async (t) => {
    const view = await open(t, "demo");
    await view.shows("status", "Found");
    const fitted = await view.pixelOf(0, 0);
    await view.page.keyboard.press("+");
    assert.notDeepEqual(await view.pixelOf(0, 0), fitted);
    await view.page.press("#smooth", "F");
    await view.page.press("#filter", "-");
    await view.page.press("#radius", "ArrowRight");
    assert.deepEqual(await view.pixelOf(0, 0), fitted);
  });

  it("catches up when its hidden tab is shown", async (t) => {
    const grid = await daemon.grid("...../...../.....");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    const hide = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    await view.page.evaluate(hide, true);
    await grid.edit({ set: { shape: block(2, 2) } });
    await view.page.evaluate(hide, false);
    await view.draws(2, 2, WALL);
  });

  it("switches between profiles, and shows heights", async (t) => {
    const heightfield = { heights: [0, 0, 0, 0, 0, 0, 2.5, 0, 0, 0] };
    const grid = await daemon.grid("", { cols: 5, rows: 2, heightfield });
    await grid.edit({ set: { shape: block(2, 0, 1, 2) } });
    const view = await open(t, grid.name);
    await view.shows("status", "No way there");
    await grid.edit({ set: { shape: block(4, 0), profiles: ["air"] } });
    await view.page.selectOption("#profile", "air");
    await view.shows("status", "Found");
    await view.draws(4, 0, WALL);
    await grid.edit({ set: { shape: block(0, 1), profiles: ["air"] } });
    await view.draws(0, 1, WALL);
    await view.choose("Height");
    await view.shows("legend", /Height 2.5/);
  });

  it("shows a room's agents without stepping them", async (t) => {
    const grid = await daemon.grid("......./......./.......", { cellSize: 4 });
    const step = (tick, command) =>
      grid.call("StepCrowd", { crowd: "c", tick, dt: 0.1, commands: [command] });
    await grid.call("PutCrowd", { crowd: "c" });
    await step(1, { add: { id: 0, at: cell(0, 2), radius: 1 } });
    const view = await open(t, grid.name);
    await view.shows("agents", "1");
    await view.draws(0, 2, AGENT);
    await step(2, { setPositions: { ids: [0], points: [22, 2] } });
    await view.draws(5, 0, AGENT);
    await view.shows("tick", "2");
  });

  it("runs 20,000 agents, sends some in formation, and runs on after a reload", async (t) => {
    const view = await open(t, "demo");
    await view.page.click("#demo");
    await view.shows("agents", "20,000");
    const grid = await view.page.textContent("#name");
    const read = () => daemon.stream("GetCrowd", { grid, crowd: "runners", details: true });
    await view.click(150, 144);
    await view.shows("request", /fields\/rally.*"x":150.5/);
    await view.drag([5, 5], [45, 45]);
    await view.shows("selected", /^[1-9]/);
    await view.choose("Line");
    await view.click(192, 100);
    await view.shows("request", /"formation":"LINE"/);
    const selected = Number(await view.page.textContent("#selected"));
    await view.page.reload();
    await view.shows("agents", "20,000");
    const { tick, details } = await read();
    assert.equal(details.filter(({ order }) => order === "MOVE_TO").length, selected);
    const isPast = (was) => document.getElementById("tick").textContent > was;
    await view.page.waitForFunction(isPast, Number(tick));
    await view.page.click("#demo");
    await view.shows("name", grid);
  });

  it("passes on a margin and a turn's cost", async (t) => {
    const grid = await daemon.grid("........./........./....#..../....#..../....#....");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await view.drag([0, 0], [0, 4]);
    await view.shows("cost", "10.49");
    const taut = await view.page.textContent("#length");
    await view.page.fill("#margin", "0.5");
    await view.shows("length", new RegExp(`^(?!${taut}$)`));
    await view.page.fill("#turn-cost", "5");
    await view.shows("cost", "16.31");
  });

  it("colours regions apart, and says why a layer has nothing to show", async (t) => {
    const grid = await daemon.grid(Array(3).fill("...#".repeat(8)).join("/"), { radius: 1 });
    const view = await open(t, grid.name);
    await view.choose("Regions");
    await view.shows("colours-note", /^8 regions/);
    await view.page.fill("#radius", "0");
    await view.shows("status", "No way there");
    await view.hover(4, 2);
    await view.shows("readout", /region/);
    const colours = await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((i) => view.colourAt(4 * i, 2)));
    assert.equal(new Set(colours).size, 8);
    await view.choose("Buildable");
    await view.shows("colours-note", /needs a way/);
    await view.click(7, 1);
    await view.choose("Field");
    await view.shows("colours-note", /goal is blocked/);
  });

  it("shows long names whole, opens a sole match, and fits a phone", async (t) => {
    const grid = `${"eu-west.shard-12.".repeat(5)}room-7`;
    await daemon.rest("PutGrid", { grid, cols: 3, rows: 3 });
    const view = await open(t, "demo");
    await view.page.setViewportSize({ width: 320, height: 640 });
    await view.page.fill("#filter", "room-7");
    await view.shows("grids", /room-7/);
    await view.page.press("#filter", "Enter");
    await view.shows("facts", /^3 × 3/);
    const overflows = (each) => each.scrollWidth > each.clientWidth;
    for (const selector of ["html", "#grids b"])
      assert.equal(await view.page.locator(selector).evaluate(overflows), false, selector);
  });

  it("works in six windows at once", async (t) => {
    const grid = await daemon.grid("...../...../.....");
    const first = await open(t, grid.name);
    const openMore = () => Array.from({ length: 5 }, () => void window.open(location.href));
    await first.page.evaluate(openMore);
    const context = first.page.context();
    while (context.pages().length < 6) await context.waitForEvent("page");
    const allShow = (hasText) =>
      Promise.all(context.pages().map((page) => page.locator("#status", { hasText }).waitFor()));
    await allShow("Found");
    await grid.edit({ set: { shape: block(2, 0, 1, 3) } });
    await allShow("No way there");
  });

  it("lets a watched grid expire", async (t) => {
    const view = await open(t, "brief");
    await view.shows("empty-why", /"brief" does not exist/);
    await daemon.rest("PutGrid", { grid: "brief", cols: 40, rows: 40, ttlSeconds: 1 });
    const renew = setInterval(() => daemon.rest("GetGrid", { grid: "brief" }), 100);
    await view.shows("status", "Found").finally(() => clearInterval(renew));
    const busy = () => setInterval(() => document.getElementById("smooth").click(), 30);
    await view.page.evaluate(busy);
    await view.shows("name", "No grid");
  });

  it("zooms into a grid of 4096 by 4096", async (t) => {
    const grid = await daemon.grid("", { cols: 4096, rows: 4096 });
    await grid.edit({ set: { shape: block(3000, 500, 600, 600) } });
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await view.draws(3300, 800, WALL);
    await view.page.mouse.move(...(await view.pixelOf(3000, 500)));
    await view.page.mouse.wheel(0, -2400);
    await view.page.waitForFunction(
      async () => (await import("./web/canvas/stage.js")).camera.scale > 4,
    );
    await view.draws(3001, 501, WALL);
    await grid.edit({ set: { shape: block(3001, 501), cost: 1 } });
    await view.draws(3001, 501, GROUND);
    await daemon.rest("DeleteGrid", { grid: grid.name });
  });

  it("asks for a token when it gets 401, and sends it with everything", async (t) => {
    const guarded = await new Daemon().start(maps, { env: { NAVD_TOKEN: TOKEN } });
    const view = await open(t, "demo", guarded);
    t.after(() => guarded.stop());
    await view.page.fill("#token-value", "wrong");
    await view.page.keyboard.press("Enter");
    await view.shows("token-problem", /refused/);
    await view.page.fill("#token-value", TOKEN);
    await view.page.keyboard.press("Enter");
    await view.shows("status", "Found");
    await view.page.click("#copy");
    assert.match(
      await view.page.evaluate(() => navigator.clipboard.readText()),
      /Bearer \$NAVD_TOKEN"$/,
    );
  });
});
