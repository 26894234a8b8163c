import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell, Client, fails } from "./support/client.mjs";
import { Daemon, sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { httpRequest } from "./support/sockets.mjs";

const paint = (cost, ...place) => ({ set: { shape: block(...place), cost } });

describe("watches", () => {
  const daemon = sharedDaemon(["--workers", "4", "--max-watches", "3"]);

  it("report a path once, when it is blocked or dearer", async () => {
    const grid = await daemon.grid("...../...../...../.....");
    await grid.path([0, 0], [4, 0], { watch: "top" });
    await grid.path([0, 2], [4, 2], { watch: "low", output: "COST" });
    await grid.path([0, 1], [4, 1], { watch: "disc", radius: 0.6 });
    await fails(
      grid.path([0, 0], [1, 0], { watch: "more" }),
      "resource_exhausted",
      /--max-watches/,
    );
    const stale = async (op, more) => (await grid.call("Edit", { ops: [op], ...more })).stale;
    assert.deepEqual(await stale(paint(0, 2, 0), { dryRun: true }), ["disc", "top"]);
    assert.deepEqual(await stale(paint(0.5, 2, 0)), []);
    assert.deepEqual(await stale(paint(0, 2, 0)), ["disc", "top"]);
    assert.deepEqual(await stale(paint(2, 3, 0, 1, 3)), ["low"]);
  });

  it("can be replaced and dropped, and go with their grid", async () => {
    const grid = await daemon.grid("....#.");
    for (const watch of ["moved", "dropped", "failed"]) await grid.path([0, 0], [1, 0], { watch });
    await grid.path([2, 0], [3, 0], { watch: "moved" });
    await grid.path([0, 0], [5, 0], { watch: "failed" });
    assert.equal((await grid.call("DeleteWatch", { watch: "dropped" })).deleted, true);
    assert.deepEqual((await grid.edit(paint(0, 1, 0))).stale, []);
    await grid.call("PutGrid", { text: ["...."] });
    assert.deepEqual((await grid.edit(paint(0, 3, 0))).stale, []);
  });

  it("count in the order sent, however long each search takes", async () => {
    const { name: grid, edit } = await daemon.grid(null, { cols: 200, rows: 200 });
    await edit(paint(0, 190, 1, 1, 199));
    const slow = { grid, from: cell(0, 199), to: cell(199, 199), pruning: false };
    const replies = await Promise.all([
      daemon.stream("FindPath", { ...slow, watch: "slow" }),
      daemon.stream("FindPath", { ...slow, watch: "replaced" }),
      daemon.stream("FindPath", { grid, from: cell(0, 0), to: cell(1, 0), watch: "replaced" }),
      daemon.stream("Edit", { grid, ops: [paint(0, 190, 0)] }),
    ]);
    assert.deepEqual(replies[3].stale, ["slow"]);
  });
});

describe("two players who close the last two gaps at once", () => {
  it("are told yes and no", () =>
    withDaemon(["--workers", "4", "--slice-us", "5"], async (daemon) => {
      const level = await daemon.grid(null, { cols: 300, rows: 300 });
      await level.edit(paint(0, 150, 1, 1, 298));
      const keepConnected = { from: [cell(0, 150)], to: [cell(299, 150)] };
      const players = [0, 299].map((row) => ({ row, stream: daemon.openStream() }));
      for (let round = 0; round < 20; round++) {
        const room = await daemon.grid(null, { cloneOf: level.name });
        const build = ({ row, stream }) =>
          stream.call("Edit", { grid: room.name, ops: [paint(0, 150, row)], keepConnected });
        const replies = await Promise.all(players.reverse().map(build));
        assert.deepEqual(replies.map((reply) => reply.accepted).sort(), [false, true]);
        assert.equal((await room.path([0, 150], [299, 150])).status, "FOUND");
      }
    }));
});

describe("events", () => {
  const socketPath = join(temporaryDirectory(), "navd.sock");
  const daemon = sharedDaemon(["--listen", `unix:${socketPath}`, 
    "--max-unsent",
    "4K",
    "--max-pipeline",
    "2",
    "--max-listeners",
    "5",
  ]);

  async function listenOverHttp(client, grid, ahead = "") {
    const http = client.openHttp().write(ahead + httpRequest("GET", `/v1/grids/${grid}/events`));
    if (ahead) assert.equal((await http.response()).status, 200);
    assert.match((await http.response()).head, /^HTTP\/1.1 200 [^]*text\/event-stream/);
    return http;
  }

  it("tell a grid's story over HTTP and on the stream alike", async () => {
    const grid = await daemon.grid("...");
    const cells = httpRequest("GET", `/v1/grids/${grid.name}/cells`);
    const http = await listenOverHttp(daemon, grid.name, cells);
    const pushed = daemon.openStream().listen(grid.name);
    const events = [await pushed.next()];
    await grid.path([0, 0], [2, 0], { watch: "a\n\nb" });
    await grid.call("Edit", { ops: [paint(0, 1, 0)], dryRun: true });
    await grid.edit(paint(0, 1, 0));
    await grid.call("PutGrid", { text: ["."] });
    await grid.call("DeleteGrid");
    events.push(await pushed.next(), await pushed.next(), await pushed.ended);
    assert.deepEqual(
      events.map(({ kind, revision, col, cols, stale }) => [kind, revision, col, cols, stale]),
      [
        ["OPENED", 1, 0, 0, []],
        ["EDITED", 2, 1, 1, ["a\n\nb"]],
        ["REPLACED", 3, 0, 0, []],
        ["DELETED", 3, 0, 0, []],
      ],
    );
    for (const event of events) assert.deepEqual(await http.event(), event);
    await http.closed;
    await fails(daemon.rest("StreamEvents", { grid: grid.name }), "not_found", /no grid/);
    await fails(daemon.connectJson("StreamEvents", { grid: grid.name }), "unimplemented", /events/);
  });

  it("leave the pipeline free, up to their own limit, until they are cancelled", async () => {
    const { name } = await daemon.grid(".");
    const stream = daemon.openStream();
    const listeners = Array.from({ length: 6 }, () => stream.listen(name));
    assert.match((await listeners.pop().ended).message, /--max-listeners/);
    for (const { id, ended } of listeners) {
      stream.cancel(id);
      assert.equal((await ended).code, "canceled");
    }
  });

  it("are dropped for a listener that falls behind, which is told so", async () => {
    const grid = await daemon.grid(".");
    // A Unix socket holds about 200 KiB, where TCP would take megabytes.
    const local = new Client({ path: socketPath });
    const http = await listenOverHttp(local, grid.name);
    http.socket.pause();
    const calls = Array.from({ length: 5000 }, (_, i) => ({ edit: { ops: [paint(i % 2, 0, 0)] } }));
    await grid.call("Batch", { calls });
    http.socket.resume();
    const kinds = new Set();
    for (let last = 0; last <= calls.length; ) {
      const { kind, revision } = await http.event();
      assert.ok(kind === "LAGGED" ? revision > last : revision === last + 1);
      kinds.add(kind);
      last = revision;
    }
    assert.ok(kinds.has("LAGGED"));
    await grid.edit(paint(3, 0, 0));
    assert.equal((await http.event()).kind, "EDITED");
    local.close();
  });

  it("do not hold up a stop", async () => {
    const own = await new Daemon().start(["--stop-timeout-ms", "3600000"]);
    const { name } = await own.grid(".", { ttlSeconds: 1000 });
    const http = await listenOverHttp(own, name);
    const pushed = own.openStream().listen(name);
    await Promise.all([http.event(), pushed.next()]);
    const [failure, error] = await Promise.all([http.event(), pushed.ended, own.stop()]);
    assert.deepEqual([failure.code, error.code], ["unavailable", "unavailable"]);
  });
});
