// Formations, teams, steering, and what a room can ask of its crowd.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertNear, block, cell, fails, isInvalid, transports } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { root } from "./support/schema.mjs";

const crowd = "units";
const add = (id, x, y, more) => ({ add: { id, at: { x, y }, radius: 0.4, ...more } });
const kinds = (events) => events.map(({ id, kind }) => `${id} ${kind}`);

describe("control of crowds", () => {
  const daemon = sharedDaemon([]);

  async function start(definition, transport = "stream") {
    const { name: grid } = await daemon.grid(null, definition);
    const call = (method, request) => daemon[transport](method, { grid, ...request });
    await call("PutCrowd", { crowd });
    let tick = 0;
    const step = async (dt, ...commands) => {
      const reply = await call("StepCrowd", { crowd, tick: tick + 1, dt, commands });
      tick++;
      return reply;
    };
    return { call, step };
  }

  for (const transport of transports) {
    it(`forms a line, and says what each agent does, over ${transport}`, async () => {
      const { call, step } = await start({ cols: 20, rows: 9, cellSize: 2 }, transport);
      const line = { formation: "LINE", facing: { x: 1, y: 0 }, spacing: 3 };
      await step(
        1,
        add(1, 2, 8),
        add(2, 2, 10, { team: 3, mass: 9 }),
        add(3, 2, 16),
        add(4, 6, 16),
        { moveTo: { ids: [1, 2, 1], to: { x: 10, y: 9 }, ...line } },
        { hold: { ids: [3] } },
        { steer: { ids: [4], velocities: [2, 0] } },
        { configure: { ids: [3], radius: 1.5, ignoreTeams: 8 } },
      );
      const { details, velocities } = await call("GetCrowd", { crowd, details: true });
      const summary = details.map(({ order, state, team }) => `${order} ${state} ${team}`);
      assert.deepEqual(summary, ["MOVE_TO MOVING 0", "MOVE_TO MOVING 3", "HOLD IDLE 0", "STEER MOVING 0"]);
      assert.deepEqual([details[0].path, details[1].mass, details[2].mass], [[10, 7.5], 9, 2.25]);
      assertNear(details[0].remaining, 5, 0.6);
      assertNear(velocities[6], 2);
      const { events, positions } = await step(3);
      assert.deepEqual(kinds(events), ["1 ARRIVED", "2 ARRIVED"]);
      [10, 7.5, 10, 10.5].forEach((value, i) => assertNear(positions[i], value, 0.06));
      const nearby = { crowd, points: [10, 11, 2, 16], range: 4 };
      const ids = ({ results }) => results.map((result) => result.ids);
      assert.deepEqual(ids(await call("FindAgents", nearby)), [[2, 1], [3]]);
      const batch = await call("Batch", { calls: [{ nearby: { ...nearby, teams: 1 } }] });
      assert.deepEqual(ids(batch.results[0].nearby), [[1], [3]]);
    });
  }

  it("refuses bad options by name", async () => {
    const { call, step } = await start({ cols: 9, rows: 9 });
    await step(0.1, add(1, 1, 1));
    const move = (more) => step(0.1, { moveTo: { ids: [1], to: cell(5, 5), ...more } });
    await isInvalid(move({ spacing: 2 }), /moveTo\.spacing is set, but formation/);
    await isInvalid(move({ formation: "KEEP", facing: { x: 1 } }), /facing is set, but formation/);
    await isInvalid(move({ formation: "BOX", facing: {} }), /facing: is zero/);
    await isInvalid(move({ within: -1 }), /within is -1/);
    await isInvalid(step(0.1, add(2, 1, 1, { team: 32 })), /add\.team is 32/);
    await isInvalid(step(0.1, add(2, 1, 1, { mass: -1 })), /add\.mass is -1/);
    await isInvalid(step(0.1, { steer: { ids: [1], velocities: [1] } }), /velocities: has 1/);
    await fails(step(0.1, { configure: { ids: [1], profile: "air" } }), "not_found", /profile/);
    await isInvalid(call("FindAgents", { crowd, points: [1, 1], range: -1 }), /range is -1/);
    await isInvalid(call("FindAgents", { crowd, points: [1, 1], limit: 5000 }), /limit is 5000/);
    const tree = (target) => call("PutTree", { tree: "t", nodes: [{ kind: "FLEE", target }] });
    await isInvalid(tree({ agent: 1, range: 3 }), /range: is set, but nearestOfTeams is not/);
    await isInvalid(tree({ nearestOfTeams: 0 }), /nearestOfTeams is 0/);
  });

  it("refuses to build on an agent if asked, and otherwise displaces it", async () => {
    const { call, step } = await start({ cols: 9, rows: 9 });
    await step(0.1, add(1, 4.8, 4.5));
    const build = (col, more) => call("Edit", { ops: [{ putObstacle: { id: `h${col}`, shape: block(col, 4) } }], ...more });
    const refused = await build(5, { requireVacant: true });
    assert.deepEqual([refused.accepted, refused.refusal, refused.revision], [false, "NOT_VACANT", 1]);
    assert.equal((await build(6, { requireVacant: true })).accepted, true);
    await build(5);
    assert.deepEqual(kinds((await step(0.1)).events), ["1 DISPLACED"]);
  });

  it("keeps a tree's new nodes, and names an emit's target", async () => {
    const { call, step } = await start({ cols: 9, rows: 9 });
    const nodes = [
      { kind: "SEQUENCE", children: [1, 2] },
      { kind: "HOLD", children: [] },
      { kind: "EMIT", name: "aim", children: [], target: { nearestOfTeams: 1, range: 5 }, event: "shoot", wait: true },
    ];
    await call("PutTree", { tree: "t", nodes });
    assert.deepEqual((await call("GetTree", { tree: "t" })).nodes, nodes);
    const { events } = await step(0.1, add(0, 4, 1), add(1, 1, 1, { tree: "t" }), add(2, 5, 1));
    assert.deepEqual(events, [{ id: 1, kind: "EMIT", name: "shoot", target: 0 }]);
    const { node, nodeName } = (await call("GetCrowd", { crowd, details: true })).details[1];
    assert.deepEqual([node, nodeName], [2, "aim"]);
  });

  it("reports only positions that fit, even far from the origin", async () => {
    const text = ["........", "..##.#..", "..#.....", "........"];
    const ground = { text, cellSize: 0.3, origin: { x: 700.1, y: -90.7 }, radius: 0.13 };
    const { call, step } = await start(ground, "rest");
    const ids = [0, 1, 2, 3];
    const agents = ids.map((id) => ({ add: { id, at: cell(0, id), maxSpeed: 1 } }));
    await step(0.05, ...agents, { moveTo: { ids, to: cell(3, 2) } });
    for (let tick = 0; tick < 50; tick++) {
      const { positions } = await step(0.05);
      const places = ids.map((id) => ({ x: positions[2 * id], y: positions[2 * id + 1] }));
      assert.ok((await call("Probe", { places })).results.every(({ fits }) => fits));
    }
  });

  it("resumes a group order that was saved when such orders shared a field", async () => {
    const data = readFileSync(join(root, "tests/formats/1/group-order.navd"));
    await daemon.json("PUT", "/v1/grids/older/snapshot", data);
    const { tick } = await daemon.stream("GetCrowd", { grid: "older", crowd: "c" });
    const { events } = await daemon.stream("StepCrowd", { grid: "older", crowd: "c", tick: tick + 1, dt: 10 });
    assert.deepEqual(kinds(events), ["0 ARRIVED", "1 ARRIVED", "2 ARRIVED", "3 ARRIVED"]);
  });
});
