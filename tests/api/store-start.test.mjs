// What a start may cost, and what becomes of one that is interrupted.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { base64, block, cell, fails } from "./support/client.mjs";
import { launch, temporaryDirectory } from "./support/daemon.mjs";
import { seeded } from "./support/maps.mjs";
import { everything, withStore } from "./support/store.mjs";

const SIDE = 256;
const ground = { cols: SIDE, rows: SIDE };
const numbers = (count) => Array.from({ length: count }, (_, i) => i);

describe("a store that was kept within --max-memory", () => {
  // Each of these gives the grid and the name of one field. The fields do not all fit at once.
  const owners = {
    "one grid": async (store, i) => {
      if (!i) await store.call("PutGrid", { grid: "only", ...ground });
      return { grid: "only", field: `field-${i}` };
    },
    "many grids": async (store, i) => {
      await store.call("PutGrid", { grid: `grid-${i}`, ...ground });
      return { grid: `grid-${i}`, field: "home" };
    },
  };
  for (const [name, makeOwner] of Object.entries(owners))
    it(`starts within it, though it had dropped the fields of ${name}`, () =>
      withStore(["--max-memory", "5M"], async (store) => {
        const fields = [];
        for (const i of numbers(24)) {
          fields.push(await makeOwner(store, i));
          await store.call("PutField", { ...fields[i], goals: [{ at: cell(i, 9 * i) }] });
        }
        assert((await store.daemon.metric("navd_cache_drops_total")) > 0);
        const samples = async () => {
          const all = [];
          for (const field of fields)
            all.push(await store.call("SampleField", { ...field, points: [200.5, 9.5] }));
          return all;
        };
        const before = await samples();
        await store.restart("stop");
        assert.deepEqual(await samples(), before);
      }));

  // Rooms that share a bake, and then come to differ too much to share a base.
  const sources = { clones: { cloneOf: "level" }, "twins of a level": { ...ground, bake: true } };
  const mud = (i) => [5, 70, 140].map((row) => ({ set: { shape: block(i, row, 200), cost: 2.5 } }));
  const changes = [
    mud,
    (i) => [{ moveWindow: { firstCell: cell(i, 0) } }],
    (i) => [...mud(i), { putLink: { id: "hole", from: cell(20, 0), to: cell(250, 250) } }],
  ];
  for (const [name, source] of Object.entries(sources))
    it(`starts within it, with one bake for edited ${name}`, () =>
      withStore(["--max-memory", "12M"], async (store) => {
        await store.call("PutGrid", { grid: "level", ...ground, bake: true });
        for (const i of numbers(9)) {
          await store.call("PutGrid", { grid: `room-${i}`, ...source });
          await store.call("Edit", { grid: `room-${i}`, ops: changes[i % changes.length](i) });
        }
        const answers = async () => {
          const all = {};
          for (const { name: grid, baked, bakeOutdated } of (await store.call("ListGrids")).grids) {
            const query = { grid, from: cell(20, 1), to: cell(250, 250) };
            all[grid] = [baked, bakeOutdated, await store.call("FindPath", query)];
          }
          return all;
        };
        const before = await answers();
        await store.restart("stop");
        assert.deepEqual(await answers(), before);
      }));
});

describe("a store that nearly filled --max-memory", { concurrency: 2 }, () => {
  const LIMIT = 3 << 20;
  // Every block differs from every other, and long runs of one cost are quick to write.
  function stripes(below, count) {
    const costs = new Uint8Array(count);
    for (let i = 0; i < count; i += 64) costs.fill(1 + below(9), i, i + 64);
    return base64(costs);
  }
  const patch = (below, col, row, cols, rows) => ({
    patch: { col, row, cols, rows, costBytes: stripes(below, cols * rows) },
  });
  const crates = numbers(700).map((i) => ({
    putObstacle: { id: `${i}`, shape: block(i % 250, 200 + (i % 7)) },
  }));
  // Each takes a little more memory every time that it is called.
  const fillers = {
    "unrelated grids": (store, below, i) =>
      store.call("PutGrid", { grid: `${i}`, ...ground, costBytes: stripes(below, SIDE * SIDE) }),
    "clones with bases of their own": async (store, below, i) => {
      if (!i) {
        await store.call("PutGrid", { grid: "level", cols: 512, rows: 256 });
        await store.call("Edit", { grid: "level", ops: [patch(below, 0, 0, 512, 256), ...crates] });
      }
      await store.call("PutGrid", { grid: `${i}`, cloneOf: "level" });
      await store.call("Edit", { grid: `${i}`, ops: [patch(below, 64 * (i % 2), 0, 448, 192)] });
    },
    "one grid": async (store, below, i) => {
      if (!i) await store.call("PutGrid", { grid: "only", cols: 512, rows: 8192 });
      // Cells that were walls get no dearer, so the grid keeps no notes on them, and is smallest.
      const ops = [patch(below, 0, 64 * i, 512, 64)];
      const walls = [{ set: { shape: block(0, 64 * i, 512, 64) } }];
      for (const each of [walls, ops]) await store.call("Edit", { grid: "only", ops: each });
    },
  };
  for (const [name, fill] of Object.entries(fillers))
    it(`fits again after a stop and after a kill, with ${name}`, () =>
      withStore([], async (store) => {
        const below = seeded(2);
        const used = () => store.daemon.metric("navd_memory_bytes");
        for (let i = 0; (await used()) < 0.85 * LIMIT; i++) await fill(store, below, i);
        const grids = async () =>
          (await store.call("ListGrids")).grids.map((each) => ({ ...each, bytes: 0 }));
        const before = await grids();
        for (const how of ["kill", "stop"]) {
          await store[how]();
          await store.start(["--max-memory", `${LIMIT}`]);
          assert.deepEqual(await grids(), before);
        }
      }));
});

