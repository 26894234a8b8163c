import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { base64, block, fails } from "./support/client.mjs";
import { Daemon, sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { endlessWork } from "./support/maps.mjs";
import { encode, messageType, methods } from "./support/schema.mjs";
import { FIN, handshake, httpRequest, opcodes, webSocketFrame } from "./support/sockets.mjs";

const { binary, close, continuation, ping, pong, text } = opcodes;
const frameOf = (fields) => Buffer.from(encode(messageType("ClientFrame"), fields));
const health = frameOf({ id: 7, method: "CheckHealth" });

describe("a WebSocket", { timeout: 120000 }, () => {
  const daemon = sharedDaemon(["--max-body", "3M", "--max-pipeline", "8"]);

  it("opens, and reads fragments and pings that arrive a byte at a time", async () => {
    const socket = daemon.openWebSocket({ preamble: "" });
    const answer = socket.answer(7);
    await socket.dribble(
      Buffer.concat([
        Buffer.from(handshake("", "?key=room")),
        webSocketFrame(binary, health.subarray(0, 5)),
        webSocketFrame(FIN | ping, "still there?"),
        webSocketFrame(continuation),
        webSocketFrame(FIN | pong),
        webSocketFrame(FIN | continuation, health.subarray(5)),
      ]),
    );
    assert.deepEqual([...(await answer)], [8, 1]);
    assert.match(socket.head, /^HTTP\/1.1 101 [^]*Accept: s3pPLMBiTxaQ9kYGzzhZRbK\+xOo=\r\n/);
    assert.deepEqual(socket.pongs, ["still there?"]);
  });

  it("answers a pipeline longer than it takes at once, in order", async () => {
    const socket = daemon.openWebSocket();
    const put = (i) => socket.call("PutGrid", { grid: "g", cols: 1 + i, rows: 100 });
    const replies = await Promise.all(Array.from({ length: 300 }, (_, i) => put(i)));
    replies.forEach(({ revision, cols }, i) => assert.deepEqual([revision, cols], [i + 1, i + 1]));
  });

  it("carries large messages, in fragments as a browser sends them", async () => {
    const costs = Uint8Array.from({ length: 1500 * 1000 }, (_, i) => 1 + (i % 251));
    const grid = { grid: "large", cols: 1500, rows: 1000, costBytes: base64(costs) };
    const request = Buffer.from(encode(methods.PutGrid.input, grid)).toString("base64");
    const whole = frameOf({ id: 900, method: "PutGrid", request });
    const socket = daemon.openWebSocket();
    for (let at = 0; at < whole.length; at += 131000) {
      const first = (at ? continuation : binary) | (at + 131000 >= whole.length ? FIN : 0);
      socket.write(webSocketFrame(first, whole.subarray(at, at + 131000)));
    }
    await socket.answer(900);
    const corner = { grid: "large", col: 1300, row: 800, cols: 200, rows: 200 };
    await daemon.stream("PutGrid", { ...grid, grid: "twin" });
    const { costFloats } = await daemon.stream("GetCells", { ...corner, grid: "twin" });
    assert.ok(costFloats.length > 65536);
    assert.ok((await socket.call("GetCells", corner)).costFloats === costFloats);
  });

  it("pushes events, and takes cancels and deadlines", async () => {
    const { name, edit } = await daemon.grid("...");
    const socket = daemon.openWebSocket();
    const events = socket.listen(name);
    assert.equal((await events.next()).kind, "OPENED");
    await edit({ set: { shape: block(1, 0) } });
    assert.equal((await events.next()).kind, "EDITED");
    socket.cancel(events.id);
    assert.equal((await events.ended).code, "canceled");
    const work = await endlessWork(daemon);
    await fails(socket.call("FindPaths", work, { timeoutMs: 20 }), "deadline_exceeded", /deadline/);
  });

  it("applies the changes before a close frame, stops the queries, and closes in turn", async () => {
    const work = await endlessWork(daemon);
    const socket = daemon.openWebSocket();
    const query = fails(socket.call("FindPaths", work), "canceled", /closed/);
    const change = socket.call("PutGrid", { grid: "last", cols: 2048, rows: 2048 });
    socket.write(webSocketFrame(FIN | close, [3, 232]));
    await Promise.all([query, change, socket.closed]);
    assert.equal(socket.closeCode, 1000);
  });

  it("ends after a bad frame, with an error and a close code", async () => {
    const half = webSocketFrame(binary, Buffer.alloc(2 << 20));
    const bad = [
      [webSocketFrame(FIN | text, "{}"), 1003, /must be binary/],
      [Buffer.of(FIN | binary, 1, 0), 1002, /must be masked/],
      [webSocketFrame(FIN | 0x40 | binary, health), 1002, /no extension/],
      [webSocketFrame(FIN | 3), 1002, /unknown opcode/],
      [webSocketFrame(FIN | continuation), 1002, /nothing to continue/],
      [Buffer.concat([webSocketFrame(binary), webSocketFrame(binary)]), 1002, /unfinished/],
      [webSocketFrame(ping), 1002, /split control frame/],
      [webSocketFrame(FIN | ping, Buffer.alloc(126)), 1002, /bad length/],
      [webSocketFrame(FIN | close, [3]), 1002, /half a close code/],
      [webSocketFrame(FIN | binary), 1008, /ClientFrame/],
      [Buffer.from("82ff7fffffffffffffff0000000000", "hex"), 1009, /--max-body/],
      [Buffer.concat([half, webSocketFrame(continuation, half)]), 1009, /--max-body/],
    ];
    for (const [bytes, closeCode, message] of bad) {
      const socket = daemon.openWebSocket();
      const earlier = socket.call("PutGrid", { grid: "big", cols: 1024, rows: 1024 });
      await assert.rejects(socket.write(bytes).answer(0), { message });
      await Promise.all([earlier, socket.closed]);
      assert.equal(socket.closeCode, closeCode, `${message}`);
    }
  });

  it("is refused for a bad handshake, or from another site's page", async () => {
    const refusals = [
      [httpRequest("GET", "/v1/stream"), 426],
      [handshake().replace("Version: 13", "Version: 8"), 426],
      [handshake().replace(", Upgrade", ""), 426],
      [handshake().replace("dGhl", ""), 400],
      [handshake().replace("GET", "POST"), 405],
      [handshake("Origin: https://example.com\r\n"), 403],
      [handshake().replace("localhost", "example.com"), 403],
    ];
    for (const [request, status] of refusals) {
      assert.equal((await daemon.openHttp().write(request).response()).status, status, request);
    }
    const slow = httpRequest("PUT", "/v1/grids/slow", { cols: 2048, rows: 2048 });
    const pipelined = daemon.openHttp().write(slow + handshake());
    await pipelined.response();
    assert.match((await pipelined.response()).json.message, /behind unanswered requests/);
    const own = daemon.openWebSocket({ preamble: handshake("Origin: http://localhost\r\n") });
    assert.deepEqual(await own.call("CheckHealth"), { ok: true });
  });

  it("keeps no grid alive as an observer", async () => {
    const { name: grid } = await daemon.grid("...", { ttlSeconds: 1 });
    const socket = daemon.openWebSocket({ preamble: handshake("", "?key=a&observer=true") });
    const poll = async () => {
      for (;;) await sleep(50, await socket.call("GetGrid", { grid }));
    };
    await fails(poll(), "not_found", /no grid/);
  });

  it("takes the token as a header or in its first frame", () =>
    withDaemon(
      [],
      async (own) => {
        const bearer = (token) => handshake(`Authorization: Bearer ${token}\r\n`);
        await own.openWebSocket({ preamble: bearer("sesame") }).call("ListGrids");
        await own.openWebSocket({ token: "sesame" }).call("ListGrids");
        assert.equal((await own.openHttp().write(bearer("barley")).response()).status, 401);
        const stranger = own.openWebSocket();
        await fails(stranger.call("ListGrids"), "unauthenticated", /needs a bearer token/);
        stranger.write(webSocketFrame(FIN | binary, Buffer.alloc(70000)));
        await fails(stranger.answer(0), "unauthenticated", /needs a bearer token/);
      },
      { env: { NAVD_TOKEN: "sesame" } },
    ));

  it("says that it is going away when the daemon stops", async () => {
    const own = await new Daemon().start();
    const socket = own.openWebSocket();
    const events = socket.listen((await own.grid("...")).name);
    await events.next();
    await Promise.all([own.stop(), socket.closed]);
    assert.deepEqual([(await events.ended).code, socket.closeCode], ["unavailable", 1001]);
  });
});
