// The main uses of the inspector, in each browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { sharedDaemon } from "../api/support/daemon.mjs";
import { KEEP, drawn, fixture } from "../api/support/import.mjs";
import { root } from "../api/support/schema.mjs";
import { COLOURS, launchChromium, launchFirefox, sharedBrowser } from "./browser.mjs";

const HTML = "<img src=x onerror=alert(1)>";

/** The op that shuts one side of a column of cells. */
const shut = (col, side) => ({
  setExits: {
    shape: block(col, 0, 1, 3),
    exits: ["EAST", "SOUTH", "WEST", "NORTH"].filter((each) => each !== side),
  },
});

function describeIn(launch) {
  const daemon = sharedDaemon(["--maps", join(root, "maps")]);
  const open = sharedBrowser(daemon, launch);

  it("opens the first grid and shows each layer", async (t) => {
    const view = await open(t, "");
    await view.shows("name", "demo");
    await view.shows("status", "Found");
    await view.draws(0, 0, COLOURS.wall);
    const readouts = {
      Clearance: /clearance 0.5/,
      Regions: /region \d/,
      Buildable: /· buildable/,
      Field: /distance \d/,
    };
    for (const [layer, readout] of Object.entries(readouts)) {
      await view.choose(layer);
      await view.hover(24, 1);
      await view.shows("readout", readout);
    }
    assert.deepEqual((await daemon.rest("ListFields", { grid: "demo" })).fields, []);
  });

  it("shows a room's edits, and paints only once editing is switched on", async (t) => {
    const grid = await daemon.grid("......./......./.......", { firstCell: cell(5, -9) });
    const view = await open(t, grid.name);
    await view.shows("revision", "1");
    await grid.edit({ putObstacle: { id: HTML, shape: block(8, -9, 1, 3) } });
    await view.draws(3, 0, COLOURS.obstacle);
    await view.shows("status", "No way there");
    await grid.edit({ removeObstacle: { id: HTML } });
    await view.draws(3, 0, COLOURS.ground);
    await view.drag([3, 0], [5, 0]);
    await view.page.click("#fit");
    await view.page.check("#editing");
    await view.drag([0, 2], [2, 2]);
    await view.choose("Mud");
    await view.drag([6, 0], [6, 0]);
    await view.shows("readout", /cell 11,-9.*cost 5/);
    await view.draws(6, 0, "6a4d2f");
    assert.equal(await drawn(daemon, grid.name), "......(5)/......./###....");
    await daemon.rest("PutGrid", { grid: grid.name, text: ["#.."] });
    await view.shows("facts", /^3 × 1/);
    await daemon.rest("DeleteGrid", { grid: grid.name });
    await view.shows("empty-why", /was deleted|is gone|does not exist/);
  });

  it("draws thin walls, one-way sides and links, and does not draw a link as a walk", async (t) => {
    const grid = await daemon.grid("........./........./.........");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await grid.edit(shut(3, "EAST"), shut(4, "WEST"), shut(7, "WEST"));
    await view.shows("status", "No way there");
    await view.draws(3.5, 1, COLOURS.thinWall);
    await view.draws(6.5, 0, COLOURS.oneWay);
    await view.hover(7, 0);
    await view.shows("readout", /no exit west/);
    await grid.edit({ putLink: { id: HTML, kind: "jump", from: cell(2, 2), to: cell(5, 2) } });
    await view.shows("status", "Found");
    await view.shows("legend", /Thin wall.*One way.*Link/);
    await view.draws(4.72, 2, COLOURS.link);
    for (const col of [3, 3.05, 3.1]) await view.draws(col, 2, COLOURS.ground);
    await view.click(5, 2);
    await view.shows("picked-facts", /<img src=x.*jump · one-way · cost 3/);
  });

  it("says what an obstacle is, and what an agent is doing", async (t) => {
    const grid = await daemon.grid("........./........./........./.........", { cellSize: 2 });
    const shapes = {
      crate: block(2, 0),
      barrel: { circle: { x: 7, y: 1, radius: 1 } },
      fence: { rect: { x: 8, y: 0, width: 2, height: 2 } },
      rock: { polygon: { points: [10, 0, 14, 0, 10, 2] } },
    };
    await grid.edit(
      ...Object.entries(shapes).map(([id, shape]) => ({ putObstacle: { id, shape } })),
    );
    const nodes = [{ kind: "MOVE_TO", name: "patrol", target: { at: cell(6, 2) } }];
    await grid.call("PutTree", { tree: "guard", nodes });
    await grid.call("PutCrowd", { crowd: "c" });
    const step = (tick, commands) =>
      grid.call("StepCrowd", { crowd: "c", tick, dt: 0.01, commands });
    await step(1, [{ add: { id: 7, at: cell(1, 2), radius: 0.6, tree: "guard" } }]);
    await step(2, []);
    const view = await open(t, grid.name);
    await view.shows("agents", "1");
    for (const [i, id] of Object.keys(shapes).entries()) {
      await view.click(2 + i, 0);
      await view.shows("picked-facts", `Obstacle${id}blocks`);
    }
    await view.click(1, 2);
    await view.shows("picked-facts", /7 of c.*move to 13, 5.*moving.*0, patrol/);
    await step(3, [{ remove: { ids: [7] } }]);
    await view.shows("picked-facts", /removed/);
  });

  it("marks an answer as old while the daemon hangs", async (t) => {
    const grid = await daemon.grid("...../...../.....");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    daemon.child.kill("SIGSTOP");
    try {
      await view.click(2, 0);
      await view.is("route", "old");
      await view.shows("trouble", /Waiting for the daemon/);
    } finally {
      daemon.child.kill("SIGCONT");
    }
    await view.shows("cost", "2");
    await view.is("route", "current");
    await view.page.locator("#trouble").waitFor({ state: "hidden" });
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
}

describe("the inspector in Chromium", () => describeIn(launchChromium));
describe("the inspector in Firefox", () => describeIn(launchFirefox));
