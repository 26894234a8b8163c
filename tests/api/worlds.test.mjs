import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  assertNear,
  base64,
  block,
  cell,
  fails,
  floats,
  isInvalid,
  transports,
} from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { importing } from "./support/import.mjs";

const layer = async (grid, name, more) =>
  floats((await grid.call("GetCells", { layer: name, ...more })).costFloats);
const directions = (field) => [...Buffer.from(field.directions, "base64")];
const link = (id, from, to, more) => ({
  putLink: { id, from: cell(...from), to: cell(...to), ...more },
});

describe("worlds", () => {
  const daemon = sharedDaemon();
  const hills = (cols, heights, more, outer) =>
    daemon.grid("", {
      cols,
      rows: heights.length / cols,
      heightfield: { heights, ...more },
      ...outer,
    });

  it("walks around a cliff, and returns heights", async () => {
    const grid = await hills(3, [0, 9, 2, 0, 1, 2], { maxStep: 1 }, { diagonal: "NEVER" });
    const path = await grid.path([0, 0], [2, 0], { output: "STEPS" });
    assert.deepEqual([path.cost, path.heights], [4, [0, 0, 1, 2, 2]]);
    const { results } = await grid.call("Probe", { places: [cell(1, 0)] });
    assert.equal(results[0].height, 9);
    await grid.edit({ patch: { col: 1, row: 0, cols: 1, rows: 1, heights: [1] } });
    assert.equal((await grid.path([0, 0], [2, 0])).cost, 2);
    assert.deepEqual(await layer(grid, "HEIGHT"), [0, 1, 2, 0, 1, 2]);
  });

  it("charges for climbing, and walls off water, holes and the mask", async () => {
    const slope = await hills(2, [0, 1], { slopePenalty: 2 });
    assertNear((await slope.path([0, 0], [1, 0])).cost, 3);
    assertNear((await slope.path([1, 0], [0, 0])).cost, 1);
    const heightFloats = base64(new Float32Array([0, -1, NaN, 0]));
    const heightfield = { heightFloats, minHeight: 0, walls: base64(new Uint8Array([0, 0, 0, 1])) };
    const shore = await daemon.grid("", { cols: 4, rows: 1, heightfield });
    assert.equal(await shore.picture(), ".###");
  });

  it("climbs stairs of exactly the greatest step, though floats round their heights", async () => {
    for (const [foot, step] of [
      [0, 0.1],
      [0, 0.3],
      [-1000, 0.2],
    ]) {
      const heights = Array.from({ length: 12 }, (_, i) => foot + i * step);
      const climb = async (limit) => {
        const stairs = await hills(12, heights, limit, { cellSize: step });
        return (await stairs.path([0, 0], [11, 0])).status;
      };
      assert.equal(await climb({ maxStep: step }), "FOUND");
      assert.equal(await climb({ maxSlope: 1 }), "FOUND");
      assert.equal(await climb({ maxStep: step * 0.99 }), "UNREACHABLE");
    }
  });

  it("keeps a floor that lies exactly at minHeight or maxHeight", async () => {
    for (const y of [0.3, 0.7]) {
      assert.equal(await (await hills(2, [y, y - 0.001], { minHeight: y })).picture(), ".#");
      for (const limit of [{ minHeight: y }, { maxHeight: y }]) {
        const slab = await daemon.grid("", { mesh: { boxes: [0, 0, 0, 2, y, 1], ...limit } });
        assert.equal(await slab.picture(), "..");
      }
    }
  });

  it("places a heightfield by size and centre, or by bounds", async () => {
    const bounds = { minX: 6, minY: -1, maxX: 14, maxY: 3 };
    for (const extent of [{ size: { x: 8, y: 4 }, centre: { x: 10, y: 1 } }, { bounds }]) {
      const { info } = await hills(2, [0, 0], extent);
      assert.deepEqual([info.cellSize, info.origin], [4, { x: 6, y: -1 }]);
    }
    await isInvalid(hills(2, [0, 0, 0, 0], { bounds }), /cells are square/);
    await isInvalid(hills(2, [0, 0], { bounds }, { origin: { x: 1 } }), /origin: is set/);
    await isInvalid(hills(2, [0, 0], {}, { rows: 2 }), /heightfield.heights: has 2 heights/);
  });

  it("casts a mesh, where a box is an obstacle and no floor is no error", async () => {
    const floor = { vertices: [0, 1, 0, 3, 1, 0, 3, 1, 2, 0, 1, 2], indices: [0, 1, 2, 0, 2, 3] };
    const grid = await daemon.grid("", { mesh: { ...floor, boxes: [1, 1, 0, 2, 4, 1] } });
    assert.deepEqual(await layer(grid, "HEIGHT"), [1, 4, 1, 1, 1, 1]);
    assertNear((await grid.path([0, 0], [2, 0])).cost, 4);
    for (const mesh of [{}, { ...floor, maxHeight: 0 }]) {
      assert.equal((await daemon.grid("", { mesh })).info.walkable, 0);
    }
    await isInvalid(daemon.grid("", { mesh: { ...floor, indices: [0, 1, 4] } }), /indices\[2\]/);
  });

  it("imports OBJ", async () => {
    const { load } = importing(daemon);
    const vertices = "# a floor\r\no a\r\nv 0 2 0\r\nv 4 2 0\nv 4 2 2\nv 0 2 2 1\nvn 0 1 0\n";
    const grid = await load(`${vertices}f 1//1 2/1/1 \\\n -2 -1 # a quad\n`, "cellSize=0.5");
    assert.deepEqual([grid.format, grid.cols, grid.rows, grid.walkable], ["OBJ", 8, 4, 32]);
    assert.equal((await load(`${vertices}f 1 2 3 4`, "minHeight=3")).walkable, 0);
    await isInvalid(load(`${vertices}f 1 2 5`), /line 8: "5" is not one of the 4 vertices/);
    await isInvalid(load("..#\n...", "maxStep=1"), /maxStep: is not an option/);
  });

  for (const transport of transports) {
    it(`keeps profiles apart over ${transport}`, async () => {
      const grid = await daemon.grid(".#.");
      const call = (method, request) => daemon[transport](method, { grid: grid.name, ...request });
      const trip = { from: cell(0, 0), to: cell(2, 0), profile: "air" };
      await fails(call("FindPath", trip), "not_found", /air/);
      await call("Edit", { ops: [{ set: { shape: block(1, 0), cost: 3, profiles: ["air"] } }] });
      assert.equal((await call("FindPath", trip)).cost, 4);
      assert.equal((await call("FindPath", { ...trip, profile: "" })).status, "UNREACHABLE");
      assert.deepEqual((await call("GetGrid")).profiles, ["default", "air"]);
    });
  }

  it("takes a profile in every question", async () => {
    const grid = await daemon.grid(".#.");
    await grid.edit({ set: { shape: block(0, 0), cost: 1, profiles: ["air"] } });
    const ask = (method, request) => grid.call(method, { ...request, profile: "air" });
    const from = cell(0, 0);
    const points = [0.5, 0.5, 2.5, 0.5];
    assert.deepEqual((await ask("Flood", { from })).costs, [0, 1, 2]);
    assert.deepEqual((await ask("TestSight", { segments: points })).clear, [true]);
    assert.equal((await ask("CheckPath", { points, revision: 2 })).state, "FRESH");
    assert.equal((await ask("Probe", { places: [cell(1, 0)] })).results[0].fits, true);
    assert.deepEqual(await layer(grid, "COST", { profile: "air", col: 1, cols: 1 }), [1]);
    assert.equal(await grid.picture({ profile: "air", from, to: cell(2, 0) }), "S*G");
    await ask("PutField", { field: "f", goals: [{ at: from }] });
    assert.deepEqual(directions(await grid.call("GetField", { field: "f" })), [255, 4, 4]);
    const keepConnected = { from: [from], to: [cell(2, 0)], profile: "air" };
    const ops = [{ putObstacle: { id: "net", shape: block(1, 0), profiles: ["air"] } }];
    assert.deepEqual((await grid.call("Edit", { ops, keepConnected })).cutOff, [0]);
  });

  it("runs one-way cells forwards in fields", async () => {
    const grid = await daemon.grid("..");
    await grid.edit({ setExits: { shape: block(0, 0, 2), exits: ["EAST"] } });
    assert.deepEqual(await layer(grid, "EXITS"), [1, 1]);
    for (const [col, expected] of [
      [1, [1, 0]],
      [0, [0, -1]],
    ]) {
      await grid.call("PutField", { field: "f", goals: [{ at: cell(col, 0) }] });
      const field = await grid.call("GetField", { field: "f", distances: true });
      assert.deepEqual(floats(field.distances), expected);
    }
  });

  it("names the links that paths and fields take", async () => {
    const grid = await daemon.grid("..#..");
    const named = { id: "up", kind: "ladder", data: "{}" };
    await grid.edit(link("up", [3, 0], [1, 0], { ...named, twoWay: true }));
    const path = await grid.path([0, 0], [4, 0], { watch: "w" });
    assert.deepEqual([path.cost, path.links], [4, [{ leg: 1, ...named, reversed: true }]]);
    await grid.call("PutField", { field: "f", goals: [{ at: cell(4, 0) }] });
    const field = await grid.call("GetField", { field: "f" });
    const taken = { ...named, from: cell(1, 0), to: cell(3, 0) };
    assert.deepEqual([directions(field), field.links], [[0, 8, 255, 0, 255], [taken]]);
    const sample = await grid.call("SampleField", { field: "f", points: [0.5, 0.5, 1.5, 0.5] });
    assert.deepEqual(sample.links, [{ ...taken, pointIndex: 1 }]);
    assert.deepEqual((await grid.edit({ removeLink: { id: "up" } })).stale, ["w"]);
    assert.equal((await grid.path([0, 0], [4, 0])).status, "UNREACHABLE");
  });

  it("gives a large disc a path past a one-way cell that CheckPath accepts", async () => {
    const grid = await daemon.grid("....../....../....../....#./....../......", {
      radius: 0.7,
      diagonal: "NEVER",
    });
    await grid.edit({ setExits: { shape: block(1, 3, 2), exits: ["EAST", "WEST"] } });
    const { points, revision } = await grid.path([1, 3], [3, 1]);
    assert.equal((await grid.call("CheckPath", { points, revision })).state, "FRESH");
  });

  it("leads no large disc to its goal against a one-way side", async () => {
    const grid = await daemon.grid("", { cols: 5, rows: 6, radius: 1, diagonal: "ONE_CORNER" });
    await grid.edit({ setExits: { shape: block(2, 1, 1, 2), exits: ["WEST"] } });
    await grid.edit({ setExits: { shape: block(3, 3, 2, 2), exits: ["EAST", "NORTH"] } });
    const ends = { from: { x: 1.5, y: 3.5 }, to: { x: 3, y: 1 }, partial: true };
    const { points, revision } = await grid.call("FindPath", ends);
    assert.equal((await grid.call("CheckPath", { points, revision })).state, "FRESH");
  });

  it("names exitBytes when one is out of range", async () => {
    const grid = await daemon.grid("..");
    const patch = { cols: 2, rows: 1, exitBytes: base64(new Uint8Array([15, 16])) };
    await isInvalid(grid.edit({ patch }), /patch\.exitBytes\[1\] is 16/);
  });

  it("slides the window and changes the rules", async () => {
    const grid = await daemon.grid("2../...");
    await grid.call("PutField", { field: "f", goals: [{ at: cell(1, 0) }] });
    await grid.edit({ moveWindow: { firstCell: cell(-1, 0) } });
    assert.deepEqual(await layer(grid, "COST"), [0, 2, 1, 0, 1, 1]);
    const delta = await grid.call("GetField", { field: "f", since: 1 });
    assert.deepEqual([delta.col, delta.cols, delta.rows], [-1, 3, 2]);
    await grid.edit({ setRules: { diagonal: "NEVER" } }, { setRules: { radius: 0.25 } });
    assert.equal((await grid.path([0, 0], [1, 1])).cost, 2);
    const { firstCell, diagonal, radius } = await grid.call("GetGrid");
    assert.deepEqual([firstCell, diagonal, radius], [cell(-1, 0), "NEVER", 0.25]);
  });

  it("reports the watched paths that new rules make worse, and no others", async () => {
    const grid = await daemon.grid("...#./...#./...#.", { radius: 0.4 });
    await grid.edit(link("up", [2, 0], [4, 2]));
    await grid.path([0, 0], [2, 2], { watch: "slanted" });
    await grid.path([0, 0], [2, 0], { watch: "straight" });
    await grid.path([0, 0], [4, 2], { watch: "linked", radius: 0 });
    const stale = async (setRules) => (await grid.edit({ setRules })).stale;
    assert.deepEqual(await stale({ radius: 0.2 }), []);
    assert.deepEqual(await stale({ diagonal: "NEVER" }), ["slanted"]);
    assert.deepEqual(await stale({ radius: 0.3 }), ["straight"]);
  });

  it("carries every feature through clones and snapshots", async () => {
    const heights = Array.from({ length: 70 * 3 }, (_, i) => (i % 70 < 64 ? 2 + (i % 3) / 4 : 0));
    const relief = { maxStep: 0.5, maxSlope: 2, slopePenalty: 1, minHeight: 1 };
    const grid = await hills(70, heights, relief);
    await grid.edit(
      { set: { shape: block(0, 0), cost: 1, profiles: ["plain"] } },
      { set: { shape: block(5, 0, 1, 2), cost: 4, profiles: ["boat", "default"] } },
      { setExits: { shape: block(7, 0, 1, 3), exits: ["EAST", "NORTH"], profiles: ["boat"] } },
      { patch: { col: 9, row: 1, cols: 1, rows: 1, exitBytes: base64(new Uint8Array([3])) } },
      { putObstacle: { id: "o", shape: block(3, 1), profiles: ["plain", "boat"] } },
      link("l", [10, 1], [50, 2], { cost: 2, kind: "k", data: "d", profiles: ["boat"] }),
      link("m", [40, 1], [20, 0], { twoWay: true }),
      { moveWindow: { firstCell: cell(-2, 0) } },
      { setRules: { diagonal: "ONE_CORNER" } },
    );
    await grid.call("PutField", { field: "f", goals: [{ at: cell(60, 1) }], profile: "boat" });
    async function observe(name) {
      const call = (method, request) => daemon.stream(method, { grid: name, ...request });
      const { profiles, links, walkable } = await call("GetGrid");
      const seen = [await call("GetField", { field: "f", distances: true })];
      for (const profile of profiles) {
        seen.push(await call("FindPath", { from: cell(0, 1), to: cell(60, 1), profile }));
        for (const layer of ["COST", "TERRAIN", "EXITS", "HEIGHT"]) {
          seen.push(await call("GetCells", { layer, profile }));
        }
      }
      return [profiles, links, walkable, seen.map((reply) => ({ ...reply, revision: 0 }))];
    }
    const { data } = await daemon.stream("ExportGrid", { grid: grid.name });
    await daemon.stream("RestoreGrid", { grid: "restored", data });
    await daemon.stream("PutGrid", { grid: "cloned", cloneOf: grid.name });
    const expected = await observe(grid.name);
    assert.deepEqual(expected.slice(0, 2), [["default", "plain", "boat"], 2]);
    assert.deepEqual(await observe("restored"), expected);
    assert.deepEqual(await observe("cloned"), expected);
  });
});
