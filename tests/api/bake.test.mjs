import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell } from "./support/client.mjs";
import { sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { withStore } from "./support/store.mjs";

const SIDE = 200;
// A pocket that the straight line runs into, and a patch of mud.
const mark = (col, row) => {
  const isWall =
    (col === 100 && row >= 10 && row <= 190) || (col >= 40 && col <= 100 && row % 180 === 10);
  return isWall ? "#" : col < 5 && row < 5 ? "3" : ".";
};
const text = Array.from({ length: SIDE }, (_, row) =>
  Array.from({ length: SIDE }, (_, col) => mark(col, row)).join(""),
);
const BAKE_BYTES = 32 * SIDE * SIDE;
const crate = { putObstacle: { id: "crate", shape: block(120, 40, 3, 3) } };

const crossing = (daemon, grid) =>
  daemon.stream("FindPath", { grid, from: cell(50, 90), to: cell(150, 100) });

const memoryOf = (daemon) => daemon.metric("navd_memory_bytes");

async function makeRooms(daemon, count) {
  for (let i = 0; i < count; i++) {
    await daemon.stream("PutGrid", { grid: `room-${i}`, cloneOf: "level" });
    await daemon.stream("Edit", { grid: `room-${i}`, ops: [crate] });
  }
}

describe("baking", () => {
  const daemon = sharedDaemon([]);

  it("shortens searches and keeps the revision, the fields and the watches", async () => {
    const grid = "once";
    const plain = await daemon.rest("PutGrid", { grid, text });
    await daemon.rest("PutField", { grid, field: "home", goals: [{ at: cell(0, 0) }] });
    const slow = await crossing(daemon, grid);
    await daemon.rest("FindPath", { grid, from: cell(119, 41), to: cell(124, 41), watch: "w" });
    const baked = await daemon.json("POST", `/v1/grids/${grid}/bake`);
    assert.deepEqual([plain.baked, baked.baked, baked.bakeOutdated], [false, true, false]);
    assert.deepEqual([baked.revision, baked.epoch], [plain.revision, plain.epoch]);
    assert(baked.bytes > plain.bytes + BAKE_BYTES);
    const fast = await crossing(daemon, grid);
    assert(fast.cost === slow.cost && fast.expanded < slow.expanded);
    assert.deepEqual((await daemon.rest("Edit", { grid, ops: [crate] })).stale, ["w"]);
    assert.equal((await daemon.rest("GetField", { grid, field: "home" })).revision, 2);
  });

  it("answers with no search at the deep level, in clones and after a snapshot", async () => {
    const levels = ({ bakeLevel, bakeLevelInUse }) => [bakeLevel, bakeLevelInUse];
    const quick = await daemon.rest("PutGrid", { grid: "deep", text, bake: true });
    assert.deepEqual(levels(quick), ["QUICK", "QUICK"]);
    const slow = await crossing(daemon, "deep");
    const deep = await daemon.json("POST", "/v1/grids/deep/bake?bakeLevel=DEEP");
    assert.deepEqual([...levels(deep), deep.deepBakeStopped], ["DEEP", "DEEP", undefined]);
    await daemon.rest("PutGrid", { grid: "deep-room", cloneOf: "deep", bake: true });
    await daemon.rest("Edit", { grid: "deep-room", ops: [crate] });
    const { data } = await daemon.stream("ExportGrid", { grid: "deep-room" });
    await daemon.stream("RestoreGrid", { grid: "deep-copy", data });
    for (const grid of ["deep", "deep-room", "deep-copy"]) {
      const { cost, expanded } = await crossing(daemon, grid);
      assert.deepEqual([cost, expanded], [slow.cost, 0]);
    }
    const hole = { set: { shape: block(100, 90, 1, 11), cost: 1 } };
    await daemon.rest("Edit", { grid: "deep-room", ops: [hole] });
    const dug = await daemon.rest("GetGrid", { grid: "deep-room" });
    assert.deepEqual(levels(dug), ["DEEP", undefined]);
    assert((await crossing(daemon, "deep-room")).cost < 105);
    const lowered = await daemon.rest("BakeGrid", { grid: "deep", bakeLevel: "QUICK" });
    assert.deepEqual([lowered.bakeLevel, lowered.bytes], ["QUICK", quick.bytes]);
  });

  it("says why a deep bake stopped, and refuses a level with bake=false", async () => {
    const muddy = await daemon.rest("PutGrid", { grid: "bog", text: [".99"], bakeLevel: "DEEP" });
    assert.deepEqual([muddy.baked, muddy.bakeLevel], [true, "QUICK"]);
    assert.match(muddy.deepBakeStopped, /cost more than the cheapest/);
    const file = { grid: "file", data: Buffer.from("..#\n...\n"), bakeLevel: "DEEP" };
    assert.equal((await daemon.stream("ImportGrid", file)).bakeLevel, "DEEP");
    await assert.rejects(daemon.stream("ImportGrid", { ...file, bake: false }), {
      code: "invalid_argument",
      message: /bakeLevel.*bake /,
    });
  });

  it("is set aside by a hole in a wall, until the next bake", async () => {
    const grid = "dug";
    await daemon.rest("PutGrid", { grid, text, bake: true });
    await daemon.rest("Edit", { grid, ops: [{ set: { shape: block(100, 90, 1, 11), cost: 1 } }] });
    assert((await daemon.rest("GetGrid", { grid })).bakeOutdated);
    assert((await crossing(daemon, grid)).cost < 105);
    assert(!(await daemon.rest("BakeGrid", { grid })).bakeOutdated);
    assert((await crossing(daemon, grid)).cost < 105);
  });

  it("names a grid that is not there", () =>
    assert.rejects(daemon.rest("BakeGrid", { grid: "nowhere" }), { code: "not_found" }));

  it("is held once for a level, its clones and their restored snapshots", () =>
    withDaemon([], async (own) => {
      await own.stream("PutGrid", { grid: "level", text, bake: true });
      await makeRooms(own, 10);
      const expected = await crossing(own, "room-0");
      const { data } = await own.stream("ExportGrid", { grid: "room-0" });
      await withDaemon([], async (other) => {
        const restore = (_, i) => other.stream("RestoreGrid", { grid: `room-${i}`, data });
        for (const room of await Promise.all(Array.from({ length: 10 }, restore)))
          assert(room.baked && !room.bakeOutdated);
        assert.deepEqual(await crossing(other, "room-9"), { ...expected, revision: 1 });
        for (const each of [own, other]) assert((await memoryOf(each)) < 4 * BAKE_BYTES);
      });
    }));

  for (const how of ["stop", "kill"])
    it(`is made again, once, after a ${how}`, () =>
      withStore([], async (store) => {
        await store.call("PutGrid", { grid: "level", text });
        await store.call("PutGrid", { grid: "early", cloneOf: "level" });
        await store.call("BakeGrid", { grid: "level" });
        await makeRooms(store.daemon, 10);
        const dig = { set: { shape: block(100, 150), cost: 1 } };
        await store.call("Edit", { grid: "room-1", ops: [dig] });
        await store.call("BakeGrid", { grid: "room-1" });
        const answers = () =>
          Promise.all(["early", "room-0", "room-1"].map((grid) => crossing(store.daemon, grid)));
        const before = await answers();
        await store.restart(how);
        assert.deepEqual(await answers(), before);
        for (const { name, baked, bakeOutdated } of (await store.call("ListGrids")).grids)
          assert.deepEqual([baked, bakeOutdated], [name !== "early", false], name);
        assert((await memoryOf(store.daemon)) < 6 * BAKE_BYTES);
      }));

  it("keeps a deep bake in --data-dir, and makes a missing or damaged copy again", () =>
    withStore([], async (store) => {
      const copies = () => readdirSync(store.directory).filter((name) => name.includes("bake"));
      await store.call("PutGrid", { grid: "level", text, bakeLevel: "DEEP" });
      await makeRooms(store.daemon, 2);
      const before = await crossing(store.daemon, "room-1");
      assert.deepEqual([copies().length, before.expanded], [1, 0]);
      const file = store.path(copies()[0]);
      const whole = readFileSync(file);
      const flipped = whole.map((byte, i) => byte ^ (i === whole.length - 9));
      const harms = [
        ["kill", undefined],
        ["kill", () => writeFileSync(file, flipped)],
        ["stop", undefined],
        ["stop", () => writeFileSync(file, whole.subarray(0, 40))],
        ["kill", () => rmSync(file)],
      ];
      for (const [how, harm] of harms) {
        await store[how]();
        const { ino } = statSync(file);
        harm?.();
        await store.start();
        assert.deepEqual(await crossing(store.daemon, "room-1"), before);
        assert(readFileSync(file).equals(whole) && (harm || statSync(file).ino === ino));
      }
      for (const grid of ["level", "room-0", "room-1"]) await store.call("DeleteGrid", { grid });
      await store.stop();
      assert.deepEqual(copies(), []);
    }));

  it("holds up no small restore with a large one", () =>
    withDaemon(["--workers", "1"], async (own) => {
      const snapshotOf = async (side) => {
        await own.stream("PutGrid", { grid: "source", cols: side, rows: side, bake: true });
        const { data } = await own.stream("ExportGrid", { grid: "source" });
        await own.stream("DeleteGrid", { grid: "source" });
        return data;
      };
      const [large, small] = [await snapshotOf(1024), await snapshotOf(32)];
      const slow = own.rest("RestoreGrid", { grid: "large", data: large });
      while ((await memoryOf(own)) < 32 << 20);
      await own.stream("RestoreGrid", { grid: "small", data: small });
      const { grids } = await own.stream("ListGrids");
      assert.deepEqual(
        grids.map(({ name }) => name),
        ["small"],
      );
      await slow;
    }));

  it("is done for --maps, unless a map's options say no", () => {
    const folder = temporaryDirectory();
    for (const name of ["a", "b"]) writeFileSync(join(folder, `${name}.txt`), "..#\n...\n");
    writeFileSync(join(folder, "b.txt.options"), "bake=false\n");
    return withDaemon(["--maps", folder], async (own) => {
      const { grids } = await own.stream("ListGrids");
      assert.deepEqual(
        grids.map((grid) => grid.baked),
        [true, false],
      );
    });
  });

  for (const how of ["stop", "kill"])
    it(`leaves the grid as it was when it is late, even after a ${how}`, () =>
      withStore([], async (store) => {
        const grid = "big";
        await store.call("PutGrid", { grid, cols: 2048, rows: 2048 });
        const late = store.daemon.openStream().call("BakeGrid", { grid }, { timeoutMs: 20 });
        await assert.rejects(late, { code: "deadline_exceeded" });
        assert.equal((await store.call("GetGrid", { grid })).baked, false);
        await store.restart(how);
        assert.equal((await store.call("GetGrid", { grid })).baked, false);
      }));

  it("is refused past the memory limit, and leaves the grid as it was", () =>
    withDaemon(["--max-memory", "16M"], async (own) => {
      await own.stream("PutGrid", { grid: "big", cols: 1024, rows: 1024 });
      await assert.rejects(own.stream("BakeGrid", { grid: "big" }), { code: "resource_exhausted" });
      assert.equal((await own.stream("GetGrid", { grid: "big" })).baked, false);
      assert.equal((await crossing(own, "big")).status, "FOUND");
    }));
});
