// Crowds in a data folder, held against a daemon that has none and is never stopped.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { base64, block, cell, fails } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { seeded } from "./support/maps.mjs";
import { beginEndlessEdit, limitFiles, withStore } from "./support/store.mjs";

const SIDE = 96;
const grid = "room";
const units = { grid, crowd: "units" };
const step = (tick, commands = []) => ({ ...units, tick, dt: 0.1, commands });

/** The requests of a match on a baked clone, whose terrain and level change as it goes. */
function* match(below) {
  const costs = Uint8Array.from({ length: SIDE * SIDE }, () => (below(9) ? 1 : 0));
  const at = () => cell(below(SIDE), below(SIDE));
  const nodes = [
    { kind: "SEQUENCE_WITH_MEMORY", children: [1, 2] },
    { kind: "WAIT", seconds: 0.7 },
    { kind: "FOLLOW", field: "exit" },
  ];
  const level = { grid: "level", cols: SIDE, rows: SIDE, costBytes: base64(costs), bake: true };
  yield ["PutGrid", level];
  yield ["PutField", { grid: "level", field: "exit", goals: [{ at: at() }], snap: 3 }];
  yield ["PutTree", { grid: "level", tree: "leave", nodes }];
  yield ["PutGrid", { grid, cloneOf: "level" }];
  // The terrain that the bake measured is then no grid's.
  yield ["Edit", { grid, ops: [{ set: { shape: block(30, 8, 3, 80) } }] }];
  yield ["DeleteGrid", { grid: "level" }];
  yield ["PutCrowd", units];
  const add = (id) => ({ add: { id, at: at(), radius: 0.3, ...(id % 4 ? {} : { tree: "leave" }) } });
  yield ["StepCrowd", step(1, Array.from({ length: 16 }, (_, id) => add(id)))];
  for (let tick = 2; tick <= 60; tick++) {
    const ids = tick % 9 ? [below(16)] : [1, 2, 3, 5, 6];
    const next = step(tick, [{ moveTo: { ids, to: at() } }]);
    const crate = { id: `${below(4)}`, shape: block(below(SIDE), below(SIDE), 4, 4) };
    const calls = [{ edit: { ops: [{ putObstacle: crate }] } }, { step: next }];
    const wall = { id: "wall", shape: block(below(SIDE), below(SIDE), 12, 2) };
    const edit = { grid, ops: [{ putObstacle: wall }], requireVacant: !below(2) };
    if (!below(4)) yield ["Edit", { ...edit, requestId: `${tick}` }];
    if (!below(8)) yield ["StepCrowd", step(tick, [{ stop: { ids: [99] } }, add(1)])];
    yield below(3) ? ["StepCrowd", next] : ["Batch", { grid, calls, requestId: `${tick}` }];
  }
}

const outcome = (answer) => answer.catch(({ code }) => ({ code }));

async function withCrowd(store) {
  await store.call("PutGrid", { grid, cols: 16, rows: 16 });
  await store.call("PutCrowd", units);
  const commands = [{ add: { id: 1, at: cell(0, 0) } }, { moveTo: { ids: [1], to: cell(15, 9) } }];
  return store.call("StepCrowd", step(1, commands));
}

