import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { fails, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { PREAMBLE, clientFrame, framed } from "./support/sockets.mjs";

describe("the stream", () => {
  const daemon = sharedDaemon(["--max-body", "4K", "--max-pipeline", "8"]);

  it("echoes the preamble, and reads frames that arrive a byte at a time", async () => {
    const stream = daemon.openStream({ preamble: "" });
    const answer = stream.answer(2 ** 32 - 1);
    await stream.dribble(
      Buffer.concat([PREAMBLE, clientFrame({ id: 2 ** 32 - 1, method: "CheckHealth" })]),
    );
    assert.deepEqual([...(await answer)], [8, 1]);
    assert.deepEqual(stream.preamble, PREAMBLE);
  });

  it("answers a pipeline longer than it takes at once, and than one read", async () => {
    const stream = daemon.openStream();
    const put = (i) => stream.call("PutGrid", { grid: "g", cols: 1 + (i % 999), rows: 100 });
    const replies = await Promise.all(Array.from({ length: 3000 }, (_, i) => put(i)));
    replies.forEach(({ revision, cols }, i) =>
      assert.deepEqual([revision, cols], [i + 1, 1 + (i % 999)]),
    );
  });

  it("fails one bad request and goes on", async () => {
    const stream = daemon.openStream();
    stream.write(clientFrame({ id: 50, method: "GetGird" }));
    await fails(stream.answer(50), "unimplemented", /did you mean "GetGrid"/);
    stream.write(framed(Buffer.from("08337801", "hex")));
    await isInvalid(stream.answer(51), /unknown field number 15/);
    await fails(stream.call("GetGrid", { grid: "none" }), "not_found", /no grid named "none"/);
    stream.cancel(999);
    assert.deepEqual(await stream.call("CheckHealth"), { ok: true });
  });

  it("ends a connection with bad framing, and no other", async () => {
    const bad = [
      [framed(Buffer.alloc(0)), "invalid_argument", /ClientFrame/],
      [framed(Buffer.from("ffff", "hex")), "invalid_argument", /ClientFrame/],
      [framed(Buffer.from("08011001", "hex")), "invalid_argument", /ClientFrame/],
      [clientFrame({ method: "CheckHealth" }), "invalid_argument", /with an id/],
      [Buffer.from("ffffffff", "hex"), "resource_exhausted", /--max-body/],
      [framed(Buffer.alloc(4097)), "resource_exhausted", /4097 bytes/],
    ];
    for (const [bytes, code, message] of bad) {
      const stream = daemon.openStream();
      const earlier = stream.call("PutGrid", { grid: "big", cols: 2048, rows: 2048 });
      await fails(stream.write(bytes).answer(0), code, message);
      assert.equal((await earlier).cols, 2048);
      await stream.closed;
      assert.deepEqual(await daemon.stream("CheckHealth"), { ok: true });
    }
  });

  it("refuses another version's preamble", async () => {
    const stream = daemon.openStream({ preamble: "\0navd/2\n" });
    await isInvalid(stream.answer(0), /must start with/);
    await stream.closed;
  });
});
