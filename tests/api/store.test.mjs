import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { base64, block, cell, fails } from "./support/client.mjs";
import { temporaryDirectory } from "./support/daemon.mjs";
import { endlessWork, seeded } from "./support/maps.mjs";
import { encode, methods } from "./support/schema.mjs";
import { everything, noise, randomChange, withStore } from "./support/store.mjs";

const grid = "room";
const small = { grid, cols: 16, rows: 16 };
const put = (id, col) => ({ putObstacle: { id, shape: block(col, 0) } });
const revisionOf = async (store, name = grid) =>
  (await store.call("GetGrid", { grid: name })).revision;
const ignore = () => {};

for (const how of ["kill", "stop"]) {
  describe(`--data-dir, across a ${how}`, { concurrency: 2 }, () => {
    it("keeps all that defines every grid, with its revision and epoch", () =>
      withStore([], async (store) => {
        const below = seeded(3);
        for (let round = 0; round < 4; round++) {
          const changes = Array.from({ length: 200 }, () => randomChange(below));
          await Promise.all(changes.map((change) => store.call(...change).catch(ignore)));
          const before = await everything(store.daemon);
          assert.ok(Object.keys(before).length > 1);
          await store.restart(round % 2 ? how : "stop");
          assert.deepEqual(await everything(store.daemon), before);
        }
      }));

    it("keeps imported and restored grids, and fields that follow edits", () =>
      withStore(["--data-sync", "disk"], async (store) => {
        await store.call("ImportGrid", {
          grid,
          data: base64(new TextEncoder().encode("..#.\n....\n")),
        });
        await store.call("PutField", { grid, field: "exit", goals: [{ at: cell(3, 0) }] });
        const { data } = await store.call("ExportGrid", { grid });
        await store.call("RestoreGrid", { grid: "copy", data });
        await store.call("Edit", { grid: "copy", ops: [put("a", 1)] });
        const read = (name) =>
          store.call("GetField", { grid: name, field: "exit", distances: true });
        const before = [await read(grid), await read("copy")];
        await store.restart(how);
        assert.deepEqual([await read(grid), await read("copy")], before);
      }));

    it("answers a repeated id with the first reply, and applies nothing", () =>
      withStore([], async (store) => {
        await store.call("PutGrid", small);
        const edit = { grid, ops: [put("a", 1)], requestId: "one" };
        const refused = { grid, ops: [put("b", 1)], requireOpen: true, requestId: "two" };
        const path = { from: cell(0, 0), to: cell(3, 0) };
        const batch = {
          grid,
          calls: [{ edit: { ops: [put("a", 2)] } }, { path }],
          requestId: "one",
        };
        const send = () =>
          Promise.all([
            store.call("Edit", edit),
            store.call("Edit", refused),
            store.call("Batch", batch),
          ]);
        const first = await send();
        for (let i = 0; i < 2; i++) {
          await store.restart(how);
          assert.deepEqual(await send(), first);
          assert.equal(await revisionOf(store), 3);
        }
      }));

    it("does not apply a change that failed, though it now could succeed", () =>
      withStore([], async (store) => {
        await store.restart("stop", ["--max-obstacles", "1"]);
        await store.call("PutGrid", small);
        const tooMany = { ops: [put("a", 1), put("b", 2)] };
        await fails(store.call("Edit", { grid, ...tooMany }), "resource_exhausted", /obstacles/);
        const calls = [{ edit: tooMany }, { edit: { ops: [put("c", 3)] } }];
        await store.call("Batch", { grid, calls, requestId: "half" });
        await store.restart(how);
        await store.call("Batch", { grid, calls, requestId: "half" }).catch((error) => {
          assert.deepEqual([how, error.code], ["kill", "aborted"]);
        });
        const { revision, obstacles } = await store.call("GetGrid", { grid });
        assert.deepEqual([revision, obstacles], [2, 1]);
      }));

    it("does not apply a change that was cancelled or late", () =>
      withStore([], async (store) => {
        const { grid: busy, queries } = await endlessWork(store.daemon);
        const stream = store.daemon.openStream();
        const calls = [{ edit: { ops: [put("b", 2)] } }, { paths: { queries } }];
        const ahead = stream.call("Batch", { grid: busy, calls, requestId: "slow" });
        const edit = { grid: busy, ops: [put("a", 1)] };
        while ((await store.call("ListGrids")).grids[0].revision < 3) await sleep(5);
        const late = stream.call("Edit", edit, { timeoutMs: 30 });
        await fails(late, "deadline_exceeded", /deadline/);
        const cancelled = stream.call("Edit", edit);
        stream.cancel(3);
        await fails(cancelled, "canceled", /./);
        stream.cancel(1);
        await ahead.catch(ignore);
        await store.restart(how);
        assert.equal(await revisionOf(store, busy), 3);
      }));

    it("keeps an expired grid gone, and lets a kept one expire", () =>
      withStore([], async (store) => {
        const expiry = (name) => store.daemon.openStream().listen(name).ended;
        await store.call("PutGrid", { ...small, grid: "brief", ttlSeconds: 0.2 });
        await store.call("PutGraph", { graph: "brief", ttlSeconds: 0.05 });
        await expiry("brief");
        while ((await store.call("ListGraphs")).graphs.length) await sleep(10);
        await store.call("PutGrid", { ...small, ttlSeconds: 1.5 });
        await store.restart(how);
        assert.deepEqual(Object.keys(await everything(store.daemon)), [grid]);
        assert.equal((await expiry(grid)).kind, "EXPIRED");
      }));

    it("imports a file of --maps only when it is new, changed or deleted", () => {
      const maps = temporaryDirectory();
      writeFileSync(join(maps, "room.txt"), "....\n....\n");
      return withStore(["--maps", maps], async (store) => {
        await store.call("Edit", { grid, ops: [put("a", 1)] });
        const before = await store.call("GetGrid", { grid });
        await store.restart(how);
        assert.deepEqual(
          { ...(await store.call("GetGrid", { grid })), bytes: 0 },
          { ...before, bytes: 0 },
        );
        writeFileSync(join(maps, "room.txt"), "..#..\n.....\n");
        await store.restart(how);
        const { cols, revision, epoch, obstacles } = await store.call("GetGrid", { grid });
        assert.deepEqual([cols, revision, epoch, obstacles], [5, 3, before.epoch, 0]);
        await store.call("DeleteGrid", { grid });
        await store.restart(how);
        assert.equal(await revisionOf(store), 1);
      });
    });

    it("keeps clones small, whatever becomes of their source", () =>
      withStore([], async (store) => {
        const below = seeded(4);
        const level = { grid: "level", cols: 512, rows: 512, costBytes: noise(below, 512 * 512) };
        await store.call("PutGrid", level);
        const { bytes: oneLevel } = await store.call("GetGrid", { grid: "level" });
        for (let i = 0; i < 24; i++) {
          await store.call("PutGrid", { grid: `room-${i}`, cloneOf: "level" });
          await store.call("Edit", {
            grid: `room-${i}`,
            ops: [put("a", i), { set: { shape: block(i, 9) } }],
          });
          await store.call("Edit", { grid: "level", ops: [put(`own-${i}`, i)] });
          if (i === 8) await store.restart("stop");
          if (i === 16)
            await store.call("PutGrid", { ...level, costBytes: noise(below, 512 * 512) });
        }
        await store.call("DeleteGrid", { grid: "level" });
        const before = await everything(store.daemon);
        await store.restart(how);
        await store.stop();
        assert.ok(store.size < 4 * 512 * 512, `${store.size} bytes on disk`);
        await store.start();
        const { bytes } = await store.call("GetInfo");
        assert.ok(bytes < 8 * oneLevel, `${bytes} bytes in memory, and ${oneLevel} for a level`);
        assert.deepEqual(await everything(store.daemon), before);
      }));
  });
}

