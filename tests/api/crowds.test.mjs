import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, block, cell, fails, isInvalid, transports } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

const crowd = "units";
const add = (id, col, row, more) => ({ add: { id, at: cell(col, row), radius: 0.4, ...more } });
const moveTo = (ids, col, row) => ({ moveTo: { ids, to: cell(col, row) } });
const kinds = (events) => events.map(({ id, kind, name }) => `${id} ${name ?? kind}`);

describe("crowds", () => {
  const daemon = sharedDaemon(["--max-agents", "8", "--max-crowds", "2", "--max-trees", "2"]);

  async function start(rows, options, gridOptions) {
    const grid = await daemon.grid(rows, gridOptions);
    await grid.call("PutCrowd", { crowd, ...options });
    let tick = 0;
    const step = async (dt, commands = [], more = {}) => {
      const reply = await grid.call("StepCrowd", { crowd, tick: tick + 1, dt, commands, ...more });
      tick++;
      return reply;
    };
    return { ...grid, step };
  }

  for (const transport of transports) {
    it(`walks an agent to its goal over ${transport}`, async () => {
      const { name: grid } = await daemon.grid("..#../..#../.....");
      const call = (method, request) => daemon[transport](method, { grid, crowd, ...request });
      await call("PutCrowd");
      const commands = [add(7, 0, 0), moveTo([7], 4, 0)];
      const first = await call("StepCrowd", { tick: 1, dt: 0.05, commands });
      assert.deepEqual([first.tick, first.revision, first.ids], [1, 1, [7]]);
      assertNear(Math.hypot(...first.velocities), 1);
      assertNear(Math.hypot(...first.facings), 1);
      const second = await call("StepCrowd", { tick: 2, dt: 3 });
      assert.deepEqual(second.events, [{ id: 7, kind: "ARRIVED" }]);
      assertNear(second.positions[0], 4.5, 0.05);
      assert.deepEqual(await call("StepCrowd", { tick: 2, dt: 3 }), second);
      const read = await call("GetCrowd");
      assertNear(read.radii[0], 0.4);
      assert.deepEqual({ ...read, radii: [] }, second);
    });
  }

  it("refuses a bad step by name, and does not take it", async () => {
    const grid = await start("....");
    await grid.step(0.1, [add(1, 0, 0)]);
    const before = await grid.call("GetCrowd", { crowd });
    const bad = (command, message) => isInvalid(grid.step(0.1, [add(2, 1, 0), command]), message);
    await bad(moveTo([1, 5], 0, 0), /^commands\[1\]\.moveTo\.ids\[1\] is 5/);
    await bad(add(1, 0, 0), /^commands\[1\]\.add\.id is 1/);
    await bad({ add: { id: 3 } }, /^commands\[1\]\.add\.at/);
    await bad(add(3, 0, 0, { maxSpeed: -1 }), /maxSpeed is -1/);
    await bad({ follow: { ids: [1], group: 3 } }, /group is 3/);
    await bad({ setPositions: { ids: [1], points: [1] } }, /points: has 1 numbers/);
    const missing = (command, message) => fails(grid.step(0.1, [command]), "not_found", message);
    await missing(add(3, 0, 0, { profile: "nope" }), /^commands\[0\]\.add\.profile is "nope"/);
    await missing(add(3, 0, 0, { tree: "nope" }), /^commands\[0\]\.add\.tree is "nope"/);
    await missing({ configure: { ids: [1], tree: "nope" } }, /configure\.tree is "nope"/);
    await missing({ follow: { ids: [1], field: "nope" } }, /follow\.field is "nope"/);
    await bad({}, /^commands\[1\]: is empty/);
    await isInvalid(grid.step(0.1, [], { tick: 3 }), /tick is 3; the next tick is 2/);
    await isInvalid(grid.step(0), /^dt is 0/);
    const many = Array.from({ length: 8 }, (_, i) => add(10 + i, 0, 0));
    await fails(grid.step(0.1, many), "resource_exhausted", /9 agents; the limit is 8/);
    await fails(grid.step(0.1, [], { crowd: "nope" }), "not_found", /no crowd named "nope"/);
    assert.deepEqual(await grid.call("GetCrowd", { crowd }), before);
  });

  it("lists, replaces and deletes crowds, and drops them with their grid", async () => {
    const grid = await start("....");
    await grid.step(0.1, [add(1, 0, 0)]);
    await grid.call("PutCrowd", { crowd: "a" });
    await fails(grid.call("PutCrowd", { crowd: "b" }), "resource_exhausted", /--max-crowds/);
    const list = async () =>
      (await grid.call("ListCrowds")).crowds.map((each) => [each.name, each.tick, each.agents]);
    assert.deepEqual(await list(), [["a", 0, 0], [crowd, 1, 1]]);
    await grid.call("PutCrowd", { crowd });
    assert.deepEqual(await grid.call("DeleteCrowd", { crowd: "a" }), { deleted: true });
    assert.deepEqual(await grid.call("DeleteCrowd", { crowd: "a" }), { deleted: false });
    assert.deepEqual(await list(), [[crowd, 0, 0]]);
    await grid.call("PutGrid", { text: ["."] });
    assert.deepEqual(await list(), []);
  });

  it("follows a named field through edits, in world units", async () => {
    const grid = await start(".....", {}, { cellSize: 32, origin: { x: -100, y: 50 } });
    await grid.call("PutField", { field: "exit", goals: [{ at: cell(4, 0) }] });
    await grid.edit({ putObstacle: { id: "gate", shape: block(2, 0) } });
    const unit = add(1, 0, 0, { radius: 12, maxSpeed: 100, maxAccel: 600 });
    const shut = await grid.step(1, [unit, { follow: { ids: [1], field: "exit" } }]);
    assert.deepEqual([kinds(shut.events), shut.positions], [["1 NO_PATH"], [-84, 66]]);
    await grid.edit({ removeObstacle: { id: "gate" } });
    assert.deepEqual((await grid.step(0.5)).velocities, [100, 0]);
    assert.deepEqual(kinds((await grid.step(2)).events), ["1 ARRIVED"]);
  });

  it("walks each agent on its own profile", async () => {
    const grid = await start("..#../..#..");
    await fails(grid.step(1, [add(1, 0, 0, { profile: "air" })]), "not_found", /profile is "air"/);
    await grid.edit({ set: { shape: block(0, 0), cost: 1, profiles: ["air"] } });
    const commands = [add(1, 0, 0, { profile: "air" }), add(2, 0, 1), moveTo([1, 2], 4, 0)];
    assert.deepEqual(kinds((await grid.step(3, commands)).events), ["1 ARRIVED", "2 NO_PATH"]);
  });

  it("carries heights, stops at a cliff, and takes a link over it", async () => {
    const heightfield = { heights: [1, 2, 9, 10], maxStep: 1 };
    const grid = await start(null, {}, { cols: 4, rows: 1, heightfield });
    const below = await grid.step(3, [add(1, 0, 0), moveTo([1], 3, 0)]);
    assert.deepEqual([kinds(below.events), below.heights], [["1 NO_PATH"], [1]]);
    const ladder = { id: "up", from: cell(1, 0), to: cell(2, 0), kind: "ladder", data: "7 m" };
    await grid.edit({ putLink: ladder });
    const above = await grid.step(3);
    assert.deepEqual(above.heights, [10]);
    assert.deepEqual(above.events, [
      { id: 1, kind: "LINK", name: "up", linkKind: "ladder", data: "7 m" },
      { id: 1, kind: "ARRIVED" },
    ]);
  });

  it("lists only what changed if asked", async () => {
    const grid = await start("........");
    const options = { changedOnly: true };
    assert.deepEqual((await grid.step(0.1, [add(9, 0, 0), add(2, 3, 0)], options)).ids, [2, 9]);
    const reply = await grid.step(0.1, [moveTo([2], 7, 0)], options);
    assert.deepEqual([reply.agents, reply.ids, reply.positions.length], [2, [2], 2]);
  });

  it("gives velocities and moves nobody when positions are external", async () => {
    const grid = await start("........", { externalPositions: true });
    await grid.step(0.2, [add(1, 0, 0), moveTo([1], 7, 0)]);
    const reply = await grid.step(0.1, [{ setPositions: { ids: [1], points: [1.25, 0.5] } }]);
    assert.deepEqual([reply.positions, reply.velocities], [[1.25, 0.5], [3.5, 0]]);
  });

  const sentry = [
    { kind: "SEQUENCE_WITH_MEMORY", name: "root", children: [1, 2, 3, 4, 5] },
    { kind: "COMPARE", key: "awake", comparison: "GREATER", value: 0 },
    { kind: "EMIT", event: "ask", wait: true },
    { kind: "MOVE_TO", target: { at: cell(7, 0) } },
    { kind: "WAIT", seconds: 0.5 },
    { kind: "SET", key: "awake", value: 0 },
  ].map((node) => ({ children: [], ...node }));
  const wake = { setValue: { ids: [1], key: "awake", value: 1 } };

  it("runs a tree that the room talks to, even once it is deleted", async () => {
    const grid = await start("........");
    await grid.call("PutTree", { tree: "sentry", nodes: sentry });
    assert.deepEqual((await grid.call("GetTree", { tree: "sentry" })).nodes, sentry);
    const events = async (...commands) => kinds((await grid.step(3, commands)).events);
    assert.deepEqual(await events(add(1, 0, 0, { tree: "sentry" })), []);
    await grid.call("DeleteTree", { tree: "sentry" });
    assert.deepEqual(await events(wake), ["1 ask"]);
    assert.deepEqual(await events({ report: { ids: [1], event: "other" } }), []);
    assert.deepEqual(await events({ report: { ids: [1], success: false } }), []);
    assert.deepEqual(await events(), ["1 ask"]);
    assert.deepEqual(await events({ report: { ids: [1] } }), ["1 ARRIVED"]);
    await isInvalid(events({ configure: { ids: [1], tree: "" } }, wake), /agent 1 has no tree/);
  });

  it("refuses a bad tree by name", async () => {
    const grid = await daemon.grid(".");
    const bad = (nodes, message) => isInvalid(grid.call("PutTree", { tree: "t", nodes }), message);
    await bad([{ kind: "INVERT", name: "loop", children: [0] }], /nodes\[0\] \("loop"\).*cycle/);
    await bad([{ kind: "SELECTER" }], /SELECTER/);
    await bad([{}], /nodes\[0\]\.kind: is missing/);
    await bad([{ kind: "WAIT" }], /seconds: is missing/);
    await bad([{ kind: "STOP", distance: 2 }], /distance: is set, but STOP does not use it/);
    await bad([{ kind: "CHASE", target: { id: "a", agent: 1 } }], /target: give one of/);
    const chain = Array.from({ length: 40 }, (_, i) => ({ kind: "INVERT", children: [i + 1] }));
    await bad([...chain, { kind: "STOP" }], /nodes\[32\].*32 levels/);
    assert.deepEqual(await grid.call("ListTrees"), { trees: [] });
  });

  it("goes on from a snapshot bit for bit, and clones trees but not crowds", async () => {
    const grid = await start("......../..##..../........");
    await grid.call("PutTree", { tree: "sentry", nodes: sentry });
    const others = [2, 3, 4, 5].map((id) => add(id, id + 2, 2));
    await grid.step(0.3, [add(1, 0, 1, { tree: "sentry" }), wake, ...others, moveTo([2, 3, 4, 5], 0, 0)]);
    await grid.step(0.3, [{ report: { ids: [1] } }]);
    await grid.edit({ set: { shape: block(5, 0), cost: 0 } });
    const { data } = await grid.call("ExportGrid");
    const copy = await daemon.grid(".");
    await copy.call("RestoreGrid", { data });
    for (let tick = 3; tick < 12; tick++) {
      const expected = { ...(await grid.step(0.4)), revision: 2 };
      assert.deepEqual(await copy.call("StepCrowd", { crowd, tick, dt: 0.4 }), expected);
    }
    const clone = await daemon.grid(null, { cloneOf: copy.name });
    assert.deepEqual((await clone.call("GetTree", { tree: "sentry" })).nodes, sentry);
    assert.deepEqual(await clone.call("ListCrowds"), { crowds: [] });
  });

  it("steps in a batch, after its edit", async () => {
    const grid = await start("....");
    const step = { crowd, tick: 1, dt: 0.1, commands: [add(1, 0, 0), moveTo([1], 3, 0)] };
    const calls = [{ edit: { ops: [{ set: { shape: block(2, 0), cost: 0 } }] } }, { step }];
    const { results } = await grid.call("Batch", { calls });
    assert.deepEqual([results[1].step.revision, kinds(results[1].step.events)], [2, ["1 NO_PATH"]]);
  });
});
