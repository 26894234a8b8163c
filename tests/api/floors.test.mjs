import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, cell, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { bridge, ground, wall } from "./support/meshes.mjs";
import { readPng } from "./support/png.mjs";
import { everything, withStore } from "./support/store.mjs";

const at = (x, height, y) => ({ x, y, height });
const [foot, deck, road] = [at(2, 0, 10), at(15, 3, 10), at(15, 0, 10)];
const solid = (vertices) => ({
  cellSize: 0.25,
  radius: 0.4,
  mesh: { vertices, agentHeight: 2, maxStep: 0.4 },
});
const gate = (x, heights) => ({ rect: { x, y: 7, width: 0.5, height: 6 }, ...heights });
const put = (id, shape) => ({ putObstacle: { id, shape } });

describe("floors", () => {
  const daemon = sharedDaemon();
  const level = async (vertices = bridge) => {
    const grid = await daemon.grid("", solid(vertices));
    const way = (from, to, more) => grid.call("FindPath", { from, to, smooth: true, ...more });
    return { ...grid, way };
  };

  it("stops at a wall of no thickness, and passes a doorway that is high enough", async () => {
    const room = (x, lintel) =>
      level([ground(0, 0, 10, 6, 0), wall(x, 0, 4, 0, 3), wall(x, 4, 6, lintel, 3)].flat());
    for (const x of [5, 5.03, 5.125]) {
      const status = async (lintel) => (await (await room(x, lintel)).way(at(1, 0, 1), at(9, 0, 1))).status;
      assert.deepEqual([await status(2), await status(1.9)], ["FOUND", "UNREACHABLE"]);
    }
  });

  it("walks straight over a bridge and under it", async () => {
    const grid = await level();
    assert.equal(grid.info.floors, 2);
    for (const [from, to] of [[at(1, 0, 9), at(29, 0, 11)], [at(15, 0, 1), at(15, 0, 19)]]) {
      assert.deepEqual((await grid.way(from, to)).points, [from.x, from.y, to.x, to.y]);
    }
    const up = await grid.way(road, { x: 15, y: 10 });
    assert.deepEqual([up.heights[0], up.heights.at(-1), up.links], [0, 3, []]);
    const cells = await grid.way(foot, deck, { smooth: false, output: "CELLS" });
    assert.deepEqual([cells.cells, cells.heights, cells.length], [[8, 40, 60, 40], [0, 3], 13]);
    const steps = await grid.way(foot, deck, { smooth: false, output: "STEPS" });
    assert.equal(steps.heights.length, 53);
  });

  it("keeps an obstacle to its heights, and tells watches and checks of that floor alone", async () => {
    const grid = await level();
    const over = await grid.way(foot, deck, { watch: "over" });
    await grid.way(at(13, 0, 10), road, { watch: "under" });
    const state = async () => {
      const { points, heights, revision } = over;
      return (await grid.call("CheckPath", { points, heights, revision })).state;
    };
    assert.deepEqual((await grid.edit(put("low", gate(14, { maxHeight: 1 })))).stale, ["under"]);
    assert.equal(await state(), "FRESH");
    const edit = await grid.edit(put("high", gate(14, { minHeight: 1 })));
    assert.deepEqual([edit.stale, await state()], [["over"], "BLOCKED"]);
    const keepConnected = { from: [foot], to: [deck] };
    const ops = [put("other", gate(17, {}))];
    assert.equal((await grid.call("Edit", { ops, keepConnected })).accepted, false);
  });

  it("sees along a ramp, but not through a floor", async () => {
    const grid = await level();
    const segments = [2, 10, 15, 10, 2, 10, 15, 10, 13, 10, 15, 10, 13, 10, 15, 10];
    const { clear } = await grid.call("TestSight", { segments, heights: [0, 3, 0, 0, 0, 0, 0, 3] });
    assert.deepEqual(clear, [true, false, true, false]);
    await isInvalid(grid.call("TestSight", { segments, heights: [0] }), /has 1 numbers.* 8 points/);
  });

  it("probes, snaps and reads each floor", async () => {
    const grid = await level();
    const { results } = await grid.call("Probe", { places: [road, deck, at(15, 3, 8.1), at(99, 0, 10)] });
    assert.deepEqual(results.map((each) => [each.floor, each.fits, each.nearestHeight]), [[0, true, 0], [1, true, 3], [1, false, 3], [0, false, 0]]);
    assert.equal((await grid.way(foot, at(15, 3, 7.9), { snap: 1 })).heights.at(-1), 3);
    const window = { layer: "HEIGHT", col: 60, row: 31, cols: 1, rows: 2 };
    const heights = async (floor) => floats((await grid.call("GetCells", { ...window, floor })).costFloats);
    assert.deepEqual([await heights(0), await heights(1)], [[0, 0], [NaN, 3]]);
    await isInvalid(heights(2), /floor: is 2, but the grid has floors 0 to 1/);
    const drawn = await grid.call("GetRandomPlaces", { from: deck, within: 1, count: 50 });
    assert.deepEqual(new Set(drawn.heights), new Set([0, 3]));
  });

  it("opens a gate on one floor for a following profile", async () => {
    const grid = await level();
    const locked = (x) => ({ putObstacle: { id: `${x}`, shape: gate(x, { minHeight: 1 }), area: 7 } });
    await grid.edit(locked(13), { putProfile: { id: "keyed", areas: [{ area: 7, cost: 1 }] } });
    await grid.edit(locked(17));
    assert.equal((await grid.way(foot, deck)).status, "UNREACHABLE");
    assert.equal((await grid.way(foot, at(29, 0, 10), { profile: "keyed" })).length, 27);
  });

  it("gives a profile of its own the bare ground of every floor", async () => {
    const grid = await level();
    await grid.edit(put("shut", gate(13, { minHeight: 1 })));
    await grid.edit({ putObstacle: { id: "low", shape: gate(14, { maxHeight: 1 }), profiles: ["cart"] } });
    const profile = "cart";
    assert.equal((await grid.way(foot, deck, { profile, watch: "w" })).length, 13);
    assert.ok((await grid.way(foot, deck, { profile, avoid: [gate(13, { minHeight: 1 })] })).length > 30);
    assert.ok((await grid.way(at(13, 0, 10), road, { profile })).length > 6);
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [{ add: { id: 0, at: foot, profile, maxSpeed: 20 } }, { moveTo: { ids: [0], to: deck } }];
    await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 1, commands });
    assert.deepEqual((await grid.call("StepCrowd", { crowd: "c", tick: 2, dt: 1 })).heights, [3]);
    const high = { putObstacle: { id: "high", shape: gate(14, { minHeight: 1 }), profiles: [profile] } };
    assert.deepEqual((await grid.edit(high)).stale, ["w"]);
  });

  it("takes a ladder, on paths and in fields", async () => {
    const grid = await level();
    await grid.edit({ putLink: { id: "ladder", from: road, to: deck, cost: 1 } });
    const { cost, links } = await grid.way(road, deck);
    assert.deepEqual([cost, links.map(({ id }) => id)], [1, ["ladder"]]);
    await grid.call("PutField", { field: "up", goals: [{ at: at(16, 3, 10) }] });
    const samples = await grid.call("SampleField", { field: "up", points: [15, 10, 15, 10], heights: [0, 3] });
    assert.deepEqual([samples.distances, samples.links.length], [[5, 4], 1]);
    const linkCells = async (floor) => {
      const { directions, links: taken } = await grid.call("GetField", { field: "up", floor });
      return [Buffer.from(directions, "base64").filter((each) => each === 8).length, taken.length];
    };
    assert.deepEqual([await linkCells(0), await linkCells(1)], [[1, 1], [0, 0]]);
  });

  it("lets an agent pass over another, at a height that changes smoothly", async () => {
    const grid = await level();
    await grid.call("PutCrowd", { crowd: "c" });
    let tick = 0;
    const step = (...commands) => grid.call("StepCrowd", { crowd: "c", tick: ++tick, dt: 0.05, commands });
    let now = await step({ add: { id: 0, at: foot } }, { add: { id: 1, at: road } }, { moveTo: { ids: [0], to: at(17, 3, 10) } });
    while (tick < 120) {
      const [height] = now.heights;
      now = await step();
      assertNear(now.heights[0], height, 0.09);
      assertNear(now.positions[1], 10, 0.01);
    }
    assertNear(now.positions[0], 17, 0.1);
    assert.deepEqual([now.heights, now.positions.slice(2)], [[3, 0], [15, 10]]);
    now = await step({ setPositions: { ids: [1], points: [15, 10], heights: [3] } });
    assert.deepEqual(now.heights, [3, 3]);
  });

  it("draws on each floor its own part of a path, and its cliffs", async () => {
    const grid = await level();
    const way = { from: at(1.1, 0, 10.1), to: at(17.1, 3, 10.1), smooth: true };
    const row = (floor) => grid.picture({ ...way, floor, row: 40, rows: 1, cols: 72 });
    assert.match(await row(0), /^\.+S\*+[#.]+\.{20}$/);
    assert.match(await row(1), /^#+\*+G\.+$/);
    const draw = async (more) => {
      const { data } = await daemon.connectJson("DrawGrid", { grid: grid.name, format: "PNG", scale: 16, cols: 72, ...more });
      return readPng(Buffer.from(data, "base64")).at;
    };
    const [below, above] = [await draw(way), await draw({ ...way, floor: 1 })];
    const isPath = (picture, x) => picture(64 * x, 646) === "ffd95a";
    assert.deepEqual([isPath(below, 2), isPath(below, 15), isPath(above, 2), isPath(above, 15)], [true, false, false, true]);
    assert.deepEqual([below(64 * 6 + 4, 64 * 8), below(64 * 15 + 4, 64 * 8)], ["7585a3", "182030"]);
    const heights = [await draw({ layer: "HEIGHT" }), await draw({ layer: "HEIGHT", floor: 1 })];
    const shared = (await row(1)).indexOf("*"); // a cell that both floors show
    const onRamp = heights.map((picture) => picture(16 * shared + 4, 644));
    assert.equal(onRamp[0], onRamp[1]);
  });

  it("keeps ranges to a storey", async () => {
    const grid = await level();
    const { heights } = await grid.way(road, deck, { within: 2 });
    assertNear(heights.at(-1), 3, 0.1);
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [road, deck, foot].map((place, id) => ({ add: { id, at: place } }));
    await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.05, commands });
    const query = { crowd: "c", points: [15, 10, 15, 10], range: 14 };
    const { results } = await grid.call("FindAgents", { ...query, heights: [0, 3] });
    assert.deepEqual(results.map(({ ids }) => ids), [[0, 2], [1, 2]]);
    await isInvalid(grid.call("FindAgents", { ...query, heights: [0] }), /has 1 numbers.* 2 points/);
  });

  it("takes a place in a storey's wall as blocked, and not as the ground above or below", async () => {
    const grid = await level([bridge, wall(15.1, 8, 10, 3, 6), wall(13.1, 8, 10, 0, 3)].flat());
    await grid.call("PutCrowd", { crowd: "c", externalPositions: true });
    let tick = 0;
    const step = (...commands) => grid.call("StepCrowd", { crowd: "c", tick: ++tick, dt: 0.05, commands });
    for (const [id, place] of [at(15.1, 3, 9), at(13.1, 0, 9), at(17, 3, 7.7)].entries()) {
      const { x, y, height } = place;
      assert.equal((await grid.way(foot, place)).status, "GOAL_BLOCKED");
      assert.equal((await grid.way(place, foot)).status, "START_BLOCKED");
      for (const more of [{ partial: true }, { snap: 1 }, { within: 1 }]) {
        assert.equal((await grid.way(foot, place, more)).heights.at(-1), height);
      }
      assert.equal((await step({ add: { id, at: place } })).heights[id], height);
      assert.equal((await step({ setPositions: { ids: [id], points: [x, y] } })).heights[id], height);
    }
    assert.equal((await grid.way(foot, at(17, 3, 2))).heights.at(-1), 0, "far from the deck");
    assert.equal((await grid.way(foot, at(5, 2.5, 10))).status, "FOUND", "high above a ramp");
  });

  it("pushes an agent out of a storey's wall on the nearer side", async () => {
    const grid = await level([bridge, wall(15.1, 8, 12, 3, 6), wall(13.1, 8, 12, 0, 3)].flat());
    const places = [at(15.02, 3, 10), at(15.23, 3, 10), at(13.02, 0, 10), at(13.23, 0, 10)];
    await grid.call("PutCrowd", { crowd: "c", externalPositions: true });
    const commands = places.map((place, id) => ({ add: { id, at: place } }));
    const { positions, heights } = await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.05, commands });
    [14.6, 15.65, 12.6, 13.65].forEach((x, id) => assertNear(positions[2 * id], x, 0.01));
    assert.deepEqual(heights, [3, 3, 0, 0]);
  });

  it("takes a place in the air beside a ledge as the ground below it", async () => {
    const grid = await level([bridge, ground(16, 0, 18, 12, 7)].flat());
    await grid.call("PutCrowd", { crowd: "c", externalPositions: true });
    const [belowDeck, underRoof, offDeck, byRamp] = [at(14, 2.1, 7.55), at(17, 2.5, 6.5), at(14, 3, 13), at(8, 2.1, 6.5)];
    for (const [id, place] of [belowDeck, underRoof, offDeck, byRamp].entries()) {
      assert.equal((await grid.way(foot, place)).heights.at(-1), 0);
      const commands = [{ add: { id, at: place } }];
      const { positions, heights } = await grid.call("StepCrowd", { crowd: "c", tick: id + 1, dt: 0.05, commands });
      assert.deepEqual([...positions.slice(2 * id), heights[id]], [place.x, place.y, 0]);
    }
  });

  it("takes a place in a wall as blocked where every floor has ground above or below it", async () => {
    const { mesh, ...options } = solid(bridge);
    const grid = await daemon.grid("", { ...options, mesh: { ...mesh, boxes: [14, 3, 8, 17, 6, 11] } });
    assert.equal(grid.info.floors, 2);
    for (const to of [at(14.1, 3, 9.5), at(15.5, 3, 9.5), { ...cell(56, 38), height: 3 }]) {
      const way = (more) => grid.call("FindPath", { from: foot, to, ...more });
      assert.equal((await way()).status, "GOAL_BLOCKED");
      for (const more of [{ partial: true }, { snap: 2.5 }, { within: 2.5 }]) {
        const { points, heights } = await way(more);
        assertNear(heights.at(-1), 3, 0.3);
        assertNear(points.at(-2), 14.5, 3.1);
      }
      const [probe] = (await grid.call("Probe", { places: [to] })).results;
      assert.deepEqual([probe.fits, probe.nearestHeight], [false, 3]);
    }
    const slide = async (x) => {
      const move = { segments: [x, 9.5, 13, 9.5], heights: [3, 3], radius: 0, slide: true };
      const { stops, heights } = await grid.call("TestSight", move);
      return [...stops, ...heights];
    };
    assert.deepEqual(await slide(14.05), [13, 9.5, 3], "a fifth of a cell deep, it leaves the wall");
    assert.deepEqual(await slide(15.5), [15.5, 9.5, 3], "deeper, it stays");
  });

  it("centres a range on the ground under a high place, and does not move who is in it", async () => {
    const grid = await level();
    assert.equal((await grid.way(foot, at(15, 50, 10), { within: 1 })).heights.at(-1), 3);
    for (const needSight of [false, true]) {
      assert.equal((await grid.way(at(13.03, 3, 11.03), deck, { within: 4, needSight })).length, 0);
    }
  });

  it("follows a range up a ramp for 256 cells, and keeps it level beyond", async () => {
    const grid = await level([ground(0, 0, 80, 4, 0), ground(4, 0, 12, 2, 0, 3), ground(12, 0, 80, 2, 3)].flat());
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [at(64, 3, 1), at(66, 3, 1), at(70, 0, 3)].map((place, id) => ({ add: { id, at: place } }));
    await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.05, commands });
    const { results } = await grid.call("FindAgents", { crowd: "c", points: [1, 1], heights: [0], range: 1e6 });
    assert.deepEqual(results[0].ids, [0, 2]);
  });

  it("slides up a ramp and along the deck's edge", async () => {
    const grid = await level();
    const slid = await grid.call("TestSight", { segments: [2, 10, 17, 13], heights: [0, 0], slide: true });
    assert.deepEqual([slid.clear, slid.heights], [[false], [3]]);
    assertNear(slid.stops[0], 17, 0.01);
  });

  it("turns followers round when a field's goal moves to another floor", async () => {
    const grid = await level();
    await grid.call("PutCrowd", { crowd: "c" });
    let tick = 0;
    const step = (...commands) => grid.call("StepCrowd", { crowd: "c", tick: ++tick, dt: 1, commands });
    await step({ add: { id: 0, at: foot, radius: 0.3 } });
    for (const goal of [deck, road]) {
      await grid.call("PutField", { field: "f", goals: [{ at: goal }] });
      if (goal === deck) await step({ follow: { ids: [0], field: "f" } });
      for (let i = 0; i < 12; i++) await step();
      assert.deepEqual((await step()).heights, [goal.height]);
    }
  });

  it("refuses what does not work across floors", async () => {
    const grid = await level();
    const goals = [{ at: deck }];
    const refused = [
      ["eyeHeight", "FindPath", { from: foot, to: deck, within: 1, needSight: true, eyeHeight: 1 }],
      ["eyeHeight", "TestSight", { segments: [1, 1, 2, 2], eyeHeight: 1 }],
      ["turnCost", "FindPath", { from: foot, to: deck, turnCost: 1 }],
      ["agentSize", "FindPath", { from: foot, to: deck, agentSize: 2 }],
      ["anyAngle", "PutField", { field: "f", goals, anyAngle: true }],
      ["bake", "BakeGrid", {}],
      ["GetBuildable", "GetBuildable", { keepConnected: { from: [foot], to: [deck] } }],
      ["firstCell", "Edit", { ops: [{ moveWindow: { firstCell: cell(1, 1) } }] }],
      ["heights", "Edit", { ops: [{ patch: { cols: 1, rows: 1, heights: [1] } }] }],
    ];
    await grid.call("PutCrowd", { crowd: "c" });
    await grid.call("PutTree", { tree: "t", nodes: [{ kind: "IN_SIGHT", target: { at: deck }, eyeHeight: 1 }] });
    const commands = [{ add: { id: 0, at: foot, tree: "t" } }];
    refused.push(["eyeHeight", "StepCrowd", { crowd: "c", tick: 1, dt: 0.05, commands }]);
    for (const [name, method, request] of refused) {
      await isInvalid(grid.call(method, request), new RegExp(`${name} is not .* several floors`));
    }
  });

  it("walls off a heightfield that is too steep, whichever way it faces", async () => {
    const plane = (rise) => Array.from({ length: 9 }, (_, i) => rise * ((i % 3) + Math.floor(i / 3)));
    const heightfield = { heights: plane(1), maxSlope: 1, maxFaceSlope: 1 };
    const grid = await daemon.grid("", { cols: 3, rows: 3, heightfield });
    assert.equal(grid.info.walkable, 0);
    await grid.edit({ patch: { cols: 3, rows: 3, heights: plane(0.7) } });
    assert.equal(await grid.picture(), ".../.../...");
  });
});

