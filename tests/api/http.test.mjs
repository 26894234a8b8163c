import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { fails } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { httpRequest } from "./support/sockets.mjs";

describe("HTTP", () => {
  const daemon = sharedDaemon(["--max-body", "4K", "--max-header", "1K", "--max-pipeline", "4"]);
  const health = httpRequest("GET", "/healthz");
  const putHead = (headers) => `PUT /v1/grids/g HTTP/1.1\r\n${headers}\r\n\r\n`;
  const chunked = putHead("Transfer-Encoding: chunked");

  async function assertRefused(bytes, status, message) {
    const connection = daemon.openHttp().write(bytes + health);
    const response = await connection.response();
    assert.equal(response.status, status, JSON.stringify(bytes.slice(0, 100)));
    assert.match(response.json.message, message);
    await connection.closed;
    assert.equal(connection.received.length, 0);
  }

  it("answers pipelined requests in order, more of them than it takes at once", async () => {
    const requests = Array.from({ length: 50 }, (_, i) =>
      httpRequest("PUT", "/v1/grids/g", { cols: 1 + i * 40, rows: 300 }),
    );
    const connection = daemon.openHttp().write(requests.join(health));
    for (let i = 0; i < requests.length; i++) {
      if (i) assert.deepEqual((await connection.response()).json, { ok: true });
      assert.equal((await connection.response()).json.cols, 1 + i * 40);
    }
  });

  it("reads a chunked body that arrives a byte at a time, and ignores trailers", async () => {
    const connection = daemon.openHttp();
    await connection.dribble(
      `${chunked}9;a=b\r\n{"text":[\r\n7\r\n"..."]}\r\n0\r\nContent-Encoding: gzip\r\n\r\n`,
    );
    assert.equal((await connection.response()).json.cols, 3);
  });

  it("sends 100 Continue after the responses before it", async () => {
    const connection = daemon.openHttp();
    connection.write(httpRequest("PUT", "/v1/grids/g", { cols: 4096, rows: 4096 }));
    connection.write(putHead("Expect: 100-continue\r\nContent-Length: 14"));
    assert.equal((await connection.response()).status, 200);
    assert.equal((await connection.response()).status, 100);
    assert.equal((await connection.write('{"text":["."]}').response()).json.cols, 1);
  });

  it("ignores an offer to upgrade", async () => {
    const offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n";
    const connection = daemon.openHttp().write(`GET /healthz HTTP/1.1\r\n${offer}\r\n`);
    connection.write(httpRequest("PUT", "/v1/grids/g", { text: [".."] }, offer));
    assert.equal((await connection.response()).status, 200);
    assert.equal((await connection.response()).json.cols, 2);
  });

  it("closes or stays open as the client asks", async () => {
    for (const last of [
      "GET /healthz HTTP/1.0\r\n\r\n",
      "GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n",
    ]) {
      const connection = daemon
        .openHttp()
        .write(`GET /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n${last}`);
      assert.match((await connection.response()).head, /Connection: keep-alive/);
      assert.match((await connection.response()).head, /Connection: close/);
      await connection.closed;
    }
  });

  it("answers a client that has finished sending", async () => {
    const connection = daemon.openHttp();
    connection.socket.end(httpRequest("PUT", "/v1/grids/g", { cols: 2048, rows: 2048 }));
    assert.equal((await connection.response()).json.cols, 2048);
    await connection.closed;
  });

  it("answers HEAD without a body", async () => {
    const connection = daemon.openHttp().write(`HEAD /healthz HTTP/1.1\r\n\r\n${health}`);
    assert.match((await connection.response({ hasBody: false })).head, /Content-Length: 11/);
    assert.match((await connection.response()).head, /^HTTP\/1.1 200/);
  });

  it("explains an unknown route, verb, method or type, and stays open", async () => {
    const json = "Content-Type: application/json\r\n";
    const wrong = [
      [httpRequest("POST", "/v1/nothing", "{}"), 404, /no route \/v1\/nothing/],
      [httpRequest("PATCH", "/v1/grids/g", "{}"), 405, /takes PUT, GET, DELETE, not PATCH/],
      [httpRequest("GET", "/v1/grids/g/edit"), 405, /takes POST/],
      [httpRequest("GET", "/navd.v1.Nav/GetInfo", "", json), 405, /takes POST/],
      [httpRequest("POST", "/navd.v1.Nav/FindPth", "{}", json), 404, /did you mean "FindPath"/],
      [httpRequest("POST", "/navd.v1.Nav/GetInfo", "{}"), 415, /Content-Type must be/],
      [httpRequest("PUT", "/v1/grids/g", "{}", "Content-Encoding: br\r\n"), 415, /"br".*gzip/],
      [
        httpRequest("GET", "/healthz", "", "Connect-Timeout-Ms: soon\r\n"),
        400,
        /Connect-Timeout-Ms/,
      ],
    ];
    const connection = daemon.openHttp();
    for (const [request, status, message] of wrong) {
      const response = await connection.write(request).response();
      assert.equal(response.status, status);
      assert.match(response.json.message, message);
      assert.equal(/\r\nAllow: /.test(response.head), status === 405);
    }
  });

  it("refuses malformed requests and closes", async () => {
    await daemon.rest("DeleteGrid", { grid: "g" });
    const body = '{"text":["."]}';
    const malformed = [
      "hello\r\n\r\n",
      "\x16\x03\x01\x02\x00",
      "GET /a b HTTP/1.1\r\n\r\n",
      "GET /healthz HTTP/1.1\rHost: a\r\n\r\n",
      "GET /healthz HTTP/2.0\r\n\r\n",
      "PRI * HTTP/2.0\r\n\r\nMS\r\n\r\n",
      putHead("Bad Name: 1"),
      putHead("Content-Length: -1"),
      putHead("Content-Length: 99999999999999999999999"),
      putHead("Content-Length: 14\r\nContent-Length: 15") + body,
      putHead("Content-Length: 14\r\nTransfer-Encoding: chunked") + body,
      putHead("Content-Length: 14\r\nFolded: a\r\n b") + body,
      `${chunked}zz\r\n`,
      `${chunked}e\r\n${body}xx0\r\n\r\n`,
    ];
    for (const bytes of malformed) await assertRefused(bytes, 400, /HTTP/);
    await fails(daemon.rest("GetGrid", { grid: "g" }), "not_found", /no grid/);
  });

  it("notices a folded header across packets", async () => {
    const connection = daemon.openHttp();
    await connection.dribble("GET /healthz HTTP/1.1\r\nA: b\r\n\tc\r\n\r\n");
    assert.equal((await connection.response()).status, 400);
  });

  it("refuses what is over a limit, however it is framed", async () => {
    const long = "a".repeat(3000);
    await assertRefused(putHead("Expect: 100-continue\r\nContent-Length: 4097"), 413, /--max-body/);
    await assertRefused(chunked + `bb8\r\n${long}\r\n`.repeat(2), 413, /--max-body/);
    await assertRefused(`GET /${long} HTTP/1.1\r\n\r\n`, 431, /--max-header/);
    await assertRefused(putHead(Array(300).fill("A: b").join("\r\n")), 431, /--max-header/);
    await assertRefused(`${chunked}1;${long}\r\n`, 431, /--max-header/);
    await assertRefused(`${chunked}0\r\nTrailer: ${long}\r\n\r\n`, 431, /--max-header/);
    const largest = '{"text":["."]}'.padEnd(4096);
    assert.equal((await daemon.http("PUT", "/v1/grids/g", largest)).status, 200);
  });

  it("gets its refusal to a client that is still sending", async () => {
    const connection = daemon
      .openHttp()
      .write(httpRequest("PUT", "/v1/grids/g", " ".repeat(4 << 20)));
    assert.equal((await connection.response()).status, 413);
  });
});
