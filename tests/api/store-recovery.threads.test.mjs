// Grids that are slow to recover or to delete, and what a client is told after a restart.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { launch, withDaemon } from "./support/daemon.mjs";
import { endlessWork } from "./support/maps.mjs";
import { beginEndlessEdit, everything, withStore } from "./support/store.mjs";

const grid = "room";
const small = { cols: 8, rows: 3 };
const path = { from: cell(0, 0), to: cell(7, 0) };
const put = (id, col) => ({ putObstacle: { id, shape: block(col, 0) } });
const IMPATIENT = ["--recovery-wait-ms", "0", "--delete-wait-ms", "20"];

describe("a grid that is slow to recover", { concurrency: 2 }, () => {
  it("holds up only its own requests, is not lost in a stop, and can be deleted", () =>
    withStore([], async (store) => {
      await beginEndlessEdit(store, "slow");
      await store.call("PutGrid", { grid, ...small });
      for (const [i, how] of ["kill", "stop", "kill"].entries()) {
        await store.restart(how, IMPATIENT);
        assert.equal((await store.call("Edit", { grid, ops: [put("a", i)] })).revision, 2 + i);
        const asked = store.daemon.openStream().call("GetGrid", { grid: "slow" }, { timeoutMs: 50 });
        await fails(asked, "deadline_exceeded", /deadline/);
      }
      await store.call("DeleteGrid", { grid: "slow" });
      await store.daemon.logged(/every grid has been recovered/);
      await store.restart("kill");
      assert.deepEqual(Object.keys(await everything(store.daemon)), [grid]);
    }));

  it("answers as it did, as do its clones, when its bake is made after the start", () =>
    withStore([], async (store) => {
      const names = ["level", grid, "late"];
      await store.call("PutGrid", { grid: "level", cols: 128, rows: 128, bake: true });
      await store.call("PutGrid", { grid, cloneOf: "level" });
      await store.restart("stop");
      await store.call("Edit", { grid, ops: [put("a", 3)] });
      await store.call("PutGrid", { grid: "late", cloneOf: grid });
      await store.call("Edit", { grid, ops: [put("b", 5)] });
      const answers = async () => [
        await Promise.all(names.map((name) => store.call("FindPath", { grid: name, ...path }))),
        await everything(store.daemon),
      ];
      const before = await answers();
      for (const how of ["kill", "stop"]) {
        await store.restart(how, IMPATIENT);
        assert.deepEqual(await answers(), before);
      }
    }));

  it("ends the daemon, and stays in the store, if an answered change then fails", () =>
    withStore([], async (store) => {
      await store.call("PutGrid", { grid, cols: 128, rows: 128, bake: true });
      await store.restart("stop");
      await store.call("Edit", { grid, ops: [put("a", 1), put("b", 2)] });
      await store.call("PutGrid", { grid: "last", ...small });
      await store.kill();
      const flags = ["--listen", "127.0.0.1:0", ...store.flags, ...IMPATIENT];
      const { code, stderr } = await launch([...flags, "--max-obstacles", "1"]).exited;
      assert.equal(code, 1);
      assert.match(stderr, /cannot replay Edit on "room"/);
      await store.start();
      assert.equal((await store.call("GetGrid", { grid })).obstacles, 2);
    }));
});

describe("DeleteGrid", { concurrency: 2 }, () => {
  const withStream = (flags, use) => withDaemon(flags, (daemon) => use(daemon.openStream(), daemon));

  it("ends a running edit and what waits behind it, but nothing sent later", () =>
    withStream(["--delete-wait-ms", "20"], async (stream) => {
      const { ended } = await beginEndlessEdit(stream, grid);
      const behind = fails(stream.call("GetGrid", { grid }), "canceled", /grid was deleted/);
      const deleted = stream.call("DeleteGrid", { grid });
      assert.equal((await stream.call("PutGrid", { grid, ...small })).revision, 1);
      assert.deepEqual([(await ended).code, await deleted], ["canceled", { deleted: true }]);
      await behind;
    }));

  it("ends a running query", () =>
    withStream(["--delete-wait-ms", "20"], async (stream, daemon) => {
      const work = await endlessWork(daemon);
      const query = fails(stream.call("FindPaths", work), "canceled", /grid was deleted/);
      await stream.call("DeleteGrid", { grid: work.grid });
      await query;
    }));

  it("lets quick requests that were sent before it finish", () =>
    withStream(["--delete-wait-ms", "600000"], async (stream) => {
      const [, edited, found] = await Promise.all([
        stream.call("PutGrid", { grid, cols: 300, rows: 300 }),
        stream.call("Edit", { grid, ops: [put("a", 1)] }),
        stream.call("FindPath", { grid, ...path }),
        stream.call("DeleteGrid", { grid }),
      ]);
      assert.deepEqual([edited.revision, found.status], [2, "FOUND"]);
    }));
});

for (const how of ["kill", "stop"]) {
  it(`says that watches were lost in a ${how}, until an edit is applied`, () =>
    withStore([], async (store) => {
      const names = ["watched", "batched", "replaced", "unwatched"];
      for (const name of names) await store.call("PutGrid", { grid: name, ...small });
      const watched = { ...path, watch: "hero" };
      await store.call("FindPath", { grid: "replaced", ...watched });
      await store.call("PutGrid", { grid: "replaced", ...small });
      await store.call("Batch", { grid: "batched", calls: [{ paths: { queries: [watched] } }] });
      await store.call("FindPath", { grid: "watched", ...watched });
      const losses = async (more) => {
        const edit = (name) => store.call("Edit", { grid: name, ops: [put("a", 2)], ...more });
        const replies = await Promise.all(names.map(edit));
        return names.filter((_, i) => replies[i].watchesLost);
      };
      await store.restart(how);
      assert.deepEqual(await losses({ dryRun: true }), ["watched", "batched"]);
      await store.restart(how);
      assert.deepEqual(await losses(), ["watched", "batched"]);
      assert.deepEqual(await losses(), []);
      await store.restart("stop");
      assert.deepEqual(await losses(), []);
    }));
}

it("applies a request with ifEpoch only to the grid of that epoch", () =>
  withStore([], async (store) => {
    const make = async () => {
      await store.call("DeleteGrid", { grid });
      const { epoch } = await store.call("PutGrid", { grid, ...small });
      await store.call("PutCrowd", { grid, crowd: "units" });
      return epoch;
    };
    const [old, epoch] = [await make(), await make()];
    const edit = { ops: [put("a", 1)] };
    const requests = {
      Edit: edit,
      Batch: { calls: [{ edit }] },
      StepCrowd: { crowd: "units", tick: 1, dt: 0.1 },
    };
    for (const [method, request] of Object.entries(requests)) {
      for (const ifEpoch of [old, "no epoch"])
        await fails(store.call(method, { grid, ...request, ifEpoch }), "aborted", /^ifEpoch/);
      await store.daemon.rest(method, { grid, ...request, ifEpoch: epoch });
    }
    const { results } = await store.call("Batch", { grid, calls: [{ edit: { ...edit, ifEpoch: old } }] });
    assert.equal(results[0].error.code, "aborted");
    await store.restart("kill");
    const { tick } = await store.call("GetCrowd", { grid, crowd: "units" });
    const { revision } = await store.call("Edit", { grid, ...edit, ifEpoch: epoch });
    assert.deepEqual([tick, revision], [1, 4]);
  }));
