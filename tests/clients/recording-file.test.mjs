// navctl replay on files that the test writes: altered, newer and damaged ones.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { sharedDaemon, temporaryDirectory } from "../api/support/daemon.mjs";
import { seeded } from "../api/support/maps.mjs";
import { build, encode, messageType, methods } from "../api/support/schema.mjs";
import { run } from "./support.mjs";

const base64Of = (type, json) => Buffer.from(encode(type, json)).toString("base64");
const pack = (recording) => Buffer.from(encode(messageType("Recording"), recording));

/** One Zstandard frame with one raw block. It has no checksum, so damage reaches the reader. */
function frameOf(contents) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32LE(contents.length, 5);
  header.writeUIntLE((contents.length << 3) | 1, 9, 3);
  return Buffer.concat([header, contents]);
}

describe("a recording's file", () => {
  const daemon = sharedDaemon();
  const file = join(temporaryDirectory(), "made.navrec");

  function replay(contents, ...options) {
    writeFileSync(file, frameOf(contents));
    const address = `127.0.0.1:${daemon.address.port}`;
    return run(join(build, "navctl"), ["replay", "--address", address, file, ...options]);
  }

  /** Records four calls. `alter` may change each reply first. */
  async function makeRecording(alter = () => {}) {
    const grid = "original";
    const { revision } = await daemon.rest("PutGrid", { grid, text: ["....", "...."] });
    const { data: snapshot } = await daemon.rest("ExportGrid", { grid });
    const query = (col) => ({ from: cell(0, 0), to: cell(col, 0) });
    const requests = {
      FindPath: { ...query(3), watch: "unit" },
      FindPaths: { queries: [query(1), query(2)] },
      Edit: { ops: [{ set: { shape: block(1, 0) } }] },
      GetCells: {},
    };
    const calls = [];
    for (const [method, fields] of Object.entries(requests)) {
      const reply = await daemon.rest(method, { grid, ...fields });
      alter(method, reply);
      const { input, output } = methods[method];
      const request = base64Of(input, { grid, ...fields });
      calls.push({ number: calls.length + 1, method, request, reply: base64Of(output, reply) });
    }
    return { format: "navd recording", version: 1, grid: "copy", revision, snapshot, calls };
  }

  async function differenceOf(recording) {
    const { code, stdout, stderr } = await replay(pack(recording), "--json");
    assert.equal(code, 3, stdout + stderr);
    const { calls, difference } = JSON.parse(stdout);
    return [calls, difference.method, difference.field, difference.recorded, difference.replayed];
  }

  it("is played in the order in which its calls took effect", async () => {
    const recording = await makeRecording();
    recording.calls.reverse();
    assert.match((await replay(pack(recording))).stdout, /^played 4 calls .*\nno difference\n$/);
  });

  it("is played up to the first answer that differs", async () => {
    const recording = await makeRecording((method, reply) => {
      if (method === "FindPaths") reply.paths[1].cost = 7;
      if (method === "Edit") reply.stale = [];
    });
    assert.deepEqual(await differenceOf(recording), [2, "FindPaths", "paths[1].cost", 7, 2]);
    assert.equal((await daemon.rest("GetGrid", { grid: "copy" })).revision, 1);
    const words = /request 2, FindPaths at \S+Z, differs in paths\[1\]\.cost\n +recorded: 7\n +replayed: 2\n/;
    assert.match((await replay(pack(recording))).stdout, words);
  });

  it("differs in the length of a list, or in an error code", async () => {
    const recording = await makeRecording((method, reply) => {
      if (method === "Edit") reply.stale = [];
    });
    assert.deepEqual(await differenceOf(recording), [3, "Edit", "stale[0]", null, "unit"]);
    delete recording.calls[0].reply;
    recording.calls[0].error = { code: "not_found" };
    assert.deepEqual(await differenceOf(recording), [1, "FindPath", "code", "not_found", "ok"]);
  });

  it("is refused with the cause, and then replaces no grid", async () => {
    const recording = await makeRecording();
    const withCall = (more) => ({ calls: [...recording.calls, { number: 5, ...more }] });
    await daemon.rest("PutGrid", { grid: "copy", cols: 9, rows: 9 });
    for (const [change, cause] of [
      [{ format: "other" }, /not a recording/],
      [{ version: 2 }, /version 2, but this navctl reads up to 1/],
      [{ snapshot: "" }, /ends within its snapshot/],
      [{ snapshot: "AAAA" }, /snapshot/],
      [withCall({ method: "Jump" }), /request 5: "Jump" is not a method on a grid/],
      [withCall({ method: "GetInfo" }), /request 5: "GetInfo" is not a method on a grid/],
      [withCall({ method: "Edit", request: "/w==" }), /request 5 of the recording is damaged/],
      [withCall({ method: "Edit", reply: "/w==" }), /request 5 of the recording is damaged/],
    ]) {
      const { code, stderr } = await replay(pack({ ...recording, ...change }));
      assert.equal(code, 1, stderr);
      assert.match(stderr, cause);
      assert.equal((await daemon.rest("GetGrid", { grid: "copy" })).cols, 9);
    }
  });

  it("never crashes navctl when random bytes of it are changed", async () => {
    const whole = pack(await makeRecording());
    const below = seeded(1);
    const codes = new Set();
    for (let round = 0; round < Number(process.env.NAVD_DAMAGE_ROUNDS ?? 80); round++) {
      const damaged = Buffer.from(whole);
      for (let left = 1 + below(2); left > 0; left--) damaged[below(whole.length)] ^= 1 << below(8);
      const { code, stderr } = await replay(damaged, round % 4 ? "--json" : "--print");
      assert.ok([0, 1, 3].includes(code), `round ${round} ended with ${code}: ${stderr}`);
      assert.doesNotMatch(stderr, /Sanitizer|runtime error/);
      codes.add(code);
    }
    assert.equal(codes.size, 3);
  });
});
