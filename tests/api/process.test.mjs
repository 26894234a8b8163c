import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Client, block, cell, fails } from "./support/client.mjs";
import { Daemon, launch, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { CostMap, endlessWork, seeded } from "./support/maps.mjs";
import { root } from "./support/schema.mjs";
import { httpRequest } from "./support/sockets.mjs";

async function assertExits(flags, code, message, options) {
  const result = await launch(flags, options).exited;
  assert.deepEqual([result.code, result.stdout], [code, ""], result.stderr);
  assert.match(result.stderr, message);
}

describe("the process", () => {
  const anyPort = ["--listen", "127.0.0.1:0"];

  it("prints its version, and help whose every flag and default is in the manual", async () => {
    assert.match((await launch(["--version"]).exited).stdout, /^navd \d+\.\d+\.\d+\n$/);
    const flags = [
      ...(await launch(["--help"]).exited).stdout.matchAll(/^ {2}(--[\w-]+).*?(?: \[(.*)\])?$/gm),
    ];
    assert.ok(flags.length > 10);
    const manual = readFileSync(join(root, "docs/configuration.md"), "utf8").split("\n");
    for (const [, flag, fallback] of flags) {
      const row = manual.find((line) => new RegExp(`^\\| \`${flag}[ \`]`).test(line));
      assert.ok(row?.includes(fallback ? `\`${fallback}\`` : ""), flag);
    }
  });

  it("takes settings from variables, and lets flags win", async () => {
    const env = {
      NAVD_WORKERS: "3",
      NAVD_MAX_BODY: "2M",
      NAVD_MAX_GRIDS: "5",
      NAVD_LISTEN: "nonsense",
    };
    const info = await withDaemon(["--max-grids=7"], (daemon) => daemon.rest("GetInfo"), { env });
    assert.deepEqual([info.workers, info.limits.maxBody, info.limits.maxGrids], [3, 2 << 20, 7]);
  });

  it("explains a bad setting", async () => {
    await assertExits(["--worker", "2"], 2, /unknown flag "--worker"; did you mean --workers\?/);
    await assertExits(["--workers"], 2, /--workers needs a value/);
    await assertExits(["--workers", "-1"], 2, /--workers: expected a number from 0 to 1024/);
    await assertExits(["--max-body", "99999999999999999G"], 2, /--max-body: expected a size/);
    await assertExits(anyPort, 2, /NAVD_WORKERS: expected/, { env: { NAVD_WORKERS: "many" } });
    await assertExits([...anyPort, "--simd", "mmx"], 2, /--simd: expected auto/);
    await assertExits([...anyPort, "--data-sync", "always"], 2, /--data-sync: expected os\|disk/);
    await assertExits(
      [...anyPort, "--simd", process.arch === "x64" ? "neon" : "avx2"],
      1,
      /this CPU cannot/,
    );
    await assertExits(["--listen", "7420"], 1, /expected HOST:PORT/);
    await assertExits(
      ["--listen", `unix:${temporaryDirectory()}/${"a".repeat(108)}`],
      1,
      /1 to 107 bytes/,
    );
  });

  it("refuses a flag whose value was left out", async () => {
    for (const flag of ["--token-file", "--data-dir", "--maps"])
      for (const words of [[flag, ""], [`${flag}=`], [flag, "--allow-anonymous"]])
        await assertExits([...words, "--listen", "nonsense"], 2, /needs a value/);
  });

  it("names the real mistake in a setting", async () => {
    const missing = join(temporaryDirectory(), "missing");
    await assertExits(["--listen", `unix:${missing}/s`], 1, /missing: No such file or directory/);
    await assertExits(["--listen", "http://127.0.0.1:0"], 1, /expected HOST:PORT/);
    await assertExits(["--listen", "nonsense", "--max-memory", "512"], 2, /512 is under 64K/);
    await assertExits(["--token", "x"], 2, /did you mean --token-file/);
    assert.equal((await launch(["--help"], { env: { NAVD_WORKERS: "many" } }).exited).code, 0);
  });

  it("runs with standard input and error closed", () =>
    withDaemon([], (daemon) => daemon.rest("CheckHealth"), { shell: "exec <&- 2>&-" }));

  it("ignores a port in --allow-host", () =>
    withDaemon(["--allow-host", "nav.example:7420"], async (daemon) => {
      const request = "GET /v1/grids HTTP/1.1\r\nHost: nav.example:7420\r\n\r\n";
      assert.equal((await daemon.openHttp().write(request).response()).status, 200);
    }));

  it("fails on a port that is taken", async () => {
    await withDaemon([], ({ address }) =>
      assertExits(
        [...anyPort, "--listen", `127.0.0.1:${address.port}`],
        1,
        /address already in use/,
      ),
    );
  });

  it("serves a Unix socket, takes over a dead one, and leaves other files alone", async () => {
    const path = join(temporaryDirectory(), "navd.sock");
    const flags = ["--listen", `unix:${path}`];
    const killed = await new Daemon().start(flags);
    await assertExits(flags, 1, /address already in use/);
    killed.child.kill("SIGKILL");
    await killed.exited;
    assert.ok(existsSync(path));
    await withDaemon(flags, async () => {
      const client = new Client({ path });
      assert.deepEqual(
        [await client.rest("CheckHealth"), await client.stream("CheckHealth")],
        [{ ok: true }, { ok: true }],
      );
    });
    assert.ok(!existsSync(path));
    writeFileSync(path, "precious");
    await assertExits(flags, 1, /address already in use/);
    assert.equal(readFileSync(path, "utf8"), "precious");
  });

  it("says that a connection closes in its last answer before a stop", async () => {
    const daemon = await new Daemon().start(["--stop-timeout-ms", "50"]);
    const work = await endlessWork(daemon);
    const request = httpRequest("POST", `/v1/grids/${work.grid}/paths`, work);
    const connection = daemon.openHttp().write(request.repeat(2) + httpRequest("GET", "/healthz"));
    while (!(await daemon.metric('navd_requests_total{method="CheckHealth"}')));
    const stopped = daemon.stop();
    for (const isLast of [false, false, true])
      assert.equal((await connection.response()).head.includes("Connection: close"), isLast);
    await stopped;
  });

  it("loads a folder of maps, or says which one is bad", async () => {
    const folder = temporaryDirectory();
    writeFileSync(join(folder, "level.1.map"), "type octile\nheight 1\nwidth 2\nmap\n.@\n");
    writeFileSync(join(folder, "level.1.map.scen"), "not a map");
    const { grids } = await withDaemon(["--maps", folder], (daemon) => daemon.rest("ListGrids"));
    assert.deepEqual(
      grids.map(({ name, walkable }) => [name, walkable]),
      [["level.1", 1]],
    );
    writeFileSync(join(folder, "torn.map"), "type octile\nheight 2\nwidth 2\nmap\n..\n");
    await assertExits([...anyPort, "--maps", folder], 1, /torn\.map: Moving AI map: has 1 rows/);
    await assertExits([...anyPort, "--maps", join(folder, "none")], 1, /No such file/);
  });

  it("finds the path on the demo map that the README asks for", async () => {
    const [, route] = /localhost:7420(\/v1\/grids\/demo\/path[^']*)/.exec(
      readFileSync(join(root, "README.md"), "utf8"),
    );
    const path = await withDaemon(["--maps", join(root, "maps")], (daemon) =>
      daemon.json("GET", route),
    );
    assert.equal(path.status, "FOUND");
  });

  it("holds requests to each limit", async () => {
    const limits = { grids: 1, cells: 4, fields: 1, ops: 1, queries: 1 };
    const flags = Object.entries(limits).map(([name, most]) => `--max-${name}=${most}`);
    await withDaemon(flags, async (daemon) => {
      const isOver = (call, name) => fails(call, "resource_exhausted", new RegExp(`--max-${name}`));
      await isOver(daemon.grid("....."), "cells");
      const grid = await daemon.grid("....");
      await isOver(daemon.grid("."), "grids");
      await grid.call("PutGrid", { text: [".."] });
      const putField = (field) => grid.call("PutField", { field, goals: [{ at: cell(0, 0) }] });
      await putField("a");
      await putField("a");
      await isOver(putField("b"), "fields");
      await isOver(grid.edit({ clearObstacles: {} }, { clearObstacles: {} }), "ops");
      await isOver(grid.call("FindPaths", { queries: [{}, {}] }), "queries");
    });
  });

  it("fails only the request that would pass --max-memory", async () => {
    await withDaemon(["--max-memory", "6M"], async (daemon) => {
      const isRefused = (call) => fails(call, "resource_exhausted", /out of memory/);
      const grid = await daemon.grid(null, { cols: 2048, rows: 2048 });
      await isRefused(grid.call("GetCells"));
      await isRefused(grid.picture());
      await isRefused(grid.call("PutField", { field: "f", goals: [{ at: cell(0, 0) }] }));
      await isRefused(grid.call("CheckPath", { points: Array(200000).fill(0) }));
      await isRefused(grid.call("PutGrid", CostMap.random(seeded(1), 2500, 2500, [0]).source));
      assert.equal((await grid.edit({ set: { shape: block(5, 5) } })).revision, 2);
      assert.equal((await grid.path([0, 0], [3, 0])).cost, 3);
    });
  });

  it("lets a client past --max-connections wait for its turn", async () => {
    await withDaemon(["--max-connections", "1"], async (daemon) => {
      const health = httpRequest("GET", "/healthz");
      const first = daemon.openHttp().write(health);
      await first.response();
      const second = daemon.openHttp().write(health);
      await once(second.socket, "connect");
      for (let i = 0; i < 5; i++) await first.write(health).response();
      assert.equal(second.received.length, 0);
      first.socket.end();
      assert.equal((await second.response()).status, 200);
    });
  });

  it("goes on accepting after descriptors ran out", async () => {
    const use = async (daemon) => {
      const connections = Array.from({ length: 100 }, () => daemon.openHttp());
      await Promise.race(connections.map(({ closed }) => closed));
      connections.forEach(({ socket }) => socket.end());
      await Promise.all(connections.map(({ closed }) => closed));
      assert.deepEqual(await daemon.rest("CheckHealth"), { ok: true });
    };
    await withDaemon([], use, { shell: "ulimit -n 64" });
  });
});
