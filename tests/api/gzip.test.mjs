import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { fails, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { encode, methods } from "./support/schema.mjs";

describe("a gzipped request", () => {
  const daemon = sharedDaemon(["--max-body", "1M"]);
  const send = (verb, path, body, type = "application/json") =>
    daemon.json(verb, path, body, { "content-encoding": "gzip", "content-type": type });
  const small = '{"text":["..#"]}';

  it("works over REST and Connect, as a message or a file, small or large", async () => {
    assert.equal((await send("PUT", "/v1/grids/a", gzipSync(small))).walkable, 2);
    const map = `${".".repeat(999)}\n`.repeat(1000);
    assert.equal((await send("POST", "/v1/grids/b/import", gzipSync(map))).walkable, 999000);
    assert.equal((await send("POST", "/navd.v1.Nav/GetGrid", gzipSync('{"grid":"a"}'))).cols, 3);
    assert.deepEqual(await send("POST", "/navd.v1.Nav/CheckHealth", ""), { ok: true });
    const headers = { "content-encoding": "GZIP", "content-type": "application/proto" };
    for (const [method, request] of Object.entries({ GetGrid: { grid: "a" }, CheckHealth: {} })) {
      const body = gzipSync(encode(methods[method].input, request));
      assert.equal((await daemon.http("POST", `/navd.v1.Nav/${method}`, body, headers)).status, 200);
    }
  });

  it("is held to the limits once unpacked", async () => {
    const padded = (size) => gzipSync(small.padEnd(size));
    await send("PUT", "/v1/grids/c", padded(1 << 20));
    const tooLarge = send("PUT", "/v1/grids/c", padded((1 << 20) + 1));
    await fails(tooLarge, "resource_exhausted", /unpacks.*--max-body/);
    const open = send("POST", "/navd.v1.Nav/CheckHealth", gzipSync("{}".padEnd(70000)));
    await fails(open, "resource_exhausted", /unpacks.*--max-header/);
  });

  it("changes nothing if it is damaged, or understates its size", async () => {
    const good = gzipSync(small);
    const understated = gzipSync(small.padEnd(9 << 20));
    understated.writeUInt32LE(small.length, understated.length - 4);
    const flipped = good.map((byte, at) => (at === good.length - 6 ? ~byte : byte));
    const twice = Buffer.concat([good, good]);
    for (const body of [small, good.subarray(0, -3), flipped, twice, understated]) {
      await isInvalid(send("PUT", "/v1/grids/d", body), /not valid gzip/);
    }
    await fails(daemon.rest("GetGrid", { grid: "d" }), "not_found", /"d"/);
  });
});
