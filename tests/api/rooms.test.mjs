import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { base64, block, cell, fails, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { CostMap, endlessWork, seeded } from "./support/maps.mjs";

const tower = (id, ...place) => ({ putObstacle: { id, shape: block(...place) } });
const field = "f";

describe("clones", () => {
  const daemon = sharedDaemon();

  it("have the source's obstacles and fields, and lives of their own", async () => {
    const level = await daemon.grid("....", { ttlSeconds: 1000 });
    await level.call("PutField", { field, goals: [{ at: cell(0, 0) }] });
    await level.edit(tower("a", 3, 0));
    const room = await daemon.grid(null, { cloneOf: level.name });
    assert.deepEqual([room.info.revision, room.info.ttlSeconds], [1, 0]);
    assert.notEqual(room.info.epoch, level.info.epoch);
    const read = async (grid, more) =>
      floats((await grid.call("GetField", { field, distances: true, ...more })).distances);
    assert.deepEqual(await read(room, { allowStale: true }), [0, 1, 2, -1]);
    await room.edit({ removeObstacle: { id: "a" } });
    assert.deepEqual(await read(level), [0, 1, 2, -1]);
    await level.call("DeleteGrid");
    assert.equal((await room.call("PutGrid", { cloneOf: room.name })).revision, 3);
    assert.deepEqual(await read(room), [0, 1, 2, 3]);
  });

  it("need a source, and nothing that contradicts it", async () => {
    await fails(daemon.grid(null, { cloneOf: "nothing" }), "not_found", /cloneOf.*nothing/);
    await isInvalid(daemon.grid("..", { cloneOf: "nothing" }), /cloneOf and text/);
    const diagonal = "NO_CORNER_CUTTING";
    await isInvalid(daemon.grid(null, { cloneOf: "nothing", diagonal }), /cloneOf and diagonal/);
    await isInvalid(daemon.grid(null, { cloneOf: "a b" }), /cloneOf/);
  });

  it("take under 64 KiB each on a large level, with an obstacle and a path", async (t) => {
    const random = seeded(3);
    const map = CostMap.random(random, 1024, 1024, [0]);
    const level = await daemon.grid(null, map.source);
    const query = (col, row) => ({ from: cell(col - 9, row), to: cell(col + 9, row + 5), snap: 8 });
    await level.call("FindPath", query(500, 500));
    const before = (await daemon.rest("GetInfo")).bytes;
    for (let i = 0; i < 1000; i++) {
      const [grid, col, row] = [`room-${i}`, 20 + random(980), 20 + random(980)];
      await Promise.all([
        daemon.stream("PutGrid", { grid, cloneOf: level.name }),
        daemon.stream("Edit", { grid, ops: [tower("t", col, row, 2, 2)] }),
        daemon.stream("FindPath", { grid, ...query(col, row) }),
      ]);
    }
    const each = ((await daemon.rest("GetInfo")).bytes - before) / 1000;
    t.diagnostic(`${each} bytes a room`);
    assert.ok(each < 64 << 10);
  });
});

describe("a time to live", () => {
  const daemon = sharedDaemon();

  it("runs out while a client only listens", async () => {
    const stream = daemon.openStream();
    stream.call("PutGrid", { grid: "brief", text: [".."], ttlSeconds: 0.1 });
    assert.equal((await stream.listen("brief").ended).kind, "EXPIRED");
    await fails(daemon.rest("GetGrid", { grid: "brief" }), "not_found", /brief/);
    await isInvalid(daemon.grid(".", { ttlSeconds: -1 }), /ttlSeconds/);
  });

  it("is counted from the last use, and goes with the grid that had it", async () => {
    const used = await daemon.grid(".", { ttlSeconds: 1 });
    const replaced = await daemon.grid(".", { ttlSeconds: 0.5 });
    await replaced.call("PutGrid", { text: ["."] });
    for (const end = Date.now() + 1300; Date.now() < end; await sleep(20))
      await used.call("GetGrid");
    assert.equal((await replaced.call("GetGrid")).ttlSeconds, 0);
  });
});

describe("guards", () => {
  const daemon = sharedDaemon();
  const keepConnected = { from: [cell(4, 0), cell(0, 0)], to: [cell(4, 2)] };

  it("say why they refuse, and agree with the buildable mask", async () => {
    const grid = await daemon.grid("..#../...../..#..");
    const build = (col, row) =>
      grid.call("Edit", {
        ops: [tower("t", col, row)],
        keepConnected,
        requireOpen: true,
        dryRun: true,
      });
    assert.deepEqual(await build(2, 1), {
      accepted: false,
      revision: 1,
      cutOff: [1],
      stale: [],
      refusal: "CUTS_OFF",
    });
    assert.equal((await build(0, 0)).refusal, "COVERS_PLACE");
    assert.equal((await build(2, 0)).refusal, "NOT_OPEN");
    const mask = Buffer.from((await grid.call("GetBuildable", { keepConnected })).mask, "base64");
    for (const [i, byte] of mask.entries()) {
      assert.equal((await build(i % 5, Math.floor(i / 5))).accepted, byte === 1);
    }
    assert.deepEqual([mask.length, await grid.call("GetGrid")], [15, grid.info]);
  });

  it("take a body", async () => {
    const grid = await daemon.grid("...../.....");
    const guard = { from: [cell(0, 0)], to: [cell(3, 0)] };
    const build = (body) =>
      grid.call("Edit", { ops: [tower("t", 2, 0)], keepConnected: { ...guard, ...body } });
    assert.equal((await build({ agentSize: 2 })).accepted, false);
    assert.equal((await build({ radius: 0.5 })).accepted, true);
  });
});

describe("batches and request ids", () => {
  const daemon = sharedDaemon([
    "--max-calls",
    "6",
    "--max-request-ids",
    "3",
    "--max-kept-replies",
    "300",
  ]);
  const path = { from: cell(0, 0), to: cell(2, 0) };

  it("runs calls in order, each standing alone", async () => {
    const grid = await daemon.grid("...");
    const calls = [
      { path },
      { edit: { ops: [{}] } },
      {},
      { path: { ...path, grid: "other" } },
      { edit: { ops: [tower("t", 1, 0)] } },
      { path },
    ];
    const { results } = await grid.call("Batch", { calls });
    assert.deepEqual(
      results.map((each) => each.path?.status ?? each.error?.code ?? each.edit.revision),
      ["FOUND", ...Array(3).fill("invalid_argument"), 2, "UNREACHABLE"],
    );
    await fails(grid.call("Batch", { calls: [...calls, {}] }), "resource_exhausted", /--max-calls/);
    assert.deepEqual(await grid.call("Batch"), { results: [] });
  });

  it("says what a batch applied before its deadline", async () => {
    const { grid, queries } = await endlessWork(daemon);
    const calls = [
      { edit: { ops: [tower("t", 5, 5)] } },
      { paths: { queries: queries.slice(0, 200) } },
    ];
    const { results } = await daemon
      .openStream()
      .call("Batch", { grid, calls }, { timeoutMs: 500 });
    assert.deepEqual(
      [results[0].edit.accepted, results[1].error.code],
      [true, "deadline_exceeded"],
    );
  });

  it("repeats the first reply on any transport, and applies nothing", async () => {
    const { name: grid, call } = await daemon.grid("...");
    const edit = { grid, ops: [tower("t", 1, 0)], requestId: "1", ifRevision: 1 };
    await daemon.rest("Edit", { ...edit, dryRun: true });
    const edits = await Promise.all(
      ["stream", "stream", "rest"].map((via) => daemon[via]("Edit", edit)),
    );
    const batch = { grid, requestId: "1", calls: [{ edit: { ops: edit.ops } }, { path }, {}] };
    const batches = await Promise.all(
      ["stream", "stream", "rest"].map((via) => daemon[via]("Batch", batch)),
    );
    for (const replies of [edits, batches]) assert.deepEqual(replies, Array(3).fill(replies[0]));
    assert.equal((await call("GetGrid")).revision, 3);
  });

  it("forgets replies, and then ids, oldest first", async () => {
    const grid = await daemon.grid(null, { cols: 10, rows: 10 });
    const tick = (requestId) =>
      grid.call("Batch", {
        requestId,
        calls: [{ edit: { ops: [tower("t", 1, 0)] } }, { cells: {} }],
      });
    await tick("a");
    assert.deepEqual(await tick("b"), await tick("b"));
    await fails(tick("a"), "aborted", /was carried out/);
    await tick("c");
    await tick("d");
    assert.equal((await tick("a")).results[0].edit.revision, 6);
  });
});

describe("fields in a room", () => {
  const daemon = sharedDaemon(["--max-targets", "2"]);
  const target = (id, col, more) => ({ putTarget: { id, at: cell(col, 0), ...more } });

  it("follow the targets of their group", async () => {
    const grid = await daemon.grid("....");
    await grid.call("PutField", { field, group: 2 });
    const read = async () =>
      floats((await grid.call("GetField", { field, distances: true })).distances);
    await grid.edit(target("a", 0), target("b", 3, { groups: 3 }));
    assert.deepEqual(await read(), [3, 2, 1, 0]);
    await grid.edit(target("a", 0, { groups: 2, influence: 1 }));
    assert.deepEqual(await read(), [0, 1, 2, 1]);
    await fails(grid.edit(target("c", 1)), "resource_exhausted", /targets/);
    await grid.edit({ removeTarget: { id: "a" } }, { removeTarget: { id: "b" } });
    assert.deepEqual(await read(), [-1, -1, -1, -1]);
  });

  it("send what changed, or all if the client may hold another field", async () => {
    const grid = await daemon.grid(null, { cols: 100, rows: 100 });
    const put = (col) => grid.call("PutField", { field, goals: [{ at: cell(col, 0) }] });
    const size = async (request) =>
      Buffer.from((await grid.call("GetField", { field, ...request })).directions, "base64").length;
    await put(0);
    assert.equal(await size({ since: 1 }), 0);
    await grid.edit(tower("t", 97, 97));
    const changed = await size({ since: 1, epoch: grid.info.epoch });
    assert.ok(changed > 0 && changed < 1000);
    assert.equal(await size({ since: 1, epoch: "another" }), 10000);
    await put(99);
    assert.equal(await size({ since: 2 }), 10000);
  });

  it("are left alone by edits, and catch up after a stale read", async () => {
    const grid = await daemon.grid("....");
    await grid.call("PutField", { field, goals: [{ at: cell(0, 0) }] });
    await grid.edit(tower("t", 1, 0));
    const trace = () => grid.call("FindPath", { from: cell(3, 0), field, allowStale: true });
    const { revision, status } = await trace();
    assert.deepEqual([revision, status], [1, "FOUND"]);
    while ((await grid.call("SampleField", { field, allowStale: true })).revision === 1);
    assert.equal((await trace()).status, "UNREACHABLE");
  });
});

describe("snapshots", () => {
  const daemon = sharedDaemon();
  const bytesOf = async (grid) => Buffer.from((await grid.call("ExportGrid")).data, "base64");
  const restore = (grid, bytes) =>
    daemon.rest("RestoreGrid", { grid, data: bytes.toString("base64") });

  it("carry all that defines a grid", async () => {
    const costs = Float32Array.from({ length: 150 * 70 }, (_, i) =>
      i % 150 < 64 ? 300 : i % 150 < 128 ? i % 7 : (i % 3) * 0.01,
    );
    const geometry = {
      cellSize: 0.3,
      origin: { x: 0.1, y: -2 },
      firstCell: cell(-70, 5),
      diagonal: "ALWAYS",
      radius: 0.1,
    };
    const grid = await daemon.grid(null, {
      cols: 150,
      rows: 70,
      costFloats: base64(costs),
      ...geometry,
    });
    const shapes = [
      block(0, 9, 2, 3),
      { rect: { x: 1, y: 1, width: 2, height: 3 } },
      { circle: { x: -5, y: 5, radius: 1 } },
      { polygon: { points: [5, 5, 9, 5, 7, 9] } },
    ];
    await grid.edit(
      ...shapes.map((shape, i) => ({ putObstacle: { id: `${i}`, shape, cost: i } })),
      { putTarget: { id: "t", at: { x: -9, y: 3 }, groups: 6, influence: 2 } },
    );
    await grid.call("PutField", { field: "a", group: 4, agentSize: 2, snap: 1 });
    await grid.call("PutField", {
      field: "b",
      goals: [{ at: cell(-60, 9), influence: 1 }, { at: cell(-9, 9) }],
      radius: 0,
      within: 1,
    });
    const copy = await restore("copy", await bytesOf(grid));
    const steady = { name: "", revision: 0, epoch: "", bytes: 0 };
    assert.deepEqual({ ...copy, ...steady }, { ...(await grid.call("GetGrid")), ...steady });
    assert.equal(copy.revision, 1);
    const calls = [
      { cells: {} },
      { cells: { layer: "TERRAIN" } },
      ...["a", "b"].map((name) => ({ getField: { field: name, distances: true } })),
      { edit: { ops: [{ removeObstacle: { id: "3" } }] } },
      { cells: {} },
    ];
    const look = async (name) =>
      JSON.stringify(await daemon.rest("Batch", { grid: name, calls })).replace(
        /"revision":\d/g,
        "",
      );
    const seen = await look("copy");
    assert.ok(seen === (await look(grid.name)) && !seen.includes("error"));
  });

  it("are small for a large plain grid", async () => {
    assert.ok((await bytesOf(await daemon.grid(null, { cols: 2048, rows: 2048 }))).length < 100);
  });

  it("are refused when damaged anywhere, cut short or newer", async () => {
    const grid = await daemon.grid(".#./..3");
    const file = await bytesOf(grid);
    const changed = (i, value) => Buffer.from(file).fill(value, i, i + 1);
    for (let i = 0; i < file.length; i++) {
      await isInvalid(restore(grid.name, changed(i, file[i] ^ 0x10)), /^data: .*snapshot/);
      await isInvalid(restore(grid.name, file.subarray(0, i)), /^data: .*snapshot/);
    }
    await isInvalid(restore(grid.name, changed(16, 99)), /version 99/);
    assert.deepEqual(await grid.call("GetGrid"), grid.info);
  });
});

describe("a room that runs out of memory", () => {
  it("watches all of a request's paths or none", () =>
    withDaemon(["--max-memory", "3M", "--workers", "1"], async (daemon) => {
      const grid = await daemon.grid(null, { cols: 2000, rows: 1 });
      const ask = (round) => {
        const keys = ["shared", ...Array.from({ length: 20 }, (_, i) => `${round}-${i}`)];
        const queries = keys.map((watch) => ({ from: cell(0, 0), to: cell(1999, 0), watch }));
        return grid.call("FindPaths", { queries }).then(() => keys);
      };
      const watched = new Set();
      let round = 0;
      const fill = async () => {
        for (; ; round++) for (const key of await ask(round)) watched.add(key);
      };
      await fails(fill(), "resource_exhausted", /memory/);
      const keys = [...watched, ...Array.from({ length: 20 }, (_, i) => `${round}-${i}`)];
      for (const watch of keys) {
        assert.equal((await grid.call("DeleteWatch", { watch })).deleted, watched.has(watch));
      }
      assert.ok(watched.size);
    }));
});
