import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertNear, block, cell, isInvalid, transports } from "./support/client.mjs";
import { sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { drawn, importing } from "./support/import.mjs";
import { readPng } from "./support/png.mjs";
import { withStore } from "./support/store.mjs";

const ROWS = { layout: "HEX_ODD_ROWS" };
const squashed = { layout: "HEX_EVEN_COLS", cellSize: 10, lineSpacing: 6, firstCell: cell(-3, -1) };
const pond = { putObstacle: { id: "pond", shape: { circle: { x: 1, y: 14, radius: 6 } } } };

describe("a grid of hexagons", () => {
  const daemon = sharedDaemon();

  it("is described in every encoding, and a grid of squares has no layout", async () => {
    for (const transport of transports) {
      const grid = await daemon[transport]("PutGrid", { grid: "g", cols: 2, rows: 2, ...squashed });
      assert.deepEqual([grid.layout, grid.lineSpacing], ["HEX_EVEN_COLS", 6]);
    }
    assert.equal((await daemon.rest("PutGrid", { grid: "g", cols: 1, rows: 1 })).layout, undefined);
  });

  it("is seen along a side, unless walls lie on both hands", async () => {
    const seen = [];
    for (const text of ["../#./..", "../../..", "../##/.."]) {
      const grid = await daemon.grid(text, { ...ROWS, lineSpacing: 3 });
      seen.push(...(await grid.call("TestSight", { segments: [1.5, 2, 1.5, 8] })).clear);
    }
    assert.deepEqual(seen, [true, true, false]);
  });

  it("keeps its layout in a clone, a snapshot and a moved window", async () => {
    const grid = await daemon.grid("....../....../....../......", squashed);
    await grid.call("Edit", { ops: [pond, { moveWindow: { firstCell: cell(-2, 0) } }] });
    const { data } = await grid.call("ExportGrid", {});
    const restored = await daemon.rest("RestoreGrid", { grid: "restored", data });
    const clone = await daemon.rest("PutGrid", { grid: "clone", cloneOf: grid.name });
    for (const { name, layout, lineSpacing } of [restored, clone]) {
      assert.deepEqual([layout, lineSpacing], ["HEX_EVEN_COLS", 6]);
      assert.equal(await drawn(daemon, name), await drawn(daemon, grid.name));
    }
  });

  it("is drawn with each cell where it lies", async () => {
    const grid = await daemon.grid("#../.#.", { layout: "HEX_ODD_COLS" });
    const picture = async (request) => Buffer.from((await daemon.stream("DrawGrid", { grid: grid.name, ...request })).data, "base64");
    assert.equal(String(await picture({})), "#   .\n  .\n.   .\n  #\n");
    const { width, height } = readPng(await picture({ format: "PNG", scale: 30 }));
    assert.deepEqual([width, height], [87, 75]);
  });

  it("refuses what needs squares, and names it", async () => {
    const grid = await daemon.grid(".../...", ROWS);
    const size = { cols: 3, rows: 2, ...ROWS };
    const ends = { from: cell(0, 0), to: cell(2, 1) };
    const edit = (op) => ({ ops: [op] });
    const refused = [
      ["diagonal", "PutGrid", { ...size, diagonal: "NEVER" }],
      ["heightfield", "PutGrid", { ...size, heightfield: {} }],
      ["mesh", "PutGrid", { ...size, mesh: { boxes: [0, 0, 0, 1, 1, 1] } }],
      ["radius", "PutGrid", { ...size, radius: 0.6 }],
      ["bake", "PutGrid", { ...size, bake: true }],
      ["lineSpacing", "PutGrid", { cols: 3, rows: 2, lineSpacing: 1 }],
      ["cloneOf", "PutGrid", { cloneOf: grid.name, ...ROWS }],
      ["bakeLevel", "BakeGrid", { bakeLevel: "DEEP" }],
      ["crowd", "PutCrowd", { crowd: "units" }],
      ["radius", "FindPath", { ...ends, radius: 0.51 }],
      ["agentSize", "FindPath", { ...ends, agentSize: 2 }],
      ["margin", "FindPath", { ...ends, smooth: true, margin: 1 }],
      ["anyAngle", "PutField", { field: "f", group: 1, anyAngle: true }],
      ["exits", "Edit", edit({ setExits: { shape: block(0, 0), exits: ["EAST"] } })],
      ["exitBytes", "Edit", edit({ patch: { cols: 1, rows: 1, exitBytes: "AQ==" } })],
      ["diagonal", "Edit", edit({ setRules: { diagonal: "ALWAYS" } })],
      ["radius", "Edit", edit({ setRules: { radius: 2 } })],
    ];
    for (const [field, method, request] of refused)
      await isInvalid(grid.call(method, request), new RegExp(`${field}.*layout`));
    await isInvalid(grid.call("PutGrid", { ...size, lineSpacing: 9 }), /lineSpacing/);
    assert.equal((await grid.call("FindPath", { ...ends, radius: 0.5 })).cost, 3);
  });

  it("comes back from the store", () =>
    withStore([], async (store) => {
      await store.call("PutGrid", { grid: "g", cols: 6, rows: 4, ...squashed });
      await store.call("Edit", { grid: "g", ops: [pond] });
      const ask = () => store.call("Flood", { grid: "g", from: cell(-3, -1), maxCost: 9 });
      const before = await ask();
      for (const end of ["kill", "stop"]) {
        await store[end]();
        await store.start();
        assert.deepEqual(await ask(), before);
      }
    }));
});

describe("a hexagonal Tiled map", () => {
  const daemon = sharedDaemon();
  const { load, cells } = importing(daemon);
  const map = (layers, more) => ({
    ...{ type: "map", orientation: "hexagonal", width: 3, height: 3 },
    ...{ tilewidth: 14, tileheight: 12, hexsidelength: 6, staggeraxis: "y", staggerindex: "odd" },
    layers,
    ...more,
  });
  const tiles = (more) => [{ type: "tilelayer", name: "Walls", data: [0, 0, 0, 0, 1, 0, 0, 0, 0], ...more }];
  const objects = (...list) => [{ type: "objectgroup", name: "Walls", objects: list }];

  it("keeps Tiled's cells, and the pixels of their centres", async () => {
    const kinds = [
      [{}, "HEX_ODD_ROWS", 28, 15],
      [{ staggerindex: "even", hexsidelength: 2 }, "HEX_EVEN_ROWS", 21, 13],
      [{ staggeraxis: "x" }, "HEX_ODD_COLS", 17, 24],
      [{ staggeraxis: "x", staggerindex: "even" }, "HEX_EVEN_COLS", 17, 18],
    ];
    for (const [more, layout, x, y] of kinds) {
      assert.equal((await load(map(tiles(), more))).layout, layout);
      assert.equal(await drawn(daemon, "imported"), ".../.#./...");
      const { results } = await daemon.stream("Probe", { grid: "imported", places: [cell(1, 1)] });
      assertNear(results[0].centre.x, x);
      assertNear(results[0].centre.y, y);
      const dot = objects({ x: x - 3, y: y - 3, width: 6, height: 6 });
      assert.equal(await cells(map(dot, more)), ".../.#./...");
    }
  });

  it("scales with cellSize, and follows offsets and lines", async () => {
    assert.equal((await load(map(tiles()), "cellSize=28")).lineSpacing, 18);
    assert.equal(await cells(map(tiles({ offsetx: 7, offsety: 9 }))), ".../.../..#");
    const line = { x: 7, y: 6, polyline: [{ x: 0, y: 0 }, { x: 14, y: 18 }] };
    assert.equal(await cells(map(objects(line))), "#../#../.#.");
  });

  it("gives a tile's collision shapes to that cell alone", async () => {
    const objectgroup = { objects: [{ x: 0, y: 0, width: 14, height: 12 }] };
    const tilesets = [{ firstgid: 1, tiles: [{ id: 0, objectgroup }] }];
    assert.equal(await cells(map(tiles(), { tilesets }), "property=collisionShapes"), ".../.#./...");
  });

  it("refuses exits, a bake and tiles that are no hexagons", async () => {
    await isInvalid(load(map(tiles()), "exitsProperty=exits"), /exitsProperty.*layout/);
    await isInvalid(load(map(tiles()), "bake=true"), /bake.*layout/);
    await isInvalid(load(map(tiles(), { hexsidelength: -1 })), /no hexagons/);
  });

  it("loads from --maps with no bake", async () => {
    const folder = temporaryDirectory();
    writeFileSync(join(folder, "isle.tmj"), JSON.stringify(map(tiles())));
    await withDaemon(["--maps", folder], async (own) => {
      const { layout, baked } = await own.rest("GetGrid", { grid: "isle" });
      assert.deepEqual([layout, baked], ["HEX_ODD_ROWS", false]);
    });
  });
});

describe("a turn on hexagons", () => {
  const daemon = sharedDaemon();
  const text = "......../..##..../...#.3../..#...../......#./........";
  const pairs = (flat) => flat.flatMap((col, i) => (i % 2 ? [] : [[col, flat[i + 1]]]));

  for (const layout of ["HEX_ODD_ROWS", "HEX_EVEN_ROWS", "HEX_ODD_COLS", "HEX_EVEN_COLS"]) {
    it(`has one preview in Flood and FindPath, in ${layout}`, async () => {
      const grid = await daemon.grid(text, { layout });
      const stops = { noStop: [block(1, 3)], mustStop: [block(4, 0, 1, 6)] };
      const flood = await grid.call("Flood", { from: cell(0, 2), maxCost: 99, ...stops });
      const costs = new Map(pairs(flood.cells).map((at, i) => [`${at}`, flood.costs[i]]));
      assert.ok(costs.has("4,5") && !costs.has("1,3") && !costs.has("5,5"));
      for (let i = 0; i < 48; i++) {
        const to = [i % 8, Math.floor(i / 8)];
        const path = await grid.path([0, 2], to, { output: "COST", ...stops });
        assert.equal(path.status === "FOUND" ? path.cost : undefined, costs.get(`${to}`), `${to}`);
      }
    });

    it(`stops an archer where it sees its target, in ${layout}`, async () => {
      const grid = await daemon.grid(text, { layout });
      const target = (await grid.path([4, 2], [4, 2])).points;
      const sees = async (needSight) => {
        const { points } = await grid.path([1, 2], [4, 2], { within: 3.1, needSight });
        return (await grid.call("TestSight", { segments: [...points.slice(-2), ...target] })).clear;
      };
      assert.deepEqual([await sees(false), await sees(true)], [[false], [true]]);
    });

    it(`opens a door for a key, and flees from a threat, in ${layout}`, async () => {
      const grid = await daemon.grid("........./........./.........", { layout });
      await grid.call("PutField", { field: "f", goals: [{ at: cell(0, 1) }], flee: true });
      const flight = await grid.call("FindPath", { from: cell(2, 1), field: "f", output: "STEPS" });
      assert.equal(flight.cells.at(-2), 8);
      await grid.edit(
        { putObstacle: { id: "door", shape: block(4, 0, 1, 3), area: 7 } },
        { putProfile: { id: "key", areas: [{ area: 7, cost: 2 }] } },
      );
      assert.equal((await grid.path([0, 1], [8, 1])).status, "UNREACHABLE");
      assert.equal((await grid.path([0, 1], [8, 1], { profile: "key" })).cost, 9);
    });
  }
});
