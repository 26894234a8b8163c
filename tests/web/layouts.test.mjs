import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { sharedDaemon } from "../api/support/daemon.mjs";
import { COLOURS, sharedBrowser } from "./browser.mjs";

describe("areas, hexagons and floors in the inspector", () => {
  const daemon = sharedDaemon();
  const open = sharedBrowser(daemon);

  it("shows areas, and a profile that follows the default", async (t) => {
    const grid = await daemon.grid("......./......./.......");
    await grid.edit(
      { set: { shape: block(2, 0, 1, 3), cost: 1, area: 4 } },
      { putObstacle: { id: "door", shape: block(4, 0, 1, 3), area: 9 } },
      { putProfile: { id: "key", areas: [{ area: 9, cost: 2 }] } },
    );
    const view = await open(t, grid.name);
    await view.shows("status", "No way there");
    await view.choose("Areas");
    await view.hover(2, 2);
    await view.shows("readout", /area 4/);
    await view.shows("legend", /Area 0Area 4/);
    await view.page.selectOption("#profile", "key");
    await view.shows("status", "Found");
    await view.click(4, 0);
    await view.shows("picked-facts", /door.*area 9/);
    await view.page.check("#editing");
    await view.drag([5, 0], [5, 2]);
    await view.shows("status", "No way there");
  });

  it("draws and points at hexagons where the daemon has them", async (t) => {
    const view = await open(t, "");
    for (const layout of ["HEX_ODD_ROWS", "HEX_EVEN_ROWS", "HEX_ODD_COLS", "HEX_EVEN_COLS"]) {
      const frame = { layout, cellSize: 4, lineSpacing: 3, firstCell: cell(-3, 5) };
      const grid = await daemon.grid("......./...#.../...#3../......./.#.....", frame);
      await view.goTo(grid.name);
      await view.shows("name", grid.name);
      await view.shows("status", "Found");
      await view.draws(1, 4, COLOURS.wall);
      for (const [col, row] of [
        [2.3, 1.4],
        [3.6, 2.45],
        [4.45, 2.6],
      ]) {
        await view.hover(col, row);
        await view.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)));
        const readout = await view.page.textContent("#readout");
        const [c, r, x, y] = readout.match(/-?[\d.]+/g).map(Number);
        const { results } = await grid.call("Probe", { places: [{ x, y }] });
        assert.deepEqual(results[0].cell, cell(c, r), `${layout}: ${readout}`);
      }
    }
    await view.choose("Field");
    await view.shows("legend", /away/);
  });

  it("shows one floor at a time, and finds a path between floors", async (t) => {
    const ramp = { vertices: [0, 0, 0, 8, 3, 0, 8, 3, 2, 0, 0, 2], indices: [0, 1, 2, 0, 2, 3] };
    const boxes = [-2, -1, 0, 12, 0, 4, 8, 2.9, 0, 12, 3, 2];
    const mesh = { ...ramp, boxes, agentHeight: 2, maxStep: 0.4 };
    await daemon.rest("PutGrid", { grid: "pier", cellSize: 0.25, mesh });
    const view = await open(t, "pier");
    await view.shows("status", "Found");
    await view.click(52, 4);
    await view.shows("request", /to.height=0&/);
    await view.page.selectOption("#floor", "1");
    await view.hover(52, 14);
    await view.shows("readout", /no ground on this floor/);
    await view.click(44, 4);
    await view.shows("request", /to.height=3&/);
    await view.choose("Field");
    await view.hover(46, 4);
    await view.shows("readout", /distance 2$/);
    await view.shows("status", "Found");
  });
});