describe("--max-grids and --max-graphs", () => {
  const tiny = { cols: 1, rows: 1 };
  const names = async (store) => Object.keys(await everything(store.daemon)).sort();

  it("hold for a store whose requests finished in another order than they came", () =>
    withStore(["--max-grids", "2"], async (store) => {
      await store.call("PutGrid", { grid: "old", ...tiny });
      const slow = store.call("PutGrid", { grid: "slow", cols: 512, rows: 512, bake: true });
      // The limit may refuse it, if the bake wins the race.
      await store.call("PutGrid", { grid: "quick", ...tiny }).catch(() => {});
      await store.call("DeleteGrid", { grid: "old" });
      await slow.catch(() => {});
      await store.call("DeleteGraph", { graph: "none" });
      const before = await names(store);
      await store.restart("kill");
      assert.deepEqual(await names(store), before);
    }));

  for (const how of ["kill", "stop"])
    it(`refuse only new ones when they are lowered after a ${how}`, () =>
      withStore([], async (store) => {
        for (const name of ["a", "b"]) {
          await store.call("PutGrid", { grid: name, ...tiny });
          await store.call("PutGraph", { graph: name });
        }
        await store.restart(how, ["--max-grids", "1", "--max-graphs", "1"]);
        await fails(store.call("PutGrid", { grid: "c", ...tiny }), "resource_exhausted", /grids/);
        await fails(store.call("PutGraph", { graph: "c" }), "resource_exhausted", /graphs/);
        assert.deepEqual(await names(store), ["a", "b", "graph a", "graph b"]);
        await store.stop();
        assert.match(store.daemon.output.stderr, /holds 2 grids[^]*holds 2 graphs/);
      }));
});

describe("SIGTERM during the start", () => {
  async function interrupt(flags, cue) {
    const { child, output, exited } = launch(["--listen", "127.0.0.1:0", ...flags]);
    while (!cue.test(output.stderr)) await once(child.stderr, "data");
    child.kill("SIGTERM");
    const { code, stdout, stderr } = await exited;
    assert.deepEqual([code, stdout], [0, ""], stderr);
  }

  it("drops no change whose replay it ends", () =>
    withStore([], async (store) => {
      const grid = "level";
      await store.call("PutGrid", { grid, cols: 1536, rows: 1536 });
      store.call("BakeGrid", { grid }).catch(() => {});
      while ((await store.daemon.metric("navd_memory_bytes")) < 64 << 20);
      await store.kill();
      await interrupt(store.flags, /replaying the last changes/);
      await store.start();
      assert((await store.call("GetGrid", { grid })).baked);
    }));

  it("ends the baking of --maps, and keeps the crowds", () =>
    withStore([], async (store) => {
      const folder = temporaryDirectory();
      writeFileSync(join(folder, "a.txt"), "..\n");
      writeFileSync(join(folder, "b.txt"), `${".".repeat(2048)}\n`.repeat(2048));
      await store.call("PutGrid", { grid: "room", cols: 8, rows: 8 });
      await store.call("PutCrowd", { grid: "room", crowd: "units" });
      await store.stop();
      await interrupt([...store.flags, "--maps", folder], /loaded the grid a/);
      await store.start();
      assert.deepEqual(Object.keys(await everything(store.daemon)).sort(), ["a", "room"]);
      assert.equal((await store.call("ListCrowds", { grid: "room" })).crowds.length, 1);
    }));
});
