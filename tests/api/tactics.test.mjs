// Areas, following profiles and sight, as they travel through the daemon.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { base64, block, cell, fails, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { fixture, importing } from "./support/import.mjs";
import { Store } from "./support/store.mjs";

const profile = (id, area, cost) => ({ putProfile: { id, areas: [{ area, cost }] } });
const door = { putObstacle: { id: "door", shape: block(2, 0), area: 7 } };
const bytes = (...values) => base64(Uint8Array.from(values));

describe("areas", () => {
  const daemon = sharedDaemon();
  const layer = async (grid, request) =>
    floats((await daemon.rest("GetCells", { grid, ...request })).costFloats);

  it("come with a grid, a patch or a set", async () => {
    const grid = await daemon.grid("##..", { areaBytes: bytes(1, 2, 0, 0) });
    await grid.edit(
      profile("boat", 1, 2),
      { patch: { col: 2, cols: 2, rows: 1, areaBytes: bytes(1, 255) } },
      { set: { shape: block(1, 0) } },
    );
    assert.deepEqual(await layer(grid.name, { layer: "AREA" }), [1, 0, 1, 255]);
    assert.deepEqual(await layer(grid.name, { profile: "boat" }), [2, 0, 2, 1]);
    assert.equal(await grid.picture({ profile: "boat" }), "2#2.");
  });

  it("are refused where they would mean nothing", async () => {
    const grid = await daemon.grid(".....");
    await grid.edit(profile("key", 7, 1));
    const set = (more) => grid.edit({ set: { shape: block(0, 0), ...more } });
    await isInvalid(set({ area: 256 }), /area/);
    await isInvalid(set({ area: 1, profiles: ["air"] }), /area is set, but profiles/);
    await isInvalid(set({ profiles: ["key"] }), /ops\[0\]\.set.*follows "default"/);
    await isInvalid(grid.edit(profile("default", 1, 1)), /map of its own/);
    await isInvalid(daemon.grid("..", { areaBytes: bytes(1) }), /areaBytes: has 1 bytes/);
  });

  it("keep a profile while a field uses it, and make its watches stale", async () => {
    const grid = await daemon.grid(".....");
    await grid.edit(door, profile("key", 7, 1));
    await grid.call("PutField", { field: "f", goals: [{ at: cell(4, 0) }], profile: "key" });
    await grid.path([0, 0], [4, 0], { profile: "key", watch: "w" });
    const removal = { removeProfile: { id: "key" } };
    await isInvalid(grid.edit(removal), /the field "f" uses it/);
    await grid.call("DeleteField", { field: "f" });
    assert.deepEqual((await grid.edit(removal)).stale, ["w"]);
    await fails(grid.path([0, 0], [4, 0], { profile: "key" }), "not_found", /profile/);
  });

  it("are imported from tables, LDtk and Tiled", async () => {
    const { load, cells } = importing(daemon);
    const areas = () => layer("imported", { layer: "AREA" });
    assert.equal(await cells("0,1\n2,3\n", "areas=true&values=1"), ".#/..");
    assert.deepEqual(await areas(), [0, 1, 2, 3]);
    await isInvalid(load("0,1\n2,300\n", "areas=true"), /areas: an area is a whole number/);
    await load(fixture("keep.ldtk"), "areas=true");
    assert.deepEqual((await areas()).slice(6, 12), [1, 0, 0, 1, 0, 1]);
    const properties = [{ name: "kind", type: "int", value: 9 }];
    const size = { width: 2, height: 1 };
    const layers = [{ type: "tilelayer", name: "Ground", ...size, data: [1, 2] }];
    const tilesets = [{ firstgid: 1, tilecount: 2, tiles: [{ id: 1, properties }] }];
    const map = { type: "map", ...size, tilewidth: 8, tileheight: 8, layers, tilesets };
    await load(map, "areaProperty=kind");
    assert.deepEqual(await areas(), [0, 9]);
  });
});

