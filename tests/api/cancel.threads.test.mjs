// The work that these tests start would run for minutes, so each passes only if it is stopped.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { Daemon, sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { endlessWork } from "./support/maps.mjs";
import { httpRequest } from "./support/sockets.mjs";

// Thousands of ops that each repaint the whole grid.
const endlessEdit = (grid) => ({
  grid,
  ops: Array.from({ length: 4000 }, (_, i) => ({
    set: { shape: { circle: { x: 2000, y: 2000, radius: 1900 } }, cost: 1 + (i % 7) },
  })),
});

describe("long work", { timeout: 120000 }, () => {
  const daemon = sharedDaemon(["--workers", "1"]);

  it("lets other grids, and short work on its own, take turns on one worker", async () => {
    const work = await endlessWork(daemon);
    const stream = daemon.openStream();
    const running = [1, 2, 3].map(() =>
      fails(stream.call("FindPaths", work), "canceled", /cancelled/),
    );
    const { name: quiet } = await daemon.grid(null, { cols: 64, rows: 64 });
    for (const grid of [quiet, work.grid]) {
      const { paths } = await stream.call("FindPaths", {
        grid,
        queries: [{ from: cell(0, 0), to: cell(9, 0) }],
      });
      assert.equal(paths[0].cost, 9);
    }
    assert.equal(
      (await stream.call("Edit", { grid: work.grid, ops: [{ set: { shape: block(0, 0) } }] }))
        .revision,
      3,
    );
    [1, 2, 3].forEach((id) => stream.cancel(id));
    await Promise.all(running);
  });

  it("stops at its deadline", async () => {
    const work = await endlessWork(daemon);
    const stream = daemon.openStream();
    const calls = [300, 1, 100].map((timeoutMs) => stream.call("FindPaths", work, { timeoutMs }));
    await Promise.all(calls.map((call) => fails(call, "deadline_exceeded", /deadline/)));
    const headers = { "content-type": "application/json", "connect-timeout-ms": 50 };
    await assert.rejects(
      daemon.json("POST", "/navd.v1.Nav/FindPaths", JSON.stringify(work), headers),
      {
        status: 504,
        code: "deadline_exceeded",
      },
    );
    assert.deepEqual(await stream.call("CheckHealth", {}, { timeoutMs: 60000 }), { ok: true });
  });

  it("holds up only its own grid when it is an edit, and changes nothing when cancelled", async () => {
    const { name: grid, info } = await daemon.grid(null, { cols: 4096, rows: 4096 });
    const stream = daemon.openStream();
    const edit = fails(stream.call("Edit", endlessEdit(grid)), "canceled", /cancelled/);
    const behind = stream.call("GetGrid", { grid });
    await stream.call("PutGrid", { grid: "elsewhere", text: ["."] });
    await fails(
      stream.call("DrawGrid", { grid }, { timeoutMs: 20 }),
      "deadline_exceeded",
      /deadline/,
    );
    stream.cancel(1);
    await edit;
    assert.deepEqual(await behind, info);
  });

  it("can be cancelled at any point, with one answer each", async () => {
    const { name: grid } = await daemon.grid(null, { cols: 300, rows: 300 });
    const stream = daemon.openStream();
    await stream.call("PutField", { grid, field: "f", goals: [{ at: cell(0, 0) }] });
    const calls = [];
    for (let i = 0; i < 120; i++) {
      const [method, request] = [
        ["Edit", { ops: [{ set: { shape: block(1, 1, 290, 290), cost: 1 + (i % 5) } }] }],
        ["DrawGrid", { field: "f", from: cell(0, 0), to: cell(299, 200) }],
        ["GetField", { field: "f" }],
      ][i % 3];
      const call = stream.call(method, { grid, ...request }, { timeoutMs: i % 7 });
      calls.push(call.catch(({ code }) => assert.match(code, /canceled|deadline_exceeded/)));
      if (i % 4 === 0) stream.cancel(stream.lastId - (i % 5));
      if (i % 10 === 0) await Promise.all(calls.slice(0, -5));
    }
    const applied = (await Promise.all(calls)).filter((reply) => reply?.accepted).length;
    assert.equal((await stream.call("GetField", { grid, field: "f" })).revision, 1 + applied);
  });
});

describe("hanging up and stopping", { timeout: 120000 }, () => {
  it("stops the reads of a client that hangs up, applies its edits, and serves the next", async () => {
    // The daemon could not stop in time if any of the work were still running.
    await withDaemon(["--stop-timeout-ms", "3600000"], async (daemon) => {
      const work = await endlessWork(daemon);
      for (const hangUp of ["end", "resetAndDestroy"]) {
        const grid = await daemon.grid("...");
        const connection = daemon.openHttp();
        connection.write(httpRequest("POST", `/v1/grids/${work.grid}/paths`, work));
        connection.write(
          httpRequest("POST", `/v1/grids/${grid.name}/edit`, {
            ops: [{ set: { shape: block(1, 0) } }],
          }),
        );
        while ((await grid.call("GetGrid")).revision < 2);
        connection.socket[hangUp]();
        await connection.closed;
        assert.equal((await grid.path([0, 0], [2, 0])).status, "UNREACHABLE");
      }
    });
  });

  it("cancels what is still running after SIGTERM, and exits clean", async () => {
    const daemon = await new Daemon().start(["--stop-timeout-ms", "50"]);
    const stream = daemon.openStream();
    const running = fails(
      stream.call("FindPaths", await endlessWork(daemon)),
      "unavailable",
      /stopping/,
    );
    await stream.call("CheckHealth");
    daemon.openHttp().write("PUT /v1/grids/half HTTP/1.1\r\nContent-Length: 99\r\n\r\n{");
    await Promise.all([daemon.stop(), running]);
  });

  it("stops reading from a client that does not read, and stops in spite of it", async () => {
    await withDaemon(
      ["--max-unsent", "64K", "--max-pipeline", "2", "--stop-timeout-ms", "50"],
      async (daemon) => {
        const grid = await daemon.grid(null, { cols: 512, rows: 512 });
        const connection = daemon
          .openHttp()
          .write(httpRequest("GET", `/v1/grids/${grid.name}/cells`).repeat(500));
        await once(connection.socket, "data");
        connection.socket.pause();
        // Each of these takes a turn with the other connection's work, if there is any.
        for (let i = 0; i < 40; i++) await grid.call("GetCells");
        assert.ok((await daemon.rest("GetInfo")).bytes < 20 << 20);
      },
    );
  });
});