for (const how of ["kill", "stop"]) {
  it(`keeps floors in clones, snapshots and the store, across a ${how}`, () =>
    withStore([], async (store) => {
      await store.call("PutGrid", { grid: "level", ...solid(bridge) });
      await store.call("PutGrid", { grid: "room", cloneOf: "level" });
      const ops = [
        put("gate", gate(13, { minHeight: 1 })),
        { set: { shape: gate(20, { minHeight: 1 }), cost: 3 } },
        { patch: { col: 64, row: 40, text: ["55"], floor: 1 } },
        { putLink: { id: "drop", from: deck, to: road } },
        { set: { shape: gate(14, { minHeight: 1 }), cost: 5, profiles: ["cart"] } },
        { setExits: { shape: gate(22, { maxHeight: 1 }), exits: ["EAST"], profiles: ["cart"] } },
      ];
      await store.call("Edit", { grid: "room", ops });
      await store.call("PutCrowd", { grid: "room", crowd: "c" });
      const commands = [{ add: { id: 0, at: deck } }, { moveTo: { ids: [0], to: foot } }];
      await store.call("StepCrowd", { grid: "room", crowd: "c", tick: 1, dt: 0.05, commands });
      const way = async (grid) => {
        const queries = ["default", "cart"].map((profile) => ({ from: foot, to: deck, profile }));
        return (await store.call("FindPaths", { grid, queries })).paths.map(({ cost }) => cost);
      };
      const [before, cost] = [await everything(store.daemon), await way("room")];
      assert.equal(cost[1], 52 + 2 * 4);
      await store.restart(how);
      assert.deepEqual(await everything(store.daemon), before);
      await store.daemon.rest("RestoreGrid", { grid: "copy", data: before.room.data });
      assert.deepEqual([await way("room"), await way("copy")], [cost, cost]);
    }));
}
