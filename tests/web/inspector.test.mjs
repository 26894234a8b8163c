import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { Daemon, sharedDaemon } from "../api/support/daemon.mjs";
import { KEEP, drawn, fixture } from "../api/support/import.mjs";
import { root } from "../api/support/schema.mjs";
import { sharedBrowser } from "./browser.mjs";

const [GROUND, WALL, OBSTACLE, AGENT] = ["182030", "7585a3", "e0605a", "6ee7ff"];
const TOKEN = "open-sesame-open-sesame";
const HTML = "<img src=x onerror=alert(1)>";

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

  it("opens the first grid and shows each layer", async (t) => {
    const view = await open(t, "");
    const { page } = view;
    await view.shows("name", "demo");
    await view.shows("status", "Found");
    await view.draws(0, 0, WALL);
    await page.mouse.move(...(await view.pixelOf(24, 1)));
    const readouts = {
      Clearance: /clearance 0.5/,
      Regions: /region \d/,
      Buildable: /· buildable/,
      Field: /distance \d/,
    };
    for (const [layer, readout] of Object.entries(readouts)) {
      const before = await page.textContent("#legend");
      await page.getByLabel(layer, { exact: true }).first().check();
      await page.waitForFunction(
        (text) => document.getElementById("legend").textContent !== text,
        before,
      );
      await page.mouse.move(...(await view.pixelOf(24, 1)));
      await view.shows("readout", readout);
    }
    assert.deepEqual((await daemon.rest("ListFields", { grid: "demo" })).fields, []);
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

  it("shows a room's edits, and paints only once editing is switched on", async (t) => {
    const grid = await daemon.grid("......./......./.......", { firstCell: cell(5, -9) });
    const view = await open(t, grid.name);
    await view.shows("revision", "1");
    await grid.edit({ putObstacle: { id: HTML, shape: block(8, -9, 1, 3) } });
    await view.draws(3, 0, OBSTACLE);
    await view.shows("status", "No way there");
    await grid.edit({ removeObstacle: { id: HTML } });
    await view.draws(3, 0, GROUND);
    await view.drag([3, 0], [5, 0]);
    await view.page.click("#fit");
    await view.page.check("#editing");
    await view.drag([0, 2], [2, 2]);
    await view.page.getByLabel("Mud").check();
    await view.drag([6, 0], [6, 0]);
    await view.shows("readout", /cell 11,-9/);
    await view.draws(6, 0, "6a4d2f");
    assert.equal(await drawn(daemon, grid.name), "......(5)/......./###....");
    await daemon.rest("PutGrid", { grid: grid.name, text: ["#.."] });
    await view.shows("facts", /^3 × 1/);
    await daemon.rest("DeleteGrid", { grid: grid.name });
    await view.shows("message", /was deleted/);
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

  it("holds no connection while its tab is hidden, and catches up", async (t) => {
    const grid = await daemon.grid("...../...../.....");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    const hide = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    await Promise.all([
      view.page.waitForEvent("requestfailed", (request) => request.url().endsWith("/events")),
      view.page.evaluate(hide, true),
    ]);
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
    await view.page.getByLabel("Height").check();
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

  it("runs 20,000 agents to where one clicks", async (t) => {
    const view = await open(t, "demo");
    await view.page.click("#demo");
    await view.shows("agents", "20,000");
    const grid = await view.page.textContent("#name");
    await view.page.mouse.click(...(await view.pixelOf(150, 144)));
    await view.shows("request", /fields\/rally.*"x":150.5/);
    const tick = Number(await view.page.textContent("#tick"));
    await view.page.waitForFunction(
      (was) => document.getElementById("tick").textContent > was + 1,
      tick,
    );
    const { velocities } = await daemon.rest("GetCrowd", { grid, crowd: "runners" });
    assert.ok(velocities.filter(Boolean).length > 20000);
  });

  it("lets a watched grid expire", async (t) => {
    const view = await open(t, "brief");
    await view.shows("message", /no grid named "brief"/);
    await daemon.rest("PutGrid", { grid: "brief", cols: 40, rows: 40, ttlSeconds: 1 });
    const renew = setInterval(() => daemon.rest("GetGrid", { grid: "brief" }), 100);
    await view.shows("status", "Found").finally(() => clearInterval(renew));
    const busy = () => setInterval(() => document.getElementById("smooth").click(), 30);
    await view.page.evaluate(busy);
    await view.shows("name", "No grid");
  });

  it("loads dropped maps, asks for options, and keeps their names as text", async (t) => {
    const view = await open(t, "demo");
    const parts = ["parts/stone.tsx", "keep.tmx", "parts/pillar.tx"];
    await view.drop(
      Object.fromEntries(parts.map((path) => [path.split("/").pop(), `${fixture(path)}`])),
    );
    await view.shows("message", /Loaded as Tiled, with 16 walls/);
    assert.equal(await drawn(daemon, "keep"), KEEP);
    await view.drop({ "keep.txt": "..\n..\n" });
    await view.shows("import-problem", /replaces it/);
    await view.page.fill("#import-name", "demo");
    await view.page.click("#import .primary");
    await view.shows("import-problem", /"demo".*replaces it/);
    await view.page.click("#import-cancel");

    const odd = { ...JSON.parse(fixture("keep.tmj")), tilesets: [] };
    odd.layers[0].name = HTML;
    await view.drop({ [`${HTML}.tmj`]: JSON.stringify(odd) });
    await view.shows("import-problem", /Layers: "<img src=x onerror/);
    await view.page.fill("#import-name", "odd");
    await view.page.fill("#import-options", `layer=${HTML}\nvalues = 2`);
    await view.page.click("#import .primary");
    await view.shows("message", /in "<img src=x onerror/);
    await view.shows("name", "odd");
    assert.equal(await drawn(daemon, "odd"), KEEP);
    assert.equal(await view.page.locator("img[src=x]").count(), 0);
  });

  it("zooms into a grid of 4096 by 4096", async (t) => {
    const grid = await daemon.grid("", { cols: 4096, rows: 4096 });
    await grid.edit({ set: { shape: block(3000, 500, 600, 600) } });
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await view.draws(3300, 800, WALL);
    await view.page.mouse.move(...(await view.pixelOf(3000, 500)));
    await view.page.mouse.wheel(0, -2400);
    await view.page.waitForFunction(async () => (await import("./web/stage.js")).camera.scale > 4);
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
