import assert from "node:assert/strict";
import { once } from "node:events";
import { constants } from "node:http2";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { base64, block, fails, isInvalid } from "./support/client.mjs";
import { Daemon, sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { prefixed } from "./support/grpc.mjs";
import { endlessWork } from "./support/maps.mjs";
import { decode, encode, messageType, methods } from "./support/schema.mjs";

const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const EMPTY_SETTINGS = "\0\0\0\x04\0\0\0\0\0";
const REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const health = (method) => `/grpc.health.v1.Health/${method}`;
const stringField = (number, value) => Buffer.from([(number << 3) | 2, value.length, ...Buffer.from(value)]);
const nextEvent = async (call) => decode(messageType("Event"), await call.next());

describe("gRPC", { timeout: 120000 }, () => {
  const daemon = sharedDaemon(["--max-body", "3M", "--max-pipeline", "8", "--max-header", "2K"]);

  it("takes its preface a byte at a time", async () => {
    const connection = daemon.openHttp();
    await connection.dribble(`${PREFACE}${EMPTY_SETTINGS}\0\0\x08\x06\0\0\0\0\0pingpong`);
    while (!connection.received.includes("pingpong")) await once(connection.socket, "data");
  });

  it("applies concurrent calls in the order in which their requests end", async () => {
    const channel = daemon.openChannel();
    const put = (cols) => ({ grid: "g", cols, rows: 100 });
    const slow = channel.open("PutGrid");
    slow.stream.write(prefixed(encode(methods.PutGrid.input, put(999))));
    await channel.call("CheckHealth");
    const calls = Array.from({ length: 100 }, (_, i) => channel.call("PutGrid", put(i + 1)));
    const revisions = (await Promise.all(calls)).map(({ revision }) => revision);
    assert.deepEqual(revisions, [...revisions.keys()].map((i) => i + 1));
    assert.equal(decode(messageType("Grid"), await slow.end().reply()).revision, 101);
  });

  it("carries messages larger than its windows, plain or gzipped", async () => {
    const costs = Uint8Array.from({ length: 1500 * 1000 }, (_, i) => 1 + (i % 251));
    const grid = { grid: "large", cols: 1500, rows: 1000, costBytes: base64(costs) };
    await daemon.grpc("PutGrid", grid);
    const packed = prefixed(gzipSync(encode(methods.PutGrid.input, { ...grid, grid: "twin" })), 1);
    await daemon.openChannel().open("PutGrid", { "grpc-encoding": "gzip" }).end(packed).reply();
    const { costFloats } = await daemon.stream("GetCells", { grid: "large", rows: 300 });
    assert.ok((await daemon.grpc("GetCells", { grid: "twin", rows: 300 })).costFloats === costFloats);
  });

  it("streams events until the grid is gone", async () => {
    const { name: grid, edit, call } = await daemon.grid("...");
    const events = daemon.openChannel().start("StreamEvents", { grid });
    assert.equal((await nextEvent(events)).kind, "OPENED");
    await edit({ set: { shape: block(1, 0) } });
    await call("DeleteGrid");
    const kinds = [(await nextEvent(events)).kind, (await nextEvent(events)).kind];
    assert.deepEqual([kinds, (await events.ended).code], [["EDITED", "DELETED"], "ok"]);
  });

  it("stops a call at its deadline, its cancel, or the end of its connection", async () => {
    const work = await endlessWork(daemon);
    for (const timeout of ["20m", "20000u", "1n", "0S"]) {
      const late = daemon.grpc("FindPaths", work, { "grpc-timeout": timeout });
      await fails(late, "deadline_exceeded", /deadline/);
    }
    await daemon.grpc("CheckHealth", {}, { "grpc-timeout": "99999999H" });
    const stopped = () => daemon.metric('navd_errors_total{method="FindPaths",code="canceled"}');
    const stops = [(call) => call.stream.close(constants.NGHTTP2_CANCEL), (_, channel) => channel.socket.destroy()];
    for (const [count, stop] of stops.entries()) {
      const channel = daemon.openChannel();
      const call = channel.start("FindPaths", work);
      await once(call.stream, "finish");
      await channel.call("CheckHealth");
      stop(call, channel);
      while ((await stopped()) !== count + 1) await sleep(10);
    }
  });

  it("fails one bad call, applies nothing of it, and goes on", async () => {
    const channel = daemon.openChannel();
    const put = prefixed(encode(methods.PutGrid.input, { grid: "never", cols: 1, rows: 1 }));
    const gzip = { "grpc-encoding": "gzip" };
    const bad = [
      [{ ":path": "/navd.v1.Nav/PutGird" }, put, "unimplemented", /did you mean "PutGrid"/],
      [{ ":path": "/other.Service/100%25" }, put, "unimplemented", /other.Service\/100%25"/],
      [{ "content-type": "application/grpc+json" }, put, "unimplemented", /protobuf/],
      [{ ":method": "PUT" }, put, "unimplemented", /POST/],
      [{ "grpc-encoding": "snappy" }, put, "unimplemented", /"snappy"/],
      [{ "grpc-timeout": "123456789S" }, put, "invalid_argument", /grpc-timeout/],
      [{ "grpc-timeout": "5" }, put, "invalid_argument", /grpc-timeout/],
      [{ padding: "a".repeat(2000) }, put, "resource_exhausted", /--max-header/],
      [{ origin: "https://example.com" }, put, "permission_denied", /another origin/],
      [{ ":authority": "example.com" }, put, "permission_denied", /--allow-host/],
      [{}, "", "invalid_argument", /without a whole message/],
      [{}, put.subarray(0, -1), "invalid_argument", /without a whole message/],
      [{}, Buffer.concat([put, put]), "invalid_argument", /one message/],
      [{}, prefixed(put.subarray(5), 1), "invalid_argument", /compressed flag/],
      [gzip, prefixed(put.subarray(5), 1), "invalid_argument", /not valid gzip/],
      [gzip, prefixed(gzipSync(Buffer.alloc(4 << 20)), 1), "resource_exhausted", /--max-body/],
      [{}, prefixed(Buffer.alloc(4 << 20)), "resource_exhausted", /--max-body/],
    ];
    for (const [headers, body, code, message] of bad) {
      await fails(channel.open("PutGrid", headers).end(body).reply(), code, message);
    }
    await fails(channel.call("GetGrid", { grid: "never" }), "not_found", /"never"/);
    await isInvalid(channel.call("GetGrid", { grid: "é%" }), /"é%"/);
    const rest = channel.open("/healthz", { "content-type": "application/json" });
    assert.equal((await rest.end().ended).status, 415);
  });

  it("ends a connection that breaks HTTP/2, and no other", async () => {
    const dataOnStreamZero = "\0\0\x01\0\0\0\0\0\0a";
    await daemon.openHttp().write(PREFACE + EMPTY_SETTINGS + dataOnStreamZero).closed;
    await daemon.openHttp().write(`${PREFACE}GET / HTTP/1.1\r\n\r\n`).closed;
    assert.deepEqual(await daemon.grpc("CheckHealth"), { ok: true });
  });

  it("asks for the token on every call but those of health", () =>
    withDaemon(
      [],
      async (own) => {
        const channel = own.openChannel();
        await channel.call("ListGrids", {}, { authorization: "Bearer sesame" });
        const wrong = channel.call("ListGrids", {}, { authorization: "Bearer barley" });
        await fails(wrong, "unauthenticated", /wrong/);
        assert.equal((await channel.open(REFLECTION).ended).code, "unauthenticated");
        const check = (bytes) => channel.start(health("Check"), bytes).reply();
        assert.deepEqual([...(await check(Buffer.of()))], [8, 1]);
        assert.deepEqual([...(await check(stringField(1, "navd.v1.Nav")))], [8, 1]);
        await fails(check(stringField(1, "other")), "not_found", /"other"/);
        await fails(check(Buffer.alloc(70000)), "unauthenticated", /token/);
      },
      { env: { NAVD_TOKEN: "sesame" } },
    ));

  it("answers each request of a reflection stream in turn", async () => {
    const reflection = daemon.openChannel().open(REFLECTION);
    const ask = async (number, value) => {
      reflection.stream.write(prefixed(stringField(number, value)));
      return (await reflection.next()).toString("latin1");
    };
    assert.match(await ask(7, "*"), /navd.v1.Nav.*grpc.health.v1.Health/s);
    assert.match(await ask(3, "grpc/health/v1/health.proto"), /HealthCheckRequest/);
    for (const symbol of ["Nav.FindPath", "Shape.Rect", "Path.Status", "Path.cost"]) {
      assert.match(await ask(4, `navd.v1.${symbol}`), /navd\/v1\/nav.proto/);
    }
    for (const symbol of ["", "navd.v1", "navd.v1.Nav.", "navd.v1.Navy", "navd.v1.Path.x"]) {
      assert.match(await ask(4, symbol), /no such file, symbol/);
    }
    assert.equal((await reflection.end().ended).code, "ok");
  });

  it("finishes its calls when the daemon stops, and ends those that stay open", async () => {
    const own = await new Daemon().start();
    const { name: grid } = await own.grid(null, { cols: 1024, rows: 1024 });
    const channel = own.openChannel();
    const watch = channel.start(health("Watch"), Buffer.of());
    const events = channel.start("StreamEvents", { grid });
    const unsent = channel.open("GetGrid");
    const large = channel.start("GetCells", { grid });
    large.stream.pause();
    await Promise.all([events.next(), once(large.stream, "response")]);
    own.child.kill("SIGTERM");
    await once(channel.session, "goaway");
    large.stream.resume();
    assert.ok((await large.reply()).length > 4 << 20);
    assert.deepEqual([[...(await watch.next())], [...(await watch.next())]], [[8, 1], [8, 2]]);
    const outcomes = await Promise.all([watch, events, unsent].map(({ ended }) => ended));
    assert.deepEqual(outcomes.map(({ code }) => code), ["unavailable", "unavailable", "reset 7"]);
    assert.equal((await own.exited).code, 0);
    own.close();
  });
});
