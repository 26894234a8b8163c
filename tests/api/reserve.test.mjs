// One room, or one slow client, does not take the memory that the others need.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { build } from "./support/schema.mjs";

/** Calls `make` with 0, 1, 2... until it is refused. Resolves to the count and the refusal. */
async function fill(make) {
  for (let count = 0; count < 5000; count++) {
    const refusal = await make(count).then(
      () => null,
      (error) => error,
    );
    if (refusal) {
      assert.equal(refusal.code, "resource_exhausted", refusal.message);
      return { count, message: refusal.message };
    }
  }
  return assert.fail("nothing was refused");
}

const putField = (daemon, grid, field, col) =>
  daemon.rest("PutField", { grid, field, goals: [{ at: cell(col, 1) }] });

async function tick(daemon, grid, number, field = "f") {
  const ops = [{ putObstacle: { id: `crate-${number}`, shape: block(5 + 60 * number, 70) } }];
  const calls = [{ edit: { ops } }, { sample: { field, points: [9, 9] } }];
  const { results } = await daemon.rest("Batch", { grid, calls });
  assert.deepEqual(results.map((result) => result.error).filter(Boolean), [], grid);
}

async function assertDiagnosticsAnswer(daemon) {
  for (const path of ["/v1/grids", "/v1/graphs", "/metrics", "/v1/info", "/healthz"])
    assert.equal((await daemon.http("GET", path)).status, 200, path);
}

describe("the reserve", () => {
  it("refuses new rooms first, and those that are in keep ticking", async () => {
    await withDaemon(["--max-memory", "12M", "--workers", "2"], async (daemon) => {
      await daemon.rest("PutGrid", { grid: "level", cols: 256, rows: 256 });
      assert.equal((await daemon.http("GET", "/readyz")).status, 200);
      const { count, message } = await fill(async (i) => {
        await daemon.rest("PutGrid", { grid: `r${i}`, cloneOf: "level" });
        await putField(daemon, `r${i}`, "f", i);
      });
      assert.match(message, /--max-memory/);
      assert.ok(count > 10, `${count}`);
      await fails(daemon.rest("CheckReady"), "unavailable", /--max-memory/);

      for (let number = 0; number < 4; number++) {
        for (let i = 0; i < count; i++) await tick(daemon, `r${i}`, number);
        await assertDiagnosticsAnswer(daemon);
      }
      await putField(daemon, "r0", "f", 99);
      for (let i = 0; i < count / 2; i++) await daemon.rest("DeleteGrid", { grid: `r${i}` });
      assert.equal((await daemon.http("GET", "/readyz")).status, 200);
    });
  });

  it("lists the grids when many small ones and their edits have filled the memory", async () => {
    await withDaemon(["--max-memory", "2M"], async (daemon) => {
      await daemon.rest("PutGrid", { grid: "level", cols: 9, rows: 9 });
      await fill((i) => daemon.stream("PutGrid", { grid: `r${i}`, cloneOf: "level" }));
      const ops = (i) => [{ putTarget: { id: `${i}`.padEnd(250, "x"), at: cell(1, 1) } }];
      await fill((i) => daemon.stream("Edit", { grid: "r0", ops: ops(i) }));
      await assertDiagnosticsAnswer(daemon);
      assert.deepEqual(await daemon.rest("DeleteGrid", { grid: "r0" }), { deleted: true });
    });
  });

  it("is not ready with --max-grids grids", async () => {
    await withDaemon(["--max-grids", "1"], async (daemon) => {
      await daemon.grid("..");
      assert.equal((await daemon.http("GET", "/readyz")).status, 503);
    });
  });
});

// A sanitizer brings an allocator of its own.
describe("resident memory", { skip: /san/.test(build) }, () => {
  it("keeps resident memory near the limit when a large bake follows many deleted rooms", async () => {
    await withDaemon(["--max-memory", "64M", "--workers", "4"], async (daemon) => {
      await daemon.rest("PutGrid", { grid: "level", cols: 256, rows: 256 });
      const { count } = await fill(async (i) => {
        await daemon.rest("PutGrid", { grid: `r${i}`, cloneOf: "level" });
        await putField(daemon, `r${i}`, "f", i % 256);
      });
      for (let i = 0; i < count; i++) if (i % 16) await daemon.rest("DeleteGrid", { grid: `r${i}` });
      await daemon.rest("PutGrid", { grid: "large", cols: 900, rows: 900, bake: true });
      const status = readFileSync(`/proc/${daemon.child.pid}/status`, "utf8");
      const peakMib = Number(/VmHWM:\s+(\d+)/.exec(status)[1]) / 1024;
      assert.ok(peakMib <= 1.3 * 64, `${peakMib} MiB`);
    });
  });
});