it("keeps areas, profiles and what uses them in clones, snapshots and the store", async () => {
  const store = await new Store().start();
  const call = (method, grid, more) => store.call(method, { grid, ...more });
  const everything = async (grid) => [
    (await call("GetGrid", grid)).followingProfiles,
    (await call("GetCells", grid, { layer: "AREA" })).costFloats,
    (await call("GetCells", grid, { profile: "key" })).costFloats,
    (await call("GetField", grid, { field: "f" })).directions,
    (await call("GetTree", grid, { tree: "t" })).nodes,
  ];
  try {
    await call("PutGrid", "level", { text: ["....."], areaBytes: bytes(0, 7, 0, 0, 3) });
    await call("Edit", "level", { ops: [door, profile("key", 7, 2), profile("gone", 3, 0)] });
    const eye = { sightProfile: "key", eyeHeight: 1 };
    const field = { field: "f", goals: [{ at: cell(4, 0) }], profile: "key", within: 1 };
    await call("PutField", "level", { ...field, needSight: true, ...eye, flee: true });
    const nodes = [{ kind: "IN_SIGHT", target: { at: cell(4, 0) }, ...eye }];
    await call("PutTree", "level", { tree: "t", nodes });
    await call("PutGrid", "room", { cloneOf: "level" });
    const ops = [{ removeProfile: { id: "gone" } }, { patch: { text: ["33333"] } }];
    await call("Edit", "room", { ops });
    const expected = await everything("room");
    assert.equal(expected[4][0].sightProfile, "key");
    await call("RestoreGrid", "copy", { data: (await call("ExportGrid", "room")).data });
    for (const how of ["kill", "stop"]) {
      await store[how]();
      await store.start();
      for (const grid of ["room", "copy"]) assert.deepEqual(await everything(grid), expected);
    }
  } finally {
    await store.stop();
  }
});

describe("sight", () => {
  const daemon = sharedDaemon();

  it("goes over a low wall for a path and a tree with a sightProfile", async () => {
    const grid = await daemon.grid(".....");
    await grid.edit(door, profile("eyes", 7, 1));
    const shot = (more) => grid.path([0, 0], [4, 0], { within: 3, needSight: true, ...more });
    assert.equal((await shot()).status, "UNREACHABLE");
    assert.equal((await shot({ sightProfile: "eyes" })).cost, 1);
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [];
    for (const [id, more] of [{}, { sightProfile: "eyes" }].entries()) {
      const nodes = [
        { kind: "SEQUENCE", children: [1, 2] },
        { kind: "IN_SIGHT", target: { at: cell(4, 0) }, ...more },
        { kind: "EMIT", event: "seen" },
      ];
      await grid.call("PutTree", { tree: `t${id}`, nodes });
      commands.push({ add: { id, at: cell(id, 0), radius: 0.3, tree: `t${id}` } });
    }
    const { events } = await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.1, commands });
    assert.deepEqual(
      events.map(({ id }) => id),
      [1],
    );
  });

  it("agrees with TestSight on hexagons", async () => {
    const rows = "......./..#..../....#../.#...../.......";
    const grid = await daemon.grid(rows, { layout: "HEX_ODD_ROWS" });
    const places = Array.from({ length: 35 }, (_, i) => cell(i % 7, Math.floor(i / 7)));
    const { results } = await grid.call("Probe", { places });
    const eye = results[17].centre;
    const segments = results.flatMap(({ centre }) => [eye.x, eye.y, centre.x, centre.y]);
    const { clear } = await grid.call("TestSight", { segments });
    const { cells } = await grid.call("GetVisible", { from: places[17] });
    const seen = cells.flatMap((col, i) => (i % 2 ? [] : col + 7 * cells[i + 1]));
    const expected = clear.flatMap((isClear, i) => (isClear || !results[i].cost ? i : []));
    assert.deepEqual(seen, expected);
  });

  it("names both sides of what cannot go together", async () => {
    const grid = await daemon.grid(".....");
    const path = (more) => grid.path([0, 0], [4, 0], more);
    await isInvalid(path({ needSight: true }), /needSight is set, but within/);
    await isInvalid(path({ eyeHeight: 1 }), /eyeHeight is set, but needSight/);
    await isInvalid(path({ smooth: true, mustStop: [block(1, 0)] }), /smooth and mustStop/);
    await isInvalid(grid.call("TestSight", { eyeHeight: 1, slide: true }), /eyeHeight and slide/);
    await isInvalid(grid.call("GetVisible", { from: cell(0, 0), angle: 90 }), /angle.*facing/);
  });
});
