// Clients that flood, dribble, idle or never read.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { base64, block, cell, fails } from "./support/client.mjs";
import { sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { prefixed } from "./support/grpc.mjs";
import { endlessWork } from "./support/maps.mjs";
import { decode, messageType } from "./support/schema.mjs";
import { FIN, httpRequest, opcodes, webSocketFrame } from "./support/sockets.mjs";

/** An edit that keeps a worker busy for minutes. */
async function endlessEdit(daemon) {
  const { name: grid } = await daemon.grid(null, { cols: 4096, rows: 4096 });
  const shape = { circle: { x: 2000, y: 2000, radius: 1900 } };
  const ops = Array.from({ length: 2000 }, (_, i) => ({ set: { shape, cost: 1 + (i % 7) } }));
  return { grid, ops };
}

describe("a client that stalls", { timeout: 120000 }, () => {
  const daemon = sharedDaemon(["--max-stall-ms", "400", "--max-idle-ms", "1500"]);

  it("is cut off however it dribbles a request", async () => {
    const head = "PUT /v1/grids/a HTTP/1.1\r\n";
    const starts = [`${head}Padding: `, `${head}Content-Length: 99999\r\n\r\n`];
    const dribble = async (start) => {
      const connection = daemon.openHttp().write(start);
      const drip = setInterval(() => connection.write(" "), 20);
      const { status, json } = await connection.response().finally(() => clearInterval(drip));
      assert.deepEqual([status, json.code], [408, "deadline_exceeded"]);
      await connection.closed;
    };
    const stream = daemon.openStream().write("\xff\x00\x00\x00a");
    const refused = fails(stream.answer(0), "deadline_exceeded", /--max-stall-ms/);
    const socket = daemon.openWebSocket().write(webSocketFrame(opcodes.binary, "a"));
    const call = daemon.openChannel().open("PutGrid");
    call.stream.write(Buffer.of(0, 0, 0, 255, 255));
    const drip = setInterval(() => {
      socket.write(webSocketFrame(opcodes.continuation, "a"));
      if (call.stream.writable) call.stream.write("a");
    }, 20);
    const others = [socket.answer(0), call.reply()].map((each) =>
      fails(each, "deadline_exceeded", /--max-stall-ms/),
    );
    const all = Promise.all([...starts.map(dribble), refused, ...others]);
    await all.finally(() => clearInterval(drip));
  });

  it("is closed when idle, unless it waits for work, listens or has a stream", async () => {
    const work = await endlessWork(daemon);
    const stream = daemon.openStream();
    const listener = daemon.openHttp().write(httpRequest("GET", `/v1/grids/${work.grid}/events`));
    const waiter = daemon.openHttp();
    waiter.write(httpRequest("POST", `/v1/grids/${work.grid}/paths`, work));
    const idlers = [daemon.openHttp(), daemon.openHttp().write(httpRequest("GET", "/healthz"))];
    const socket = daemon.openWebSocket();
    const channel = daemon.openChannel();
    channel.start("StreamEvents", { grid: work.grid });
    await Promise.all([...idlers, daemon.openChannel()].map(({ closed }) => closed));
    await daemon.openHttp().closed;
    await Promise.all([socket.call("CheckHealth"), channel.call("CheckHealth")]);
    assert.deepEqual(await stream.call("CheckHealth"), { ok: true });
    assert.deepEqual([listener.socket.readyState, waiter.socket.readyState], ["open", "open"]);
    assert.match(`${listener.received}`, /"OPENED".*\n\n:\n\n/);
    waiter.socket.destroy();
  });

  it("is only idle after a line break that follows a request", async () => {
    const connection = daemon.openHttp().write(`${httpRequest("GET", "/healthz")}\r\n`);
    await connection.response();
    await connection.closed;
    assert.equal(`${connection.received}`, "");
  });

  it("is not one that reads slowly", () =>
    withDaemon(["--max-stall-ms", "1000"], async (own) => {
      const { name } = await own.grid(null, { cols: 2048, rows: 1024 });
      const { socket } = own.openHttp().write(httpRequest("GET", `/v1/grids/${name}/cells`));
      await new Promise((resolve) => socket.removeAllListeners("data").on("readable", resolve));
      for (let i = 0; i < 50; i++) await sleep(50, socket.read(32 << 10));
      assert.equal(await own.metric("navd_timeouts_total"), 0);
      socket.destroy();
    }));

  it("loses a gRPC call whose window it keeps shut, and only that", async () => {
    const { name: grid } = await daemon.grid(null, { cols: 512, rows: 512 });
    const channel = daemon.openChannel();
    const unread = channel.start("GetCells", { grid });
    unread.stream.pause();
    while (!unread.stream.closed) await sleep(20, await channel.call("CheckHealth"));
    assert.equal(unread.stream.rstCode, 11);
  });

  it("is dropped when it reads nothing", async () => {
    const { name } = await daemon.grid(null, { cols: 512, rows: 512 });
    const before = await daemon.metric("navd_timeouts_total");
    const request = httpRequest("GET", `/v1/grids/${name}/cells`);
    daemon.openHttp().write(request.repeat(500)).socket.pause();
    while ((await daemon.metric("navd_timeouts_total")) === before) await sleep(20);
  });
});

describe("a client that floods", { timeout: 120000 }, () => {
  it("is refused at once by a full queue, which holds up no other grid", async () => {
    await withDaemon(["--max-queue", "3", "--workers", "1"], async (daemon) => {
      const edit = await endlessEdit(daemon);
      const stream = daemon.openStream();
      const running = fails(stream.call("Edit", edit), "canceled", /cancelled/);
      const get = () => stream.call("GetGrid", { grid: edit.grid });
      const queued = [get(), get()];
      await fails(get(), "resource_exhausted", /queue is full.*--max-queue/);
      assert.equal((await (await daemon.grid("...")).path([0, 0], [2, 0])).cost, 2);
      stream.cancel(1);
      await Promise.all([running, ...queued]);
      assert.equal((await get()).revision, 1);
    });
  });

  it("holds up no other grid with a slow guard", async () => {
    await withDaemon(["--workers", "1", "--slice-us", "20"], async (daemon) => {
      const { name: grid } = await daemon.grid(null, { cols: 4096, rows: 4096 });
      const { name: quiet } = await daemon.grid(null, { cols: 64, rows: 64 });
      const stream = daemon.openStream();
      const keepConnected = { from: [cell(0, 0)], to: [cell(4095, 4095)], radius: 0.4 };
      const guard = { grid, ops: [{ set: { shape: block(2000, 0, 1, 4096) } }], keepConnected };
      let verdict;
      const guarded = stream.call("Edit", guard).then((reply) => (verdict = reply));
      await stream.call("PutField", { grid: quiet, field: "f", goals: [{ at: cell(0, 0) }] });
      assert.equal(verdict, undefined);
      assert.deepEqual((await guarded).cutOff, [0]);
    });
  });

  it("has few large replies made for it at once, and gets them all if it reads", async () => {
    await withDaemon(["--max-unsent", "1M", "--max-memory", "40M"], async (daemon) => {
      const { name } = await daemon.grid(null, { cols: 512, rows: 512 });
      const connection = daemon.openHttp();
      const request = httpRequest("GET", `/v1/grids/${name}/cells`, "", "Accept: application/proto\r\n");
      connection.socket.removeAllListeners("data").pause();
      connection.write(request.repeat(100));
      for (let i = 0; i < 20; i++) await daemon.rest("GetCells", { grid: name, cols: 400 });
      assert.ok((await daemon.metric('navd_requests_total{method="GetCells"}')) < 60);
      connection.socket.resume();
      for (let size = 0; size < 100 << 20; size = connection.socket.bytesRead) {
        await once(connection.socket, "data");
      }
      assert.equal(await daemon.metric("navd_cache_drops_total"), 0);
    });
  });

  it("has few large replies and events kept for it over WebSocket and gRPC", async () => {
    await withDaemon(["--max-unsent", "1M", "--max-memory", "60M"], async (daemon) => {
      const { name: grid, edit } = await daemon.grid(null, { cols: 512, rows: 512 });
      const made = () => daemon.metric('navd_requests_total{method="GetCells"}');
      const channel = daemon.openChannel({ initialWindowSize: 0 });
      const events = channel.start("StreamEvents", { grid });
      const calls = Array.from({ length: 20 }, () => channel.start("GetCells", { grid }));
      await once(calls[0].stream, "response");
      for (let i = 0; i < 20; i++) await edit({ set: { shape: block(i, 0) } });
      assert.ok((await made()) < 4);
      channel.session.settings({ initialWindowSize: 1 << 20 });
      for (const call of calls) assert.ok((await call.reply()).length > 1 << 20);
      const kindOf = async () => decode(messageType("Event"), await events.next()).kind;
      assert.deepEqual([await kindOf(), await kindOf()], ["OPENED", "LAGGED"]);

      const socket = daemon.openWebSocket();
      socket.socket.removeAllListeners("data").pause();
      for (let i = 0; i < 100; i++) socket.call("GetCells", { grid }).catch(() => {});
      for (let i = 0; i < 20; i++) await edit({ set: { shape: block(i, 1) } });
      assert.ok((await made()) < 60);
      socket.socket.destroy();
    });
  });

  it("gets no more held for it by pinging or by asking for the schema", async () => {
    await withDaemon(["--max-unsent", "256K"], async (daemon) => {
      const path = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
      const channel = daemon.openChannel({ initialWindowSize: 0 });
      const reflection = channel.open(path);
      reflection.end(Buffer.concat(Array(500).fill(prefixed(Buffer.from("\x22\x0bnavd.v1.Nav")))));
      const { socket } = daemon.openWebSocket();
      socket.removeAllListeners("data").pause();
      socket.write(Buffer.alloc(131 << 17, webSocketFrame(FIN | opcodes.ping, Buffer.alloc(125))));
      for (let i = 0; i < 20; i++) {
        const { bytes } = await sleep(10, await daemon.rest("GetInfo"));
        assert.ok(bytes < 8 << 20, `${bytes} bytes in use`);
      }
      socket.destroy();
      channel.session.settings({ initialWindowSize: 1 << 20 });
      await fails(reflection.reply(), "resource_exhausted", /--max-unsent/);
    });
  });

  it("may send a large body in chunks", async () => {
    await withDaemon([], async (daemon) => {
      const costs = Uint8Array.from({ length: 1600 * 1600 }, (_, i) => (i % 997 ? 1 : 0));
      const body = JSON.stringify({ cols: 1600, rows: 1600, costBytes: base64(costs) });
      const chunks = body.match(/.{1,70001}/g).map((part) => {
        return `${part.length.toString(16)}\r\n${part}\r\n`;
      });
      const head = "PUT /v1/grids/a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
      await daemon.openHttp().write(`${head}${chunks.join("")}0\r\n\r\n`).response();
      await daemon.json("PUT", "/v1/grids/b", body);
      const picture = async (grid) => (await daemon.rest("DrawGrid", { grid })).data;
      assert.ok((await picture("a")) === (await picture("b")));
    });
  });
});