describe("--data-dir", { concurrency: 2 }, () => {
  it("does not grow with the number of edits", () =>
    withStore([], async (store) => {
      const below = seeded(5);
      await store.call("PutGrid", { grid, cols: 256, rows: 256 });
      // Most of it is off the grid, so it is quick to apply.
      const patch = { col: 250, row: 250, cols: 256, rows: 256, costBytes: noise(below, 65536) };
      const edit = encode(methods.Edit.input, { grid, ops: [{ patch }] });
      let largest = 0;
      for (let i = 0; i < 400; i++) {
        await store.daemon.connectProto("Edit", edit);
        largest = Math.max(largest, store.size);
      }
      assert.ok(largest < 14 << 20, `${largest} bytes, after 25 MiB of edits`);
      await store.restart("kill");
      assert.equal(await revisionOf(store), 401);
      await store.call("DeleteGrid", { grid });
      await store.stop();
      assert.ok(store.size < 64 << 10, `${store.size} bytes for nothing`);
    }));

  it("keeps grids that are cloned and edited while a checkpoint runs", () =>
    withStore([], async (store) => {
      const below = seeded(6);
      const name = () => `grid-${below(30)}`;
      for (let i = 0; i < 30; i++)
        await store.call("PutGrid", { grid: `grid-${i}`, cols: 300, rows: 300 });
      await store.call("PutGrid", {
        grid,
        cols: 1500,
        rows: 1500,
        costBytes: base64(new Uint8Array(1500 * 1500)),
      });
      for (const end = Date.now() + 400; Date.now() < end;) {
        const source = name();
        store.call("Edit", { grid: source, ops: [put(`id-${below(99)}`, below(300))] });
        store.call("PutGrid", { grid: name(), cloneOf: source });
        await store.call("Edit", { grid: source, ops: [put(`id-${below(99)}`, below(300))] });
        await sleep(2);
      }
      const before = await everything(store.daemon);
      await store.restart("kill");
      assert.deepEqual(await everything(store.daemon), before);
    }));
});