describe("--max-grid-memory", () => {
  it("stops one grid's growth, and costs no other grid anything", async () => {
    await withDaemon(["--max-grid-memory", "2M"], async (daemon) => {
      await daemon.rest("PutGrid", { grid: "level", cols: 256, rows: 256 });
      const fillFields = (grid) => fill((i) => putField(daemon, grid, `f${i}`, i));
      await daemon.rest("PutGrid", { grid: "greedy", cloneOf: "level" });
      const { count, message } = await fillFields("greedy");
      assert.match(message, /--max-grid-memory/);
      assert.equal((await daemon.rest("ListFields", { grid: "greedy" })).fields.length, count);

      const { grids } = await daemon.rest("ListGrids", { byMemory: true });
      assert.deepEqual(grids.map((grid) => grid.name), ["greedy", "level"]);
      assert.ok(grids[0].ownedBytes > 1 << 20 && grids[0].ownedBytes <= 2 << 20);

      await daemon.rest("PutGrid", { grid: "heir", cloneOf: "greedy" });
      await putField(daemon, "heir", "own", 0);
      for (let i = 0; i < count; i++) await tick(daemon, "greedy", i % 4, `f${i}`);
      await daemon.rest("DeleteField", { grid: "heir", field: "own" });
      assert.equal(await daemon.metric("navd_cache_drops_total"), 0);
    });
  });

  it("counts a grid's cells and obstacles, however it was made", async () => {
    await withDaemon(["--max-grid-memory", "256K"], async (daemon) => {
      const costs = Buffer.from(Array.from({ length: 1 << 20 }, (_, i) => 1 + (i % 7)));
      const large = { cols: 1024, rows: 1024, costBytes: costs.toString("base64") };
      await fails(daemon.grid(null, large), "resource_exhausted", /--max-grid-memory/);

      const grid = await daemon.grid("..");
      const ops = (i) =>
        Array.from({ length: 20 }, (_, k) => ({
          putObstacle: { id: `${i}-${k}`, shape: block(0, 0) },
        }));
      const { count } = await fill((i) => grid.edit(...ops(i)));
      assert.equal((await grid.call("GetGrid")).obstacles, 20 * count);

      await grid.edit({ clearObstacles: {} });
      for (let i = 0; i < count / 2; i++) await grid.edit(...ops(i));
      await grid.call("RestoreGrid", { data: (await grid.call("ExportGrid")).data });
      const more = await fill((i) => grid.edit(...ops(count + i)));
      assert.ok(more.count < 0.6 * count, `${more.count} of ${count}`);
    });
  });
});

describe("a client that does not read", () => {
  const requests = {
    GetCells: "GET /v1/grids/g/cells HTTP/1.1\r\nHost: localhost\r\n\r\n",
    Batch:
      "POST /v1/grids/g/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: 24\r\n\r\n" +
      '{"calls":[{"cells":{}}]}',
  };
  for (const [method, request] of Object.entries(requests))
    it(`holds --max-unsent and one reply, of ${method}`, async () => {
      await withDaemon(["--max-unsent", "1M"], async (daemon) => {
        await daemon.rest("PutGrid", { grid: "g", cols: 1500, rows: 1500 });
        const replyBytes = (1500 * 1500 * 4 * 4) / 3;
        const before = await daemon.metric("navd_memory_bytes");
        daemon.openHttp().socket.pause().write(request.repeat(20));
        const answered = () => daemon.metric(`navd_requests_total{method="${method}"}`);
        while (!(await answered())) continue;
        await daemon.rest("GetCells", { grid: "g", layer: "TERRAIN", cols: 9, rows: 9 });
        const held = () => daemon.metric("navd_memory_bytes").then((bytes) => bytes - before);
        while ((await held()) > 1.2 * replyBytes && (await answered()) < 4) continue;
        assert.ok((await held()) <= 1.2 * replyBytes);
      });
    });
});