describe("a crowd in a data folder", { concurrency: 2 }, () => {
  it("goes on bit for bit through kills and stops, and a repeat gets the same reply", () =>
    withDaemon([], (plain) =>
      withStore([], async (store) => {
        const restarts = { 15: "kill", 25: "stop", 40: "kill", 41: "kill", 55: "stop", 66: "kill" };
        for (const [i, [method, request]] of [...match(seeded(1))].entries()) {
          const answer = await outcome(store.call(method, request));
          const expected = await outcome(plain.stream(method, request));
          if (method !== "PutGrid") assert.deepEqual(answer, expected, `request ${i}`);
          if (!restarts[i]) continue;
          await store.restart(restarts[i]);
          assert.deepEqual(await outcome(store.call(method, request)), answer, `repeat of ${i}`);
        }
        const crowd = await store.call("GetCrowd", units);
        assert.deepEqual([crowd.tick, crowd.agents], [60, 16]);
      }),
    ));

  it("is replaced and deleted for good", () =>
    withStore([], async (store) => {
      await withCrowd(store);
      await store.call("PutCrowd", { grid, crowd: "others" });
      await store.restart("stop");
      await store.call("PutCrowd", units);
      await store.call("DeleteCrowd", { grid, crowd: "others" });
      await store.restart("kill");
      const { crowds } = await store.call("ListCrowds", { grid });
      assert.deepEqual(
        crowds.map(({ name, tick, agents }) => [name, tick, agents]),
        [["units", 0, 0]],
      );
    }));

  it("steps on while the disk is full, and is saved once there is room", () =>
    withStore([], async (store) => {
      await withCrowd(store);
      limitFiles(store, 0);
      await store.call("StepCrowd", step(2));
      limitFiles(store, "unlimited");
      const last = await store.call("StepCrowd", step(3));
      await store.daemon.logged(/crowds are saved again/);
      await store.restart("kill");
      assert.deepEqual(await store.call("StepCrowd", step(3)), last);
    }));

  it("is dropped, and its grid is kept, if the journal lacks one of its ticks", () =>
    withStore([], async (store) => {
      await withCrowd(store);
      // This keeps the checkpoint that would close the gap from finishing.
      await beginEndlessEdit(store, "busy");
      await store.call("Edit", { grid, ops: [{ clearObstacles: {} }] });
      limitFiles(store, 0);
      await store.call("StepCrowd", step(2));
      limitFiles(store, "unlimited");
      await store.call("StepCrowd", step(3));
      await store.call("Edit", { grid, ops: [{ clearObstacles: {} }] });
      await store.restart("kill", ["--recovery-wait-ms", "0"]);
      await fails(store.call("StepCrowd", step(4)), "not_found", /no crowd/);
      assert.equal((await store.call("GetGrid", { grid })).revision, 3);
      await store.daemon.logged(/dropped a crowd.*StepCrowd on "room"/);
    }));

  it("does not change the verdict on an edit, though it stands elsewhere in replay", () =>
    withStore([], async (store) => {
      await withCrowd(store);
      await beginEndlessEdit(store, "busy");
      await store.call("Edit", { grid, ops: [{ clearObstacles: {} }] });
      limitFiles(store, 0);
      await store.call("StepCrowd", step(2, [{ setPositions: { ids: [1], points: [8.5, 8.5] } }]));
      limitFiles(store, "unlimited");
      const build = (corner) => ({
        ops: [{ putObstacle: { id: `${corner}`, shape: block(corner, corner, 3, 3) } }],
        requireVacant: true,
      });
      const refused = { grid, ...build(7), requestId: "one" };
      const first = await store.call("Edit", refused);
      const calls = [{ edit: build(0) }, { edit: build(7) }];
      const { results } = await store.call("Batch", { grid, calls });
      const accepted = [first, ...results.map(({ edit }) => edit)].map((each) => each.accepted);
      assert.deepEqual(accepted, [false, true, false]);
      await store.call("PutGrid", { grid: "last", cols: 1, rows: 1 });
      await store.restart("kill", ["--recovery-wait-ms", "0"]);
      assert.equal((await store.call("GetCrowd", units)).tick, 1);
      const { obstacles } = await store.call("ListObstacles", { grid });
      assert.deepEqual([obstacles.length, obstacles[0].id], [1, "0"]);
      assert.deepEqual(await store.call("Edit", refused), first);
    }));

  it("is not cut down to a lowered limit", () =>
    withStore([], async (store) => {
      await withCrowd(store);
      await store.call("StepCrowd", step(2, [{ add: { id: 2, at: cell(5, 5) } }]));
      await store.call("StepCrowd", step(3));
      await store.kill();
      await store.refusesToStart(/cannot replay StepCrowd/, ["--max-agents", "1"]);
    }));
});
